//! The reader of textual IR.

mod decoding;
mod faults;
mod fuzz;
mod promises;

use std::fmt::Write;

use backedge::engine::ir::{Flow, Function, Op};
use backedge::llvm::{Arena, Body, Module, ReadError};

const EVERYTHING: &str = include_str!("everything.ll");

/// Reads and checks all of a module, and calls `visit` on each function.
fn read(text: &[u8], mut visit: impl for<'a> FnMut(&Function<'a>, &Flow, &Body<'a>)) -> Result<(), ReadError> {
    let module = Module::parse(text)?;
    for index in 0..module.functions().len() {
        let arena = Arena::new();
        let (function, body) = module.function(index, &arena)?;
        let flow = Flow::new(&function);
        assert!(module.may_loop(index) || (flow.loops().len() == 0 && flow.irreducible().is_empty()));
        body.check_dominance(&flow);
        body.verify(&function)?;
        visit(&function, &flow, body);
    }
    Ok(())
}

/// All that a module decodes to, one line for each block and value.
fn listing(text: impl AsRef<[u8]>) -> Result<String, ReadError> {
    let mut out = String::new();
    read(text.as_ref(), |function, _, _| {
        _ = writeln!(out, "{} {:?}", function.name, function.attributes);
        let line = |out: &mut String, value| {
            let definition = function.definition(value);
            let is_statement = definition.ty == backedge::engine::ir::Type::Void;
            let name = if is_statement { "-".into() } else { function.value_name(value) };
            let operands: Vec<_> = definition.operands.iter().map(|&operand| function.value_name(operand)).collect();
            let flags: String = definition.flags.iter_names().map(|flag| format!(" {}", flag.0)).collect();
            let promises = definition.promises.map(|promises| format!(" {promises:?}")).unwrap_or_default();
            let op = match definition.op {
                Op::Call(call) => format!("Call({:?}, {:?}, {:?})", call.callee, call.intrinsic, call.effects),
                Op::Load(access) | Op::Store(access) => {
                    format!("Access({:?}, simple: {})", access.bytes, access.simple)
                }
                op => format!("{op:?}"),
            };
            _ = writeln!(out, "    {name}: {:?} = {op}{flags} [{}]{promises}", definition.ty, operands.join(", "));
        };
        function.arguments().for_each(|argument| line(&mut out, argument));
        for block in function.blocks() {
            let successors: Vec<_> =
                function.successors(block).iter().map(|&next| function.source.block_name(next)).collect();
            let progress = if function.source.must_progress(block) { " mustprogress" } else { "" };
            _ = writeln!(out, "  {} -> [{}]{progress}", function.source.block_name(block), successors.join(", "));
            function.instructions(block).for_each(|instruction| line(&mut out, instruction));
        }
    })?;
    Ok(out)
}
