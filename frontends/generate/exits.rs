//! The tests that keep a loop going, and the guards in front of it.

use super::builder::{BOOL, Builder, Operand, Type};
use super::counters::Counter;
use super::expressions::{Cell, PREDICATES};

/// The predicate that holds when `predicate` does not.
fn negated(predicate: &str) -> String {
    let (sign, relation) = predicate.split_at(predicate.len() - 2);
    let pairs = [("eq", "ne"), ("ne", "eq"), ("lt", "ge"), ("le", "gt"), ("gt", "le"), ("ge", "lt")];
    format!("{sign}{}", pairs.iter().find(|pair| pair.0 == relation).map_or(relation, |pair| pair.1))
}

impl Builder {
    /// A condition that equals `stays` while `counter` is on its way. `other` or `cell` may serve as its limit.
    pub fn test(&mut self, counter: &Counter, other: &Counter, cell: Option<&Cell>, stays: bool) -> Operand {
        let (mut value, mut limit) = (self.read(counter), counter.limit.clone());
        let mut predicate = match self.dice.u8(..20) {
            0..=8 => counter.short_of_limit(false),
            9..=11 => counter.short_of_limit(true),
            12..=17 => "ne".into(),
            _ => self.pick(&PREDICATES).into(),
        };
        match (self.dice.u8(..32), cell) {
            (..20, Some(cell)) if counter.is_integer() => {
                let loaded = self.load(cell);
                limit = self.convert(&loaded, value.ty);
            }
            (0..=7, _) if other.start.ty == value.ty && other.start != counter.start => limit = self.read(other),
            (8..=9, _) if value.ty != Type::Float => {
                (value, limit, predicate) =
                    (self.access(&value, false), Operand::constant(Type::Int(8), 0), "ne".into());
            }
            (10..=13, _) if counter.is_integer() => value = self.twist(&value),
            (14, _) if counter.is_integer() => limit = self.twist(&limit),
            (15..=16, _) if counter.is_integer() => {
                let ty = self.other_width(value.ty);
                value = self.convert(&value, ty);
                limit = if self.chance(50) { self.convert(&limit, ty) } else { self.fixed(ty) };
            }
            (17, _) if counter.is_integer() => {
                let any = self.unpredictable(value.ty);
                limit =
                    if self.chance(50) { self.with("and", &any, &[3, 7]) } else { self.binary("umin", &any, &limit) };
            }
            (18, _) if value.ty != Type::Float => {
                let ty = if value.ty == Type::Pointer { self.index } else { value.ty };
                let [from, to] = [&value, &limit].map(|end| self.convert(end, ty));
                value = if counter.rises { self.binary("sub", &to, &from) } else { self.binary("sub", &from, &to) };
                limit = Operand::constant(ty, self.pick(&[0, 0, 1, 3]));
                predicate = self.pick(&["ne", "ugt", "sgt", "uge"]).into();
            }
            (19, _) if counter.is_integer() => {
                value = self.with("and", &value, &[1, 3, 3, 7, -4]);
                (limit, predicate) =
                    (Operand::constant(value.ty, self.pick(&[0, 0, 1])), self.pick(&["ne", "ne", "eq"]).into());
            }
            (20, _) => limit = self.fixed(value.ty),
            _ => {}
        }
        if self.chance(4) {
            let opposite = self.compare(&if stays { negated(&predicate) } else { predicate }, &value, &limit);
            return self.with("xor", &opposite, &[1]);
        }
        self.compare(&if stays { predicate } else { negated(&predicate) }, &value, &limit)
    }

    /// The conjunction or the disjunction of `first` and what `second` makes, in one of three spellings.
    pub fn connect(&mut self, both: bool, first: &Operand, mut second: impl FnMut(&mut Builder) -> Operand) -> Operand {
        let settled = Operand::constant(BOOL, (!both).into());
        if self.chance(20) {
            let settles = if both { self.with("xor", first, &[1]) } else { first.clone() };
            return self.merge(&settles, &settled, second);
        }
        let second = second(self);
        match (self.chance(50), both) {
            (true, _) => self.emit(BOOL, format_args!("{} {first}, {}", if both { "and" } else { "or" }, second.name)),
            (false, true) => self.select(first, &second, &settled),
            (false, false) => self.select(first, &settled, &second),
        }
    }

    /// A condition that would help to count a loop of `counter`, or one like it.
    pub fn guard(&mut self, counter: &Counter) -> Operand {
        let Counter { start, step, limit, .. } = counter;
        let zero = Operand::constant(step.ty, 0);
        match self.dice.u8(..12) {
            0..=1 if step.name.starts_with('%') => {
                let predicate = self.pick(&["sgt", "sgt", "ne", "ugt", "sge"]);
                self.compare(predicate, step, &zero)
            }
            2..=3 if counter.is_integer() => {
                let (end, predicate) = (self.pick(&[start, limit, limit, step]), self.pick(&PREDICATES[1..]));
                let bound = self.literal(end.ty);
                self.compare(predicate, end, &bound)
            }
            4 if counter.is_integer() => {
                let whole =
                    if self.chance(50) { self.binary("sub", limit, start) } else { self.pick(&[start, limit]).clone() };
                let rest = if self.chance(50) {
                    self.binary("urem", &whole, step)
                } else {
                    self.with("and", &whole, &[1, 3, 7])
                };
                self.compare("eq", &rest, &zero)
            }
            5 => self.condition(),
            6 => {
                let (first, both) = (self.guard(counter), self.chance(80));
                self.connect(both, &first, |builder| builder.guard(counter))
            }
            7 if self.chance(50) => {
                let predicate = self.pick(&PREDICATES);
                self.compare(predicate, start, limit)
            }
            _ => {
                let predicate = counter.short_of_limit(self.chance(25));
                self.compare(&predicate, start, limit)
            }
        }
    }

    /// Lets control go on only where `condition` holds.
    pub fn insist(&mut self, condition: &Operand) {
        match self.dice.u8(..10) {
            0..=2 => {
                let call = self.intrinsic("void", "assume", &[condition]);
                self.statement(call);
            }
            3 => {
                self.declare("declare void @llvm.experimental.guard(i1, ...)".into());
                self.statement(format_args!(
                    "call void (i1, ...) @llvm.experimental.guard({condition}) [ \"deopt\"() ]"
                ));
            }
            _ => {
                let [passed, failed] = ["passed", "failed"].map(|stem| self.fresh(stem));
                let fork = [self.terminate(format_args!("br {condition}, label %{passed}, label %{failed}"))];
                self.start(&failed, &fork);
                let ending = self.pick(&[
                    "ret void",
                    "ret void",
                    "ret void",
                    "call void @anything()\n  unreachable",
                    "unreachable",
                ]);
                self.terminate(ending);
                self.start(&passed, &fork);
            }
        }
    }
}
