//! Statements judged in parallel, and handed back in order.

use std::collections::{BTreeMap, VecDeque};
use std::num::NonZeroUsize;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::threads::{Threads, contained};
use super::{Options, Outcome, Statement, implication};
use crate::budget::Exhausted;
use crate::model::Model;
use crate::verdict::{self, Judgement};

/// How often a waiting reader looks at the clock and at the cancel flag.
const POLL: Duration = Duration::from_millis(50);
/// Work stops itself at the time limit. One step that cannot, such as a product of huge numbers,
/// is waited for this much longer and then left behind.
const GRACE: Duration = Duration::from_secs(2);
/// Work runs at most this many statements ahead of the reader, so that neither they nor their results pile up.
const AHEAD: usize = 1024;

type Judge = fn(&Statement, &Options) -> Judgement;

/// Judges statements in parallel, and yields their outcomes in order as they become known.
///
/// The outcomes end early if [`Options::cancel`] is set. Dropping the iterator stops the work.
///
/// ```
/// use wickcheck::{Options, Setting, Verdict, judge_all};
///
/// let document = Setting::standard().read("moments", "claim E[x' x] = n; claim E[(x' x)^2] = n^2");
/// let verdicts: Vec<_> = judge_all(&document.statements, &Options::default()).map(|o| o.verdict()).collect();
/// assert_eq!(verdicts, [Verdict::Proved, Verdict::Refuted]);
/// ```
pub fn judge_all(statements: &[Statement], options: &Options) -> impl Iterator<Item = Outcome> + Send + use<> {
    Batch::new(options).outcomes(statements.to_vec())
}

pub(super) fn judge(statement: &Statement, options: &Options) -> Judgement {
    let (statement, budget) = (statement.inner(), options.budget());
    let mut judgement = verdict::judge(statement, &options.sampling(), options.cross_check, &budget);
    // The verdict stands whatever becomes of its presentation.
    if let Err(fault) = contained(|| verdict::present(statement, &mut judgement, options.layout(), &budget)) {
        judgement.remark(&fault);
    }
    judgement
}

enum Progress {
    Started(Instant),
    Done(Box<Judgement>),
}

/// What the workers share.
struct Queue {
    /// It ends when the batch is closed.
    statements: Mutex<Receiver<(usize, Statement)>>,
    /// The caller's options, with a cancel flag of the batch's own.
    options: Options,
    judge: Judge,
    progress: Sender<(usize, Progress)>,
}

impl Queue {
    fn take(&self) -> Option<(usize, Statement)> {
        self.statements.lock().ok()?.recv().ok().filter(|_| !self.options.is_cancelled())
    }

    fn work(&self) {
        while let Some((at, statement)) = self.take() {
            // A send fails only once the reader has gone, and that cancels the work.
            self.progress.send((at, Progress::Started(Instant::now()))).ok();
            let judgement = contained(|| (self.judge)(&statement, &self.options)).unwrap_or_else(Judgement::undecided);
            let judgement = readable(judgement, &statement.inner().model);
            self.progress.send((at, Progress::Done(Box::new(judgement)))).ok();
        }
    }
}

/// Statements go in at one end, and their outcomes come out at the other.
pub(crate) struct Batch {
    statements: VecDeque<Statement>,
    /// What is judged for the statements. One that follows an arrow brings its premises and its conditional form.
    readings: VecDeque<Statement>,
    feed: Option<Sender<(usize, Statement)>>,
    queue: Arc<Queue>,
    options: Options,
    threads: Result<Vec<Threads>, String>,
    progress: Receiver<(usize, Progress)>,
    known: BTreeMap<usize, Progress>,
    /// How many readings have come out.
    yielded: usize,
}

impl Batch {
    pub fn new(options: &Options) -> Self {
        Self::with_judge(options, judge)
    }

    fn with_judge(options: &Options, judge: Judge) -> Self {
        let ((feed, fed), (sender, progress)) = (mpsc::channel(), mpsc::channel());
        let queue = Arc::new(Queue {
            statements: Mutex::new(fed),
            options: Options { cancel: Arc::default(), ..options.clone() },
            judge,
            progress: sender,
        });
        Self {
            statements: VecDeque::new(),
            readings: VecDeque::new(),
            feed: Some(feed),
            queue,
            options: options.clone(),
            threads: Ok(Vec::new()),
            progress,
            known: BTreeMap::new(),
            yielded: 0,
        }
    }

    /// Starts work on a statement, unless the batch is closed.
    pub fn push(&mut self, statement: Statement) {
        let Some(feed) = &self.feed else { return };
        for reading in implication::with_both_readings(std::slice::from_ref(&statement)) {
            feed.send((self.yielded + self.readings.len(), reading.clone())).ok();
            self.readings.push_back(reading);
        }
        self.statements.push_back(statement);
        if self.threads.as_ref().is_ok_and(Vec::is_empty) {
            self.add_workers(self.options.jobs);
        }
    }

    /// Whether it is time to take outcomes out.
    pub fn is_full(&self) -> bool {
        self.statements.len() >= AHEAD
    }

    /// No more statements will come, so idle threads may help with the last ones.
    pub fn close(&mut self) {
        self.feed = None;
    }

