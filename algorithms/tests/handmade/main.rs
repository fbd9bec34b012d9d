//! The checker, the cost model and the printers, on schedules that are written out step by step.

mod cost;
mod faults;
mod meanings;
mod printing;
mod steps;
