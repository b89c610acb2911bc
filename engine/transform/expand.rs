//! The expander: turns a term into instructions at a place.
//!
//! The code cannot trap wherever it is put, and is not poison where it is demanded: it has no flags, a leaf that may be
//! poison is frozen, and divisors and shift amounts are kept in range.

use rustc_hash::FxHashMap;

use super::editor::Editor;
use super::edits::{Operand, Operation, Place};
use super::reuse::Demand;
use crate::engine::int::{Int, Sign, Width};
use crate::engine::ir::{Binary, Flags, Intrinsic, Loop, Op, Predicate, Type, Value};
use crate::engine::operator::Operator;
use crate::engine::terms::{Head, Linear, Term};

/// So many existing values are tried for one term.
const MAX_CANDIDATES: usize = 16;

/// The first and the last items of a list. Looking at all of a long one, for each of them, would take quadratic time.
fn ends<T>(items: &[T]) -> impl Iterator<Item = &T> {
    let (first, rest) = items.split_at(items.len().min(2 * MAX_CANDIDATES));
    first.iter().chain(&rest[rest.len().saturating_sub(2 * MAX_CANDIDATES)..])
}

struct Expander<'e, 'f, 'a> {
    editor: &'e mut Editor<'f, 'a>,
    demand: &'e Demand,
    done: FxHashMap<(Term, Place), Operand>,
    /// The number of added instructions before this expansion.
    first: usize,
    surcharges: i128,
}

impl<'f, 'a> Editor<'f, 'a> {
    /// An integer that equals `term` at `place`, unless that is unsafe or over the budget.
    pub(super) fn expand(&mut self, demand: &Demand, term: Term, place: Place) -> Option<Operand> {
        self.with_expander(demand, |expander| expander.integer(term, place))
    }

    /// The same, in the type of `model`. A pointer may access what the model may, and is poison if the first of the
    /// model's ancestors is.
    pub(super) fn expand_like(&mut self, demand: &Demand, model: Value, term: Term, place: Place) -> Option<Operand> {
        let ty = self.function.definition(model).ty;
        match ty {
            _ if ty.width() != Some(self.analysis.width(term)) => None,
            Type::Int(_) => self.expand(demand, term, place),
            _ => self.with_expander(demand, |expander| expander.pointer(model, term, place)),
        }
    }

    /// `term` as `factor * model + rest`, for two recurrences of the loop. The model may be wider.
    pub(super) fn as_multiple(&mut self, id: Loop, term: Term, model: Term) -> Option<(Int, Term)> {
        let analysis = &mut self.analysis;
        let width = Some(analysis.width(term)).filter(|&width| width <= analysis.width(model))?;
        let model = analysis.resize(Sign::Unsigned, model, width);
        let [wanted, given] = [term, model].map(|it| {
            let step = analysis.as_recurrence(id, it)?.step;
            let step = analysis.terms.linear(step);
            Some(Int::new(step.parts.first().map_or(step.constant, |part| part.1), width))
        });
        let (wanted, given) = (wanted?, given?);
        let factor = match wanted.signed().checked_rem(given.signed())? {
            0 => Int::new((wanted.signed() / given.signed()) as u128, width),
            _ => Int::new(wanted.unsigned().wrapping_mul(given.inverse()?.unsigned()), width),
        };
        let rest = analysis.plus_times(term, factor.signed().wrapping_neg(), model);
        analysis.is_invariant(id, rest).then_some((factor, rest))
    }

    pub(super) fn scaled(&mut self, operand: Operand, factor: Int, place: Place) -> Operand {
        let number = |bits: u128| Operand::Int(Int::new(bits, factor.width()));
        let (operation, operands) = match factor.unsigned() {
            1 => return operand,
            _ if factor.signed() == -1 => (Binary::Sub, [number(0), operand]),
            bits if bits.is_power_of_two() => (Binary::Shl, [operand, number(bits.ilog2().into())]),
            _ => (Binary::Mul, [operand, Operand::Int(factor)]),
        };
        self.add(place, Operation::Binary(operation), &operands)
    }

    /// An integer or a pointer, plus an integer.
    pub(super) fn plus(&mut self, place: Place, base: Operand, offset: Operand) -> Operand {
        match (offset, self.type_of(base)) {
            (Operand::Int(number), _) if number.is_zero() => base,
            (_, Type::Int(_)) => self.add(place, Operation::Binary(Binary::Add), &[base, offset]),
            _ => self.add(place, Operation::Offset, &[base, offset]),
        }
    }

