//! Works out all that follows from some edits: dead blocks, the inputs of phis, and dead instructions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::editor::Editor;
use super::edits::{Added, Description, Edits, Jump, Map, Operand, Operation, Place, Use, Weakened};
use crate::engine::ir::{Block, Flags, Groups, Loop, Op, Type, Value};

/// The inputs of a phi, one for each edge.
pub type Inputs = Vec<(Operand, Block)>;

/// What becomes of an argument or an instruction.
#[derive(Clone, Copy, Default)]
struct Fate {
    is_live: bool,
    /// Whether its text may change, or code be added before it.
    is_touched: bool,
    /// Whether some use of it changes.
    is_displaced: bool,
}

/// Everything that a writer needs to change a function.
pub struct Plan {
    edits: Edits,
    reachable: Vec<bool>,
    values: Vec<Fate>,
    /// Whether each added instruction is live.
    live: Vec<bool>,
    /// For the new phis, and the old ones that are touched.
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
        match instruction {
            Operand::Old(value) => self.values.get(value.index()).is_some_and(|fate| fate.is_live),
            Operand::New(index) => self.live[index],
            _ => false,
        }
    }

    /// Whether an instruction may change, or get new ones before it or on its edges.
    pub fn touches(&self, instruction: Value) -> bool {
        self.values[instruction.index()].is_touched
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

    /// The inputs of a phi that is new or touched. An edge with a new block on it still has its old source here.
    pub fn inputs(&self, phi: Operand) -> impl Iterator<Item = (Operand, Block)> {
        self.inputs.get(&phi).into_iter().flatten().map(|&(operand, from)| (self.resolved(operand), from))
    }

    /// The flags of an instruction, if they change.
    pub fn flags(&self, instruction: Value) -> Option<Flags> {
        match self.edits.weakened.get(&instruction) {
            Some(&how) => (how == Weakened::LosesFlags).then(Flags::empty),
            None => self.edits.flags.get(&instruction).copied(),
        }
    }

    /// The one successor of a block whose terminator becomes a jump.
    pub fn jump(&self, block: Block) -> Option<Block> {
        self.edits.jumps.get(&block).map(|jump| jump.to)
    }

    /// The loops whose entries are gathered in a new block.
    pub fn preheaders(&self) -> &[Loop] {
        &self.edits.preheaders
    }

    /// The ways in which a debugger may still find a value that is not kept, the simplest first.
    pub fn descriptions(&self, value: Value) -> &[Description] {
        self.edits.described.get(&value).map_or(&[], Vec::as_slice)
    }
}

impl Editor<'_, '_> {
    /// The plan that removes the dead code of loops, unless there is none.
    pub(super) fn sweep(&mut self) -> Option<Plan> {
        let (plan, mut blocks) = (self.plan(true), self.flow.order().iter());
        let is_dead = |value| !plan.keeps(Operand::Old(value));
        blocks.any(|&block| self.function.instructions(block).any(is_dead)).then_some(plan)
    }

    /// The plan for the edits, unless there are none.
    pub(super) fn plan_of_edits(&mut self) -> Option<Plan> {
        (!self.edits.is_empty()).then(|| self.plan(false))
    }

    fn plan(&mut self, sweeps: bool) -> Plan {
        let (function, flow) = (self.function, self.flow);
        let mut values = vec![Fate::default(); self.listing.values];
        self.edits.replaced.keys().for_each(|value| values[value.index()].is_displaced = true);
        for &one in self.edits.uses.keys() {
            match one {
                Use::Operand { value, .. } => values[value.index()].is_displaced = true,
                Use::Incoming { phi, .. } => values[phi.index()].is_touched = true,
            }
        }
        self.fold_decided_branches(&values);
        let edits = std::mem::take(&mut self.edits);
        let (reachable, live) = (vec![false; function.blocks().len()], vec![false; edits.added.len()]);
        let mut plan = Plan { edits, reachable, values, live, inputs: Default::default(), placed: Map::default() };
        let edges = self.follow_edges(&mut plan);
        let blocks: Vec<Block> = flow.order().iter().copied().filter(|&block| plan.keeps_block(block)).collect();
        self.settle_phis(&mut plan, &blocks, &edges);
        // Users come first, so that most instructions are found live without being decoded.
        let mut pending = Vec::new();
        for value in blocks.iter().rev().flat_map(|&block| function.instructions(block).rev()) {
            if !plan.values[value.index()].is_live && self.is_root(value, sweeps) {
                pending.push(Operand::Old(value));
                self.mark_live(&mut plan, &mut pending);
            }
        }
        let mut ordered = FxHashSet::default();
        (0..plan.edits.added.len()).for_each(|index| put_in_order(&mut plan, index, &mut ordered));
        self.mark_touched(&mut plan);
        plan
    }

