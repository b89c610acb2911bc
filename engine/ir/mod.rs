//! A function in SSA form, with what is true of any program: its control flow, its loops and what its instructions
//! may do.

mod conduct;
mod definition;
mod dominators;
mod flow;
mod function;
mod groups;
mod memory;
mod objects;
mod poison;
mod promote;

pub use conduct::Conduct;
pub use definition::*;
pub use flow::Flow;
pub use function::*;
pub use groups::Groups;
pub use memory::Memory;
pub use poison::poison_sources;
pub use promote::promote;

macro_rules! index {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            /// The position in a table.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

index! {
    /// An argument, an instruction (with or without a result), or a constant that one of them uses.
    Value
}
index! {
    /// A basic block, numbered in program order. Block 0 is the entry.
    Block
}
index! {
    /// A natural loop. A loop comes before the loops inside it.
    Loop
}
