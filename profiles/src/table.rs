//! The lookup: from a collective and a size to an algorithm, for one shape of communicator.

use std::collections::BTreeSet;
use std::sync::Arc;

use collsel_algorithms::{Algorithm, Bytes, Collective, Shape, Situation};

use crate::document::Document;
use crate::overrides::variable;
use crate::source::RulePlace;
use crate::{Error, Layer, Source};

/// Above this size, [`Table::choices`] does not look for the cap on scratch.
const MAX_LISTED_BYTES: usize = 1 << 40;

/// Every layer's rules for one shape of communicator.
#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: [Column; Collective::ALL.len()],
}

/// The answer of a [`Table`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// What runs.
    pub algorithm: Algorithm,
    /// The layer and rule that chose it.
    pub source: Source,
    /// Stronger rules that were unfit or capped, each with the reason.
    pub passed_over: Vec<(Source, String)>,
}

/// What the layers say about one collective.
#[derive(Clone, Debug, Default)]
pub(crate) struct Column {
    pub code: Option<Algorithm>,
    pub environment: Option<Algorithm>,
    /// `max_smp_*_bytes`, and the strongest layer that sets it.
    pub smp_cap: Option<(usize, Layer)>,
    /// `max_scratch_bytes`.
    pub scratch_cap: Option<usize>,
    /// Lists of rules, strongest first, each by ascending size.
    lists: Vec<Vec<Entry>>,
}

#[derive(Clone, Debug)]
struct Entry {
    from_bytes: usize,
    /// Or why it cannot run; `None` if its sizes are left to the next layer.
    algorithm: Option<Result<Algorithm, String>>,
    source: Source,
}

impl Table {
    /// Sets or clears the code layer's forced algorithm.
    pub fn force(&mut self, collective: Collective, algorithm: Option<Algorithm>) {
        self.column(collective).code = algorithm;
    }

    /// The algorithm for a call whose block is `bytes` long.
    ///
    /// A rule that is unfit or capped yields to the next layer, and in the end to
    /// [`Algorithm::fallback`]. A forced algorithm never yields: if it is unfit, that is the error,
    /// and no cap binds it, on its size or on its scratch.
    pub fn choose(
        &self,
        collective: Collective,
        bytes: usize,
        situation: &Situation,
    ) -> Result<Choice, Error> {
        let column = &self.columns[collective as usize];
        let source = |layer| Source { layer, collective, rule: None };
        let mut passed_over = Vec::new();
        let forced = [(Layer::Code, &column.code), (Layer::Environment, &column.environment)];
        if let Some((layer, Some(algorithm))) = forced.into_iter().find(|(_, a)| a.is_some()) {
            check_forced(algorithm, &source(layer), situation)?;
            return Ok(Choice { algorithm: algorithm.clone(), source: source(layer), passed_over });
        }
        for list in &column.lists {
            let covering = list.partition_point(|entry| entry.from_bytes <= bytes);
            let Some(Entry { algorithm: Some(algorithm), source, .. }) = list[..covering].last()
            else {
                continue;
            };
            let source = source.clone();
            match algorithm.clone().and_then(|it| column.admit(it, &source, bytes, situation)) {
                Ok(algorithm) => return Ok(Choice { algorithm, source, passed_over }),
                Err(reason) => passed_over.push((source, reason)),
            }
        }
        let algorithm = Algorithm::fallback(collective);
        Ok(Choice { algorithm, source: source(Layer::Fallback), passed_over })
    }

    /// Every choice that some size gets, with the first such size, in order.
    pub fn choices(
        &self,
        collective: Collective,
        situation: &Situation,
    ) -> Result<Vec<(usize, Choice)>, Error> {
        let column = &self.columns[collective as usize];
        let caps = (0..MAX_LISTED_BYTES.ilog2()).map(|power| 1 << power);
        let caps = caps.chain(column.smp_cap.map(|(cap_bytes, _)| cap_bytes));
        let mut sizes = BTreeSet::from_iter(
            column.starts().chain(caps.filter_map(|it: usize| it.checked_add(1))),
        );
        sizes.retain(|_| collective != Collective::Barrier);
        sizes.insert(0);
        let choice = |bytes| Ok((bytes, self.choose(collective, bytes, situation)?));
        let mut choices = sizes.into_iter().map(choice).collect::<Result<Vec<_>, Error>>()?;
        choices.dedup_by(|later, earlier| later.1.source == earlier.1.source);
        Ok(choices)
    }

    /// A number that two sizes have in common only if [`Self::choose`] treats them alike.
    #[inline]
    pub fn band(&self, collective: Collective, bytes: usize) -> u32 {
        let column = &self.columns[collective as usize];
        let passed = |list: &Vec<Entry>| list.partition_point(|entry| entry.from_bytes <= bytes);
        let is_capped = column.smp_cap.is_some_and(|(cap_bytes, _)| bytes > cap_bytes);
        let steps = column.lists.iter().map(passed).sum::<usize>() + usize::from(is_capped);
        steps as u32 + scratch_steps(bytes).0
    }

