//! The memory of a run: its objects, their addresses, and the values in them.

use super::Datum;
use super::contents::{Byte, Contents, Touch};
use super::datum::ObjectId;
use super::scalar::{breaks_no_wrap, overflows, wrapping};
use crate::engine::int::{Int, Sign, Width, mask};
use crate::engine::ir::{AliasTags, Binary, Flags, Function, Value};

/// Where an object came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// An `alloca`. It starts out undef.
    Stack,
    /// A `noalias` argument or result.
    Exclusive,
    /// The caller, a callee, or a global variable.
    Outside,
    /// A global that is never written.
    Constant(Value),
}

/// Where in the address space an object lies. Wrapping shows at the last two.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Ordinary,
    AcrossSignBoundary,
    AtTop,
}

pub struct Object {
    pub base: Int,
    pub size: u128,
    pub origin: Origin,
    /// Whether a callee can reach it without being handed a pointer.
    pub shared: bool,
}

/// An address inside an object.
#[derive(Clone, Copy)]
pub struct Place {
    pub object: ObjectId,
    pub offset: u64,
}

#[derive(Default)]
pub struct Heap {
    pub objects: Vec<Object>,
    /// Counts the changes.
    pub version: u64,
    /// For each object. Further entries are empty, and keep their memory for later runs.
    contents: Vec<Contents>,
    placements: Vec<Placement>,
}

impl Heap {
    pub fn clear(&mut self) {
        self.contents[..self.objects.len()].iter_mut().for_each(Contents::clear);
        self.objects.clear();
        self.placements.clear();
        self.version = 0;
    }

    /// The size of an object whose size is not known, and the most that any object has.
    pub fn room(width: Width) -> u128 {
        1 << (u32::from(width.min(64)) * 5 / 8)
    }

    /// A pointer to the start of a new object, if the address space has room for it.
    pub fn allocate(&mut self, width: Width, size: u128, origin: Origin, placement: Placement) -> Option<Datum> {
        let (room, half) = (Heap::room(width), 1 << (width - 1));
        let ordinary = (self.objects.len() as u128 + 1) * 2 * room;
        if size > room || ordinary + 4 * room > half {
            return None;
        }
        let alignment = (room / 16).clamp(1, 4096);
        let base = match placement {
            Placement::AcrossSignBoundary if !self.placements.contains(&placement) => half - size / 2,
            Placement::AtTop if !self.placements.contains(&placement) => mask(width) - size,
            _ => ordinary,
        };
        self.placements.push(placement);
        let (base, id) = (Int::new(base - base % alignment, width), ObjectId(self.objects.len() as u32));
        self.objects.push(Object { base, size, origin, shared: origin == Origin::Outside });
        self.contents.resize_with(self.contents.len().max(self.objects.len()), Contents::default);
        self.version += 1;
        Some(Datum::Pointer(base, id))
    }

    pub fn object(&self, id: ObjectId) -> &Object {
        &self.objects[id.0 as usize]
    }

    /// The offset of `address`, if the `bytes` from there lie in the object.
    fn offset_in(&self, id: ObjectId, address: Int, bytes: u64) -> Option<u64> {
        let object = self.object(id);
        let offset = address.unsigned().checked_sub(object.base.unsigned())?;
        (offset.checked_add(bytes.into())? <= object.size).then_some(offset as u64)
    }

    /// Where an access lands, unless it is undefined behaviour.
    pub fn locate(&self, pointer: Datum, bytes: u64, align_log2: u8) -> Option<Place> {
        let Datum::Pointer(address, object) = pointer else { return None };
        let allowed = address.trailing_zeros() >= align_log2.into();
        Some(Place { object, offset: self.offset_in(object, address, bytes).filter(|_| allowed)? })
    }

    /// `inttoptr`. Which object an integer may reach is in doubt unless it is shared.
    pub fn pointer_at(&self, address: Int) -> Datum {
        match (0..self.objects.len() as u32).map(ObjectId).find(|&id| self.offset_in(id, address, 0).is_some()) {
            Some(id) if self.object(id).shared => Datum::Pointer(address, id),
            Some(_) => Datum::Unknown,
            None => Datum::Bits(address),
        }
    }

