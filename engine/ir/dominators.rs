//! The dominator tree, by the Semi-NCA algorithm (Georgiadis, "Linear-Time Algorithms for Dominators and Related
//! Problems", 2005).

use super::groups::Groups;
use super::{Block, Function};

const NONE: u32 = u32::MAX;

/// Who dominates whom, among the blocks that the entry reaches.
pub(super) struct Dominators {
    nodes: Vec<Node>,
    /// The reachable blocks in preorder. Siblings are in reverse postorder of the control flow, so every edge leads
    /// forward unless it closes a cycle.
    pub order: Vec<Block>,
    /// The distinct reachable predecessors of each block.
    pub predecessors: Groups<Block>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    preorder: u32,
    /// The number of blocks that it dominates, itself included.
    size: u32,
}

/// A block of the depth-first search. Links are positions in the order of discovery.
#[derive(Clone, Copy)]
struct Visit {
    block: Block,
    /// Its parent in the search, and in the end its immediate dominator.
    parent: u32,
    /// An ancestor in the search, moved up by path compression.
    ancestor: u32,
    semi: u32,
    /// The least semidominator on the path from here to below `ancestor`.
    least: u32,
    successors_seen: u32,
}

/// A depth-first search from the entry.
struct Search {
    visits: Vec<Visit>,
    positions: Vec<u32>,
    postorder: Vec<Block>,
    predecessors: Groups<Block>,
}

impl Search {
    fn new(function: &Function) -> Search {
        let count = function.blocks().len();
        let visit =
            |block, parent, at| Visit { block, parent, ancestor: parent, semi: at, least: at, successors_seen: 0 };
        let (mut visits, mut postorder) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut positions = vec![NONE; count];
        visits.push(visit(Block(0), NONE, 0));
        positions[0] = 0;
        let mut current = 0;
        while let Some(top) = visits.get_mut(current as usize) {
            let Some(&next) = function.successors(top.block).get(top.successors_seen as usize) else {
                postorder.push(top.block);
                current = top.parent;
                continue;
            };
            top.successors_seen += 1;
            if positions[next.index()] == NONE {
                let position = visits.len() as u32;
                positions[next.index()] = position;
                visits.push(visit(next, current, position));
                current = position;
            }
        }
        let mut edges = Vec::with_capacity(2 * count);
        let mut last_source = vec![NONE; count];
        for from in function.blocks().filter(|block| positions[block.index()] != NONE) {
            for to in function.successors(from) {
                if std::mem::replace(&mut last_source[to.index()], from.0) != from.0 {
                    edges.push((to.0, from));
                }
            }
        }
        Search { visits, positions, postorder, predecessors: Groups::new(count, &edges) }
    }

    /// Turns each parent into the immediate dominator.
    fn find_dominators(&mut self) {
        let (visits, mut path) = (&mut self.visits, Vec::new());
        for current in (1..visits.len()).rev() {
            let mut semi = visits[current].parent;
            for predecessor in &self.predecessors[visits[current].block.index()] {
                let from = self.positions[predecessor.index()] as usize;
                let mut top = from;
                while top > current && visits[top].ancestor as usize > current {
                    path.push(top);
                    top = visits[top].ancestor as usize;
                }
                while let Some(below) = path.pop() {
                    visits[below].least = visits[below].least.min(visits[top].least);
                    visits[below].ancestor = visits[top].ancestor;
                    top = below;
                }
                semi = semi.min(visits[from].least);
            }
            (visits[current].semi, visits[current].least) = (semi, semi);
        }
        for current in 1..visits.len() {
            while visits[current].parent > visits[current].semi {
                visits[current].parent = visits[visits[current].parent as usize].parent;
            }
        }
    }
}

impl Dominators {
    pub fn new(function: &Function) -> Dominators {
        let mut search = Search::new(function);
        search.find_dominators();
        let mut nodes = vec![Node { parent: NONE, preorder: NONE, size: 0 }; search.positions.len()];
        for visit in search.visits[1..].iter().rev() {
            let parent = search.visits[visit.parent as usize].block;
            let node = &mut nodes[visit.block.index()];
            (node.parent, node.size) = (parent.0, node.size + 1);
            nodes[parent.index()].size += nodes[visit.block.index()].size;
        }
        nodes[0].size += 1;

        let mut order = vec![Block(0); search.visits.len()];
        let mut next_free = search.positions;
        for &block in search.postorder.iter().rev() {
            let node = &mut nodes[block.index()];
            node.preorder =
                next_free.get_mut(node.parent as usize).map_or(0, |free| std::mem::replace(free, *free + node.size));
            next_free[block.index()] = node.preorder + 1;
            order[node.preorder as usize] = block;
        }
        Dominators { nodes, order, predecessors: search.predecessors }
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes[block.index()].size != 0
    }

    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        Some(Block(self.nodes[block.index()].parent)).filter(|parent| parent.0 != NONE)
    }

    #[inline]
    pub fn preorder(&self, block: Block) -> u32 {
        self.nodes[block.index()].preorder
    }

    #[inline]
    pub fn size(&self, block: Block) -> u32 {
        self.nodes[block.index()].size
    }

    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let above = self.nodes[above.index()];
        self.preorder(below).wrapping_sub(above.preorder) < above.size
    }
}
