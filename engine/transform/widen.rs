//! Widens counters, and the arithmetic on them, so that their extensions vanish.
//!
//! The twin of a value under a sign is a wide value that equals its extension whenever it is not poison.

use super::editor::{Counter, Editor};
use super::edits::{Map, Operand, Operation, Place};
use crate::engine::builtins::Column;
use crate::engine::int::{Sign, Width};
use crate::engine::ir::{Binary, Flags, Loop, Op, Predicate, Type, Value};

/// An extension is followed through so many instructions.
const MAX_DEPTH: u32 = 6;

struct Widener<'e, 'f, 'a> {
    editor: &'e mut Editor<'f, 'a>,
    twins: Map<(Value, Sign), Operand>,
    /// The next value of each wide counter, by the narrow increment.
    increments: Map<Value, Operand>,
    /// Whether further counters may be widened.
    may_widen: bool,
}

impl Editor<'_, '_> {
    pub(super) fn widen(&mut self) {
        let function = self.function;
        let mut extensions: Vec<_> =
            self.traced().filter(|it| matches!(function.definition(it.1).op, Op::Extend(_))).collect();
        extensions.sort_by_key(|it| std::cmp::Reverse(function.definition(it.1).ty.width()));
        let instructions = self.traced();
        let mut widener = Widener { editor: self, twins: Map::default(), increments: Map::default(), may_widen: true };
        for (id, extension) in extensions {
            if widener.attempt(|this| this.remove_extension(id, extension)).is_some() {
                widener.editor.did(id, Some(extension), "is computed from a wide counter");
            }
        }
        widener.may_widen = false;
        let mut widths: Vec<_> =
            widener.increments.values().filter_map(|&it| widener.editor.type_of(it).width()).collect();
        widths.dedup();
        for (id, value) in instructions {
            widths.iter().find_map(|&width| widener.attempt(|this| this.widen_comparison(id, value, width)));
        }
        widener.retire_narrow_values();
    }
}

