//! Where a choice came from.

use std::fmt;
use std::sync::Arc;

use collsel_algorithms::{Bytes, Collective, Shape};

use crate::overrides::variable;

/// The layers, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layer {
    /// The program's [`Overrides`](crate::Overrides).
    Code,
    /// `COLLSEL_*` variables.
    Environment,
    /// A profile that lies over another, as an application's does over the site's.
    Overlay,
    /// The profile that matches the device.
    Profile,
    /// The shipped default for the class of device.
    Class,
    /// The shipped default for every device.
    Generic,
    /// The flat algorithm that fits every call.
    Fallback,
}

/// The layer behind a choice, and the variable or rule in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub(crate) layer: Layer,
    pub(crate) collective: Collective,
    pub(crate) rule: Option<RulePlace>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RulePlace {
    pub file: Arc<str>,
    pub line: usize,
    pub shape: Option<Shape>,
    pub from_bytes: usize,
}

impl Source {
    /// The layer.
    pub fn layer(&self) -> Layer {
        self.layer
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Code => "code",
            Self::Environment => "environment",
            Self::Overlay => "overlay",
            Self::Profile => "profile",
            Self::Class => "class default",
            Self::Generic => "generic default",
            Self::Fallback => "fallback",
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.layer)?;
        match (&self.rule, self.layer) {
            (Some(RulePlace { file, line, shape, from_bytes }), _) => {
                let layout = shape.map_or("any layout".into(), |shape| format!("layout {shape}"));
                write!(f, "{file}:{line} ({layout} from {})", Bytes(*from_bytes))
            }
            (None, Layer::Environment) => f.write_str(&variable(self.collective.name())),
            (None, Layer::Fallback) => f.write_str("no rule fits"),
            (None, _) => f.write_str("forced"),
        }
    }
}
