//! Works out all that follows from some edits: dead blocks, the inputs of phis, and dead instructions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::editor::Editor;
use super::edits::{Added, Description, Edits, Jump, Map, Operand, Operation, Place, Use};
use crate::engine::ir::{Block, Flags, Kind, Loop, Op, Type, Value};

/// The inputs of a phi, one for each edge.
pub type Inputs = Vec<(Operand, Block)>;

/// Everything that a writer needs to change a function.
pub struct Plan {
    edits: Edits,
    reachable: Vec<bool>,
    live: FxHashSet<Operand>,
    inputs: FxHashMap<Operand, Inputs>,
    /// The live added instructions of each place, operands first.
    placed: Map<Place, Vec<usize>>,
}

impl Plan {
    /// Whether control can still come to the block.
    pub fn keeps_block(&self, block: Block) -> bool {
        self.reachable[block.index()]
    }

    /// Whether an instruction is in the result.
    pub fn keeps(&self, instruction: Operand) -> bool {
        self.live.contains(&instruction)
    }

    /// The added instruction with this index.
    pub fn added(&self, index: usize) -> &Added {
        &self.edits.added[index]
    }

    /// The indexes of the instructions to add at `place`, in order.
    pub fn added_at(&self, place: Place) -> &[usize] {
        self.placed.get(&place).map_or(&[], Vec::as_slice)
    }

    /// What takes the place of `operand` everywhere.
    pub fn resolved(&self, operand: Operand) -> Operand {
        self.edits.resolved(operand)
    }

    /// What `user`, which is not a phi, uses in place of `value`.
    pub fn operand(&self, user: Value, value: Value) -> Operand {
        self.resolved(self.edits.uses.get(&Use::Operand { user, value }).copied().unwrap_or(Operand::Old(value)))
    }

    /// The inputs of a phi that is kept. An edge with a new block on it still has its old source here.
    pub fn inputs(&self, phi: Operand) -> impl Iterator<Item = (Operand, Block)> {
        self.inputs.get(&phi).into_iter().flatten().map(|&(operand, from)| (self.resolved(operand), from))
    }

    /// The flags of an instruction, if they change.
    pub fn flags(&self, instruction: Value) -> Option<Flags> {
        self.edits.flags.get(&instruction).copied()
    }

    /// The one successor of a block whose terminator becomes a jump.
    pub fn jump(&self, block: Block) -> Option<Block> {
        self.edits.jumps.get(&block).map(|jump| jump.to)
    }

    /// The loops whose entries are gathered in a new block.
    pub fn preheaders(&self) -> &[Loop] {
        &self.edits.preheaders
    }

    /// How a debugger can still find a value that is not kept.
    pub fn description(&self, value: Value) -> Option<Description> {
        self.edits.described.get(&value).copied()
    }
}

