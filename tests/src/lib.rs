//! What the end-to-end tests and their programs share.

mod exercise;
pub mod launch;
pub mod soak;
