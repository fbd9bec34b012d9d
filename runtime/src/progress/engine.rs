//! The progress engine: everything that a rank has in flight, and the means to move it.

use std::task::Waker;
use std::thread::Thread;

use super::Contexts;
use crate::executor::Execution;
use crate::transport::{Progress, Tag, Transports};

/// How many idle executions keep their memory for later jobs.
const SPARE_EXECUTIONS: usize = 4;

/// Work that goes on whenever the rank waits for anything.
pub trait Job: Send {
    /// Takes a turn. It is not called again after it returns [`Progress::Done`].
    fn poll(&mut self, resources: &mut Resources) -> Progress;

    /// Whether its turns make no call of MPI, given shared memory.
    fn stays_on_the_node(&self) -> bool;
}

/// Names a job. Later jobs have greater ids.
pub type JobId = u64;

/// One rank's state.
pub struct Engine {
    pub resources: Resources,
    /// For the blocking call that runs while there are no jobs.
    pub execution: Execution,
    jobs: Vec<Entry>,
    next_id: JobId,
    /// The progress thread, and the tasks that it is to wake when their jobs are done.
    pub(super) helper: Option<Thread>,
    pub(super) wakers: Vec<(JobId, Waker)>,
}

/// What jobs work with.
pub struct Resources {
    pub transports: Transports,
    pub contexts: Contexts,
    executions: Vec<Execution>,
}

struct Entry {
    id: JobId,
    tag: Option<Tag>,
    /// The last earlier job with the same tag, which must end before this one starts.
    after: Option<JobId>,
    job: Box<dyn Job>,
}

impl Engine {
    pub fn new(transports: Transports, contexts: Contexts) -> Self {
        Self {
            resources: Resources { transports, contexts, executions: Vec::new() },
            execution: Execution::default(),
            jobs: Vec::new(),
            next_id: 0,
            helper: None,
            wakers: Vec::new(),
        }
    }

    /// Adds a job whose messages have `tag`, and gives it its first turn.
    pub fn submit(&mut self, tag: Option<Tag>, job: Box<dyn Job>) -> JobId {
        let id = self.next_id;
        self.next_id += 1;
        tag.iter().for_each(|tag| self.resources.contexts.hold(tag.context()));
        let after = tag
            .and_then(|_| self.jobs.iter().rfind(|entry| entry.tag == tag))
            .map(|entry| entry.id);
        self.jobs.push(Entry { id, tag, after, job });
        self.resources.transports.count_call();
        if self.turn(self.jobs.len() - 1) != Progress::Done {
            self.helper.iter().for_each(Thread::unpark);
        }
        id
    }

    /// Gives every job a turn, and says whether anything moved.
    pub fn sweep(&mut self) -> bool {
        self.sweep_some(true)
    }

    /// The same for the jobs that a thread can move, if it `may_call_mpi` or if not.
    #[inline]
    pub(super) fn sweep_some(&mut self, may_call_mpi: bool) -> bool {
        let (mut index, mut moved) = (0, false);
        while index < self.jobs.len() {
            let can_move = may_call_mpi || self.is_local(&self.jobs[index]);
            let progress = if can_move { self.turn(index) } else { Progress::Idle };
            moved |= progress != Progress::Idle;
            index += usize::from(progress != Progress::Done);
        }
        self.resources.transports.end_sweep() | moved
    }

    /// Whether such a thread can move some of the jobs, and whether it can move all.
    pub(super) fn can_move(&self, may_call_mpi: bool) -> [bool; 2] {
        let count = self.jobs.iter().filter(|entry| may_call_mpi || self.is_local(entry)).count();
        [count > 0, count == self.jobs.len()]
    }

    fn is_local(&self, entry: &Entry) -> bool {
        self.resources.transports.shm.is_some() && entry.job.stays_on_the_node()
    }

    pub fn is_done(&self, id: JobId) -> bool {
        self.jobs.binary_search_by_key(&id, |entry| entry.id).is_err()
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        self.jobs.is_empty()
    }

    /// Ends the job. Where that returns, nothing in flight is touched again.
    pub fn abort(&mut self) {
        self.resources.transports.network.abort();
        self.jobs.clear();
    }

    fn turn(&mut self, index: usize) -> Progress {
        if self.jobs[index].after.is_some_and(|id| !self.is_done(id)) {
            return Progress::Idle;
        }
        let progress = self.jobs[index].job.poll(&mut self.resources);
        if progress == Progress::Done
            && let Some(tag) = self.jobs.remove(index).tag
        {
            self.resources.contexts.release(tag.context());
        }
        progress
    }
}

impl Resources {
    /// An execution for a job.
    pub fn execution(&mut self) -> Execution {
        self.executions.pop().unwrap_or_default()
    }

    /// Keeps the memory of one that is done.
    pub fn recycle(&mut self, execution: Execution) {
        if self.executions.len() < SPARE_EXECUTIONS {
            self.executions.push(execution);
        }
    }
}
