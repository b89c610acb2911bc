//! Adds up the time that decoding takes in the midst of other work.

use std::cell::Cell;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// What a look at the time costs. Of the two around a piece of work, one in all falls outside what they measure.
static LOOK: LazyLock<Duration> = LazyLock::new(|| (0..64).map(|_| Instant::now().elapsed()).min().unwrap_or_default());

/// Until it is started, it never looks at the time.
#[derive(Default)]
pub(super) struct Clock(Cell<Option<Duration>>);

impl Clock {
    pub fn start(&self) {
        LazyLock::force(&LOOK);
        self.0.set(Some(Duration::ZERO));
    }

    /// The time of all work, and of timing it.
    pub fn total(&self) -> Duration {
        self.0.get().unwrap_or_default()
    }

    #[inline(always)]
    pub fn time<T>(&self, work: impl FnOnce() -> T) -> T {
        let running = self.0.get().map(|before| (before, Instant::now()));
        let result = work();
        if let Some((before, start)) = running {
            self.0.set(Some(before + start.elapsed() + *LOOK));
        }
        result
    }
}