    /// `factor * operand + rest`, in integers.
    pub(super) fn combined(&mut self, place: Place, operand: Operand, factor: Int, rest: Operand) -> Operand {
        if factor.signed() == -1 {
            return self.add(place, Operation::Binary(Binary::Sub), &[rest, operand]);
        }
        let multiple = self.scaled(operand, factor, place);
        self.plus(place, multiple, rest)
    }

    fn with_expander(
        &mut self,
        demand: &Demand,
        work: impl FnOnce(&mut Expander<'_, 'f, 'a>) -> Option<Operand>,
    ) -> Option<Operand> {
        self.attempt(|editor| {
            let first = editor.edits.added.len();
            let mut expander = Expander { editor, demand, done: FxHashMap::default(), first, surcharges: 0 };
            work(&mut expander).filter(|_| expander.is_affordable())
        })
    }
}

impl Expander<'_, '_, '_> {
    fn is_affordable(&self) -> bool {
        (self.editor.edits.added.len() - self.first) as i128 + self.surcharges <= self.demand.budget
    }

    fn width(&self, term: Term) -> Width {
        self.editor.analysis.width(term)
    }

    fn binary(&mut self, place: Place, operation: Binary, left: Operand, right: Operand) -> Operand {
        self.editor.add(place, Operation::Binary(operation), &[left, right])
    }

    /// A value at hand that computes `term` and is `suitable`.
    fn existing(&mut self, term: Term, place: Place, suitable: impl Fn(&Editor, Value) -> bool) -> Option<Operand> {
        let (editor, demand) = (&mut *self.editor, self.demand);
        let leaf = if let Head::Leaf(value) = editor.analysis.terms.head(term) { Some(value) } else { None };
        let values = leaf.into_iter().chain(ends(editor.by_term.get(&term).map_or(&[], |it| it)).copied());
        let values = values.filter(|&value| editor.is_at_hand(demand, value, place) && suitable(editor, value));
        let values: Vec<Value> = values.take(MAX_CANDIDATES).collect();
        values.into_iter().find(|&value| editor.rely_on(demand, value).is_some()).map(Operand::Old)
    }

    fn hoisted(&self, term: Term, place: Place) -> Place {
        self.editor.hoisted(place, |id, outside| {
            let mut is_available = self.editor.analysis.is_invariant(id, term);
            self.editor.analysis.walk(term, |part| {
                if let Head::Leaf(value) = self.editor.analysis.terms.head(part) {
                    is_available &= self.editor.is_available(value, outside);
                }
                is_available
            }) && is_available
        })
    }

    fn pointer(&mut self, model: Value, term: Term, place: Place) -> Option<Operand> {
        let root = self.editor.ancestors(model).last();
        if let Some(twin) = self.existing(term, place, |editor, value| editor.ancestors(value).last() == root) {
            return Some(twin);
        }
        let place = self.hoisted(term, place);
        let editor = &*self.editor;
        let is_near = |&value: &Value| {
            Some(value) != self.demand.avoid
                && editor.is_available(value, place)
                && self.demand.outside.is_none_or(|id| !editor.is_in(id, value))
        };
        let near: Vec<Value> = editor.ancestors(model).filter(is_near).collect();
        let is_sure = |&base: &Value| {
            (Some(base) == root && !self.editor.analysis.conduct.may_be_undef(base))
                || self.editor.rely_on(self.demand, base).is_some()
        };
        let base = near.into_iter().find(is_sure)?;
        self.editor.edits.pinned.insert(base);
        let base_term = self.editor.term(base)?;
        let offset = self.editor.analysis.plus_times(term, -1, base_term);
        let offset = self.integer(offset, place)?;
        Some(self.editor.plus(place, Operand::Old(base), offset))
    }

