//! Short lists of plain values.

use smallvec::{Array, SmallVec};

/// A copy of `items`. One that is not on the heap is copied whole, which takes no call and no loop.
#[inline]
pub(crate) fn copied<A: Array<Item: Copy>>(items: &SmallVec<A>) -> SmallVec<A> {
    if items.spilled() {
        return SmallVec::from_slice(items);
    }
    // SAFETY: a list that has not spilled owns no allocation, and its items are `Copy`.
    unsafe { std::ptr::read(items) }
}
