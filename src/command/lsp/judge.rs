//! Judges in the background, and keeps each judgement for as long as some statement has its task.

use std::collections::{HashMap, HashSet, VecDeque};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::thread;

use itertools::Itertools;

use super::Event;
use super::job::Job;
use crate::api::{Options, Outcome, Task, Tasks};
use crate::verdict::Judgement;

pub struct Judge {
    pub options: Options,
    pub events: Sender<Event>,
    /// How many tasks run at once, each on one thread.
    room: usize,
    known: HashMap<Arc<str>, Judgement>,
    /// The oldest first.
    running: Vec<(Task, Job)>,
    waiting: VecDeque<Task>,
}

impl Judge {
    pub fn new(options: Options, events: Sender<Event>) -> Self {
        let room = options.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let (known, running, waiting) = Default::default();
        let options = Options { jobs: Some(NonZeroUsize::MIN), ..options };
        Self { options, events, room, known, running, waiting }
    }

    pub fn known(&self, task: &Task) -> Option<&Judgement> {
        self.known.get(&task.key)
    }

    pub fn outcomes(&self, statement: &Tasks) -> Option<Vec<Outcome>> {
        statement.outcomes(|task| self.known(task))
    }

    /// From now on only these tasks count, and the work on any other stops.
    pub fn want<'a>(&mut self, tasks: impl Iterator<Item = &'a Task>) {
        let tasks = tasks.unique_by(|task| task.key.clone()).collect_vec();
        let wanted: HashSet<_> = tasks.iter().map(|task| &task.key).collect();
        self.known.retain(|key, _| wanted.contains(key));
        self.running.retain(|(task, _)| wanted.contains(&task.key));
        self.waiting.retain(|task| wanted.contains(&task.key));
        let begun = self.running.iter().map(|running| &running.0).chain(&self.waiting);
        let begun: HashSet<_> = begun.map(|task| task.key.clone()).collect();
        let new = tasks.into_iter().filter(|task| !begun.contains(&task.key) && self.known(task).is_none());
        let new = new.cloned().collect_vec();
        // What was just typed goes first, even if slow statements hold every thread.
        if !new.is_empty() && self.running.len() == self.room {
            self.waiting.extend(self.running.pop().map(|running| running.0));
        }
        self.waiting = new.into_iter().chain(std::mem::take(&mut self.waiting)).collect();
        self.fill();
    }

    pub fn finish(&mut self, job: u64, judgement: Judgement) {
        if let Some(at) = self.running.iter().position(|running| running.1.number == job) {
            self.known.insert(self.running.remove(at).0.key, judgement);
            self.fill();
        }
    }

    fn fill(&mut self) {
        while self.running.len() < self.room
            && let Some(task) = self.waiting.pop_front()
        {
            let own = task.clone();
            let work = move |job, options: &Options| Event::Judged(job, Box::new(own.judge(options)));
            match Job::start(&self.options, &self.events, work) {
                Ok(job) => self.running.push((task, job)),
                Err(cause) => {
                    self.known.insert(task.key, Judgement::undecided(format!("no thread could be started: {cause}")));
                }
            }
        }
    }
}
