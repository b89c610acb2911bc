//! What a run leaves to its surroundings: arguments, unread memory and the results of calls.

use std::hash::{BuildHasher, Hash};

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Datum;
use super::datum::ObjectId;
use super::heap::{Heap, Origin, Placement};
use super::scalar::from_real;
use crate::engine::int::{Int, Sign, Width, mask};
use crate::engine::ir::{Definition, Flags, Function, Op, Promises, Type, Value};

/// Fixes every choice of a run.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// The source of all choices.
    pub seed: u64,
    /// The bits of the integer arguments, the first in the lowest, in place of random ones.
    pub arguments: Option<u64>,
    /// Other seeds for the choices that single values make.
    pub reseeded: FxHashMap<Value, u64>,
}

/// Makes the choices of one function, with a bias to the numbers that occur in it.
pub struct Chooser {
    literals: Vec<i128>,
    strides: Vec<u128>,
    input: Input,
    /// How many choices each value has made in this run.
    counts: FxHashMap<Value, u32>,
    /// The values that have made one, in the order of their first.
    pub sites: Vec<Value>,
    /// Counts the choices of all values.
    pub made: u64,
    recent: Vec<i128>,
}

impl Chooser {
    /// `function` must be decoded.
    pub fn new(function: &Function) -> Chooser {
        let (mut literals, mut strides) = (vec![0], vec![1, 8]);
        for value in (0..function.value_count() as u32).map(Value) {
            let definition = function.definition(value);
            literals.extend(function.constant(value).map(Int::signed));
            if let Op::Offset(scales) = definition.op {
                let step = definition.operands.last().and_then(|&index| function.constant(index));
                let step = step.map_or(1, |step| step.signed().unsigned_abs());
                strides.extend(
                    scales.last().map(|scale| step.saturating_mul(scale.bytes.into())).filter(|&bytes| bytes < 512),
                );
            }
        }
        Chooser {
            literals,
            strides,
            input: Input::default(),
            counts: FxHashMap::default(),
            sites: Vec::new(),
            made: 0,
            recent: vec![],
        }
    }

    pub fn restart(&mut self, input: &Input) {
        self.input.clone_from(input);
        self.counts.clear();
        self.sites.clear();
        self.recent.clear();
    }

    /// Whether a choice may be a troublesome one. Most are in some runs; in others few are, so that they get far.
    pub fn is_wild(&self, dice: &mut Rng) -> bool {
        dice.u8(..32) < [32, 32, 8, 1][self.input.seed as usize % 4]
    }

    /// Dice that always fall the same way for the same question.
    pub fn dice_for(&self, question: impl Hash) -> Rng {
        Rng::with_seed(FxBuildHasher.hash_one((self.input.seed, question)))
    }

    /// Dice for the next choice of `site`, which do not depend on the choices of other values.
    pub fn dice(&mut self, site: Value) -> Rng {
        let count = self.counts.entry(site).or_default();
        if *count == 0 {
            self.sites.push(site);
        }
        *count += 1;
        self.made += 1;
        let question = (site, *count, self.input.reseeded.get(&site));
        self.dice_for(question)
    }

    /// The next integer argument, if the input gives them.
    pub fn given_argument(&mut self, ty: Type) -> Option<Datum> {
        let (Type::Int(bits @ ..64), Some(rest)) = (ty, &mut self.input.arguments) else { return None };
        let argument = Int::new((*rest).into(), bits as Width);
        *rest >>= bits;
        Some(Datum::Bits(argument))
    }

    /// A result for `definition`, which usually keeps its promises.
    pub fn choose(&mut self, dice: &mut Rng, heap: &mut Heap, definition: &Definition) -> Datum {
        let promises = definition.promises.copied().unwrap_or_default();
        match (definition.ty, definition.ty.width()) {
            (Type::Int(_), Some(width)) => Datum::Bits(self.integer(dice, width, &promises)),
            (Type::Pointer { plain: true, .. }, Some(width)) => {
                self.pointer(dice, heap, width, definition.flags, &promises).unwrap_or(Datum::Unknown)
            }
            (ty, _) => from_real(f64::from(dice.i32(-16..64)) / 4.0, ty),
        }
    }

