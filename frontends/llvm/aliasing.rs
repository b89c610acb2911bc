//! What `!tbaa`, `!alias.scope` and `!noalias` promise. Metadata that is not understood promises nothing.

use std::sync::PoisonError;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::MAX_NESTING;
use super::metadata::Operand;
use super::module::Module;
use super::names::unquoted;
use crate::engine::ir::Metadata;

/// The type descriptors met so far. Equal nodes are one descriptor, whatever their numbers.
#[derive(Debug, Default)]
pub(super) struct TypeTree {
    descriptors: IndexSet<Descriptor, FxBuildHasher>,
    of_node: FxHashMap<Metadata, usize>,
    tags: FxHashMap<Metadata, Option<Tag>>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Descriptor {
    name: Vec<u8>,
    /// The fields of a struct with their offsets, or the parent of a scalar at offset 0. A root has none.
    fields: Vec<(usize, u128)>,
    depth: u32,
}

/// An access at an offset into an object of the base type.
#[derive(Clone, Copy, Debug)]
struct Tag {
    base: usize,
    access: usize,
    offset: u128,
}

impl TypeTree {
    fn descriptor(&mut self, module: &Module, node: Metadata, room: u32) -> Option<usize> {
        if let Some(&known) = self.of_node.get(&node) {
            return Some(known).filter(|&known| self.descriptors[known].depth < room);
        }
        let room = room.checked_sub(1)?;
        let operands = module.tuple(node).ok()?;
        let [Operand::String(name), rest @ ..] = &operands[..] else { return None };
        let mut fields = Vec::new();
        for field in rest.chunks(2) {
            let offset = match field {
                [_, Operand::Int(offset, _)] => *offset,
                [_] => 0,
                _ => return None,
            };
            fields.push((self.descriptor(module, field[0].node()?, room)?, offset));
        }
        let depth = fields.iter().map(|field| self.descriptors[field.0].depth + 1).max().unwrap_or(0);
        let id = self.descriptors.insert_full(Descriptor { name: unquoted(name).into_owned(), fields, depth }).0;
        self.of_node.insert(node, id);
        Some(id)
    }

    fn tag(&mut self, module: &Module, node: Metadata) -> Option<Tag> {
        if let Some(&known) = self.tags.get(&node) {
            return known;
        }
        let (base, access, offset) = match module.tuple(node).ok()?[..] {
            [Operand::Node(base), Operand::Node(access), Operand::Int(offset, _), ..] => (base, access, offset),
            // The oldest form names the scalar type directly.
            _ => (node, node, 0),
        };
        let types = self.descriptor(module, base, MAX_NESTING).zip(self.descriptor(module, access, MAX_NESTING));
        // An access of a whole struct is not valid in this format.
        let types = types.filter(|&(_, access)| self.descriptors[access].fields.len() <= 1);
        let tag = types.map(|(base, access)| Tag { base, access, offset });
        self.tags.insert(node, tag);
        tag
    }

    /// The types that hold the byte at `offset` of `base`, from the outside in and then up to the root, each with the
    /// byte's offset in it.
    fn path(&self, base: usize, offset: u128) -> impl Iterator<Item = (usize, u128)> {
        std::iter::successors(Some((base, offset)), |&(ty, offset)| {
            let &(field, start) = self.descriptors[ty].fields.iter().rfind(|field| field.1 <= offset)?;
            Some((field, offset - start))
        })
    }

    /// Whether `inner` may touch what `outer` does, if `outer` reaches through an object of the base type of `inner`.
    fn overlap_within(&self, outer: Tag, inner: Tag) -> Option<bool> {
        let (_, offset) = self.path(outer.base, outer.offset).find(|step| step.0 == inner.base)?;
        Some(offset == inner.offset || inner.base == inner.access || inner.base == outer.access)
    }

    fn apart(&self, first: Tag, second: Tag) -> bool {
        let root = |tag: Tag| self.path(tag.access, 0).last().map(|step| step.0);
        // An access of a whole scalar type, such as `char`, may touch any object of a type below it.
        let covers = |a: Tag, b: Tag| a.base == a.access && self.path(b.access, 0).any(|step| step.0 == a.access);
        root(first) == root(second)
            && !covers(first, second)
            && !covers(second, first)
            && !self.overlap_within(first, second).or_else(|| self.overlap_within(second, first)).unwrap_or(false)
    }
}

impl Module<'_> {
    /// Whether two `!tbaa` tags rule out an overlap.
    pub(super) fn types_apart(&self, first: Metadata, second: Metadata) -> bool {
        let mut tree = self.type_tree.lock().unwrap_or_else(PoisonError::into_inner);
        tree.tag(self, first).zip(tree.tag(self, second)).is_some_and(|(first, second)| tree.apart(first, second))
    }

    /// Whether, in some domain, an access with `!noalias outside` stays out of every scope of one with
    /// `!alias.scope inside`.
    pub(super) fn scopes_apart(&self, inside: Metadata, outside: Metadata) -> bool {
        let (Ok(inside), Ok(outside)) = (self.tuple(inside), self.tuple(outside)) else { return false };
        let mut all_avoided = FxHashMap::default();
        for scope in &inside {
            let Some(domain) = scope.node().and_then(|node| self.tuple(node).ok()?.get(1)?.node()) else {
                return false;
            };
            *all_avoided.entry(domain).or_insert(true) &= outside.contains(scope);
        }
        all_avoided.values().any(|&avoided| avoided)
    }
}
