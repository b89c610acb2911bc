//! Names, in the IR, for the phis that promotion adds. Each is the content of a variable, which some load reads.

use crate::engine::ir::{Flow, Function, Loop, Value};

/// How far back from a place loops are searched for a load.
const DOMINATORS_SEARCHED: usize = 64;
/// How deep in one of those it may be.
const LEVELS_SEARCHED: usize = 4;

/// A load that stands for the added `phi` just before the instruction `place`: its latest value, or else its first
/// value in the latest visit of a loop.
pub fn stand_in(function: &Function, flow: &Flow, phi: Value, place: Value) -> Option<(Value, Option<Loop>)> {
    function.variable_of(phi)?;
    if let Some(load) = function.stand_in(flow, phi, place) {
        return Some((load, None));
    }
    let home = function.block_of(phi)?;
    // Every path from the phi to the place enters these loops, so their latest visit began with its latest value.
    let dominators = std::iter::successors(function.block_of(place), |&block| flow.immediate_dominator(block));
    let below_home = dominators.take_while(|&block| block != home).take(DOMINATORS_SEARCHED);
    let mut entered = below_home.filter_map(|block| flow.loop_of(block).filter(|&l| flow.header(l) == block));
    entered.find_map(|l| {
        let is_inside = |&load: &Value| function.block_of(load).is_some_and(|block| flow.contains(l, block));
        let unchanged = function.loads_of(phi).iter().copied().find(is_inside);
        Some((unchanged.or_else(|| read_in_first_round(function, flow, phi, l, LEVELS_SEARCHED))?, Some(l)))
    })
}

/// A load whose first value in a visit of `l` is `start`, with which the loop's own phi for the variable begins.
fn read_in_first_round(function: &Function, flow: &Flow, start: Value, l: Loop, depth: usize) -> Option<Value> {
    let begins_with_it = |&phi: &Value| {
        function.variable_of(phi) == function.variable_of(start)
            && flow.entries(l).iter().all(|&entry| function.incoming(phi, entry) == Some(start))
    };
    let own = function.phis(flow.header(l)).find(begins_with_it).filter(|_| depth > 0)?;
    let nested =
        flow.children(l).iter().filter_map(|&inner| read_in_first_round(function, flow, own, inner, depth - 1));
    // What runs in every round that goes on has its first value in the first round, if it has one.
    let is_first = |&load: &Value| {
        function.block_of(load).is_some_and(|block| flow.contains(l, block) && flow.runs_every_round(l, block))
    };
    function.loads_of(own).iter().copied().chain(nested).find(is_first)
}
