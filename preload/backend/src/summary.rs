//! What `collsel run` says when the program finalises MPI.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_int};
use std::fmt::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use collsel::abi::{AbiCall, handles, on_any_rank, operation_name};
use collsel::algorithms::{Collective, Form};
use collsel::mpi::ffi::{self, MPI_Comm};
use collsel::mpi_call;
use collsel_system::{locked, say};

use crate::passed::Passed;

/// What a program calls.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Function {
    Served(Collective, Form),
    /// By MPI's name, less its prefix.
    Unserved(&'static str),
}

/// Rank 0's calls.
#[derive(Default)]
struct Calls {
    /// Their number and time, by who made them.
    totals: BTreeMap<(Function, Option<Passed>), (u64, Duration)>,
    /// The number that were passed on, by their operation and type.
    passed: BTreeMap<(Function, String), u64>,
}

pub struct Summary {
    pub profile: String,
    /// Present on rank 0, if a table was asked for.
    calls: Option<Mutex<Calls>>,
    saw_a_call: AtomicBool,
    speaks: bool,
    is_disabled: bool,
    began: Instant,
}

impl Summary {
    pub fn new(wants_table: bool, speaks: bool, is_disabled: bool) -> Self {
        let calls = (wants_table && speaks).then(Mutex::default);
        Self {
            profile: "none".into(),
            calls,
            saw_a_call: false.into(),
            speaks,
            is_disabled,
            began: Instant::now(),
        }
    }

    /// Notes that a call begins, and gives the time if it is to be recorded.
    #[inline]
    pub fn start(&self) -> Option<Instant> {
        self.saw_a_call.store(true, Relaxed);
        self.calls.as_ref().map(|_| Instant::now())
    }

    pub fn counts_calls(&self) -> bool {
        self.calls.is_some()
    }

    /// Counts a call that has just ended. If it was `passed` on, that has the library's return code.
    ///
    /// # Safety
    /// Its arguments are the program's.
    #[cold]
    pub unsafe fn record(
        &self,
        (form, call): (Form, &AbiCall),
        comm: MPI_Comm,
        passed: Option<(Passed, c_int)>,
        started: Instant,
    ) {
        let function = Function::Served(call.collective, form);
        let why = if self.is_disabled { Some(Passed::Disabled) } else { passed.map(|it| it.0) };
        self.add(function, why, started);
        if matches!(passed, Some((_, 0)))
            && !self.is_disabled
            // SAFETY: the library has taken the arguments.
            && let (Some(calls), Some(kind)) = (&self.calls, unsafe { kind_of(call, comm) })
        {
            *locked(calls).passed.entry((function, kind)).or_default() += 1;
        }
    }

    /// Counts a call that has just ended.
    pub fn add(&self, function: Function, passed: Option<Passed>, started: Instant) {
        let time = started.elapsed();
        if let Some(calls) = &self.calls {
            let mut calls = locked(calls);
            let total = calls.totals.entry((function, passed)).or_default();
            *total = (total.0 + 1, total.1 + time);
        }
    }

    /// Collective over the world.
    pub fn report(&self, passed_over_rules: bool) {
        // SAFETY: the world is live.
        let [saw_a_call] =
            unsafe { on_any_rank(handles().comm_world, [self.saw_a_call.load(Relaxed)]) };
        if !saw_a_call && self.speaks {
            say("nothing was intercepted: the program made no collective call");
        } else if let Some(calls) = &self.calls {
            say(self.table(&locked(calls)).trim_end());
            if passed_over_rules {
                say("some calls passed over a rule that was unfit or capped, and took the \
                     next layer's; `collsel explain` shows why");
            }
        }
    }

    fn table(&self, Calls { totals, passed }: &Calls) -> String {
        let (run, total) =
            (self.began.elapsed(), totals.values().map(|(_, time)| time).sum::<Duration>());
        let mut text = format!(
            "profile: {}\ncollsel: rank 0 spent {total:.3?} of {run:.3?} in collective calls\n",
            self.profile
        );
        let mut row = |function: &dyn fmt::Display, calls: &dyn fmt::Display, rest: String| {
            writeln!(text, "{function:<26}{calls:>10}{rest}").expect("a string takes anything");
        };
        row(&"collective", &"calls", format!("{:>12}  made by", "time_ms"));
        for ((function, why), (count, time)) in totals {
            let by = match (function, why) {
                (Function::Unserved(_), _) => "MPI: collsel does not serve it".into(),
                (_, Some(why)) => format!("MPI: {}", why.describe()),
                (_, None) => "collsel".into(),
            };
            row(function, count, format!("{:>12.3}  {by}", time.as_secs_f64() * 1e3));
        }
        if !passed.is_empty() {
            row(&"passed on", &"calls", "  operation and type".into());
            passed
                .iter()
                .for_each(|((function, kind), count)| row(function, count, format!("  {kind}")));
        }
        text
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self {
            Self::Served(collective, form) => form.name(*collective),
            Self::Unserved(name) => name.to_lowercase(),
        })
    }
}

/// The operation and the type of a call that the library has taken. The ranks of an
/// inter-communicator ignore other arguments than is known here, so those have none.
unsafe fn kind_of(call: &AbiCall, comm: MPI_Comm) -> Option<String> {
    let (mut rank, mut is_inter) = (0, 0);
    let mut name = [0_u8; ffi::MPI_MAX_OBJECT_NAME as usize + 1];
    // SAFETY: the handles are live, and the buffer has the length that MPI asks for.
    unsafe {
        mpi_call!(PMPI_Comm_test_inter(comm, &mut is_inter));
        mpi_call!(PMPI_Comm_rank(comm, &mut rank));
        let datatype = call.used_datatype(rank as usize).filter(|_| is_inter == 0)?;
        mpi_call!(PMPI_Type_get_name(datatype, name.as_mut_ptr().cast(), &mut 0));
    }
    let name = CStr::from_bytes_until_nul(&name).ok()?.to_string_lossy();
    let name = if name.is_empty() { "a derived type" } else { &name };
    Some(match call.op {
        Some(op) => format!("{} on {name}", operation_name(op).unwrap_or("a user's operation")),
        None => name.into(),
    })
}
