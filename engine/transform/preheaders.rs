//! Gathers the entries of a loop in one block, so that each counter has one start and new code has a place.

use super::editor::Editor;

impl Editor<'_, '_> {
    pub(super) fn add_preheaders(&mut self) {
        for id in self.loops() {
            let (header, entries) = (self.flow.header(id), self.flow.entries(id));
            let counts = |phi| self.recurrences[id.index()].iter().any(|recurrence| recurrence.0 == phi);
            let is_hindered = |phi| self.before_loop(id).is_none() || self.analysis.start_value(id, phi).is_none();
            if entries.len() > 1
                && entries.iter().all(|&entry| self.on_edge(entry, header).is_some())
                && self.function.phis(header).any(|phi| is_hindered(phi) && counts(phi))
            {
                self.edits.preheaders.push(id);
                self.did(id, None, "is given a preheader");
            }
        }
    }
}
