use std::collections::BTreeSet;

use backedge::engine::ir::{Block, Flow, Function};

use crate::{seeds, with_function};

fn random_graph(seed: u64) -> String {
    let mut dice = fastrand::Rng::with_seed(seed);
    let count = dice.u32(2..14);
    let mut text = String::from("define void @f(i1 %c) {\n");
    for block in 0..count {
        let mut target = || if dice.bool() { (block + 1).min(count - 1) } else { dice.u32(1..count) };
        text += &match (target(), target()) {
            (first, _) if first == block && seed.is_multiple_of(2) => format!("b{block}: ret void\n"),
            (first, second) => format!("b{block}: br i1 %c, label %b{first}, label %b{second}\n"),
        };
    }
    text + "}"
}

/// The blocks that paths from `start` reach while they stay in `allowed`.
fn reached(function: &Function, start: &[Block], allowed: impl Fn(Block) -> bool) -> BTreeSet<Block> {
    let (mut found, mut pending) = (BTreeSet::new(), start.to_vec());
    while let Some(block) = pending.pop() {
        if allowed(block) && found.insert(block) {
            pending.extend(function.successors(block));
        }
    }
    found
}

fn matches_definitions(function: &Function, flow: &Flow) {
    let reachable = reached(function, &[Block(0)], |_| true);
    for above in function.blocks() {
        let without = reached(function, &[Block(0)], |block| block != above);
        for below in function.blocks() {
            assert_eq!(flow.dominates(above, below), reachable.contains(&below) && !without.contains(&below));
        }
    }
    let is_latch = |from: Block, to: Block| function.successors(from).contains(&to) && flow.dominates(to, from);
    let headers = flow.order().iter().copied().filter(|&to| function.blocks().any(|from| is_latch(from, to)));
    assert!(headers.eq(flow.loops().map(|l| flow.header(l))));
    for l in flow.loops() {
        let header = flow.header(l);
        let is_member = |&block: &Block| {
            let onward = reached(function, &[block], |next| next != header);
            block == header || (flow.dominates(header, block) && onward.iter().any(|&from| is_latch(from, header)))
        };
        let members: BTreeSet<_> = function.blocks().filter(is_member).collect();
        assert_eq!(members, flow.blocks(l).iter().copied().collect());
        assert!(function.blocks().all(|block| flow.contains(l, block) == members.contains(&block)));
        let leaves = |&&block: &&Block| {
            members.contains(&block) && function.successors(block).iter().any(|to| !members.contains(to))
        };
        assert!(flow.order().iter().filter(leaves).eq(flow.exiting(l)));
        assert!(flow.order().iter().filter(|&&from| is_latch(from, header)).eq(flow.latches(l)));
        assert_eq!(flow.depth(l) as usize, flow.loops().filter(|&outer| flow.encloses(outer, l)).count());

        let in_cycle = |&block: &Block| {
            reached(function, function.successors(block), |next| next != header && members.contains(&next))
                .contains(&block)
        };
        assert_eq!(members.iter().any(in_cycle), !flow.children(l).is_empty() || flow.has_irreducible_cycle(l));
    }
}

#[test]
fn dominators_and_loops_match_their_definitions() {
    let mut irreducible = 0;
    for seed in seeds(2000) {
        irreducible += with_function(&random_graph(seed), |function, flow| {
            matches_definitions(function, flow);
            flow.irreducible().len()
        });
    }
    assert!(irreducible > 100);
}

#[test]
fn a_deep_nest_needs_no_deep_stack() {
    let depth = 20_000;
    let heads = (0..depth).map(|level| format!("h{level}: br label %h{}\n", level + 1));
    let tails = (0..depth).rev().map(|level| format!("t{}: br i1 %c, label %h{level}, label %t{level}\n", level + 1));
    let (heads, tails): (String, String) = (heads.collect(), tails.collect());
    let text =
        format!("define void @f(i1 %c) {{\nbr label %h0\n{heads}h{depth}: br label %t{depth}\n{tails}t0: ret void\n}}");
    with_function(&text, |_, flow| assert!(flow.loops().map(|l| flow.depth(l)).eq(1..=depth)));
}
