//! Spreads files, and the chunks of each file, over threads.
//!
//! Threads take the earliest work there is, and stay within a window of what has been delivered. So memory does not
//! grow with the batch, even when the reader of the output is slow.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::{Batch, Deliver, Desk, Event, Events, Job, Open, join, spawn};
use crate::input::Input;

/// How far threads may run ahead of delivery, for each thread: in files, and in the chunks of one file.
const WINDOW: usize = 32;

/// A file and one of its chunks.
type Position = (usize, usize);

struct Board<J: Job> {
    next_file: usize,
    /// The files with chunks that no thread has taken, each with the first of those.
    open: BTreeMap<usize, (Arc<Open<J>>, usize)>,
    /// Results that wait for their turn, each with the number of chunks in its file.
    finished: BTreeMap<Position, (usize, Events<J>)>,
    next_to_deliver: Position,
    is_over: bool,
}

enum Task<J: Job> {
    Open(usize),
    Chunk(Position, Arc<Open<J>>),
}

impl<J: Job> Board<J> {
    fn take(&mut self, files: usize, window: usize) -> Option<Task<J>> {
        let (due_file, due_chunk) = self.next_to_deliver;
        let mut open = self.open.iter_mut();
        if let Some((&file, (open, next))) =
            open.find(|(file, (_, next))| *next < window + if **file == due_file { due_chunk } else { 0 })
        {
            let task = Task::Chunk((file, *next), open.clone());
            *next += 1;
            if *next == open.chunks.len() {
                self.open.remove(&file);
            }
            return Some(task);
        }
        // A file that is open and held back is large, and more like it would fill the memory.
        let file = Some(self.next_file).filter(|&file| file < files.min(due_file + window) && self.open.len() < 2)?;
        self.next_file += 1;
        Some(Task::Open(file))
    }
}

struct Pool<J: Job> {
    board: Mutex<Board<J>>,
    has_work: Condvar,
    has_result: Condvar,
}

/// Returns, for each of [`Batch::functions`], whether it was met.
pub(super) fn run<J: Job>(
    batch: &Batch,
    jobs: usize,
    inputs: &[Input],
    job: &J,
    deliver: &mut Deliver<J>,
) -> io::Result<Vec<bool>> {
    let board = Board {
        next_file: 0,
        open: BTreeMap::new(),
        finished: BTreeMap::new(),
        next_to_deliver: (0, 0),
        is_over: false,
    };
    let pool = Pool { board: Mutex::new(board), has_work: Condvar::new(), has_result: Condvar::new() };
    std::thread::scope(|scope| {
        let closing = Closing(&pool);
        let work = || pool.work(Desk::new(batch, job), inputs, WINDOW * jobs);
        // Where the system refuses more threads, those that have started do all the work.
        let mut threads = vec![spawn(scope, work)?];
        threads.extend((1..jobs).map_while(|_| spawn(scope, work).ok()));
        pool.deliver_all(inputs.len(), deliver)?;
        drop(closing);
        let either = |a: Vec<bool>, b: Vec<bool>| a.iter().zip(b).map(|(a, b)| a | b).collect();
        Ok(threads.into_iter().map(join).reduce(either).unwrap_or_default())
    })
}

/// Releases every thread when dropped, so that none waits for one that has failed.
struct Closing<'p, J: Job>(&'p Pool<J>);

impl<J: Job> Drop for Closing<'_, J> {
    fn drop(&mut self) {
        self.0.lock().is_over = true;
        self.0.has_work.notify_all();
        self.0.has_result.notify_all();
    }
}

impl<J: Job> Pool<J> {
    fn lock(&self) -> MutexGuard<'_, Board<J>> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until `take` finds something on the board, or the run is over.
    fn wait_for<T>(&self, signal: &Condvar, mut take: impl FnMut(&mut Board<J>) -> Option<T>) -> Option<T> {
        let mut board = self.lock();
        while !board.is_over {
            match take(&mut board) {
                Some(taken) => return Some(taken),
                None => board = signal.wait(board).unwrap_or_else(PoisonError::into_inner),
            }
        }
        None
    }

    fn work(&self, mut desk: Desk<J>, inputs: &[Input], window: usize) -> Vec<bool> {
        let _closing = Closing(self);
        while let Some(task) = self.wait_for(&self.has_work, |board| board.take(inputs.len(), window)) {
            let (position, result) = match task {
                Task::Chunk(position, open) => (position, (open.chunks.len(), desk.chunk(&open, position.1))),
                Task::Open(file) => match desk.open(&inputs[file]) {
                    Err(fault) => ((file, 0), (1, vec![Event::Message(fault)])),
                    Ok(open) => {
                        self.lock().open.insert(file, (Arc::new(open), 0));
                        self.has_work.notify_all();
                        continue;
                    }
                },
            };
            let mut board = self.lock();
            board.finished.insert(position, result);
            if position == board.next_to_deliver {
                self.has_result.notify_one();
            }
        }
        desk.met
    }

    fn deliver_all(&self, files: usize, deliver: &mut Deliver<J>) -> io::Result<()> {
        let mut due = (0, 0);
        while due.0 < files
            && let Some((chunks, events)) = self.wait_for(&self.has_result, |board| board.finished.remove(&due))
        {
            let (file, done) = (due.0, due.1 + 1);
            deliver(file, done as f64 / chunks as f64, events)?;
            due = if done == chunks { (file + 1, 0) } else { (file, done) };
            self.lock().next_to_deliver = due;
            self.has_work.notify_all();
        }
        Ok(())
    }
}
