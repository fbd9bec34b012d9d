//! A catalog entry with values for its parameters.

use std::{fmt, sync::Arc};

use crate::builder::Builder;
use crate::call::Call;
use crate::catalog::{self, Arguments, Entry, Family, Value};
use crate::suggest::remedy;
use crate::{Bytes, Collective, Layout, Name, NameError, Problem, Rank, Schedule};
use crate::{Situation, Transport, Unfit, reduce_scatter};

/// Loops do not nest, so a schedule spells out the segments inside a segment. This bounds its size.
const MAX_NESTED_SEGMENTS: usize = 1 << 12;

/// A [`Name`] resolved for one collective. It prints in its one spelling, without defaults.
///
/// ```
/// use collsel_algorithms::{Algorithm, Collective, Layout, Problem};
/// let algorithm = Algorithm::parse(Collective::Bcast, "Binomial(segment=0)")?;
/// assert_eq!(algorithm.to_string(), "binomial");
///
/// let layout = Layout::from_nodes(&[0, 0, 1, 1]);
/// let schedule = algorithm.schedule(&layout, 2, &Problem::even(Collective::Bcast, 64));
/// assert_eq!(schedule.strands.len(), 1);
/// # Ok::<(), collsel_algorithms::NameError>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Algorithm {
    collective: Collective,
    /// An index into the collective's entries.
    entry: usize,
    arguments: Arc<Arguments>,
    transport: Transport,
}

impl Algorithm {
    /// Looks `name` up in the catalog.
    pub fn resolve(collective: Collective, name: &Name) -> Result<Self, NameError> {
        let mut algorithm = Self::with_defaults(collective, find(collective, name.head())?);
        for (key, value) in name.arguments() {
            algorithm.set(key, value)?;
        }
        algorithm.check_nested_segments()?;
        Ok(algorithm)
    }

    /// Parses a name and resolves it.
    pub fn parse(collective: Collective, text: &str) -> Result<Self, NameError> {
        Self::resolve(collective, &text.parse()?)
    }

    /// The MPI library's own call.
    pub fn native(collective: Collective) -> Self {
        Self::with_defaults(collective, 0)
    }

    /// The flat algorithm that fits every [`Situation`].
    pub fn fallback(collective: Collective) -> Self {
        Self::with_defaults(collective, 1)
    }

    /// The collective that it carries out.
    pub fn collective(&self) -> Collective {
        self.collective
    }

