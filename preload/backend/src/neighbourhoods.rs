//! The neighbourhood collectives, which collsel does not serve. The summary counts them.

use std::ffi::c_int;

use crate::job::Job;
use crate::summary::{Function, Summary};

macro_rules! counted {
    ($($name:ident)*) => {$(
        const _: () = {
            /// All arguments are integers or pointers, and a callee ignores those beyond its own.
            #[unsafe(export_name = concat!("collsel_MPI_", stringify!($name)))]
            unsafe extern "C" fn count(
                a: usize, b: usize, c: usize, d: usize, e: usize,
                f: usize, g: usize, h: usize, i: usize, j: usize,
            ) -> c_int {
                let library = crate::own!(
                    concat!("MPI_", stringify!($name)),
                    fn(usize, usize, usize, usize, usize, usize, usize, usize, usize, usize)
                );
                let summary = Job::current().and_then(|job| job.summary.as_ref());
                let started = summary.and_then(Summary::start);
                // SAFETY: the arguments are the program's, for this same function of MPI.
                let code = unsafe { library(a, b, c, d, e, f, g, h, i, j) };
                if let (Some(summary), Some(started)) = (summary, started) {
                    summary.add(Function::Unserved(stringify!($name)), None, started);
                }
                code
            }
        };
    )*};
}

counted! {
    Neighbor_allgather Neighbor_allgatherv Neighbor_alltoall Neighbor_alltoallv Neighbor_alltoallw
    Ineighbor_allgather Ineighbor_allgatherv Ineighbor_alltoall Ineighbor_alltoallv Ineighbor_alltoallw
}
