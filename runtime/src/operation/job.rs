//! A collective as a job of the engine.

use std::sync::Arc;
use std::time::Instant;

use collsel_algorithms::{Extent, Form};

use super::Prepared;
use super::prepare::{count_exchange, plan};
use super::prepared::Method;
use super::trace::Calls;
use crate::executor::{Execution, Frame, Operands, Plan};
use crate::native::Started;
use crate::progress::{Job, Resources};
use crate::team::Group;
use crate::transport::{Progress, Tag, Transports, mismatch};

/// One call, from its start to its end.
pub struct CallJob {
    prepared: Arc<Prepared>,
    operands: Operands,
    group: Arc<Group>,
    tag: Tag,
    /// Whether a native call must not block.
    polled: bool,
    form: Form,
    stage: Stage,
    execution: Execution,
    /// The trace that this job adds itself to, and when it was posted.
    observer: Option<(Calls, Instant)>,
}

// SAFETY: calls take only buffers that are `Send` and operations that are `Sync`.
unsafe impl Send for CallJob {}

enum Stage {
    Queued,
    Native(Started),
    /// Exchanging this rank's counts, which come first, for those of its node that it needs.
    ExchangingCounts(Frame, [Vec<usize>; 2]),
    /// Running the plan that followed from the counts, or else the cached one.
    Running(Frame, Option<Plan>),
}

impl CallJob {
    /// # Safety
    /// `prepared` was made for the call of `operands` on `group`, and they stay valid until the job is done.
    pub unsafe fn new(
        prepared: Arc<Prepared>,
        operands: Operands,
        group: Arc<Group>,
        tag: Tag,
        polled: bool,
    ) -> Self {
        let (stage, execution) = (Stage::Queued, Execution::default());
        Self {
            prepared,
            operands,
            group,
            tag,
            polled,
            form: Form::Blocking,
            stage,
            execution,
            observer: None,
        }
    }

    /// The job that goes on from where a blocking call has got to.
    pub fn resume(self, execution: Execution, frame: Frame) -> Self {
        Self { execution, stage: Stage::Running(frame, None), ..self }
    }

    /// Makes it a call of another `form`, which adds itself to a trace. A blocking one is timed by its caller.
    pub fn posted(self, form: Form, calls: Option<&Calls>) -> Self {
        Self { form, observer: calls.map(|calls| (calls.clone(), Instant::now())), ..self }
    }

    /// Gives a native call to the library now, since all ranks have to do so in one order.
    pub fn hand_over(&mut self, transports: &mut Transports) {
        if self.prepared.is_native() {
            transports.native_calls += 1;
            // SAFETY: `new`'s caller keeps the operands valid.
            self.stage = Stage::Native(unsafe {
                self.prepared.start_native(&self.group, transports, &self.operands, self.polled)
            });
        }
    }

    fn begin(&mut self, resources: &mut Resources) -> Stage {
        self.execution = resources.execution();
        match &self.prepared.method {
            Method::Native(rest) => {
                let plan = rest.as_ref().expect("the library's part is done, and there is a rest");
                Stage::Running(self.execution.begin(plan, &self.operands, self.tag), None)
            }
            Method::Nothing => Stage::Queued,
            Method::Direct(plan) => {
                Stage::Running(self.execution.begin(plan, &self.operands, self.tag), None)
            }
            Method::AfterCountExchange(exchange) => {
                let counts = count_exchange(&self.prepared.algorithm, &self.group);
                let own = counts.outgoing(&self.prepared.problem);
                let mut all = vec![0; counts.incoming_len()];
                let (input, output) = (own.as_ptr().cast(), all.as_mut_ptr().cast());
                let operands = Operands { input, output, ..self.operands };
                Stage::ExchangingCounts(
                    self.execution.begin(exchange, &operands, self.tag),
                    [own, all],
                )
            }
        }
    }

    /// Takes a step of the current stage.
    fn step(&mut self, resources: &mut Resources) -> Progress {
        let transports = &mut resources.transports;
        // SAFETY: each plan is run on the frame that was begun for it, and `new`'s caller keeps
        // the operands valid.
        unsafe {
            match (&mut self.stage, &self.prepared.method) {
                (_, Method::Nothing) => Progress::Done,
                (Stage::Native(call), _) => {
                    let is_done = call.test();
                    transports.native_calls -= usize::from(is_done);
                    if is_done { Progress::Done } else { Progress::Idle }
                }
                (Stage::Running(frame, Some(plan)), _) => {
                    self.execution.step(plan, frame, transports)
                }
                (Stage::Running(frame, None), Method::Native(Some(plan))) => {
                    self.execution.step(plan, frame, transports)
                }
                (Stage::Running(frame, None), Method::Direct(plan))
                | (Stage::ExchangingCounts(frame, _), Method::AfterCountExchange(plan)) => {
                    self.execution.step(plan, frame, transports)
                }
                _ => unreachable!("a stage that does not belong to the method"),
            }
        }
    }
}

impl Job for CallJob {
    fn stays_on_the_node(&self) -> bool {
        self.group.layout.shape().nodes == 1
            && !self.prepared.is_native()
            && !self.operands.reduction.calls_mpi
    }

    fn poll(&mut self, resources: &mut Resources) -> Progress {
        if matches!(self.stage, Stage::Queued) {
            self.stage = self.begin(resources);
        }
        resources.transports.is_nonblocking = self.form != Form::Blocking;
        let progress = self.step(resources);
        resources.transports.is_nonblocking = false;
        if progress != Progress::Done {
            return progress;
        }
        if let (Stage::Native(_), Method::Native(Some(_))) = (&self.stage, &self.prepared.method) {
            self.stage = Stage::Queued;
            return Progress::Moved;
        }
        if let Stage::ExchangingCounts(_, [_, all]) = &mut self.stage {
            let mut problem = self.prepared.problem.clone();
            let counts = count_exchange(&self.prepared.algorithm, &self.group);
            if let Some((rank, expected_bytes)) = counts.mismatch(&problem, all) {
                mismatch(self.group.members.get(rank), expected_bytes);
            }
            if let Extent::Varying { node_counts, .. } = &mut problem.extent {
                *node_counts = std::mem::take(all);
            }
            let plan = plan(
                &self.prepared.algorithm,
                &problem,
                self.prepared.terms,
                &self.group,
                &resources.transports,
            );
            self.stage =
                Stage::Running(self.execution.begin(&plan, &self.operands, self.tag), Some(plan));
            return Progress::Moved;
        }
        if let Some((calls, started)) = &self.observer {
            calls.record(
                (&self.prepared.algorithm, self.form),
                self.group.layout.shape(),
                self.prepared.size_bytes,
                started.elapsed(),
            );
        }
        if !matches!(self.stage, Stage::Native(_)) {
            resources.recycle(std::mem::take(&mut self.execution));
        }
        Progress::Done
    }
}

impl Prepared {
    /// Gives the call to the MPI library, in its nonblocking form if it is `polled`.
    ///
    /// # Safety
    /// This is `native`, on the runtime's own communicator, and for the call of `operands`, which
    /// stay valid until it is done.
    pub(super) unsafe fn start_native(
        &self,
        group: &Group,
        transports: &Transports,
        operands: &Operands,
        polled: bool,
    ) -> Started {
        let comm = transports.network.comms().expect("`native` fits only over MPI").all;
        let (place, buffers) =
            ((comm, group.rank, group.members.len()), (operands.input, operands.output));
        // SAFETY: the same contract.
        unsafe {
            Started::new(
                place,
                &self.problem,
                buffers,
                operands.reduction.native,
                transports.max_message_bytes,
                polled,
            )
        }
    }
}