    /// Its entry in the catalog.
    pub fn entry(&self) -> &'static Entry {
        &catalog::entries(self.collective)[self.entry]
    }

    /// Its one spelling.
    pub fn name(&self) -> Name {
        let Transport { copy, fragment_bytes, protocol } = self.transport;
        let changed = self.arguments.iter().filter(|(p, value)| *value != p.default_value());
        changed
            .map(|(parameter, value)| (parameter.name, value.name()))
            .chain(copy.map(|mode| ("copy", Name::word(mode))))
            .chain(fragment_bytes.map(|bytes| ("fragment", Name::word(Bytes(bytes)))))
            .chain(protocol.map(|protocol| ("network_protocol", Name::word(protocol))))
            .fold(Name::word(self.entry().name), |name, (key, value)| name.with(key, value))
    }

    /// Its family.
    pub fn family(&self) -> Family {
        self.entry().family
    }

    /// Whether it is the MPI library's own call.
    pub fn is_native(&self) -> bool {
        self.family() == Family::Native
    }

    /// Whether it is the node-leader scheme, which the `max_smp_*_bytes` parameters cap.
    pub fn is_smp(&self) -> bool {
        self.entry().name == "smp"
    }

    /// The transport settings in its name.
    pub fn transport(&self) -> Transport {
        self.transport
    }

    /// The same algorithm with other transport settings. `native` takes none and stays as it is.
    pub fn with_transport(&self, transport: Transport) -> Self {
        if self.is_native() { self.clone() } else { Self { transport, ..self.clone() } }
    }

    /// Whether it may serve a call. Root and `MPI_IN_PLACE` never matter, and size only to
    /// [`fits_scratch`](Self::fits_scratch).
    pub fn fits(&self, situation: &Situation) -> Result<(), Unfit> {
        self.entry().restrictions.check(self.collective, situation)?;
        // Resolving has seen to it that what needs one node is nested only inside a node.
        self.nested()
            .iter()
            .filter(|nested| nested.collective.reduces())
            .try_for_each(|nested| nested.entry().restrictions.order.check(situation))
    }

    /// Whether a [`CountExchange`](crate::CountExchange) must come before it.
    pub fn relays(&self) -> bool {
        self.entry().relays
    }

    /// What `rank` does.
    ///
    /// # Panics
    /// For `native`, which has no schedule, and for a problem of another collective.
    pub fn schedule(&self, layout: &Layout, rank: Rank, problem: &Problem) -> Schedule {
        assert_eq!(problem.collective, self.collective, "{self} is for another collective");
        let call = Call::of(problem, rank, layout.size());
        Builder::build(layout, rank, problem.element_bytes, |b| match self.collective {
            Collective::ReduceScatter | Collective::ReduceScatterBlock if problem.in_place => {
                reduce_scatter::in_place(b, call, |b, call| self.run(b, call));
            }
            _ => self.run(b, call),
        })
    }

    /// Adds its rounds to a schedule, for the ranks that `b` works within.
    pub(crate) fn run(&self, b: &mut Builder, call: Call) {
        (self.entry().build)(b, call, &self.arguments);
        b.wait();
    }

    pub(crate) fn arguments(&self) -> &Arguments {
        &self.arguments
    }

    pub(crate) fn with_defaults(collective: Collective, entry: usize) -> Self {
        let arguments = Arguments::defaults(catalog::entries(collective)[entry].parameters);
        Self { collective, entry, arguments: Arc::new(arguments), transport: Transport::default() }
    }

    pub(crate) fn set(&mut self, key: &str, value: &Name) -> Result<(), NameError> {
        let Entry { name, parameters, .. } = self.entry();
        let bad = |fault: String| NameError(format!("{key} of {name}: {fault}"));
        let text = value.to_string();
        match (key, parameters.iter().find(|parameter| parameter.name == key)) {
            _ if self.is_native() => {
                return Err(NameError(format!("native takes no parameters; remove {key:?}")));
            }
            (_, Some(parameter)) => {
                let value = parameter.read(value).map_err(bad)?;
                Arc::make_mut(&mut self.arguments).set(key, value);
            }
            ("copy", _) => {
                self.transport.copy = Some(text.parse().map_err(|e| bad(format!("{e}")))?);
            }
            ("network_protocol", _) => {
                self.transport.protocol = Some(text.parse().map_err(|e| bad(format!("{e}")))?);
            }
            ("fragment", _) => {
                let Bytes(bytes) = text.parse().map_err(|e| bad(format!("{e}")))?;
                let least = Transport::MIN_FRAGMENT_BYTES;
                if bytes < least {
                    return Err(bad(format!("{text} is too small; use at least {least}")));
                }
                self.transport.fragment_bytes = Some(bytes);
            }
            _ => {
                let known = parameters.iter().map(|parameter| parameter.name);
                let remedy = remedy(key, known.chain(["copy", "fragment", "network_protocol"]));
                return Err(NameError(format!("{name} has no parameter {key:?}; {remedy}")));
            }
        }
        Ok(())
    }

    fn check_nested_segments(&self) -> Result<(), NameError> {
        let Some(outer) = self.segment_bytes() else { return Ok(()) };
        let least = outer.div_ceil(MAX_NESTED_SEGMENTS);
        match self.nested().iter().filter_map(Self::segment_bytes).min() {
            Some(inner) if inner < least => {
                let (name, [outer, inner, least]) =
                    (self.entry().name, [outer, inner, least].map(Bytes));
                Err(NameError(format!(
                    "segment of {name}: {outer} holds more than {MAX_NESTED_SEGMENTS} nested \
                     segments of {inner}; use less, or nest segments of at least {least}"
                )))
            }
            _ => Ok(()),
        }
    }

    /// The size of its own segments, if it has any.
    pub fn segment_bytes(&self) -> Option<usize> {
        self.arguments.iter().find_map(|(_, value)| match value {
            Value::Size(bytes @ 1..) => Some(bytes),
            _ => None,
        })
    }

    /// The algorithms that it is given as parameters, and theirs.
    fn nested(&self) -> Vec<Self> {
        let mut all = Vec::new();
        for (_, value) in self.arguments.iter() {
            if let Value::Algorithm(inner) = value {
                all.extend(inner.nested());
                all.push(inner);
            }
        }
        all
    }
}

fn find(collective: Collective, head: &str) -> Result<usize, NameError> {
    let names = catalog::entries(collective).iter().map(|entry| entry.name);
    names.clone().position(|name| name == head).ok_or_else(|| {
        let remedy = match head.contains('.') {
            true => "an MPI library's own algorithms can only be exported; use native".to_owned(),
            false => remedy(head, names),
        };
        NameError(format!("unknown {collective} algorithm {head:?}; {remedy}"))
    })
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(f)
    }
}

impl fmt::Debug for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {self}", self.collective)
    }
}
