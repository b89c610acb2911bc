//! Walks formulas without unfolding them into trees.

use rustc_hash::FxHashSet;

use crate::engine::formula::{Formula, Formulas};

/// A subformula that is used twice gets a name if it has more nodes than this.
const LONGEST_REPEATED: u32 = 40;
/// Any subformula gets a name if it has more nodes than this, which bounds the depth of printing.
const LONGEST_INLINE: u32 = 600;

/// The nodes under `roots`, each once, operands before their users.
pub fn nodes_under(formulas: &Formulas, roots: impl IntoIterator<Item = Formula>) -> Vec<Formula> {
    // Most formulas have fewer nodes.
    const USUAL: usize = 14;
    let (mut pending, mut order) = (Vec::with_capacity(USUAL), Vec::with_capacity(USUAL));
    let mut seen = FxHashSet::with_capacity_and_hasher(USUAL, Default::default());
    for root in roots {
        pending.push((root, false));
        while let Some((formula, is_expanded)) = pending.pop() {
            if is_expanded {
                order.push(formula);
            } else if seen.insert(formula) {
                pending.push((formula, true));
                pending.extend(formulas[formula].operands.iter().rev().map(|&operand| (operand, false)));
            }
        }
    }
    order
}

/// At least the number of nodes of any formula of `order`, unfolded into a tree.
fn tree_size_bound(formulas: &Formulas, order: &[Formula]) -> u32 {
    order.iter().fold(0, |largest: u32, &formula| {
        largest.max(largest.saturating_mul(formulas[formula].operands.len() as u32).saturating_add(1))
    })
}

/// Which subformulas are written once, under a name such as `$1`, so that text grows no faster than the DAG.
pub struct Sharing {
    named: FxHashSet<Formula>,
}

impl Sharing {
    /// For printing the nodes of `order`, in which operands come before their users.
    pub fn new(formulas: &Formulas, order: &[Formula]) -> Sharing {
        let mut named = FxHashSet::default();
        // Fewer nodes than this cannot unfold into a long tree.
        if order.len() <= 4 || tree_size_bound(formulas, order) <= LONGEST_REPEATED {
            return Sharing { named };
        }
        let mut facts = rustc_hash::FxHashMap::<Formula, (u32, u32)>::default();
        for operand in order.iter().flat_map(|&formula| &formulas[formula].operands) {
            facts.entry(*operand).or_default().0 += 1;
        }
        for &formula in order {
            let size = 1 + formulas[formula].operands.iter().map(|operand| facts[operand].1).sum::<u32>();
            let Some((uses, shown)) = facts.get_mut(&formula) else { continue };
            let is_named = size > if *uses > 1 { LONGEST_REPEATED } else { LONGEST_INLINE };
            *shown = if is_named { 1 } else { size };
            named.extend(is_named.then_some(formula));
        }
        Sharing { named }
    }

    /// Whether no subformula has a name.
    pub fn is_empty(&self) -> bool {
        self.named.is_empty()
    }

    /// Whether `formula` has a name where it is an operand.
    pub fn is_named(&self, formula: Formula) -> bool {
        self.named.contains(&formula)
    }
}
