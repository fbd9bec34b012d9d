//! A communicator's ranks, their layout, and the context id that keeps its messages apart.

mod agreement;
mod group;
mod mask;

pub use agreement::{Agreement, AgreementJob, Outcome};
pub use group::{Group, Members};
