//! The memory of a run: objects, and the bytes that have been read or written.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Datum;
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Byte {
    Poison,
    Unknown,
    /// With the object of the pointer that it is a part of.
    Known(u8, Option<ObjectId>),
}

/// An address inside an object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub object: ObjectId,
    pub offset: u64,
}

impl Place {
    pub fn bytes(self, count: u64) -> impl Iterator<Item = Place> {
        (0..count).map(move |index| Place { offset: self.offset + index, ..self })
    }
}

/// An access, as far as metadata makes promises about it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Touch {
    pub tags: AliasTags,
    pub writes: bool,
    pub invariant: bool,
}

#[derive(Default)]
pub struct Heap {
    pub objects: Vec<Object>,
    /// Counts the changes.
    pub version: u64,
    bytes: FxHashMap<Place, Byte>,
    touches: FxHashMap<Place, SmallVec<[Touch; 2]>>,
    placements: Vec<Placement>,
}

impl Heap {
    pub fn clear(&mut self) {
        self.objects.clear();
        self.bytes.clear();
        self.touches.clear();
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
        let is_new = |touches: &Self, byte| !touches.touches.get(&byte).is_some_and(|known| known.contains(&touch));
        for byte in place.bytes(bytes) {
            if is_new(self, byte) && self.touches.get(&byte).is_some_and(|known| known.iter().any(clashes)) {
                return false;
            }
        }
        for byte in place.bytes(bytes) {
            if is_new(self, byte) {
                self.touches.entry(byte).or_default().push(touch);
            }
        }
        true
    }

    /// The byte at `place`, unless it is still to be chosen.
    pub fn byte(&self, place: Place) -> Option<Byte> {
        let unwritten = (self.object(place.object).origin == Origin::Stack).then_some(Byte::Unknown);
        self.bytes.get(&place).copied().or(unwritten)
    }

    pub fn set_byte(&mut self, place: Place, byte: Byte) {
        self.version += u64::from(self.bytes.insert(place, byte) != Some(byte));
    }

    /// Settles the bytes at `place` that were still to be chosen. They have been there all along.
    pub fn reveal(&mut self, place: Place, bytes: u64, datum: Datum) {
        for (index, byte) in place.bytes(bytes).enumerate() {
            self.bytes.entry(byte).or_insert(byte_of(datum, index));
        }
    }

    pub fn write(&mut self, place: Place, bytes: u64, datum: Datum) {
        if self.object(place.object).shared {
            self.share(datum);
        }
        place.bytes(bytes).enumerate().for_each(|(index, byte)| self.set_byte(byte, byte_of(datum, index)));
    }

    /// Reads `width` bits, low byte first, as a pointer if `as_pointer`.
    pub fn read(&self, place: Place, width: Width, as_pointer: bool) -> Datum {
        let (mut bits, mut object) = (0, None);
        for (index, byte) in place.bytes(width.div_ceil(8).into()).enumerate() {
            match self.byte(byte) {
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
        let before = self.bytes.len();
        self.bytes.retain(|place, _| place.object != id);
        self.touches.retain(|place, _| place.object != id);
        self.version += u64::from(self.bytes.len() != before);
    }
}

fn byte_of(datum: Datum, index: usize) -> Byte {
    match datum.int() {
        Some(bits) => Byte::Known(bits.unsigned().unbounded_shr(8 * index as u32) as u8, datum.object()),
        None if datum == Datum::Poison => Byte::Poison,
        None => Byte::Unknown,
    }
}
