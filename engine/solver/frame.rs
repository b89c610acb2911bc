//! The values of a rule's variables.

use super::Row;
use crate::engine::builtins::Arguments;
use crate::engine::rules::plan::{Base, Cell, MAX_FOUND, MAX_GIVEN, REGISTERS, Register, Registers};

/// A partial solution of a rule.
#[derive(Clone, Copy, Debug)]
#[repr(align(16))]
pub(crate) struct Frame {
    pub(crate) cells: [Cell; REGISTERS],
    /// The assumptions of the facts that it has used.
    pub(crate) assumed: u32,
    /// When tracing, the last link in the list of those facts.
    pub(crate) support: u32,
}

impl Frame {
    #[inline]
    pub(super) fn new(given: &[Cell]) -> Frame {
        let cells = std::array::from_fn(|register| given.get(register).copied().unwrap_or(0));
        Frame { cells, assumed: 0, support: 0 }
    }

    #[inline(always)]
    pub(super) fn arguments(&self, base: &Base) -> Arguments<'_> {
        Arguments { cells: &self.cells, registers: base.given }
    }

    /// The values of `registers`, then zeros.
    #[inline(always)]
    pub(super) fn read(&self, registers: &Registers) -> [Cell; MAX_GIVEN] {
        std::array::from_fn(|at| self[registers.padded[at]] & Cell::from(at < registers.len()).wrapping_neg())
    }

    /// Fills a register, and returns whether there was a value.
    #[inline(always)]
    pub(super) fn set(&mut self, register: Register, value: Option<Cell>) -> bool {
        value.map(|cell| self.cells[usize::from(register)] = cell).is_some()
    }

    /// Fills registers from `first` on. Those past the ones that a step binds are not yet in use.
    #[inline]
    pub(super) fn write(&mut self, first: Register, cells: &[Cell; MAX_FOUND]) {
        for (register, &cell) in (usize::from(first)..).zip(cells) {
            self.cells.get_mut(register).into_iter().for_each(|register| *register = cell);
        }
    }

    /// The values of the first `count` of `results`.
    #[inline]
    pub(super) fn row(&self, results: &[Register], count: usize) -> Row {
        let cells = std::array::from_fn(|at| if at < count { self[results[at]] } else { 0 });
        Row { cells, assumed: self.assumed }
    }
}

impl std::ops::Index<Register> for Frame {
    type Output = Cell;

    #[inline]
    fn index(&self, register: Register) -> &Cell {
        &self.cells[usize::from(register)]
    }
}
