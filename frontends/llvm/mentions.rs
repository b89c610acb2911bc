//! Finds the instructions that name a value, without decoding any.

use memchr::memmem;

use super::Body;
use super::bytes::is_name_byte;
use crate::engine::ir::{Function, Source, Value};

impl<'a> Body<'a> {
    /// The later instructions whose operands contain the name of `value`, spelled as LLVM prints it.
    pub(super) fn find_mention(
        &self,
        function: &Function<'a>,
        value: Value,
        test: &mut dyn FnMut(Value) -> bool,
    ) -> bool {
        let (items, name) = (self.outline.items, self.value_name(function, value));
        let Some(item) = items.get(value.index()) else { return false };
        let start = (item.end as usize).max(self.place().body.start);
        let text = &self.module.text[start..self.place().body.end];
        let mut found = self.clock.time(|| memmem::find_iter(text, &*name));
        let whole = std::iter::from_fn(|| self.clock.time(|| found.next()))
            .filter(|at| !text.get(at + name.len()).is_some_and(|&next| is_name_byte(next)));
        whole.map(|at| (start + at) as u32).any(|at| {
            let position = items.partition_point(|item| item.end <= at);
            let before = items.get(position).and_then(|item| self.module.text.get(item.operands as usize..at as usize));
            before.is_some_and(|before| !before.starts_with(b" void @llvm.lifetime.")) && test(Value(position as u32))
        })
    }
}
