//! Control flow: dominators and the forest of natural loops.

use super::dominators::Dominators;
use super::groups::Groups;
use super::{Block, Function, Loop};

/// The control flow of a function. Blocks that the entry does not reach take no part in it.
pub struct Flow {
    dominators: Dominators,
    loops: Vec<Natural>,
    places: Vec<Place>,
    /// The blocks that are in loops, arranged so that each loop is one run.
    nested: Vec<Block>,
    children: Groups<Loop>,
    exiting: Groups<Block>,
    irreducible: Vec<Block>,
}

#[derive(Clone, Copy)]
struct Natural {
    header: Block,
    parent: Option<Loop>,
    depth: u32,
    /// Its run in [`Flow::nested`].
    start: u32,
    size: u32,
    /// How many of the header's predecessors are outside. They come first, and the latches follow in preorder.
    entries: u32,
    /// The first and the last of the latches.
    outer_latches: [Block; 2],
    has_irreducible_cycle: bool,
}

#[derive(Clone, Copy)]
struct Place {
    innermost: Option<Loop>,
    /// The position in [`Flow::nested`].
    position: u32,
}

impl Flow {
    /// Finds the dominators and loops of `function`.
    pub fn new(function: &Function) -> Flow {
        let mut dominators = Dominators::new(function);
        let (mut loops, irreducible) = find_headers(&mut dominators);
        let mut places = vec![Place { innermost: None, position: u32::MAX }; function.blocks().len()];
        find_bodies(&dominators, &mut loops, &mut places);
        let nested = arrange(&dominators, &mut loops, &mut places);
        let parents = loops.iter().zip(0..).filter_map(|(natural, index)| Some((natural.parent?.0, Loop(index))));
        let children = Groups::new(loops.len(), &parents.collect::<Vec<_>>());
        let exiting = find_exiting(function, &dominators, &loops, &places);
        let mut flow = Flow { dominators, loops, places, nested, children, exiting, irreducible };
        flow.mark_irreducible_cycles();
        flow
    }

    fn mark_irreducible_cycles(&mut self) {
        for index in 0..self.irreducible.len() {
            let entry = self.irreducible[index];
            let mut around =
                self.loop_of(entry).and_then(|l| if self.header(l) == entry { self.parent(l) } else { Some(l) });
            while let Some(l) = around.filter(|&l| !self.has_irreducible_cycle(l)) {
                self.loops[l.index()].has_irreducible_cycle = true;
                around = self.parent(l);
            }
        }
    }