    /// `getelementptr`, with each index and the bytes that it is multiplied by.
    pub fn offset(&self, base: Datum, flags: Flags, steps: impl Iterator<Item = (Int, u128)>) -> Datum {
        let Some(mut address) = base.int() else { return base };
        let width = address.width();
        let in_bounds = |address| base.object().is_some_and(|id| self.offset_in(id, address, 0).is_some());
        let mut total = Int::new(0, width);
        let (mut moves, mut stays_inside) = (false, in_bounds(address));
        for (wide, scale) in steps {
            let (index, scale) = (wide.resize(Sign::Signed, width), Int::new(scale, width));
            let step = wrapping(Binary::Mul, index, scale);
            let next = wrapping(Binary::Add, address, step);
            let wraps = |sign| {
                let falls = sign == Sign::Signed && step.signed() < 0;
                (wide.width() > width && index.resize(sign, wide.width()) != wide)
                    || overflows(Binary::Mul, sign, index, scale)
                    || overflows(Binary::Add, sign, total, step)
                    || (next.unsigned() < address.unsigned()) != falls
            };
            if breaks_no_wrap(flags, wraps) {
                return Datum::Poison;
            }
            (address, total) = (next, wrapping(Binary::Add, total, step));
            moves |= !index.is_zero();
            stays_inside &= in_bounds(address);
        }
        match base.object() {
            // An address that was made from an integer may lie in an object that the run knows nothing of.
            None if flags.contains(Flags::IN_BOUNDS) && moves => Datum::Unknown,
            None => Datum::Bits(address),
            Some(_) if flags.contains(Flags::IN_BOUNDS) && moves && !stays_inside => Datum::Poison,
            Some(id) => Datum::Pointer(address, id),
        }
    }

    /// Records an access, unless it breaks a promise that it or an earlier access to the same bytes has made.
    pub fn touch(&mut self, function: &Function, place: Place, bytes: u64, touch: Touch) -> bool {
        if touch.writes && matches!(self.object(place.object).origin, Origin::Constant(_)) {
            return false;
        }
        if !touch.writes && !touch.invariant && touch.tags == AliasTags::default() {
            return true;
        }
        let clashes = |other: &Touch| {
            (touch.writes || other.writes)
                && (touch.invariant || other.invariant || function.source.promised_apart(&touch.tags, &other.tags))
        };
        self.contents[place.object.0 as usize].touch(place.offset, bytes, touch, clashes)
    }

    /// The bytes from `place` on. One that is still to be chosen is `None`.
    pub fn bytes(&self, place: Place, count: u64) -> impl Iterator<Item = Option<Byte>> {
        let unwritten = (self.object(place.object).origin == Origin::Stack).then_some(Byte::Unknown);
        self.contents[place.object.0 as usize].bytes(place.offset, count).map(move |byte| byte.or(unwritten))
    }

    /// Overwrites the bytes from `place` on with what `new` gives for each position.
    pub fn set_bytes(&mut self, place: Place, count: u64, new: impl Fn(usize) -> Byte) {
        self.contents[place.object.0 as usize].update(place.offset, count, |index, byte| {
            self.version += u64::from(byte.replace(new(index)) != *byte);
        });
    }

    /// Settles the bytes at `place` that were still to be chosen. They have been there all along.
    pub fn reveal(&mut self, place: Place, count: u64, mut chosen: impl FnMut(usize) -> Byte) {
        self.contents[place.object.0 as usize]
            .update(place.offset, count, |index, byte| *byte = byte.or(Some(chosen(index))));
    }

    pub fn write(&mut self, place: Place, bytes: u64, datum: Datum) {
        if self.object(place.object).shared {
            self.share(datum);
        }
        self.set_bytes(place, bytes, |index| Byte::of(datum, index));
    }

    /// Reads `width` bits, low byte first, as a pointer if `as_pointer`.
    pub fn read(&self, place: Place, width: Width, as_pointer: bool) -> Datum {
        let (mut bits, mut object) = (0, None);
        for (index, byte) in self.bytes(place, width.div_ceil(8).into()).enumerate() {
            match byte {
                Some(Byte::Known(byte, part_of)) => {
                    bits |= u128::from(byte) << (8 * index);
                    object = part_of.filter(|_| index == 0 || object == part_of);
                }
                Some(Byte::Poison) => return Datum::Poison,
                Some(Byte::Unknown) | None => return Datum::Unknown,
            }
        }
        match object.filter(|_| as_pointer) {
            _ if bits > mask(width) => Datum::Unknown,
            Some(object) => Datum::Pointer(Int::new(bits, width), object),
            None => Datum::Bits(Int::new(bits, width)),
        }
    }

    /// Lets callees reach the object of `pointer` from now on.
    pub fn share(&mut self, pointer: Datum) {
        if let Some(id) = pointer.object() {
            self.objects[id.0 as usize].shared = true;
        }
    }

    /// Starts or ends the lifetime of an object, whose contents are lost.
    pub fn forget(&mut self, id: ObjectId) {
        let contents = &mut self.contents[id.0 as usize];
        self.version += u64::from(contents.has_bytes());
        contents.clear();
    }
}