    /// The sizes above 0 at which the strongest rule comes to name another algorithm, in order; none if an algorithm is forced.
    pub fn thresholds(&self, collective: Collective) -> impl Iterator<Item = usize> + use<> {
        let column = &self.columns[collective as usize];
        let is_forced = column.code.is_some() || column.environment.is_some();
        let changes = |&bytes: &usize| bytes > 0 && column.named(bytes) != column.named(bytes - 1);
        BTreeSet::from_iter(column.starts().filter(|_| !is_forced).filter(changes)).into_iter()
    }

    /// The first size whose strongest rule is not `native`, if there is one.
    pub fn first_own_bytes(&self, collective: Collective) -> Option<usize> {
        let column = &self.columns[collective as usize];
        if let Some(forced) = column.code.as_ref().or(column.environment.as_ref()) {
            return (!forced.is_native()).then_some(0);
        }
        let is_native = |bytes| matches!(column.named(bytes), Some(Ok(it)) if it.is_native());
        column.starts().chain([0]).filter(|&bytes| !is_native(bytes)).min()
    }

    pub(crate) fn column(&mut self, collective: Collective) -> &mut Column {
        &mut self.columns[collective as usize]
    }

    /// Adds a document's rules for the layout `shape`, or for every layout, as the weakest so far.
    pub(crate) fn push(&mut self, layer: Layer, document: &Document, shape: Option<Shape>) {
        let file: Arc<str> = document.origin.as_str().into();
        let rules: Vec<_> = document.rules().filter(|placed| placed.shape == shape).collect();
        for list in rules.chunk_by(|a, b| a.collective == b.collective) {
            let collective = list[0].collective;
            let entries = list.iter().map(|placed| {
                let from_bytes = placed.rule.from.0;
                let place = RulePlace { file: file.clone(), line: placed.line, shape, from_bytes };
                Entry {
                    from_bytes,
                    algorithm: (!placed.rule.inherits())
                        .then(|| placed.resolve().map_err(|found| found.problem.message().into())),
                    source: Source { layer, collective, rule: Some(place) },
                }
            });
            self.column(collective).lists.push(entries.collect());
        }
    }
}

impl Column {
    /// The first size of every rule.
    fn starts(&self) -> impl Iterator<Item = usize> {
        self.lists.iter().flatten().map(|entry| entry.from_bytes)
    }

    /// What the strongest rule for `bytes` names.
    fn named(&self, bytes: usize) -> Option<&Result<Algorithm, String>> {
        self.lists
            .iter()
            .find_map(|list| list.iter().rfind(|it| it.from_bytes <= bytes)?.algorithm.as_ref())
    }

    /// A rule's algorithm, or why this call passes over it.
    fn admit(
        &self,
        algorithm: Algorithm,
        source: &Source,
        bytes: usize,
        situation: &Situation,
    ) -> Result<Algorithm, String> {
        if let Some((cap_bytes, layer)) = self.smp_cap
            && algorithm.is_smp()
            && bytes > cap_bytes
            && layer <= source.layer
        {
            let (collective, cap) = (source.collective, Bytes(cap_bytes));
            return Err(format!(
                "{algorithm} is capped by max_smp_{collective}_bytes = {cap} ({layer})"
            ));
        }
        let max_bytes = self.scratch_cap.unwrap_or(usize::MAX);
        (algorithm.fits(situation))
            .and_then(|()| {
                algorithm.fits_scratch(situation.layout, scratch_steps(bytes).1, max_bytes)
            })
            .map_err(|unfit| format!("{algorithm} does not fit: {unfit}"))?;
        Ok(algorithm)
    }
}

/// Scratch is judged at the next power of two: how many such lie below `bytes`, and that one.
#[inline]
fn scratch_steps(bytes: usize) -> (u32, usize) {
    let judged = bytes.checked_next_power_of_two().unwrap_or(usize::MAX);
    (judged.ilog2(), judged)
}

fn check_forced(
    algorithm: &Algorithm,
    source: &Source,
    situation: &Situation,
) -> Result<(), Error> {
    let collective = source.collective;
    let reason = match algorithm.collective() {
        other if other != collective => format!("it is for {other}"),
        _ => match algorithm.fits(situation) {
            Ok(()) => return Ok(()),
            Err(unfit) => unfit.to_string(),
        },
    };
    let error = Error::new(format!(
        "the forced {collective} algorithm {algorithm} does not fit: {reason}; force another, or none"
    ));
    Err(match source.layer {
        Layer::Environment => error.within(variable(collective.name())),
        _ => error,
    })
}
