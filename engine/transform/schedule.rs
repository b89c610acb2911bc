//! Runs the stages of each loop nest, as many as it can on one analysis.
//!
//! A nest goes on until a stage edits it, and then waits for the function to be written and analysed again. Other nests
//! go on meanwhile, so a function needs as many sittings as its busiest nest, however many nests it has.

use std::rc::Rc;

use super::editor::Editor;
use super::edits::Mark;
use super::nest::Nest;
use super::{Remark, Stage};
use crate::engine::ir::{Groups, Loop};

/// So many questions of one stage on one nest may run out of budget, and one more for each so many loops.
const PATIENCE: usize = 8;

/// How far a loop nest has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Progress {
    /// The position of its next stage.
    pub(super) next: usize,
    /// A bit for each stage that has nothing to do on the nest as it is.
    settled: u16,
}

impl Progress {
    /// The same position, for a nest on which nothing has been tried.
    pub fn unsettled(self) -> Progress {
        Progress { settled: 0, ..self }
    }

    fn settle(&mut self, stage: Stage) {
        self.settled |= 1 << stage as u16;
    }

    fn is_settled(self, stage: Stage) -> bool {
        self.settled & 1 << stage as u16 != 0
    }
}

/// One stage on one nest.
#[derive(Debug)]
pub struct Run {
    /// The outermost loop.
    pub nest: Loop,
    /// The stage.
    pub stage: Stage,
    /// What it did and missed.
    pub remarks: Vec<Remark>,
}

struct Member {
    id: Loop,
    nest: Option<Rc<Nest>>,
    waits: bool,
}

impl Editor<'_, '_> {
    /// Advances the `progress` of each outermost loop, which has an entry for every loop.
    pub(super) fn advance(&mut self, stages: &[Stage], progress: &mut [Progress]) -> Vec<Run> {
        let (flow, mut runs) = (self.flow, Vec::new());
        let mut roots: Vec<(u32, Loop)> = Vec::new();
        for id in flow.loops() {
            roots.push((flow.parent(id).map_or(id.0, |outer| roots[outer.index()].0), id));
        }
        let nests = Groups::new(roots.len(), &roots);
        let outermost = flow.loops().filter(|&id| flow.parent(id).is_none());
        let mut members: Vec<Member> = outermost.map(|id| Member { id, nest: None, waits: false }).collect();
        for (position, &stage) in stages.iter().enumerate() {
            let start = self.edits.mark();
            // These stages change which way control goes, and so what is true of the function.
            let stands_alone = matches!(stage, Stage::Preheaders | Stage::IdleLoops);
            let must_wait = stands_alone && !self.edits.is_empty();
            for member in &mut members {
                let own = &mut progress[member.id.index()];
                if own.next != position || (member.waits && !own.is_settled(stage)) {
                    continue;
                }
                if !own.is_settled(stage) {
                    self.nest = member.nest.get_or_insert_with(|| self.survey(&nests[member.id.index()])).clone();
                    let before = self.edits.mark();
                    self.run(stage);
                    let (is_edited, remarks) = (self.edits.changed_since(before), std::mem::take(&mut self.remarks));
                    if is_edited && must_wait {
                        self.edits.roll_back(before);
                        member.waits = true;
                        continue;
                    }
                    runs.push(Run { nest: member.id, stage, remarks });
                    *own = self.progress_after(*own, stage, before);
                    // New flags say only what this analysis knows.
                    member.waits |= is_edited && stage != Stage::Flags;
                }
                own.next += 1;
            }
            // Other nests may gain from a closed form or a lost edge.
            let reaches_far = stands_alone || stage == Stage::ExitValues || self.edits.has_jump_since(start);
            if reaches_far && self.edits.changed_since(start) {
                progress.iter_mut().for_each(|own| *own = own.unsettled());
                break;
            }
        }
        roots.iter().for_each(|&(root, id)| progress[id.index()] = progress[root as usize]);
        runs
    }

    /// What is settled once `stage` has made the edits since `before`.
    fn progress_after(&mut self, mut progress: Progress, stage: Stage, before: Mark) -> Progress {
        progress.settle(stage);
        if !self.edits.changed_since(before) {
            if stage == Stage::Simplify {
                progress.settle(Stage::Reuse);
            }
            return progress;
        }
        let mut next = progress.unsettled();
        // Computing the same values in another way seldom lets more be proved of them.
        if progress.is_settled(Stage::Simplify) && stage != Stage::Reals && !self.has_news {
            next.settle(Stage::Simplify);
        }
        if stage == Stage::Reduce && !self.may_test_maximum() {
            next.settle(Stage::Maxima);
        }
        next
    }

    fn run(&mut self, stage: Stage) {
        self.patience = PATIENCE + self.loops().count() / PATIENCE;
        self.has_news = false;
        match stage {
            Stage::Preheaders => self.add_preheaders(),
            Stage::Reals => self.make_counters_whole(),
            Stage::Simplify => self.simplify(),
            Stage::Reuse => self.reuse_values(),
            Stage::ExitValues => self.replace_exit_values(),
            Stage::IdleLoops => self.remove_idle_loops(),
            Stage::Widen => self.widen(),
            Stage::Merge => self.merge_counters(),
            Stage::InvariantTests => self.hoist_tests(),
            Stage::EqualityTests => self.replace_tests(),
            Stage::Flags => self.add_flags(),
            Stage::Shadows => self.add_shadow_counters(),
            Stage::Reduce => self.reduce_strength(),
            Stage::Maxima => self.remove_maxima(),
        }
        if let (0, Some(id)) = (self.patience, self.loops().next()) {
            self.missed(id, None, "is not looked at in full, since too many questions have spent their budgets");
        }
    }
}
