//! One path for every front end: a [`Call`] is described, [`Prepared`] or found in the cache, and
//! posted. A blocking call is that, inlined.

mod blocking;
mod cache;
mod check;
mod conference;
mod endpoint;
mod implied;
mod job;
mod key;
mod post;
mod prepare;
mod prepared;
mod runtime;
mod scribe;
mod sizing;
mod steering;
mod stock;
mod template;
pub mod trace;

pub use blocking::Ran;
pub use check::{Description, overlapping};
pub use endpoint::{Blueprint, Endpoint};
pub use implied::{Derived, TYPE_GENERATION, is_missing, overlap};
pub use key::{Call, Origin, Signature};
pub use prepared::Prepared;
pub use runtime::{Membership, Runtime, Settled};
pub use steering::{Experiment, Facts};
