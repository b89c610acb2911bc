//! Base facts about blocks and loops.

use crate::engine::ir::{Block, Loop, Op, Value};
use crate::engine::terms::Term;

builtins! { this;
    /// The terminator of the block may leave the loop. A block comes after those that dominate it.
    relation Exact "exiting"(id: Loop) -> (exit: Block) { this.flow.exiting(id).iter().copied() }

    /// No other block can leave the loop.
    test Exact "only-exit"(id: Loop, exit: Block) { this.flow.exiting(id) == [exit] }

    /// The block has an edge back to the header.
    relation Exact "latch"(id: Loop) -> (latch: Block) { this.flow.latches(id).iter().copied() }

    /// The block through which the loop is entered, and to which its backedges go.
    function Exact "header"(id: Loop) -> (header: Block) { Some(this.flow.header(id)) }

    /// The block is in the loop, or in a loop inside it.
    test Exact "contains"(id: Loop, block: Block) { this.flow.contains(id, block) }

    /// Control can come to the block from the predecessor.
    relation Exact "predecessor"(block: Block) -> (from: Block) { this.flow.predecessors(block).iter().copied() }

    /// Every path to the second block passes the first. A block dominates itself.
    test Exact "dominates"(above: Block, below: Block) { this.flow.dominates(above, below) }

    /// The block runs in every round that takes a backedge.
    test Exact "every-round"(id: Loop, block: Block) { this.flow.runs_every_round(id, block) }

    /// The innermost loop that contains the block.
    relation Exact "loop-of"(block: Block) -> (id: Loop) { this.flow.loop_of(block) }

    /// The loop directly around another.
    relation Exact "outer-loop"(id: Loop) -> (outer: Loop) { this.flow.parent(id) }

    /// A loop directly inside another.
    relation Exact "inner-loop"(id: Loop) -> (inner: Loop) { this.flow.children(id).iter().copied() }

    /// Every cycle inside the loop is a loop.
    test Exact "reducible"(id: Loop) { !this.flow.has_irreducible_cycle(id) }

    /// Control that enters the block comes to its terminator.
    test Analysis "runs-through"(block: Block) {
        let terminator = this.function.terminator(block);
        this.function.instructions(block).all(|value| value == terminator || this.conduct.passes_on(value))
    }

    /// Every instruction of the loop passes control on: no call can unwind past it or fail to return.
    test Analysis "leaves-only-by-exits"(id: Loop) { this.conduct.leaves_only_by_exits(id) }

    /// To go round the loop, or a cycle inside it, for ever is undefined behaviour, by `mustprogress` or `willreturn`.
    test Analysis "must-end"(id: Loop) { this.conduct.must_end(id) }

    /// The block ends in a conditional branch on the value.
    relation Exact "branches-on"(block: Block) -> (test: Value) {
        let terminator = this.function.definition(this.function.terminator(block));
        terminator.operands.first().copied().filter(|_| matches!(terminator.op, Op::Branch))
    }

    /// The terminator of the exiting block stays in the loop exactly when the condition holds.
    relation Analysis "stays-while"(id: Loop, exit: Block) -> (condition: Term) {
        let flow = this.flow;
        this.goes_to(exit, |successor| flow.contains(id, successor))
    }

    /// The exit's test depends only on constants and on phis that start at constants, and running it round by round,
    /// floats and loads from constant tables included, shows that it first fails in this round.
    relation Analysis "fails-when-run"(id: Loop, exit: Block) -> (count: Term) { this.simulate(id, exit) }

    /// Running the value in that way shows that it is the constant in this round, and in no earlier one.
    relation Analysis "comes-to-when-run"(id: Loop, value: Value, constant: Term) -> (round: Term) {
        this.simulate_until(id, value, this.terms.value(constant)?)
    }
}
