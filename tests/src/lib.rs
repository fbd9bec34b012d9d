//! What the end-to-end tests, their programs and the runtime's benchmarks share.

pub mod compile;
pub mod exercise;
pub mod launch;
pub mod soak;
pub mod timing;