    fn integer(&mut self, term: Term, place: Place) -> Option<Operand> {
        if let Some(number) = self.editor.analysis.as_constant(term) {
            return Some(Operand::Int(number));
        }
        let place = self.hoisted(term, place);
        if let Some(&known) = self.done.get(&(term, place)) {
            return Some(known);
        }
        self.is_affordable().then_some(())?;
        let is_integer = |editor: &Editor, value| matches!(editor.function.definition(value).ty, Type::Int(_));
        let result = match self.editor.analysis.terms.head(term) {
            Head::Leaf(value) => self.leaf(value, self.width(term), place)?,
            _ if let Some(value) = self.existing(term, place, is_integer) => value,
            _ if let Some(id) = self.editor.analysis.loop_counted_by(term)
                && self.editor.analysis.as_recurrence(id, term).is_some() =>
            {
                self.recurrence(id, term, place)?
            }
            Head::Sum => self.sum(self.editor.analysis.terms.linear(term), place)?,
            Head::Apply(operator) => {
                self.surcharges += self.editor.ask_number(self.editor.questions.surcharge, &[term.0]).unwrap_or(0);
                self.apply(operator, term, place)?
            }
            Head::VScale => {
                let (operation, ty) = (Operation::Intrinsic(Intrinsic::VScale), Type::Int(self.width(term).into()));
                self.editor.add_flagged(place, operation, ty, Flags::empty(), &[])
            }
            // The first value of a load may not be safe to read anywhere else.
            Head::First(..) | Head::Round(..) | Head::Constant => return None,
        };
        self.done.insert((term, place), result);
        Some(result)
    }

    fn leaf(&mut self, value: Value, width: Width, place: Place) -> Option<Operand> {
        let (definition, editor) = (self.editor.function.definition(value), &mut *self.editor);
        let is_usable = editor.is_available(value, place)
            && !matches!(definition.ty, Type::Pointer { plain: false, .. })
            && !matches!(definition.op, Op::Undef | Op::Poison)
            && !editor.analysis.conduct.may_be_undef(value);
        is_usable.then_some(())?;
        if matches!(definition.op, Op::Phi(_)) {
            // Two phis of one block must not each be replaced by the other.
            (!editor.edits.replaced.contains_key(&value)).then_some(())?;
            editor.edits.pinned.insert(value);
        }
        let integer = editor.resized(place, Sign::Unsigned, Operand::Old(value), width);
        if editor.is_defined(self.demand, value) {
            return Some(integer);
        }
        // Terms are simplified by what is promised of their leaves, which frozen poison need not satisfy.
        definition.promises.is_none().then(|| editor.add(place, Operation::Freeze, &[integer]))
    }

    /// Peels off the constant, then the latest summand, so that the rest can be hoisted or found.
    fn sum(&mut self, mut linear: Linear, place: Place) -> Option<Operand> {
        let width = linear.width;
        let is_negative = |coefficient: u128| width > 1 && Int::new(coefficient, width).signed() < 0;
        let positives = linear.parts.iter().filter(|part| !is_negative(part.1)).count();
        if linear.constant != 0 && positives > 0 {
            let constant = Int::new(std::mem::take(&mut linear.constant), width);
            let rest = self.editor.analysis.sum(&linear);
            let rest = self.integer(rest, place)?;
            return Some(self.binary(place, Binary::Add, rest, Operand::Int(constant)));
        }
        let terms = &self.editor.analysis.terms;
        let lateness = |&index: &usize| {
            let (atom, coefficient) = linear.parts[index];
            (self.hoisted(atom, place) == place, is_negative(coefficient), terms[atom].region.first)
        };
        let (atom, coefficient) = linear.parts.remove((0..linear.parts.len()).max_by_key(lateness)?);
        if linear.parts.is_empty() && linear.constant == 0 {
            let atom = self.integer(atom, place)?;
            return Some(self.editor.scaled(atom, Int::new(coefficient, width), place));
        }
        let (operation, magnitude) = if is_negative(coefficient) {
            (Binary::Sub, coefficient.wrapping_neg())
        } else {
            (Binary::Add, coefficient)
        };
        let mut last = Linear::zero(width);
        last.add_atom(atom, Int::new(magnitude, width).unsigned());
        let [rest, last] = [linear, last].map(|part| self.editor.analysis.sum(&part));
        let (rest, last) = (self.integer(rest, place)?, self.integer(last, place)?);
        Some(self.binary(place, operation, rest, last))
    }