    fn integer(&mut self, dice: &mut Rng, width: Width, promises: &Promises) -> Int {
        let near =
            |dice: &mut Rng, number: i128| number.wrapping_add([0, 0, 1, -1, dice.i128(-8..=8)][dice.usize(..5)]);
        let kinds = if self.is_wild(dice) { 16 } else { 5 };
        let number = match dice.u8(..kinds) {
            0 => dice.i128(0..2),
            1..=4 => dice.i128(0..12),
            5..=6 => dice.i128(-16..100),
            7..=8 => {
                let literal = self.literals[dice.usize(..self.literals.len())];
                near(dice, literal)
            }
            9..=10 if !self.recent.is_empty() => {
                let earlier = self.recent[dice.usize(..self.recent.len())];
                near(dice, earlier)
            }
            11..=12 => {
                let edge = Int::smallest(Sign::BOTH[dice.usize(..2)], width).signed();
                near(dice, edge)
            }
            13 => {
                let power = 1 << dice.u8(..width);
                near(dice, power)
            }
            _ => dice.i128(..),
        };
        let mut chosen = Int::new(number as u128, width);
        if !in_ranges(promises, chosen) {
            let (low, high) = promises.ranges[dice.usize(..promises.ranges.len())];
            let length = (high.unsigned().wrapping_sub(low.unsigned()) & mask(width)).max(1);
            chosen = Int::new(low.unsigned().wrapping_add(chosen.unsigned() % length), width);
        }
        if self.recent.len() < 16 {
            self.recent.push(chosen.signed());
        }
        chosen
    }

    fn pointer(
        &self,
        dice: &mut Rng,
        heap: &mut Heap,
        width: Width,
        flags: Flags,
        promises: &Promises,
    ) -> Option<Datum> {
        let is_wild = self.is_wild(dice);
        if !promises.non_null && dice.u8(..if is_wild { 8 } else { 32 }) == 0 {
            return Some(Datum::Bits(Int::new(0, width)));
        }
        let room = Heap::room(width);
        let origin = if flags.contains(Flags::NO_ALIAS) { Origin::Exclusive } else { Origin::Outside };
        let latest =
            heap.objects.iter().rposition(|object| object.origin == Origin::Outside && object.base.width() == width);
        let id = match latest.filter(|_| origin == Origin::Outside && dice.u8(..if is_wild { 2 } else { 8 }) == 0) {
            Some(latest) => ObjectId(latest as u32),
            None => heap
                .allocate(width, room, origin, if is_wild { placement(dice) } else { Placement::Ordinary })?
                .object()?,
        };
        let object = heap.object(id);
        // Pointers into one object lie a few elements apart, and near the end of one that is at the top.
        let spread = self.strides[dice.usize(..self.strides.len())] * [0, dice.u128(..10)][dice.usize(..2)];
        let spread = if is_wild || spread.is_multiple_of(8) { spread } else { spread * 8 };
        let at_top = mask(width) - object.base.unsigned() < 2 * room;
        let anchor = if at_top { object.size.saturating_sub(64) } else { object.size / 2 };
        let offset = (anchor + spread).min(object.size.saturating_sub(promises.dereferenceable.into()));
        let address = (object.base.unsigned() + offset) >> promises.align_log2 << promises.align_log2;
        Some(Datum::Pointer(Int::new(address, width), id))
    }
}

pub fn placement(dice: &mut Rng) -> Placement {
    match dice.u8(..12) {
        0 => Placement::AtTop,
        1 => Placement::AcrossSignBoundary,
        _ => Placement::Ordinary,
    }
}

/// Whether `int` is in one of the promised ranges, if there are any.
pub fn in_ranges(promises: &Promises, int: Int) -> bool {
    let above = |low: Int, int: Int| int.unsigned().wrapping_sub(low.unsigned()) & mask(int.width());
    promises.ranges.is_empty() || promises.ranges.iter().any(|&(low, high)| above(low, int) < above(low, high))
}
