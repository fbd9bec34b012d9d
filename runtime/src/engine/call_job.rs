//! A collective as a job of the engine.

use std::sync::Arc;
use std::time::Instant;

use collsel_algorithms::{Collective, Extent, Problem};

use super::execution::Frame;
use super::{Execution, Job, Method, Operands, Plan, Planned, Progress, Resources, mismatch};
use crate::group::Group;
use crate::network::Ticket;
use crate::tag::Tag;

/// One call, from its start to its end.
pub struct CallJob {
    planned: Arc<Planned>,
    operands: Operands,
    group: Arc<Group>,
    tag: Tag,
    /// Whether a native call must not block.
    polled: bool,
    stage: Stage,
    execution: Execution,
    started: Option<Instant>,
}

// SAFETY: calls take only buffers that are `Send` and operations that are `Sync`.
unsafe impl Send for CallJob {}

enum Stage {
    Queued,
    Native(Option<Ticket>),
    /// Exchanging this rank's counts, which come first, for those of its node.
    Surveying(Frame, [Vec<usize>; 2]),
    /// Running the plan that followed from the survey, or else the cached one.
    Running(Frame, Option<Plan>),
}

impl CallJob {
    /// # Safety
    /// `planned` was made for the call of `operands` on `group`, and they stay valid until the job is done.
    pub unsafe fn new(
        planned: Arc<Planned>,
        operands: Operands,
        group: Arc<Group>,
        tag: Tag,
        polled: bool,
    ) -> Self {
        let (stage, execution) = (Stage::Queued, Execution::default());
        Self { planned, operands, group, tag, polled, stage, execution, started: None }
    }

    /// The job that goes on from where a blocking call has got to.
    pub fn resume(self, execution: Execution, frame: Frame) -> Self {
        Self { execution, stage: Stage::Running(frame, None), ..self }
    }

    fn begin(&mut self, resources: &mut Resources) -> Stage {
        self.started = (resources.trace.is_some() && self.group.rank == 0).then(Instant::now);
        self.execution = resources.executions.pop().unwrap_or_default();
        match &self.planned.method {
            Method::Native => Stage::Native(None),
            Method::Direct(plan) => {
                Stage::Running(self.execution.begin(plan, &self.operands, self.tag), None)
            }
            Method::Surveyed(survey) => {
                let own = self.planned.problem.counts();
                let mut all = vec![0; own.len() * self.group.neighbours().len()];
                let (input, output) = (own.as_ptr().cast(), all.as_mut_ptr().cast());
                let operands = Operands { input, output, ..self.operands };
                Stage::Surveying(self.execution.begin(survey, &operands, self.tag), [own, all])
            }
        }
    }

    /// Takes a step of the current stage.
    fn step(&mut self, resources: &mut Resources) -> Progress {
        let wires = &mut resources.wires;
        // SAFETY: each plan is run on the frame that was begun for it, and `new`'s caller keeps
        // the operands valid.
        unsafe {
            match (&mut self.stage, &self.planned.method) {
                (Stage::Native(ticket), _) => wires.follow(ticket, |net| {
                    net.native(&self.planned.problem, &self.operands, self.polled)
                }),
                (Stage::Running(frame, Some(plan)), _) => self.execution.step(plan, frame, wires),
                (Stage::Running(frame, None), Method::Direct(plan))
                | (Stage::Surveying(frame, _), Method::Surveyed(plan)) => {
                    self.execution.step(plan, frame, wires)
                }
                _ => unreachable!("a stage that does not belong to the method"),
            }
        }
    }
}

impl Job for CallJob {
    fn poll(&mut self, resources: &mut Resources) -> Progress {
        if matches!(self.stage, Stage::Queued) {
            self.stage = self.begin(resources);
        }
        let progress = self.step(resources);
        if progress != Progress::Done {
            return progress;
        }
        if let Stage::Surveying(_, [_, all]) = &mut self.stage {
            let mut problem = self.planned.problem.clone();
            check_counts(&problem, all, &self.group);
            if let Extent::Varying { node_counts, .. } = &mut problem.extent {
                *node_counts = std::mem::take(all);
            }
            let plan = Plan::of(&self.planned.algorithm, &problem, &self.group, &resources.wires);
            self.stage =
                Stage::Running(self.execution.begin(&plan, &self.operands, self.tag), Some(plan));
            return Progress::Moved;
        }
        if let (Some(trace), Some(started)) = (&mut resources.trace, self.started) {
            trace.record(
                &self.planned.algorithm,
                self.group.layout.shape(),
                self.planned.problem.bytes(),
                started.elapsed(),
            );
        }
        resources.recycle(std::mem::take(&mut self.execution));
        Progress::Done
    }
}

/// Fails unless the `node_counts` of a survey agree with this rank's own. A schedule is built from
/// both, and stays within its buffers only if they do.
fn check_counts(problem: &Problem, node_counts: &[usize], group: &Group) {
    let Extent::Varying { send, recv, .. } = &problem.extent else { return };
    // This rank's block for each rank, and where that rank's counts have its size.
    let (blocks, index) = match problem.collective {
        Collective::Gatherv => (recv, 0),
        Collective::Scatterv => (send, 0),
        _ => (recv, group.rank),
    };
    let records = node_counts.chunks(node_counts.len() / group.neighbours().len());
    for (&rank, counts) in group.neighbours().iter().zip(records) {
        if let Some(block) = blocks.get(rank).filter(|block| block.bytes != counts[index]) {
            mismatch(group.members[rank], block.bytes);
        }
    }
}