    /// Whether some path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.dominators.is_reachable(block)
    }

    /// The reachable blocks with an edge to `block`, each once.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.dominators.predecessors[block.index()]
    }

    /// The nearest other block that every path to `block` passes.
    #[inline]
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.dominators.parent(block)
    }

    /// Whether both are reachable and every path to `below` passes `above`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        self.dominators.dominates(above, below)
    }

    /// The position of `block` in [`Flow::order`], or `u32::MAX` if it is unreachable.
    #[inline]
    pub fn preorder(&self, block: Block) -> u32 {
        self.dominators.preorder(block)
    }

    /// The positions in [`Flow::order`] of the blocks that `block` dominates, if it is reachable.
    #[inline]
    pub fn dominated(&self, block: Block) -> Option<std::ops::RangeInclusive<u32>> {
        self.is_reachable(block).then(|| self.preorder(block)..=self.preorder(block) + self.dominators.size(block) - 1)
    }

    /// The inverse of [`Flow::preorder`].
    #[inline]
    pub fn block_at(&self, preorder: u32) -> Block {
        self.dominators.order[preorder as usize]
    }

    /// The reachable blocks in a preorder of the dominator tree, in which only edges that close a cycle lead back.
    pub fn order(&self) -> &[Block] {
        &self.dominators.order
    }

    /// The natural loops, in the preorder of their headers.
    pub fn loops(&self) -> impl ExactSizeIterator<Item = Loop> + DoubleEndedIterator + use<> {
        (0..self.loops.len() as u32).map(Loop)
    }

    /// The block in which every round starts.
    #[inline]
    pub fn header(&self, l: Loop) -> Block {
        self.loops[l.index()].header
    }

    /// The nearest loop around `l`.
    #[inline]
    pub fn parent(&self, l: Loop) -> Option<Loop> {
        self.loops[l.index()].parent
    }

    /// The loops whose parent is `l`, in order.
    pub fn children(&self, l: Loop) -> &[Loop] {
        &self.children[l.index()]
    }

    /// The number of loops that enclose `l`, itself included.
    #[inline]
    pub fn depth(&self, l: Loop) -> u32 {
        self.loops[l.index()].depth
    }

    /// The innermost loop that contains `block`.
    #[inline]
    pub fn loop_of(&self, block: Block) -> Option<Loop> {
        self.places[block.index()].innermost
    }

    /// The loops that contain `block`, innermost first.
    pub fn loops_around(&self, block: Block) -> impl Iterator<Item = Loop> {
        std::iter::successors(self.loop_of(block), |&l| self.parent(l))
    }

    /// Whether `block` is in `l` or in a loop inside it.
    #[inline]
    pub fn contains(&self, l: Loop, block: Block) -> bool {
        self.loops[l.index()].contains(self.places[block.index()])
    }

    /// Whether `inner` is `outer` or lies inside it.
    #[inline]
    pub fn encloses(&self, outer: Loop, inner: Loop) -> bool {
        self.contains(outer, self.header(inner))
    }

    /// The blocks of `l`, those of inner loops included. Each comes after its dominators, so the header is first.
    pub fn blocks(&self, l: Loop) -> &[Block] {
        let natural = &self.loops[l.index()];
        &self.nested[natural.start as usize..][..natural.size as usize]
    }

    /// Numbers the blocks that are in loops, so that [`Flow::blocks`] of any loop counts up by one.
    pub(super) fn position(&self, block: Block) -> u32 {
        self.places[block.index()].position
    }

    /// The blocks of `l` with an edge to its header, in preorder.
    #[inline]
    pub fn latches(&self, l: Loop) -> &[Block] {
        self.loops[l.index()].latches(&self.dominators)
    }

    /// The blocks outside `l` with an edge to its header.
    #[inline]
    pub fn entries(&self, l: Loop) -> &[Block] {
        &self.predecessors(self.header(l))[..self.loops[l.index()].entries as usize]
    }

    /// The blocks of `l` with an edge that leaves it, in preorder.
    pub fn exiting(&self, l: Loop) -> &[Block] {
        &self.exiting[l.index()]
    }

    /// Whether `block` dominates every latch, so that it has run in every round that takes a backedge.
    #[inline]
    pub fn runs_every_round(&self, l: Loop, block: Block) -> bool {
        // What a block dominates is one run of the preorder.
        let [first, last] = self.loops[l.index()].outer_latches;
        self.dominates(block, first) & self.dominates(block, last)
    }

    /// One entry of each cycle that has several, and so is not a loop.
    pub fn irreducible(&self) -> &[Block] {
        &self.irreducible
    }

    /// Whether such a cycle lies in `l` or in a loop inside it.
    pub fn has_irreducible_cycle(&self, l: Loop) -> bool {
        self.loops[l.index()].has_irreducible_cycle
    }
}

impl Natural {
    #[inline]
    fn contains(&self, place: Place) -> bool {
        place.position.wrapping_sub(self.start) < self.size
    }

    #[inline]
    fn latches<'d>(&self, dominators: &'d Dominators) -> &'d [Block] {
        &dominators.predecessors[self.header.index()][self.entries as usize..]
    }
}

