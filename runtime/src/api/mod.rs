//! What Rust programs import.

pub mod buffer;
pub mod call;
pub mod communicator;
pub mod request;
pub mod rsmpi;
pub mod shared_buffer;
pub mod testing;
