//! The parameters of algorithms, and their values.

use std::fmt;

use super::{Entry, Family};
use crate::{Algorithm, Bytes, Collective, Name, Transport};

/// A key in an algorithm's name. It prints as `key=default`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    /// The key.
    pub name: &'static str,
    /// What it sets.
    pub help: &'static str,
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// A size; 0, the default, leaves the message whole.
    Segment(Per),
    Count {
        default: usize,
        least: usize,
    },
    /// A flat algorithm or, inside a node, one for shared memory.
    Algorithm {
        collective: Collective,
        default: &'static str,
        inside_node: bool,
    },
}

/// What a segment is cut from: the message, or each rank's or each node's block of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Per {
    Message,
    Rank,
    Node,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    Size(usize),
    Count(usize),
    Algorithm(Algorithm),
}

/// A value for each parameter of an entry.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Arguments(Vec<(&'static Parameter, Value)>);

const MAX_COUNT: usize = 1 << 16;

impl Parameter {
    pub(crate) const SEGMENT: Self = Self {
        name: "segment",
        help: "the bytes that move in one step of the pipeline; 0 for the whole message",
        kind: Kind::Segment(Per::Message),
    };

    pub(crate) const BLOCK_SEGMENT: Self = Self {
        name: "segment",
        help: "the bytes of each rank's block that are finished in one pass; 0 for all",
        kind: Kind::Segment(Per::Rank),
    };

    pub(crate) const NODE_SEGMENT: Self = Self { kind: Kind::Segment(Per::Node), ..Self::SEGMENT };

    pub(crate) const LEADERS: Self =
        Self::count("leaders", 2, "how many ranks of each node use the network");

    pub(crate) const fn radix(default: usize) -> Self {
        let help = "the factor by which each round widens the reach";
        Self { name: "radix", help, kind: Kind::Count { default, least: 2 } }
    }

    pub(crate) const fn pipelines(default: usize) -> Self {
        Self::count(
            "window",
            default,
            "how many pipelines share a link, each with part of the data",
        )
    }

    pub(crate) const fn count(name: &'static str, default: usize, help: &'static str) -> Self {
        Self { name, help, kind: Kind::Count { default, least: 1 } }
    }

    pub(crate) const fn network(collective: Collective, default: &'static str) -> Self {
        let kind = Kind::Algorithm { collective, default, inside_node: false };
        Self { name: "network", help: "the algorithm between nodes", kind }
    }

    pub(crate) const fn node(collective: Collective, default: &'static str) -> Self {
        let kind = Kind::Algorithm { collective, default, inside_node: true };
        Self { name: "node", help: "the algorithm at each level inside a node", kind }
    }

    pub(crate) const fn called(self, name: &'static str, help: &'static str) -> Self {
        Self { name, help, ..self }
    }

    pub(crate) fn default_value(&self) -> Value {
        match self.kind {
            Kind::Segment(_) => Value::Size(0),
            Kind::Count { default, .. } => Value::Count(default),
            Kind::Algorithm { collective, default, .. } => Value::Algorithm(
                Algorithm::parse(collective, default).expect("defaults are in the catalog"),
            ),
        }
    }

    /// The value that `name` stands for, or what is wrong with it.
    pub(crate) fn read(&self, name: &Name) -> Result<Value, String> {
        let text = name.to_string();
        match self.kind {
            Kind::Segment(_) => {
                text.parse().map(|Bytes(bytes)| Value::Size(bytes)).map_err(|e| e.to_string())
            }
            Kind::Count { least, .. } => match text.parse() {
                Ok(Bytes(count)) if (least..=MAX_COUNT).contains(&count) => Ok(Value::Count(count)),
                _ => Err(format!("bad value {text:?}; use a number from {least} to {MAX_COUNT}")),
            },
            Kind::Algorithm { collective, .. } => {
                let nested = Algorithm::resolve(collective, name).map_err(|e| e.to_string())?;
                if !self.admits(nested.entry()) {
                    let entries = super::entries(collective).iter().filter(|e| self.admits(e));
                    let names = entries.map(|entry| entry.name).collect::<Vec<_>>().join(", ");
                    Err(format!("{:?} cannot stand here; use one of {names}", name.head()))
                } else if nested.transport() != Transport::default() {
                    Err(format!("move copy and fragment from {text:?} to the outermost name"))
                } else {
                    Ok(Value::Algorithm(nested))
                }
            }
        }
    }

    /// Whether `entry` may be nested here. It would see only some ranks, so not the layout.
    pub(crate) fn admits(&self, entry: &Entry) -> bool {
        let inside_node = matches!(self.kind, Kind::Algorithm { inside_node: true, .. });
        entry.family == Family::Flat || inside_node && entry.restrictions.one_node
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}={}", self.name, self.default_value().name()))
    }
}

impl Value {
    pub fn name(&self) -> Name {
        match self {
            Self::Size(bytes) => Name::word(Bytes(*bytes)),
            Self::Count(count) => Name::word(count),
            Self::Algorithm(algorithm) => algorithm.name(),
        }
    }
}

impl Arguments {
    pub fn segment_bytes(&self) -> usize {
        self.number("segment")
    }

    pub fn radix(&self) -> usize {
        self.number("radix")
    }

    pub fn number(&self, key: &str) -> usize {
        match self.0[self.index(key)].1 {
            Value::Size(number) | Value::Count(number) => number,
            Value::Algorithm(_) => panic!("{key} is not a number"),
        }
    }

    pub fn algorithm(&self, key: &str) -> &Algorithm {
        match &self.0[self.index(key)].1 {
            Value::Algorithm(algorithm) => algorithm,
            _ => panic!("{key} is not an algorithm"),
        }
    }

    pub fn defaults(parameters: &'static [Parameter]) -> Self {
        Self(parameters.iter().map(|parameter| (parameter, parameter.default_value())).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'static Parameter, Value)> {
        self.0.iter().cloned()
    }

    pub fn set(&mut self, key: &str, value: Value) {
        let index = self.index(key);
        self.0[index].1 = value;
    }

    fn index(&self, key: &str) -> usize {
        let index = self.0.iter().position(|(parameter, _)| parameter.name == key);
        index.expect("an algorithm uses only the parameters of its entry")
    }
}
