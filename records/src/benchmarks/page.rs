//! One file of output, line by line. Whatever is no title, header or row is a launcher's chatter.

use collsel_algorithms::Collective::{self, *};

use super::{Provenance, Statistic};
use crate::Cell;

const OSU_TITLE: &str = "# osu mpi";
const IMB_TITLE: &str = "# benchmarking ";

/// Both suites print a time with two decimals, unless told to print more.
const DECIMALS: usize = 2;

/// What the lines so far say of the rows that follow.
#[derive(Default)]
pub(super) struct Page {
    title: Option<Title>,
    /// How many processes ran, if the output says.
    ranks: Option<usize>,
    header: Option<Header>,
}

struct Title {
    is_osu: bool,
    /// Or what the benchmark is called, if it times something else.
    collective: Result<Collective, String>,
}

/// The places of a row's numbers.
struct Header {
    has_size: bool,
    avg: usize,
    max: Option<usize>,
    /// How many there are up to the last time.
    width: usize,
}

pub(super) fn is_title(line: &str) -> bool {
    Title::of(&plain(line)).is_some()
}

impl Page {
    /// The measurement in a line, if it has one. `Err` says why a row is left out.
    pub fn read(
        &mut self,
        line: &str,
        is_ended: bool,
        provenance: &Provenance,
    ) -> Result<Option<(Cell, f64, Statistic)>, String> {
        let line = plain(line);
        if let Some(title) = Title::of(&line) {
            *self = Self { title: Some(title), ..Self::default() };
        } else if let Some(ranks) = line.strip_prefix("# #processes = ") {
            self.ranks = ranks.parse().ok();
        } else if line.starts_with('#') {
            self.header = Header::of(&line).or(self.header.take());
        } else if line.split(' ').take(2).all(|word| word.parse::<f64>().is_ok()) {
            return self.row(&Vec::from_iter(line.split(' ')), is_ended, provenance);
        }
        Ok(None)
    }

    fn row(
        &self,
        words: &[&str],
        is_ended: bool,
        provenance: &Provenance,
    ) -> Result<Option<(Cell, f64, Statistic)>, String> {
        let Some(title) = &self.title else { return Ok(None) };
        let collective = title
            .collective
            .clone()
            .map_err(|name| format!("{name:?} is no blocking collective"))?;
        let Some(header) = &self.header else { return Ok(None) };
        let ranks = provenance.shape.nodes * provenance.shape.ranks_per_node;
        if let Some(ran) = self.ranks.filter(|&ran| ran != ranks) {
            return Err(format!(
                "{ran} processes ran, and the layout {} has {ranks}",
                provenance.shape
            ));
        }
        let (statistic, place) = match (provenance.statistic, header.max) {
            (Statistic::Max, Some(place)) => (Statistic::Max, place),
            _ => (Statistic::Avg, header.avg),
        };
        let is_number =
            |word: &&str| word.parse::<f64>().is_ok_and(|it| it.is_finite() && it >= 0.0);
        let numbers = words.get(..header.width).filter(|numbers| numbers.iter().all(is_number));
        let has_decimals =
            |word: &str| word.split_once('.').is_some_and(|it| it.1.len() >= DECIMALS);
        let numbers = numbers
            .filter(|it| it[place].contains('.') && (is_ended || has_decimals(it[it.len() - 1])));
        let torn = || "the row is cut short, or has other output in it".to_owned();
        let numbers = numbers.ok_or_else(torn)?;
        if words.contains(&"fail") {
            return Err("the benchmark's own check of the result failed".into());
        }
        let size = if header.has_size { numbers[0].parse().map_err(|_| torn())? } else { 0 };
        let is_total = title.is_osu && matches!(collective, ReduceScatter | ReduceScatterBlock);
        let bytes = if is_total { size / ranks } else { size };
        // A library returns from an empty call without running its algorithm.
        let is_empty = bytes == 0 && collective != Barrier;
        let time_us = numbers[place].parse().map_err(|_| torn())?;
        Ok((!is_empty).then_some((Cell { collective, bytes }, time_us, statistic)))
    }
}

impl Title {
    fn of(line: &str) -> Option<Self> {
        let (is_osu, name) = match line.split_once(OSU_TITLE) {
            // The first word may go on, as in MPI-CUDA.
            Some((_, rest)) => (true, rest.split_once(' ')?.1.split(" latency test").next()?),
            None => (false, line.split_once(IMB_TITLE)?.1),
        };
        let word =
            name.trim_end_matches(" personalized exchange").replace("all-to-all", "alltoall");
        let word = word.replace("broadcast", "bcast").replace('-', "_");
        let collective = Collective::ALL.into_iter().find(|it| it.name() == word);
        Some(Self { is_osu, collective: collective.ok_or_else(|| name.chars().take(80).collect()) })
    }
}

impl Header {
    fn of(line: &str) -> Option<Self> {
        let line = line.replace(" latency(us)", "").replace("[usec]", "").replace("t_", "");
        let names = Vec::from_iter(line.split(['#', ' ']).filter(|name| !name.is_empty()));
        let place = |name| names.iter().position(|it| *it == name);
        let (avg, max) = (place("avg")?, place("max"));
        let has_size = matches!(names[0], "size" | "bytes");
        Some(Self { has_size, avg, max, width: 1 + max.unwrap_or(0).max(avg) })
    }
}

/// A line in lower case with single spaces, and without the tag of its rank: `[1,0]<stdout>:`,
/// `[0]` or `0:`.
fn plain(line: &str) -> String {
    let line = line.rsplit("<stdout>:").next().unwrap_or(line).trim_start_matches('\u{feff}');
    let is_tag = |word: &&str| {
        let rank = word.strip_suffix(':').or_else(|| word.strip_prefix('[')?.strip_suffix(']'));
        rank.is_some_and(|rank| rank.parse::<usize>().is_ok())
    };
    Vec::from_iter(line.split_whitespace().skip_while(is_tag)).join(" ").to_lowercase()
}