    /// Finds the blocks that remain, and returns the predecessors of each.
    fn follow_edges(&self, plan: &mut Plan) -> Groups<Block> {
        let (mut edges, mut pending) = (Vec::new(), vec![Block(0)]);
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut plan.reachable[block.index()], true) {
                let jump = plan.jump(block);
                for &next in if jump.is_some() { jump.as_slice() } else { self.function.successors(block) } {
                    edges.push((next.0, block));
                    pending.push(next);
                }
            }
        }
        Groups::new(plan.reachable.len(), &edges)
    }

    /// Finds the inputs of the phis that are new, or whose edges or inputs change.
    fn settle_phis(&self, plan: &mut Plan, blocks: &[Block], edges: &Groups<Block>) {
        let (function, flow) = (self.function, self.flow);
        let mut rewired = vec![false; function.blocks().len()];
        for block in function.blocks().filter(|&block| !plan.keeps_block(block)).chain(plan.edits.jumps.keys().copied())
        {
            function.successors(block).iter().for_each(|next| rewired[next.index()] = true);
        }
        plan.edits.jumps.values().for_each(|jump| rewired[jump.to.index()] = true);
        plan.preheaders().iter().for_each(|&id| rewired[flow.header(id).index()] = true);
        for (index, added) in plan.edits.added.iter().enumerate() {
            match added.place {
                Place::Edge(_, to) => rewired[to.index()] = true,
                Place::Header(id) => {
                    let input = |&from: &Block| (added.operands[usize::from(flow.contains(id, from))], from);
                    plan.inputs.insert(Operand::New(index), edges[flow.header(id).index()].iter().map(input).collect());
                }
                Place::Before(_) => {}
            }
        }
        let mut phis: Vec<_> =
            blocks.iter().flat_map(|&block| function.phis(block).map(move |it| (block, it))).collect();
        // A phi that is replaced may be the input of one that has been passed.
        for may_replace in [true, false] {
            phis.retain(|&(block, phi)| {
                let changes = rewired[block.index()]
                    || plan.touches(phi)
                    || self.listing.mentions[phi.index()].iter().any(|input| plan.values[input.index()].is_displaced);
                if changes {
                    self.settle_phi(plan, phi, &edges[block.index()], may_replace);
                }
                !changes
            });
        }
    }

    fn mark_touched(&self, plan: &mut Plan) {
        let Plan { edits, values, placed, .. } = plan;
        let entries = edits.preheaders.iter().flat_map(|&id| self.flow.entries(id));
        let ends = entries.chain(edits.jumps.keys()).map(|&block| self.function.terminator(block));
        let anchors = placed.keys().filter_map(|&place| match place {
            Place::Before(value) => Some(value),
            Place::Edge(from, _) => Some(self.function.terminator(from)),
            Place::Header(_) => None,
        });
        let weakened = edits.weakened.iter().filter(|it| *it.1 == Weakened::LosesFlags).map(|it| it.0);
        for value in ends.chain(anchors).chain(edits.flags.keys().chain(weakened).copied()) {
            values[value.index()].is_touched = true;
        }
    }

    fn fold_decided_branches(&mut self, values: &[Fate]) {
        for &block in self.flow.order() {
            let user = self.function.terminator(block);
            if !self.listing.mentions[user.index()].iter().any(|test| values[test.index()].is_displaced) {
                continue;
            }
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
    fn settle_phi(&self, plan: &mut Plan, phi: Value, edges: &[Block], may_replace: bool) {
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
            && may_replace
            && let Some(only) = others.next().filter(|&first| others.all(|other| other == first))
            && self.can_be_named(only)
        {
            plan.edits.replaced.entry(phi).or_insert(only);
            plan.values[phi.index()].is_displaced = true;
        }
        plan.values[phi.index()].is_touched = true;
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

    /// Code that was dead already is left alone, unless it is in a loop that is being swept.
    fn is_root(&self, value: Value, sweeps: bool) -> bool {
        (self.users(value).is_empty() && !(sweeps && self.loop_of(value).is_some())) || !self.is_removable(value)
    }

    fn mark_live(&self, plan: &mut Plan, pending: &mut Vec<Operand>) {
        while let Some(operand) = pending.pop() {
            match operand {
                _ if plan.keeps(operand) => {}
                Operand::New(index) => {
                    plan.live[index] = true;
                    match plan.added(index) {
                        added if added.operation == Operation::Phi => {
                            pending.extend(plan.inputs(operand).map(|it| it.0))
                        }
                        added => pending.extend(added.operands.iter().map(|&used| plan.resolved(used))),
                    }
                }
                Operand::Old(user) if let Some(block) = self.function.block_of(user) => {
                    plan.values[user.index()].is_live = true;
                    if plan.touches(user) {
                        // So far, only phis are touched.
                        pending.extend(plan.inputs(operand).map(|input| input.0));
                    } else if user != self.function.terminator(block) || plan.jump(block).is_none() {
                        for &used in &self.listing.mentions[user.index()] {
                            let is_displaced = plan.values[used.index()].is_displaced;
                            plan.values[user.index()].is_touched |= is_displaced;
                            pending.push(if is_displaced { plan.operand(user, used) } else { Operand::Old(used) });
                        }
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
