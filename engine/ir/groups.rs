//! Many short lists in two allocations.

use std::ops::{Index, IndexMut};

/// A list of items for each key below a bound.
#[derive(Clone, Debug)]
pub struct Groups<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Groups<T> {
    /// Groups items by their keys, which are below `keys`, and keeps their order.
    pub fn new(keys: usize, pairs: &[(u32, T)]) -> Self {
        let mut starts = vec![0; keys + 1];
        for &(key, _) in pairs {
            starts[key as usize] += 1;
        }
        for key in 0..keys {
            starts[key + 1] += starts[key];
        }
        let mut items: Vec<T> = pairs.iter().map(|&(_, item)| item).collect();
        for &(key, item) in pairs.iter().rev() {
            starts[key as usize] -= 1;
            items[starts[key as usize] as usize] = item;
        }
        Groups { starts, items }
    }
}

impl<T> Index<usize> for Groups<T> {
    type Output = [T];

    #[inline]
    fn index(&self, key: usize) -> &[T] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}

impl<T> IndexMut<usize> for Groups<T> {
    fn index_mut(&mut self, key: usize) -> &mut [T] {
        &mut self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}
