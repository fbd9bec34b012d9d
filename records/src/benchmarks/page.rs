//! One file of output, line by line. Whatever is no title, header or row is a launcher's chatter.

use collsel_algorithms::Collective::{self, *};

use super::{Provenance, Statistic};
use crate::Cell;

const OSU_TITLE: &str = "# osu ";
const IMB_TITLE: &str = "# benchmarking ";
const IMB_BANNER: &str = "(r) mpi benchmark";

/// From this release IMB gives the size of one block of a reduce-scatter, and not that of all.
const IMB_BLOCKS_SINCE: u32 = 2019;

/// Both suites print a time with two decimals, unless told to print more.
const DECIMALS: usize = 2;

/// What the lines so far say of the rows that follow.
#[derive(Default)]
pub(super) struct Page {
    title: Option<Title>,
    /// How many processes ran, if the output says.
    ranks: Option<usize>,
    header: Option<Header>,
    is_old_imb: bool,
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
            *self = Self { title: Some(title), is_old_imb: self.is_old_imb, ..Self::default() };
        } else if let Some((_, rest)) = line.split_once(IMB_BANNER) {
            let release = rest.split(|c: char| !c.is_ascii_digit()).find_map(|it| it.parse().ok());
            self.is_old_imb = release.map_or(self.is_old_imb, |it: u32| it < IMB_BLOCKS_SINCE);
        } else if let Some(ranks) = line.strip_prefix("# #processes = ") {
            self.ranks = ranks.parse().ok();
        } else if line.starts_with('#') {
            self.header = Header::of(&line).or(self.header.take());
        } else if begins_like_a_row(&line) {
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
            .map_err(|name| format!("{name:?} is no blocking collective of MPI's"))?;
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
        let is_total = (title.is_osu || self.is_old_imb)
            && matches!(collective, ReduceScatter | ReduceScatterBlock);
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
            Some((_, rest)) if rest.starts_with("mpi") => {
                (true, rest.split_once(' ')?.1.split(" latency test").next()?)
            }
            Some((_, rest)) => (true, rest),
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

/// Other output may be glued to the second number.
fn begins_like_a_row(line: &str) -> bool {
    let mut words = line.split(' ');
    words.next().is_some_and(|it| it.parse::<f64>().is_ok())
        && words.next().is_none_or(|it| it.starts_with(|c: char| c.is_ascii_digit()))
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
