//! Tuning profiles: which algorithm runs for which collective, layout and size.
//!
//! A [`Profile`] is one YAML file. A [`Stack`] holds every layer that has a say, strongest first:
//! the program's [`Overrides`], the environment, the profile that matches the [`Device`], and the
//! shipped defaults. For one shape of communicator it yields the [`Parameters`] and a [`Table`],
//! which answers each call with a [`Choice`].
//!
//! ```
//! use collsel_algorithms::{Collective, Layout, Operation, Situation};
//! use collsel_profiles::{Device, DeviceClass, Overrides, Stack};
//!
//! let device = Device {
//!     cpu: "AMD EPYC 7763 64-Core Processor".into(),
//!     network: "mlx5_0".into(),
//!     mpi: "Open MPI 4.1.4".into(),
//!     class: DeviceClass::Rdma,
//! };
//! let environment = [("COLLSEL_BCAST".to_owned(), "binomial".to_owned())];
//! let stack = Stack::assemble(&Overrides::default(), environment, &device)?;
//!
//! let layout: Layout = "4x2".parse()?;
//! let operation = Operation::EXACT;
//! let situation = Situation { layout: &layout, operation, reproducible: false, native: true };
//! let choice = stack.table(layout.shape()).choose(Collective::Bcast, 4096, &situation)?;
//! assert_eq!(choice.algorithm.to_string(), "binomial");
//! assert_eq!(choice.source.to_string(), "environment: COLLSEL_BCAST");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod changes;
mod device;
mod document;
mod error;
mod file;
mod groups;
mod lint;
mod merge;
mod node;
mod output;
mod overrides;
mod parameters;
mod places;
mod profile;
mod read;
mod search;
mod settings;
mod source;
mod stack;
mod table;
mod values;
pub mod vendor;
mod write;
mod yaml;

pub use changes::{Change, Subject, changes};
pub use device::{Device, DeviceClass, Match};
pub use error::{Error, Finding, Severity};
pub use groups::NodeGroups;
pub use lint::{Lint, lint};
pub use merge::{Devices, merge};
pub use output::{Occupant, OutputError, OutputKind};
pub use overrides::{Experiment, Overrides};
pub use parameters::{Parameter, Parameters};
pub use places::Places;
pub use profile::{LayoutRules, Measured, Profile, Rule, Rules};
pub use settings::Settings;
pub use source::{Layer, Source};
pub use stack::Stack;
pub use table::{Choice, Table};
pub use values::Domain;
