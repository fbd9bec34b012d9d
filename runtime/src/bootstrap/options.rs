//! What a program can say at set-up.

use std::path::{Path, PathBuf};

use collsel_algorithms::{Algorithm, Collective};
use collsel_profiles::{Experiment, Overrides};

use crate::Result;
use crate::progress::Callers;

/// How to make a [`Communicator`](crate::Communicator).
///
/// The profile, parameters and algorithms given here override the environment and every profile.
/// Like those, they are taken from rank 0 alone.
///
/// ```
/// use collsel::{Options, testing};
///
/// let options = Options::new().parameter("max_smp_bcast_bytes", "64 KiB");
/// testing::run_with("2+2", options, |comm| {
///     assert_eq!(comm.parameters().max_smp_bcast_bytes, 65536);
/// });
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    overrides: Overrides,
    parameters: Vec<(String, String)>,
    pub(crate) nonblocking: bool,
    pub(crate) callers: Callers,
    pub(crate) quiet: bool,
    pub(crate) has_abi: bool,
    pub(crate) one_sided: bool,
}

impl Options {
    /// Blocking calls from one thread, with the profile that `COLLSEL_PROFILE` leads to.
    pub fn new() -> Self {
        Self::default()
    }

    /// Loads this file, or the profile in this folder that matches the device.
    pub fn profile(self, path: impl Into<PathBuf>) -> Self {
        Self { overrides: self.overrides.profile(path), ..self }
    }

    /// Races algorithms on the program's own blocking calls, and keeps what it learns in this folder,
    /// whose profile is loaded if no other is named. See docs/learning.md.
    ///
    /// The last bits of a floating-point sum may change as it switches, unless `reproducible` is set.
    /// A call that blocks on one rank must block on all.
    pub fn learn(self, folder: impl AsRef<Path>) -> Self {
        let experiment = Experiment::Learn(folder.as_ref().display().to_string());
        Self { overrides: self.overrides.experiment(experiment), ..self }
    }

    /// Declares that calls come in MPI's terms. They are compared with the library's if a `file` is named.
    #[doc(hidden)]
    pub fn for_abi(self, file: Option<String>) -> Self {
        let overrides =
            file.into_iter().map(Experiment::Compare).fold(self.overrides, Overrides::experiment);
        Self { overrides, has_abi: true, ..self }
    }

    /// Sets one of the parameters that `collsel params` lists.
    pub fn parameter(mut self, name: &str, value: impl ToString) -> Self {
        self.parameters.push((name.into(), value.to_string()));
        self
    }

    /// Forces an algorithm for its collective. A call that it cannot serve is an error.
    pub fn algorithm(self, algorithm: Algorithm) -> Self {
        Self { overrides: self.overrides.force(algorithm), ..self }
    }

    /// Reads no `COLLSEL_*` variable.
    pub fn ignore_environment(self) -> Self {
        Self { overrides: self.overrides.ignore_environment(), ..self }
    }

    /// Leaves every call to the MPI library, whatever a profile or a variable says, and keeps
    /// `COLLSEL_TRACE`.
    #[doc(hidden)]
    pub fn only_trace(self) -> Self {
        let natives = Collective::ALL.into_iter().map(Algorithm::native);
        let overrides = natives.fold(Overrides::default().only_trace(), Overrides::force);
        Self { overrides, ..self }.parameter("shared_memory", false)
    }

    /// Declares nonblocking calls, persistent calls or poll functions.
    ///
    /// Where the profile chooses `native`, collsel then polls the library's nonblocking form, since
    /// blocking in the library would stall whatever else is in flight.
    pub fn nonblocking(self) -> Self {
        Self { nonblocking: true, ..self }
    }

    /// Declares that threads use different communicators at once, which makes every call take a
    /// lock. It implies [`nonblocking`](Self::nonblocking), and needs `MPI_THREAD_SERIALIZED`, or
    /// `MPI_THREAD_MULTIPLE` if a thread also calls MPI itself.
    pub fn threads(self) -> Self {
        Self { callers: Callers::Concurrent, ..self.nonblocking() }
    }

    /// Sets up `get` and `put` between nodes, where they work, though no rule or parameter asks for them.
    /// An algorithm that is [forced](crate::Communicator::force) later can then name them.
    pub fn one_sided(self) -> Self {
        Self { one_sided: true, ..self }
    }

    /// Lets any thread make calls, with no lock.
    ///
    /// # Safety
    /// No two calls on the communicators of this runtime overlap in time, and MPI allows each.
    pub unsafe fn serialized(self) -> Self {
        Self { callers: Callers::Serialized, ..self }
    }

    /// Leaves the printing of [`Machine::warnings`](crate::Machine::warnings) and the profile's
    /// warnings to the caller.
    pub fn quiet(self) -> Self {
        Self { quiet: true, ..self }
    }

    pub(crate) fn overrides(&self) -> Result<Overrides> {
        let set =
            |overrides: Overrides, (name, value): &(String, String)| overrides.set(name, value);
        Ok(self.parameters.iter().try_fold(self.overrides.clone(), set)?)
    }
}