impl Editor<'_, '_> {
    /// The plan for the edits so far, unless it changes nothing.
    pub(super) fn into_plan(mut self) -> Option<Plan> {
        let (function, flow) = (self.function, self.flow);
        self.fold_decided_branches();
        let edits = std::mem::take(&mut self.edits);
        let is_edited = !edits.is_empty();
        let reachable = vec![false; function.blocks().len()];
        let mut plan =
            Plan { edits, reachable, live: Default::default(), inputs: Default::default(), placed: Map::default() };
        let mut edges = vec![Vec::new(); function.blocks().len()];
        let mut pending = vec![Block(0)];
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut plan.reachable[block.index()], true) {
                let jump = plan.jump(block);
                for &next in if jump.is_some() { jump.as_slice() } else { function.successors(block) } {
                    edges[next.index()].push(block);
                    pending.push(next);
                }
            }
        }
        let blocks: Vec<Block> = flow.order().iter().copied().filter(|&block| plan.keeps_block(block)).collect();
        for &block in &blocks {
            function.phis(block).for_each(|phi| self.settle_phi(&mut plan, phi, &edges[block.index()]));
        }
        for (index, added) in plan.edits.added.iter().enumerate() {
            if let Place::Header(id) = added.place {
                let input = |&from: &Block| (added.operands[usize::from(flow.contains(id, from))], from);
                plan.inputs.insert(Operand::New(index), edges[flow.header(id).index()].iter().map(input).collect());
            }
        }
        let instructions = || blocks.iter().flat_map(|&block| function.instructions(block));
        self.mark_live(&mut plan, instructions().filter(|&value| self.is_root(value)).map(Operand::Old).collect());
        let mut ordered = FxHashSet::default();
        (0..plan.edits.added.len()).for_each(|index| put_in_order(&mut plan, index, &mut ordered));
        (is_edited || instructions().any(|value| !plan.keeps(Operand::Old(value)))).then_some(plan)
    }

    fn fold_decided_branches(&mut self) {
        for &block in self.flow.order() {
            let user = self.function.terminator(block);
            let definition = self.function.definition(user);
            let (Op::Branch | Op::Switch, &[value, ref cases @ ..]) = (definition.op, definition.operands) else {
                continue;
            };
            let tested = self.edits.uses.get(&Use::Operand { user, value }).copied().unwrap_or(Operand::Old(value));
            let Operand::Int(known) = self.edits.resolved(tested) else { continue };
            let position = match definition.op {
                Op::Branch => usize::from(known.is_zero()),
                _ => cases.iter().position(|&case| self.function.constant(case) == Some(known)).map_or(0, |at| at + 1),
            };
            let to = self.function.successors(block)[position];
            self.edits.jumps.entry(block).or_insert(Jump { to, like: block });
        }
    }

    /// Finds the inputs of `phi`, and replaces it if the edits have left it only one.
    fn settle_phi(&self, plan: &mut Plan, phi: Value, edges: &[Block]) {
        let definition = self.function.definition(phi);
        let Op::Phi(sources) = definition.op else { return };
        let old: Map<Block, Value> = sources.iter().copied().zip(definition.operands.iter().copied()).collect();
        let input = |&source: &Block| {
            let from = plan.edits.jumps.get(&source).map_or(source, |jump| jump.like);
            let changed = plan.edits.uses.get(&Use::Incoming { phi, from }).copied();
            (changed.unwrap_or(Operand::Old(old[&from])), source)
        };
        let mut inputs: Inputs = edges.iter().map(input).collect();
        inputs.sort_by_key(|input| old.get_index_of(&input.1));
        let is_changed = inputs.len() != sources.len()
            || inputs.iter().any(|input| old.get(&input.1).copied().map(Operand::Old) != Some(plan.resolved(input.0)));
        let mut others = inputs.iter().map(|input| plan.resolved(input.0)).filter(|&input| input != Operand::Old(phi));
        if is_changed
            && let Some(only) = others.next().filter(|&first| others.all(|other| other == first))
            && self.can_be_named(only)
        {
            plan.edits.replaced.entry(phi).or_insert(only);
        }
        plan.inputs.insert(Operand::Old(phi), inputs);
    }

    /// Whether `operand` means the same wherever it is written.
    fn can_be_named(&self, operand: Operand) -> bool {
        let Operand::Old(value) = operand else { return true };
        let definition = self.function.definition(value);
        self.function.block_of(value).is_some()
            || matches!(definition.op, Op::Argument)
            || (definition.ty != Type::Other && matches!(definition.op, Op::Constant(_) | Op::Global(_)))
    }

    /// Outside loops, code that was dead already is left alone.
    fn is_root(&self, value: Value) -> bool {
        !self.is_removable(value) || (self.loop_of(value).is_none() && self.users(value).is_empty())
    }

    fn mark_live(&self, plan: &mut Plan, mut pending: Vec<Operand>) {
        while let Some(operand) = pending.pop() {
            if !plan.live.insert(operand) {
                continue;
            }
            pending.extend(plan.inputs(operand).map(|input| input.0));
            match operand {
                Operand::New(index) if plan.added(index).operation != Operation::Phi => {
                    pending.extend(plan.added(index).operands.iter().map(|&used| plan.resolved(used)));
                }
                Operand::Old(user) if let Some(block) = self.function.block_of(user) => {
                    let is_jump = user == self.function.terminator(block) && plan.jump(block).is_some();
                    if !is_jump && self.function.kind(user) != Kind::Phi {
                        pending.extend(self.listing.mentions[user.index()].iter().map(|&it| plan.operand(user, it)));
                    }
                }
                _ => {}
            }
        }
    }
}

fn put_in_order(plan: &mut Plan, index: usize, ordered: &mut FxHashSet<usize>) {
    if !plan.keeps(Operand::New(index)) || !ordered.insert(index) {
        return;
    }
    let Added { place, operands, operation, .. } = plan.added(index).clone();
    for operand in operands.into_iter().filter(|_| operation != Operation::Phi) {
        if let Operand::New(used) = plan.resolved(operand) {
            put_in_order(plan, used, ordered);
        }
    }
    plan.placed.entry(place).or_default().push(index);
}
