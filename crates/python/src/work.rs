//! Long work: on other threads, without the GIL, and heeding Ctrl-C.

use crate::error::Result;
use carom_io::{Error, Watch};
use pyo3::prelude::*;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::cell::Cell;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// How often the waiting thread looks for signals and reports progress.
const TICK: Duration = Duration::from_millis(50);

thread_local! {
    /// Each Python thread keeps the pool that it last used, so that no call waits behind another thread's.
    static SPARE: Cell<Option<Pool>> = const { Cell::new(None) };
}

struct Pool {
    pool: Option<ThreadPool>,
    threads: usize,
    process: u32,
}

impl Drop for Pool {
    fn drop(&mut self) {
        // A forked child has the pool's memory but none of its threads, which may have left it locked.
        if self.process != std::process::id() {
            std::mem::forget(self.pool.take());
        }
    }
}

/// How a piece of work is to be done.
#[derive(Default, FromPyObject)]
pub struct Manner(
    /// How many threads it has, or 0 for one for each core.
    pub usize,
    /// What is called now and then with how much is done, and of how much.
    pub Option<Py<PyAny>>,
);

impl Manner {
    /// Does work that owns all it uses, while the calling thread waits.
    ///
    /// An exception from a signal's handler, or from the progress callback, is raised at once. The work is cancelled,
    /// and left to end by itself, so it needn't be able to stop soon: a parser can't.
    pub fn launch<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&Watch) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (pool, watch) = (self.take_pool()?, Arc::new(Watch::new()));
        let ((finished, awaited), shared) = (mpsc::channel(), watch.clone());
        pool.spawn(move || drop(finished.send(work(&shared))));
        let outcome = py.detach(|| self.wait(awaited, &watch));
        // The pool of abandoned work is busy, so it isn't kept. Dropping it doesn't wait for its threads.
        if !watch.is_cancelled() {
            self.keep_pool(pool);
        }
        outcome.and_then(|done| Ok(self.report(py, &watch).map(|()| done)?))
    }

    /// As [`Self::launch`], for work that changes a world or a file. The exception is raised once the work has stopped.
    pub fn perform<T: Send>(&self, py: Python, work: impl FnOnce(&Watch) -> Result<T> + Send) -> Result<T> {
        let (pool, watch) = (self.take_pool()?, &Watch::new());
        let outcome = py.detach(|| {
            pool.in_place_scope(|scope| {
                let (finished, awaited) = mpsc::channel();
                scope.spawn(move |_| drop(finished.send(work(watch))));
                self.wait(awaited, watch)
            })
        });
        self.keep_pool(pool);
        outcome.and_then(|done| Ok(self.report(py, watch).map(|()| done)?))
    }

    /// Answers each question, in parallel and in order. An error is that of the first that has one.
    pub fn each<Q: Sync, A: Send>(
        &self,
        py: Python,
        questions: &[Q],
        answer: impl Fn(&Q) -> Result<A> + Sync,
    ) -> Result<Vec<A>> {
        self.perform(py, |watch| {
            let answers = questions.par_iter().map(|question| (!watch.is_cancelled()).then(|| answer(question)));
            answers.collect::<Option<Vec<_>>>().unwrap_or_default().into_iter().collect()
        })
    }

    fn take_pool(&self) -> Result<ThreadPool> {
        let spare = SPARE.take().filter(|spare| (spare.threads, spare.process) == (self.0, std::process::id()));
        match spare.and_then(|mut spare| spare.pool.take()) {
            Some(pool) => Ok(pool),
            // Without a handler, rayon aborts the process when launched work panics. `wait` reports it instead.
            None => {
                Ok(ThreadPoolBuilder::new().num_threads(self.0).panic_handler(drop).build().map_err(Error::failure)?)
            }
        }
    }

    fn keep_pool(&self, pool: ThreadPool) {
        SPARE.set(Some(Pool { pool: Some(pool), threads: self.0, process: std::process::id() }));
    }

    fn wait<T>(&self, awaited: mpsc::Receiver<Result<T>>, watch: &Watch) -> Result<T> {
        loop {
            match awaited.recv_timeout(TICK) {
                Ok(outcome) => return outcome,
                Err(RecvTimeoutError::Timeout) => {
                    let heeded = Python::attach(|py| py.check_signals().and_then(|()| self.report(py, watch)));
                    heeded.inspect_err(|_| watch.cancel())?;
                }
                Err(RecvTimeoutError::Disconnected) => return Err(Error::failure("Carom crashed").into()),
            }
        }
    }

    fn report(&self, py: Python, watch: &Watch) -> PyResult<()> {
        self.1.iter().try_for_each(|progress| progress.call1(py, watch.progress()).map(drop))
    }
}

/// [`Manner::launch`] on every core, with no progress.
pub fn launch<T: Send + 'static>(py: Python, work: impl FnOnce(&Watch) -> Result<T> + Send + 'static) -> Result<T> {
    Manner::default().launch(py, work)
}

/// [`Manner::perform`] on every core, with no progress.
pub fn perform<T: Send>(py: Python, work: impl FnOnce(&Watch) -> Result<T> + Send) -> Result<T> {
    Manner::default().perform(py, work)
}

/// Does work that is most often over sooner than another thread could be woken.
///
/// It may yet build a tree, on rayon's global pool. A forked child inherits that pool without its threads, so only the
/// first process to come here may use it.
pub fn briefly<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    static OWNER: OnceLock<u32> = OnceLock::new();
    if *OWNER.get_or_init(std::process::id) == std::process::id() { py.detach(work) } else { perform(py, |_| work()) }
}

/// Heeds Ctrl-C for [brief](briefly) work, in case it turns out to be long.
pub struct Signals {
    looked: Instant,
    outcome: PyResult<()>,
}

impl Default for Signals {
    fn default() -> Self {
        Self { looked: Instant::now(), outcome: Ok(()) }
    }
}

impl Signals {
    /// Whether no handler of a signal has raised an exception.
    pub fn are_quiet(&mut self) -> bool {
        if self.outcome.is_ok() && self.looked.elapsed() > TICK {
            (self.outcome, self.looked) = (Python::attach(|py| py.check_signals()), Instant::now());
        }
        self.outcome.is_ok()
    }

    pub fn raise(self) -> Result<()> {
        Ok(self.outcome?)
    }
}

/// [`Manner::each`] for short questions.
pub fn each<Q: Sync, A: Send>(py: Python, questions: &[Q], answer: impl Fn(&Q) -> Result<A> + Sync) -> Result<Vec<A>> {
    /// Fewer than this take less time than waking a thread does.
    const FEW: usize = 16;
    if questions.len() < FEW {
        return briefly(py, || questions.iter().map(&answer).collect());
    }
    Manner::default().each(py, questions, answer)
}