/// The targets of edges that lead back: a loop's header if it dominates the source, else an irreducible entry.
fn find_headers(dominators: &mut Dominators) -> (Vec<Natural>, Vec<Block>) {
    let (mut loops, mut irreducible, mut sorted) = (Vec::new(), Vec::new(), Vec::new());
    for preorder in 0..dominators.order.len() as u32 {
        let header = dominators.order[preorder as usize];
        let predecessors = &dominators.predecessors[header.index()];
        if predecessors.iter().all(|&from| dominators.preorder(from) < preorder) {
            continue;
        }
        sorted.clear();
        sorted.extend_from_slice(predecessors);
        sorted.sort_unstable_by_key(|&from| (dominators.dominates(header, from), dominators.preorder(from)));
        let entries = sorted.partition_point(|&from| !dominators.dominates(header, from));
        if sorted[..entries].iter().any(|&from| dominators.preorder(from) > preorder) {
            irreducible.push(header);
        }
        if entries < sorted.len() {
            dominators.predecessors[header.index()].copy_from_slice(&sorted);
            let (entries, outer_latches) = (entries as u32, [sorted[entries], sorted[sorted.len() - 1]]);
            loops.push(Natural {
                header,
                parent: None,
                depth: 1,
                start: 0,
                size: 1,
                entries,
                outer_latches,
                has_irreducible_cycle: false,
            });
        }
    }
    (loops, irreducible)
}

/// Walks back from the latches of each loop, inner loops first, and steps over the loops that are already found.
fn find_bodies(dominators: &Dominators, loops: &mut [Natural], places: &mut [Place]) {
    let mut outermost: Vec<usize> = (0..loops.len()).collect();
    let mut pending = Vec::new();
    for current in (0..loops.len()).rev() {
        let id = Some(Loop(current as u32));
        places[loops[current].header.index()].innermost = id;
        pending.extend_from_slice(loops[current].latches(dominators));
        while let Some(block) = pending.pop() {
            let Some(mut inner) = places[block.index()].innermost.map(Loop::index) else {
                places[block.index()].innermost = id;
                loops[current].size += 1;
                pending.extend_from_slice(&dominators.predecessors[block.index()]);
                continue;
            };
            while outermost[inner] != inner {
                outermost[inner] = outermost[outermost[inner]];
                inner = outermost[inner];
            }
            if inner != current {
                (outermost[inner], loops[inner].parent) = (current, id);
                loops[current].size += loops[inner].size;
                pending.extend_from_slice(&dominators.predecessors[loops[inner].header.index()]);
            }
        }
    }
}

/// Gives each loop a run of positions inside its parent's, and returns the block at each position.
fn arrange(dominators: &Dominators, loops: &mut [Natural], places: &mut [Place]) -> Vec<Block> {
    let mut nested = Vec::new();
    let mut next_free = vec![0; loops.len()];
    for &block in &dominators.order {
        let Some(current) = places[block.index()].innermost.map(Loop::index) else { continue };
        let Natural { header, parent, size, .. } = loops[current];
        if block == header {
            if let Some(parent) = parent.map(Loop::index) {
                next_free[current] = next_free[parent];
                next_free[parent] += size;
                loops[current].depth = loops[parent].depth + 1;
            } else {
                next_free[current] = nested.len() as u32;
                nested.resize(nested.len() + size as usize, header);
            }
            loops[current].start = next_free[current];
        }
        places[block.index()].position = next_free[current];
        nested[next_free[current] as usize] = block;
        next_free[current] += 1;
    }
    nested
}

fn find_exiting(function: &Function, dominators: &Dominators, loops: &[Natural], places: &[Place]) -> Groups<Block> {
    let mut pairs = Vec::new();
    for &block in &dominators.order {
        let mut around = places[block.index()].innermost;
        for successor in function.successors(block) {
            while let Some(left) = around.filter(|l| !loops[l.index()].contains(places[successor.index()])) {
                pairs.push((left.0, block));
                around = loops[left.index()].parent;
            }
        }
    }
    Groups::new(loops.len(), &pairs)
}