    /// A multiple of an existing recurrence plus an invariant, or else a new counter.
    fn recurrence(&mut self, id: Loop, term: Term, place: Place) -> Option<Operand> {
        let (width, demand) = (self.width(term), self.demand);
        let found = self.editor.analysis.as_recurrence(id, term)?;
        let editor = &*self.editor;
        let is_usable = |&&(value, own): &&(Value, Term)| {
            editor.analysis.width(own) >= width
                && !matches!(editor.function.definition(value).ty, Type::Pointer { plain: false, .. })
                && editor.is_at_hand(demand, value, place)
        };
        let models: Vec<_> =
            ends(&editor.recurrences[id.index()]).filter(is_usable).take(MAX_CANDIDATES).copied().collect();
        let mut options: Vec<_> = models.into_iter().filter_map(|model| self.option(id, term, model)).collect();
        options.sort_by_key(|option| option.0);
        if let Some(&(_, value, factor, rest)) = options.iter().find(|it| self.editor.rely_on(demand, it.1).is_some()) {
            let model = self.editor.resized(place, Sign::Unsigned, Operand::Old(value), width);
            let rest = self.integer(rest, place)?;
            return Some(self.editor.combined(place, model, factor, rest));
        }
        self.editor.loops_at(place).find(|&around| around == id)?;
        self.surcharges += self.editor.ask_number(self.editor.questions.surcharge, &[term.0]).unwrap_or(0);
        let (before, end) = (self.editor.before_loop(id)?, self.editor.end_of_round(id)?);
        // The step of a polynomial would be needed in rounds of which the demand says nothing.
        self.editor.analysis.is_invariant(id, found.step).then_some(())?;
        let (start, step) = (self.integer(found.start, before)?, self.integer(found.step, before)?);
        let add = Operation::Binary(Binary::Add);
        Some(self.editor.add_counter(id, start, |editor, phi| editor.add(end, add, &[phi, step]))[0])
    }

    /// A way to compute `term` from a value, after an estimate of the instructions that it takes.
    fn option(&mut self, id: Loop, term: Term, (value, model): (Value, Term)) -> Option<(usize, Value, Int, Term)> {
        let (factor, rest) = self.editor.as_multiple(id, term, model)?;
        let is_cast = self.editor.function.definition(value).ty != Type::Int(factor.width().into());
        let form = self.editor.analysis.terms.linear(rest);
        let steps = [form.constant != 0, factor.unsigned() != 1, is_cast].into_iter().filter(|&step| step).count();
        Some((2 * form.parts.len() + steps, value, factor, rest))
    }

    fn apply(&mut self, operator: Operator, term: Term, place: Place) -> Option<Operand> {
        let (terms, width) = (self.editor.analysis.terms.operands(term), self.width(term));
        let operands: Vec<Operand> = terms.iter().map(|&it| self.integer(it, place)).collect::<Option<_>>()?;
        let operation = match operator {
            Operator::Add => Operation::Binary(Binary::Add),
            Operator::Mul => Operation::Binary(Binary::Mul),
            Operator::And => Operation::Binary(Binary::And),
            Operator::Or => Operation::Binary(Binary::Or),
            Operator::Xor => Operation::Binary(Binary::Xor),
            Operator::Min(sign) => Operation::Intrinsic(Intrinsic::Min(sign)),
            Operator::Max(sign) => Operation::Intrinsic(Intrinsic::Max(sign)),
            // No operand is poison, so there is nothing to look past.
            Operator::MinSeq => Operation::Intrinsic(Intrinsic::Min(Sign::Unsigned)),
            Operator::Eq => Operation::Compare(Predicate::Eq),
            Operator::Ne => Operation::Compare(Predicate::Ne),
            Operator::Less(sign) => Operation::Compare(Predicate::Less(sign)),
            Operator::AtMost(sign) => Operation::Compare(Predicate::AtMost(sign)),
            Operator::Extend(sign) => return Some(self.editor.resized(place, sign, operands[0], width)),
            Operator::Trunc => return Some(self.editor.resized(place, Sign::Unsigned, operands[0], width)),
            Operator::Select => return Some(self.editor.add(place, Operation::Select, &operands)),
            Operator::Ctlz => return Some(self.intrinsic(place, Intrinsic::Ctlz, &operands)),
            Operator::Cttz => return Some(self.intrinsic(place, Intrinsic::Cttz, &operands)),
            Operator::Ctpop => return Some(self.intrinsic(place, Intrinsic::Ctpop, &operands)),
            Operator::Div(sign) => return self.division(Binary::Div(sign), &operands, terms[1], place),
            Operator::Rem(sign) => return self.division(Binary::Rem(sign), &operands, terms[1], place),
            Operator::Shl => return Some(self.shift(Binary::Shl, &operands, terms[1], place)),
            Operator::Shr(sign) => return Some(self.shift(Binary::Shr(sign), &operands, terms[1], place)),
            Operator::Log => return self.logarithm(operands[0], operands[1], place),
            Operator::Pow => return None,
        };
        operands.into_iter().reduce(|left, right| self.editor.add(place, operation, &[left, right]))
    }

