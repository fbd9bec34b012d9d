//! Communicators made from communicators.

use super::Communicator;
use crate::operation::Blueprint;
use crate::team::{AgreementJob, Members, Outcome};
use crate::{Request, Result};

/// Derived communicators.
///
/// They share their parent's shared memory and progress, and use up no MPI communicator, so their
/// calls are never `native`. A rank can be in 4,096 at once, or fewer where the MPI library has
/// under 2^20 tags; beyond that, deriving one is an [`Error`](crate::Error::ContextsExhausted).
impl Communicator {
    /// Collective: the same ranks and forced algorithms, with calls that never meet this one's.
    pub fn dup(&self) -> Result<Self> {
        self.derive(self.endpoint.duplicate())?.wait()
    }

    /// Collective: starts a [`dup`](Self::dup). Both communicators' calls may go on meanwhile.
    pub fn idup(&self) -> Result<Request<'static, Result<Self>>> {
        self.require_nonblocking("`idup`")?;
        self.derive(self.endpoint.duplicate())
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
        ranks.iter_mut().for_each(|rank| *rank = self.endpoint.group.members.get(*rank));
        self.derive(self.endpoint.subset(Members::of(&ranks)))?.wait().map(Some)
    }

    /// Starts the agreement among the members of the new one.
    fn derive(&self, blueprint: Blueprint) -> Result<Request<'static, Result<Self>>> {
        let (tag, outcome) = (self.endpoint.agreement_tag(), Outcome::default());
        let agreement = AgreementJob::new(
            blueprint.group().clone(),
            tag,
            self.runtime().nonblocking,
            outcome.clone(),
        );
        let job = self.endpoint.runtime.driver.acquire()?.submit(Some(tag), Box::new(agreement));
        let machine = self.machine.clone();
        Ok(self.request(job, move || {
            let context = outcome.get().expect("a finished agreement").clone()?;
            Ok(Self::on(blueprint.build(context), machine))
        }))
    }
}