impl Widener<'_, '_, '_> {
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (mark, twins, increments) = (self.editor.edits.mark(), self.twins.len(), self.increments.len());
        work(self).or_else(|| {
            self.editor.edits.roll_back(mark);
            self.twins.truncate(twins);
            self.increments.truncate(increments);
            None
        })
    }

    fn remove_extension(&mut self, id: Loop, extension: Value) -> Option<()> {
        let definition = self.editor.function.definition(extension);
        let (Op::Extend(sign), &[narrow]) = (definition.op, definition.operands) else { return None };
        let width = definition.ty.width().filter(|&it| self.editor.listing.native_widths.contains(&it.into()))?;
        let twin = self.twin_at(extension, id, narrow, sign, width, MAX_DEPTH)?;
        self.editor.replace(extension, twin)
    }

    /// A twin for the use of `value` by `user`, where either sign serves if the value is not negative.
    fn twin_at(
        &mut self,
        user: Value,
        id: Loop,
        value: Value,
        sign: Sign,
        width: Width,
        depth: u32,
    ) -> Option<Operand> {
        let term = self.editor.term(value)?;
        let is_counted = self.editor.analysis.terms[term].tangled && self.editor.loop_of(value).is_some();
        is_counted.then_some(())?;
        self.attempt(|this| this.twin(id, value, sign, width, depth)).or_else(|| {
            self.editor.holds(self.editor.questions.natural, &[user.0, value.0]).then_some(())?;
            self.attempt(|this| this.twin(id, value, sign.opposite(), width, depth))
        })
    }

    /// A twin that is made from a wide counter.
    fn twin(&mut self, id: Loop, value: Value, sign: Sign, width: Width, depth: u32) -> Option<Operand> {
        let place = self.editor.place_of(value)?;
        let twin = match self.twins.get(&(value, sign)) {
            Some(&known) => known,
            None => {
                let twin = match self.editor.counter(value) {
                    Some(counter) => self.wide_counter(counter, sign, width)?,
                    None => self.wide_arithmetic(id, value, sign, width, depth.checked_sub(1)?)?,
                };
                self.twins.insert((value, sign), twin);
                twin
            }
        };
        (self.editor.type_of(twin).width()? >= width).then(|| self.editor.resized(place, sign, twin, width))
    }

    /// The extension of a value from outside the loop, as far out as it can be.
    fn extended(&mut self, id: Loop, value: Value, sign: Sign, width: Width) -> Option<Operand> {
        let editor = &mut *self.editor;
        let operand = editor.operand(value);
        if let Operand::Int(number) = operand {
            return Some(Operand::Int(number.resize(sign, width)));
        }
        let before = editor.before_loop(id).filter(|&it| !editor.is_in(id, value) && editor.is_available(value, it))?;
        let place = editor.hoisted(before, |outer, it| !editor.is_in(outer, value) && editor.is_available(value, it));
        Some(editor.resized(place, sign, operand, width))
    }

    fn wide_counter(&mut self, counter: Counter, sign: Sign, width: Width) -> Option<Operand> {
        let Counter { id, phi, start, next } = counter;
        let increment = self.editor.function.definition(next);
        let Op::Binary(operation) = increment.op else { return None };
        // With two spare bits, the wide increment cannot overflow.
        (self.may_widen && !self.increments.contains_key(&next) && increment.ty.width()? + 2 <= width).then_some(())?;
        let reading: Sign = self.editor.ask(self.editor.questions.wide_counter, &[phi.0, sign.to_cell()])?;
        let step = *increment.operands.iter().find(|&&operand| operand != phi)?;
        let step = self.extended(id, step, reading, width)?;
        let start = match self.editor.flow.parent(id) {
            Some(outer) => self.twin_at(phi, outer, start, sign, width, MAX_DEPTH),
            None => None,
        }
        .or_else(|| self.extended(id, start, sign, width))?;
        let [wide, wide_next] = self.editor.add_counter(id, start, |editor, wide| {
            let ty = Type::Int(width.into());
            editor.add_flagged(Place::Before(next), Operation::Binary(operation), ty, Flags::NSW, &[wide, step])
        });
        self.increments.insert(next, wide_next);
        Some(wide)
    }

    fn wide_arithmetic(&mut self, id: Loop, value: Value, sign: Sign, width: Width, depth: u32) -> Option<Operand> {
        let definition = self.editor.function.definition(value);
        let (Op::Binary(operation), &[left, right]) = (definition.op, definition.operands) else { return None };
        let id = self.editor.loop_of(value).unwrap_or(id);
        let operation = if operation == Binary::Or { Binary::Add } else { operation };
        let readings = self.editor.facts(self.editor.questions.wide_operands, &[value.0, sign.to_cell()]);
        let operands = readings.into_iter().find_map(|[of_left, of_right, _]| {
            self.attempt(|this| {
                let sides = [(left, Sign::from_cell(of_left)), (right, Sign::from_cell(of_right))];
                let twins = sides.map(|(side, sign)| this.twin_at(value, id, side, sign, width, depth));
                twins.iter().any(Option::is_some).then_some(())?;
                let [left, right] =
                    [0, 1].map(|at| twins[at].or_else(|| this.extended(id, sides[at].0, sides[at].1, width)));
                Some([left?, right?])
            })
        })?;
        let ty = Type::Int(width.into());
        Some(self.editor.add_flagged(Place::Before(value), Operation::Binary(operation), ty, Flags::NSW, &operands))
    }

    fn widen_comparison(&mut self, id: Loop, value: Value, width: Width) -> Option<()> {
        let definition = self.editor.function.definition(value);
        let (Op::Compare(predicate), &[left, right]) = (definition.op, definition.operands) else { return None };
        let is_wide = |side| {
            self.increments.contains_key(&side) || Sign::BOTH.iter().any(|&it| self.twins.contains_key(&(side, it)))
        };
        let narrow = self.editor.function.definition(left).ty.width()?;
        (narrow < width && (is_wide(left) || is_wide(right))).then_some(())?;
        // Extending the sign keeps the unsigned order too.
        let signs = match predicate {
            Predicate::Less(Sign::Signed)
            | Predicate::AtMost(Sign::Signed)
            | Predicate::Greater(Sign::Signed)
            | Predicate::AtLeast(Sign::Signed) => &[Sign::Signed][..],
            _ => &Sign::BOTH,
        };
        let operands = signs.iter().find_map(|&sign| {
            self.attempt(|this| {
                let [left, right] = [left, right].map(|side| {
                    this.twin_at(value, id, side, sign, width, MAX_DEPTH)
                        .or_else(|| this.extended(id, side, sign, width))
                });
                Some([left?, right?])
            })
        })?;
        let wide = self.editor.add(Place::Before(value), Operation::Compare(predicate), &operands);
        self.editor.replace(value, wide)
    }

    /// What still uses a narrow value gets the low bits of its twin.
    fn retire_narrow_values(self) {
        let Widener { editor, twins, increments, .. } = self;
        let exact = twins
            .into_iter()
            .map(|((value, sign), twin)| (value, twin, if sign == Sign::Signed { Flags::NSW } else { Flags::NUW }));
        for (value, twin, flags) in exact.chain(increments.into_iter().map(|(value, it)| (value, it, Flags::empty()))) {
            let Some(place) = editor.place_of(value) else { continue };
            let low = editor.add_flagged(place, Operation::Trunc, editor.function.definition(value).ty, flags, &[twin]);
            editor.replace(value, low);
        }
    }
}