    /// Waits for the outcomes of the first statement. Nothing if there is none, or if the work is cancelled.
    pub fn pop(&mut self) -> Option<Vec<Outcome>> {
        let first = self.statements.pop_front()?;
        let mut outcomes = std::iter::from_fn(|| {
            let judgement = self.wait_for(self.yielded)?;
            self.yielded += 1;
            Some(Outcome { statement: self.readings.pop_front()?, judgement })
        });
        implication::chosen(&first, &mut outcomes)
    }

    /// Drops all work, and closes the batch.
    pub fn stop(&mut self) {
        self.queue.options.cancel.store(true, Ordering::Relaxed);
        self.statements.clear();
        self.close();
    }

    fn fill(&mut self, statements: &mut impl Iterator<Item = Statement>) {
        while !self.is_full() {
            let Some(statement) = statements.next() else { return self.close() };
            self.push(statement);
        }
    }

    fn outcomes(mut self, statements: Vec<Statement>) -> impl Iterator<Item = Outcome> + Send {
        let mut rest = statements.into_iter();
        self.fill(&mut rest);
        let next = move || {
            self.fill(&mut rest);
            self.pop()
        };
        std::iter::from_fn(next).flatten()
    }

    /// A broadcast job cannot be stolen. So a thread that waits for its samples never takes up another statement,
    /// whose time would count against the first; and a thread with no statement left helps with the sampling.
    fn add_workers(&mut self, jobs: Option<NonZeroUsize>) {
        match (Threads::start(jobs), &mut self.threads) {
            (Ok(more), Ok(threads)) => {
                let queue = self.queue.clone();
                more.pool.spawn_broadcast(move |_| queue.work());
                threads.push(more);
            }
            (Err(reason), threads) => *threads = Err(reason),
            (Ok(_), Err(_)) => {}
        }
    }

    fn wait_for(&mut self, at: usize) -> Option<Judgement> {
        while !self.options.is_cancelled() {
            self.known.extend(self.progress.try_iter().filter(|(other, _)| *other >= at));
            match (self.known.remove(&at), &self.threads) {
                (Some(Progress::Done(judgement)), _) => return Some(*judgement),
                (Some(Progress::Started(since)), _) if since.elapsed() > self.options.timeout.saturating_add(GRACE) => {
                    self.add_workers(Some(NonZeroUsize::MIN));
                    return Some(Judgement::undecided(Exhausted::Time(self.options.timeout).to_string()));
                }
                (None, Err(reason)) => return Some(Judgement::undecided(reason.clone())),
                (started, _) => self.known.extend(started.map(|started| (at, started))),
            }
            self.known.extend(self.progress.recv_timeout(POLL).ok().filter(|(other, _)| *other >= at));
        }
        self.stop();
        None
    }
}

/// With its formulas in words that the names of the statement's scope do not hide.
pub(super) fn readable(mut judgement: Judgement, model: &Model) -> Judgement {
    for formula in [&mut judgement.value, &mut judgement.difference] {
        *formula = formula.take().map(|formula| model.readable(formula));
    }
    judgement
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.stop();
        // A second pool stands in for a thread that was left behind. That one, like any still at work, may take long.
        if let Ok(threads) = &mut self.threads
            && threads.len() == 1
            && self.readings.is_empty()
        {
            threads.drain(..).for_each(Threads::finish);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Setting;

    fn reasons(timeout: Duration, judge: Judge) -> Vec<String> {
        let statements = Setting::standard().read("test", "derive n\nderive N").statements;
        let options = Options { jobs: Some(NonZeroUsize::MIN), timeout, ..Options::default() };
        Batch::with_judge(&options, judge)
            .outcomes(statements)
            .map(|outcome| outcome.judgement.reason.unwrap())
            .collect()
    }

    #[test]
    fn a_panic_loses_only_its_own_statement() {
        let reasons = reasons(Duration::MAX, |statement, _| {
            assert!(statement.line() != 1, "planted");
            Judgement::undecided("judged".to_owned())
        });
        assert_eq!(reasons, ["internal error, which is a bug in wickcheck: planted", "judged"]);
    }

    #[test]
    fn work_waits_for_a_reader_that_lags() {
        let statements = vec![Setting::standard().expression("n").unwrap(); 2 * AHEAD + 1];
        let start = || Batch::with_judge(&Options::default(), |_, _| Judgement::undecided("judged"));
        assert_eq!(start().outcomes(statements.clone()).count(), statements.len());
        let mut unread = start();
        unread.fill(&mut statements.into_iter());
        unread.close();
        unread.threads.as_mut().unwrap().drain(..).for_each(Threads::finish);
        assert_eq!(unread.progress.try_iter().filter(|step| matches!(step.1, Progress::Done(_))).count(), AHEAD);
    }

    #[test]
    fn work_that_ignores_the_time_limit_is_left_behind() {
        let reasons = reasons(Duration::ZERO, |statement, options| {
            while statement.line() == 1 && !options.is_cancelled() {
                std::thread::sleep(POLL);
            }
            Judgement::undecided("judged".to_owned())
        });
        assert_eq!(reasons, [&Exhausted::Time(Duration::ZERO).to_string(), "judged"]);
    }
}
