//! The values of a rule's variables.

use super::Row;
use crate::engine::builtins::Arguments;
use crate::engine::rules::plan::{Cell, MAX_FOUND, REGISTERS, Register};

/// A partial solution of a rule.
#[derive(Clone, Copy, Debug)]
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
        let mut frame = Frame { cells: [0; REGISTERS], assumed: 0, support: 0 };
        frame.cells[..given.len()].copy_from_slice(given);
        frame
    }

    #[inline]
    pub(super) fn read(&self, registers: &[Register]) -> Arguments {
        let mut cells = Arguments::default();
        cells.iter_mut().zip(registers).for_each(|(cell, &register)| *cell = self[register]);
        cells
    }

    /// Fills registers from `first` on. Those past the ones that a step binds are not yet in use.
    #[inline]
    pub(super) fn write(&mut self, first: Register, cells: &[Cell; MAX_FOUND]) {
        match self.cells[first.into()..].first_chunk_mut() {
            Some(registers) => *registers = *cells,
            None => self.cells[first.into()..].iter_mut().zip(cells).for_each(|(register, &cell)| *register = cell),
        }
    }

    #[inline]
    pub(super) fn row(&self, results: &[Register]) -> Row {
        let [first, second, third, ..] = self.read(results);
        Row { cells: [first, second, third], assumed: self.assumed }
    }
}

impl std::ops::Index<Register> for Frame {
    type Output = Cell;

    #[inline]
    fn index(&self, register: Register) -> &Cell {
        &self.cells[usize::from(register)]
    }
}
