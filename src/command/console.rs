//! The terminal: buffering, colour, progress and Ctrl-C.

use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once};
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::api::{Error, Status, printable};
use crate::report::json;
use crate::report::text::Text;

/// What a shell reports of a process that SIGINT or SIGPIPE ended.
pub const INTERRUPTED: u8 = 130;
pub const PIPE_CLOSED: u8 = 141;

/// Work that ends sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(700);

pub struct Console {
    pub out: BufWriter<StdoutLock<'static>>,
    pub interrupt: Arc<AtomicBool>,
    handler: Once,
}

impl Console {
    pub fn new() -> Self {
        let out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        Self { out, interrupt: Arc::default(), handler: Once::new() }
    }

    /// From now on Ctrl-C stops the work and keeps what is done. A second one ends the process.
    pub fn catch_interrupt(&self) {
        self.handler.call_once(|| {
            let interrupt = self.interrupt.clone();
            let handler = move || {
                if interrupt.swap(true, Ordering::Relaxed) {
                    std::process::exit(INTERRUPTED.into());
                }
            };
            // Without the handler Ctrl-C still ends the process, only less tidily.
            ctrlc::set_handler(handler).ok();
        });
    }

    pub fn interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }

    pub fn text(&self, verbose: bool) -> Text {
        Text { color: AutoStream::choice(&io::stdout()) != ColorChoice::Never, verbose }
    }

    /// One object, on one line.
    pub fn json(&mut self, object: impl serde::Serialize) -> io::Result<()> {
        json::write(&mut self.out, &object)?;
        writeln!(self.out)
    }

    /// Writes to standard error, after whatever is waiting for standard output.
    pub fn aside(&mut self, write: impl FnOnce(Text, &mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        self.out.flush()?;
        let color = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
        let mut err = BufWriter::new(io::stderr());
        // A closed standard error is no reason to lose the results.
        write(Text { color, verbose: false }, &mut err).and_then(|()| err.flush()).ok();
        Ok(())
    }

    pub fn note(&mut self, note: &str) -> io::Result<()> {
        self.aside(|_, err| writeln!(err, "{}", printable(note)))
    }

    pub fn complain(&self, message: &str) {
        writeln!(io::stderr(), "error: {}", printable(message)).ok();
    }

    pub fn errors(&mut self, errors: &[Error]) -> io::Result<Status> {
        self.aside(|text, err| errors.iter().try_for_each(|error| text.error(err, error)))?;
        Ok(if errors.is_empty() { Status::Holds } else { Status::WrongInput })
    }

    /// A bar for that many steps, or a spinner for one. It shows only on a terminal, and clears itself.
    pub fn progress(&self, steps: usize) -> ProgressBar {
        let bar = ProgressBar::with_draw_target(Some(steps as u64), ProgressDrawTarget::hidden());
        if io::stderr().is_terminal() {
            let template = if steps > 1 { "{spinner} {bar:30} {pos}/{len} {elapsed}" } else { "{spinner} {elapsed}" };
            bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
            let late = bar.downgrade();
            std::thread::spawn(move || {
                std::thread::sleep(PATIENCE);
                if let Some(bar) = late.upgrade().filter(|bar| !bar.is_finished()) {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(Duration::from_millis(100));
                }
            });
        }
        bar.with_finish(ProgressFinish::AndClear)
    }

    /// Runs work that has no steps to count.
    pub fn busy<T>(&self, work: impl FnOnce() -> T) -> T {
        self.catch_interrupt();
        let _spinner = self.progress(1);
        work()
    }
}
