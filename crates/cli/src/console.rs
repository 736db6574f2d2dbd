//! Results on standard output; progress and messages on standard error; Ctrl-C.

use carom_io::{Result, Warned, Watch, exit_without_drafts, is_standard_output};
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;
use signal_hook::consts::{SIGINT, SIGTERM};
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(50);
/// How long work that has been cancelled has to stop by itself, before the program ends without it.
const GRACE: Duration = Duration::from_millis(700);
/// Work that is over sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);
/// How often a log, which has no use for a bar, gets a line.
const LOG_EVERY: Duration = Duration::from_secs(60);

pub fn print(text: impl Display) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    write!(out, "{text}")?;
    Ok(out.flush()?)
}

/// Prints a report as a table, or as one JSON object.
pub fn report(report: &(impl Serialize + Display), as_json: bool) -> Result<()> {
    if as_json {
        let mut out = BufWriter::new(io::stdout().lock());
        serde_json::to_writer(&mut out, report).map_err(io::Error::from)?;
        Ok(writeln!(out).and_then(|()| out.flush())?)
    } else {
        print(report)
    }
}

/// The same, unless one of the `outputs` has gone to standard output.
pub fn report_beside<'a>(
    summary: &(impl Serialize + Display),
    as_json: bool,
    outputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    if outputs.into_iter().any(is_standard_output) { Ok(()) } else { report(summary, as_json) }
}

/// Writes a line to standard error, if there is one.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| note(format_args!("warning: {warning}")));
}

/// What was read, once its warnings have been shown.
pub fn heed<T>(read: Warned<T>) -> T {
    warn(&read.warnings);
    read.value
}

/// Does `work` with its progress shown in `units`. Ctrl-C cancels it, and a second one ends the program at once.
///
/// Work that doesn't look at its watch, such as drawing a large shape or writing to a full pipe, is left behind.
pub fn watched<T>(units: &str, work: impl FnOnce(&Watch) -> Result<T>) -> Result<T> {
    let (watch, interrupted) = (&Watch::new(), Arc::new(AtomicBool::new(false)));
    // `timeout` and job schedulers send one signal twice, so a second counts only a whole tick after the first.
    let stopping = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(signal, 1, stopping.clone())?;
        signal_hook::flag::register(signal, interrupted.clone())?;
    }
    // Caught, this leaves a write past the limit on a file's size to fail as one to a full disk does.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    let stopping = &*stopping;
    let outcome = std::thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let (mut progress, mut cancelled) = (Progress::new(units), None);
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                stopping.store(watch.is_cancelled(), Ordering::Relaxed);
                if interrupted.load(Ordering::Relaxed) {
                    watch.cancel();
                    if cancelled.get_or_insert_with(Instant::now).elapsed() > GRACE {
                        progress.bar.finish_and_clear();
                        // Standard error may be the very pipe that is full, so the message is not waited for.
                        std::thread::spawn(|| note("error: interrupted"));
                        std::thread::sleep(TICK);
                        exit_without_drafts(1);
                    }
                }
                progress.show(watch.progress());
            }
            progress.bar.finish_and_clear();
        });
        work(watch)
    });
    // Nothing is left to save, so from now on the first signal ends the program.
    stopping.store(true, Ordering::Relaxed);
    outcome
}

struct Progress<'a> {
    bar: ProgressBar,
    units: &'a str,
    logged: Instant,
}

impl<'a> Progress<'a> {
    fn new(units: &'a str) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
        Self { bar: ProgressBar::hidden().with_style(style), units, logged: Instant::now() }
    }

    fn show(&mut self, (done, total): (u64, u64)) {
        self.bar.set_length(total);
        self.bar.set_position(done);
        let (rate, left) = (self.bar.per_sec(), HumanDuration(self.bar.eta()));
        let status = format!("{done}/{total} {}, {rate:.0} a second, {left} left", self.units);
        if io::stderr().is_terminal() {
            self.bar.set_message(status);
            if self.bar.is_hidden() && self.bar.elapsed() > PATIENCE {
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            }
        } else if self.logged.elapsed() > LOG_EVERY {
            self.logged = Instant::now();
            note(status);
        }
    }
}
