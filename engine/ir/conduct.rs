//! What instructions and loops are sure to do: pass control on, and come to an end.

use std::cell::{Cell, RefCell};

use super::poison::Scratch;
use super::{Block, Call, Effects, Flow, Function, Intrinsic, Kind, Loop, Op, Value};

/// Answers questions about every run of a function that has no undefined behaviour. It decodes only what a question
/// needs.
pub struct Conduct<'f, 'a> {
    pub(super) function: &'f Function<'a>,
    pub(super) flow: &'f Flow,
    pub(super) scratch: RefCell<Scratch>,
    loops: Vec<Known>,
    assumptions: Vec<Cell<Option<&'a [Value]>>>,
}

/// What has been worked out about a loop.
#[derive(Clone, Default)]
struct Known {
    may_stop: Cell<Option<bool>>,
    may_interact: Cell<Option<bool>>,
    promises_progress: Cell<Option<bool>>,
}

impl<'f, 'a> Conduct<'f, 'a> {
    /// Nothing is worked out until it is asked for.
    pub fn new(function: &'f Function<'a>, flow: &'f Flow) -> Self {
        let loops = vec![Known::default(); flow.loops().len()];
        let assumptions = vec![Cell::new(None); function.blocks().len()];
        Conduct { function, flow, scratch: RefCell::default(), loops, assumptions }
    }

    /// Whether control always goes from this instruction to the next, or from this terminator to a successor.
    pub fn passes_on(&self, value: Value) -> bool {
        let function = self.function;
        match function.kind(value) {
            Kind::Phi | Kind::Pure | Kind::Division | Kind::Alloca | Kind::Load => true,
            Kind::Control => function.block_of(value).is_some_and(|block| !function.successors(block).is_empty()),
            Kind::Store | Kind::Assumption | Kind::Call | Kind::Opaque => match function.definition(value).op {
                Op::Store(access) => !access.volatile,
                Op::Call(Call { intrinsic: Some(intrinsic), .. }) => *intrinsic != Intrinsic::Guard,
                Op::Call(call) => {
                    let is_invoke = function.block_of(value).is_some_and(|block| function.terminator(block) == value);
                    let escapes = if is_invoke { Effects::DIVERGES } else { Effects::DIVERGES | Effects::UNWINDS };
                    // A callee that leaves in a way that the function has ruled out is undefined behaviour.
                    !(call.effects & function.attributes.effects).intersects(escapes)
                }
                op => !matches!(op, Op::Opaque),
            },
        }
    }

    /// Whether every instruction of the loop passes control on. A cycle inside it may still be endless.
    pub fn leaves_only_by_exits(&self, l: Loop) -> bool {
        !self.any_instruction(l, |known| &known.may_stop, |value| !self.passes_on(value))
    }

    /// Whether no other cycle lies inside the loop.
    pub fn is_innermost(&self, l: Loop) -> bool {
        self.flow.children(l).is_empty() && !self.flow.has_irreducible_cycle(l)
    }

    /// Whether it is undefined behaviour to go round the loop, or a cycle inside it, for ever.
    pub fn must_end(&self, l: Loop) -> bool {
        !self.function.attributes.effects.contains(Effects::DIVERGES)
            || (self.promises_progress(l)
                && !self.any_instruction(l, |known| &known.may_interact, |value| self.may_interact(value)))
    }

    /// The calls of `llvm.assume` and `llvm.experimental.guard` in `block`, in order.
    pub fn assumptions(&self, block: Block) -> &'a [Value] {
        let known = &self.assumptions[block.index()];
        known.get().unwrap_or_else(|| {
            let calls =
                self.function.instructions(block).filter(|&value| self.function.kind(value) == Kind::Assumption);
            let calls = bumpalo::collections::Vec::from_iter_in(calls, self.function.arena).into_bump_slice();
            known.set(Some(calls));
            calls
        })
    }

    /// Whether `mustprogress` is on the function, on the loop or on a loop around it.
    fn promises_progress(&self, l: Loop) -> bool {
        let marked = |l: Loop| {
            let known = &self.loops[l.index()].promises_progress;
            let on_latches = || self.flow.latches(l).iter().all(|&latch| self.function.source.must_progress(latch));
            known.set(known.get().or_else(|| Some(on_latches())));
            known.get() == Some(true)
        };
        self.function.attributes.must_progress || self.flow.loops_around(self.flow.header(l)).any(marked)
    }

    /// Whether the instruction may do what `mustprogress` counts as progress.
    fn may_interact(&self, value: Value) -> bool {
        if !matches!(self.function.kind(value), Kind::Load | Kind::Store | Kind::Call | Kind::Opaque) {
            return false;
        }
        match self.function.definition(value).op {
            Op::Load(access) | Op::Store(access) => !access.simple,
            Op::Call(Call { intrinsic: Some(_), .. }) => false,
            Op::Call(call) => {
                // Input, output, volatile accesses and ordered atomic ones all count as writes.
                let beyond_arguments = Effects::READS_HIDDEN | Effects::READS_OTHER | Effects::SYNCHRONISES;
                call.effects.intersects(Effects::WRITES_HIDDEN | Effects::WRITES_OTHER)
                    || (call.effects.contains(Effects::WRITES_ARGUMENTS) && call.effects.intersects(beyond_arguments))
            }
            op => matches!(op, Op::Opaque),
        }
    }

    /// Whether an instruction of `l` passes `test`. What the scan shows of other loops is kept too, so that a nest
    /// is scanned once in whatever order its loops are asked about.
    fn any_instruction(
        &self,
        l: Loop,
        answer: impl Fn(&Known) -> &Cell<Option<bool>>,
        test: impl Fn(Value) -> bool,
    ) -> bool {
        let answer = |l: Loop| answer(&self.loops[l.index()]);
        if let Some(known) = answer(l).get() {
            return known;
        }
        let mut rest = self.flow.blocks(l);
        while let Some(&block) = rest.first() {
            if let Some(inner) = self.flow.loop_of(block).filter(|&inner| self.flow.header(inner) == block) {
                // A true answer would have been passed to `l` when it was found.
                if answer(inner).replace(Some(false)).is_some() {
                    rest = &rest[self.flow.blocks(inner).len()..];
                    continue;
                }
            }
            if self.function.instructions(block).any(&test) {
                self.flow.loops_around(block).for_each(|around| answer(around).set(Some(true)));
                return true;
            }
            rest = &rest[1..];
        }
        false
    }
}