    fn intrinsic(&mut self, place: Place, intrinsic: Intrinsic, operands: &[Operand]) -> Operand {
        self.editor.add(place, Operation::Intrinsic(intrinsic), operands)
    }

    fn division(&mut self, operation: Binary, operands: &[Operand], divisor: Term, place: Place) -> Option<Operand> {
        let width = self.width(divisor);
        let number = |bits: u128| Operand::Int(Int::new(bits, width));
        let is_signed = matches!(operation, Binary::Div(Sign::Signed) | Binary::Rem(Sign::Signed));
        let (operation, right) = match operands[1] {
            Operand::Int(by) if by.is_zero() || (is_signed && by.signed() == -1) => return None,
            Operand::Int(by) if !is_signed && by.unsigned().is_power_of_two() => match operation {
                Binary::Div(sign) => (Binary::Shr(sign), number(by.trailing_zeros().into())),
                _ => (Binary::And, number(by.unsigned() - 1)),
            },
            Operand::Int(_) => (operation, operands[1]),
            _ if is_signed => return None,
            Operand::Old(value) if self.is_safe_divisor(value, divisor, place) => (operation, operands[1]),
            // The division also runs where its result is not demanded, and there the divisor may be anything.
            unsafe_divisor => {
                let frozen = self.editor.add(place, Operation::Freeze, &[unsafe_divisor]);
                let positive = self.intrinsic(place, Intrinsic::Max(Sign::Unsigned), &[frozen, number(1)]);
                (operation, positive)
            }
        };
        Some(self.binary(place, operation, operands[0], right))
    }

    fn is_safe_divisor(&mut self, value: Value, divisor: Term, place: Place) -> bool {
        let scope = self.editor.scope_at(place);
        let analysis = &mut self.editor.analysis;
        let zero = analysis.constant(Int::new(0, analysis.width(divisor)));
        analysis.conduct.is_never_undefined(value)
            && analysis.compare(Predicate::Ne, divisor, zero).is_some_and(|test| analysis.is_known(scope, test))
    }

    fn shift(&mut self, operation: Binary, operands: &[Operand], amount: Term, place: Place) -> Operand {
        let width = self.width(amount);
        let most = Operand::Int(Int::new(u128::from(width) - 1, width));
        if self.editor.analysis.range_everywhere(amount).highest(Sign::Unsigned).unsigned() < width.into() {
            return self.binary(place, operation, operands[0], operands[1]);
        }
        if operation == Binary::Shr(Sign::Signed) {
            let amount = self.intrinsic(place, Intrinsic::Min(Sign::Unsigned), &[operands[1], most]);
            return self.binary(place, operation, operands[0], amount);
        }
        let fits = self.editor.add(place, Operation::Compare(Predicate::AtMost(Sign::Unsigned)), &[operands[1], most]);
        let shifted = self.binary(place, operation, operands[0], operands[1]);
        self.editor.add(place, Operation::Select, &[fits, shifted, Operand::Int(Int::new(0, width))])
    }

    /// To a base of 2^k, it is the position of the highest set bit, over k.
    fn logarithm(&mut self, base: Operand, of: Operand, place: Place) -> Option<Operand> {
        let Operand::Int(base) = base else { return None };
        let bits = Some(base.trailing_zeros()).filter(|&bits| bits > 0 && base.unsigned().is_power_of_two())?;
        let number = |bits: u32| Operand::Int(Int::new(bits.into(), base.width()));
        let positive = self.binary(place, Binary::Or, of, number(1));
        let zeros = self.intrinsic(place, Intrinsic::Ctlz, &[positive]);
        let position = self.binary(place, Binary::Sub, number(u32::from(base.width()) - 1), zeros);
        Some(if bits == 1 { position } else { self.binary(place, Binary::Div(Sign::Unsigned), position, number(bits)) })
    }
}
