//! What is true of any program: control flow, poison, memory and promotion, and the interpreter that tests them.

mod cases;
mod conduct;
mod flow;
mod interpreter;
mod memory;
mod promotion;
mod queries;

use backedge::engine::ir::{Block, Flow, Function, Value};
use backedge::llvm::{Arena, Module};

/// Reads the first function of `text`.
fn with_function<T>(text: &str, test: impl FnOnce(&mut Function, &Flow) -> T) -> T {
    let module = Module::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    let arena = Arena::new();
    let (mut function, body) = module.function(0, &arena).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    let flow = Flow::new(&function);
    let result = test(&mut function, &flow);
    body.errors_so_far().unwrap_or_else(|error| panic!("{error} in\n{text}"));
    result
}

fn value(function: &Function, name: &str) -> Value {
    let mut values = function.arguments().chain(function.blocks().flat_map(|block| function.instructions(block)));
    values.find(|&value| function.value_name(value) == name).unwrap_or_else(|| panic!("no value {name}"))
}

fn block(function: &Function, name: &str) -> Block {
    function
        .blocks()
        .find(|&block| function.source.block_name(block) == name)
        .unwrap_or_else(|| panic!("no block {name}"))
}

/// The seeds of a property test. `BACKEDGE_SEEDS` asks for more.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("BACKEDGE_SEEDS").map_or(usual, |count| count.parse().expect("BACKEDGE_SEEDS is a number"))
}
