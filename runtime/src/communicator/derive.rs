//! Communicators made from communicators.

use std::sync::Arc;

use collsel_algorithms::Rank;
use collsel_profiles::Table;
use mpi::ffi::MPI_Comm;

use super::Communicator;
use crate::engine::{Agreement, AgreementJob, Need, Outcome};
use crate::group::Group;
use crate::network::mpi::bitwise_and;
use crate::tag::Tag;
use crate::{Request, Result};

/// Derived communicators.
///
/// They share their parent's shared memory and progress, and use up no MPI communicator, so their
/// calls are never `native`. A rank can be in 4,096 at once, or fewer where the MPI library has
/// under 2^20 tags; beyond that, deriving one is an [`Error`](crate::Error::ContextsExhausted).
impl Communicator {
    /// Collective: the same ranks and forced algorithms, with calls that never meet this one's.
    pub fn dup(&self) -> Result<Self> {
        self.derive(self.group.clone(), self.table.borrow().clone())?.wait()
    }

    /// Collective: starts a [`dup`](Self::dup). Both communicators' calls may go on meanwhile.
    pub fn idup(&self) -> Result<Request<'static, Result<Self>>> {
        self.require_nonblocking("`idup`")?;
        self.derive(self.group.clone(), self.table.borrow().clone())
    }

    /// Collective: the ranks that give the same `color`, ordered by `key` and then by rank. A rank
    /// with no color joins none.
    ///
    /// ```
    /// collsel::testing::run("2+2", |comm| {
    ///     let column = comm.split(Some(comm.rank() % 2), 0).unwrap().unwrap();
    ///     assert_eq!((column.rank(), column.size()), (comm.rank() / 2, 2));
    /// });
    /// ```
    pub fn split(&self, color: Option<usize>, key: i64) -> Result<Option<Self>> {
        let own = [color.is_some().into(), color.unwrap_or(0) as i64, key];
        let mut wishes = vec![[0_i64; 3]; self.size()];
        self.allgather(own, wishes.as_flattened_mut())?;
        if color.is_none() {
            return Ok(None);
        }
        let mut ranks: Vec<_> =
            (0..self.size()).filter(|&rank| wishes[rank][..2] == own[..2]).collect();
        ranks.sort_by_key(|&rank| wishes[rank][2]);
        let group = self.group.subset(&ranks);
        let table = self.runtime.stack.table(group.layout.shape());
        self.derive(Arc::new(group), Arc::new(table))?.wait().map(Some)
    }

    /// Collective over `comm` alone: a communicator that shares this one's runtime, for its `ranks`.
    ///
    /// Unlike other methods, this may be called while another thread uses `self`.
    ///
    /// # Safety
    /// `comm` is live and has those ranks, and a blocking collective may be called on it.
    #[doc(hidden)]
    pub unsafe fn adopt(&self, comm: MPI_Comm, ranks: &[Rank]) -> Result<Self> {
        let group = Arc::new(self.group.subset(ranks));
        let (mut agreement, mut answer) = (Agreement::new(group.rank == 0), Vec::new());
        let context = loop {
            let need =
                agreement.advance(&answer, &mut self.runtime.lock.acquire()?.resources.contexts);
            match need {
                Need::And(bits) => {
                    answer = bits;
                    // SAFETY: the same contract.
                    unsafe { bitwise_and(comm, &mut answer) };
                }
                Need::Patience => std::thread::yield_now(),
                Need::Nothing(outcome) => break outcome?,
            }
        };
        let table = Arc::new(self.runtime.stack.table(group.layout.shape()));
        Ok(Self::assemble(self.membership.clone(), group, context, table))
    }

    /// Starts the agreement among the members of `group`.
    fn derive(
        &self,
        group: Arc<Group>,
        table: Arc<Table>,
    ) -> Result<Request<'static, Result<Self>>> {
        let (tag, outcome) = (Tag::agreement(self.context), Outcome::default());
        let agreement = AgreementJob::new(group.clone(), tag, outcome.clone());
        let job = self.runtime.lock.acquire()?.submit(Some(tag), Box::new(agreement));
        let membership = self.membership.clone();
        Ok(self.request(job, move || {
            let context = outcome.get().expect("a finished agreement").clone()?;
            Ok(Self::assemble(membership, group, context, table))
        }))
    }
}
