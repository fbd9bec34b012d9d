//! What the ranks' tallies say together. Intervals come from a jackknife over the groups of stretches.

use std::collections::BTreeMap;
use std::path::Path;

use collsel_algorithms::{Collective, Shape};
use collsel_search::{Criteria, Estimate, Speedup};

use super::{COLUMNS, Counts, GROUPS, Tally};
use crate::{Cell, Result};

/// With fewer groups than this on a side, the noise cannot be told.
const LEAST_GROUPS: usize = 4;

/// One of many rows is called slower only with this confidence, and from this log ratio.
const ROW_CONFIDENCE: f64 = 0.999;
const LEAST_LOSS: f64 = 0.02;

/// The result of a comparison.
pub struct Verdict {
    rows: Vec<Row>,
    ranks: Vec<Tally>,
}

struct Row {
    shape: Shape,
    cell: Cell,
    counts: Counts,
    /// Its calls, for each rank of the job.
    weight: f64,
}

impl Row {
    /// The mean time of a call on each side, in seconds, without one group.
    fn means_s(&self, without: Option<usize>) -> Option<[f64; 2]> {
        let [tuned, native] = self.counts.sides.map(|groups| {
            let kept =
                groups.into_iter().enumerate().filter(|it| Some(it.0) != without).map(|it| it.1);
            let (calls, time_s) =
                kept.fold((0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1.as_secs_f64()));
            (calls > 0).then(|| time_s.max(1e-12) / calls as f64)
        });
        Some([tuned?, native?])
    }

    fn groups(&self) -> usize {
        self.counts
            .sides
            .iter()
            .map(|groups| groups.iter().filter(|it| it.0 > 0).count())
            .min()
            .unwrap_or(0)
    }

    /// collsel against the library.
    fn ratio(&self) -> Option<Estimate> {
        let ratio = jackknife(|without| {
            self.means_s(without).map(|[tuned, native]| (tuned / native).ln())
        })?;
        (self.groups() >= LEAST_GROUPS)
            .then(|| Estimate { freedom: self.groups() as f64 - 1.0, ..ratio })
    }
}

impl Verdict {
    /// From every rank's tally.
    pub fn of(mut ranks: Vec<Tally>) -> Self {
        let mut all = BTreeMap::<_, Counts>::new();
        for (key, own) in ranks.iter_mut().flat_map(|tally| std::mem::take(&mut tally.rows)) {
            let row = all.entry(key).or_default();
            (row.calls, row.bytes, row.ranks) =
                (row.calls + own.calls, row.bytes + own.bytes, row.ranks.max(own.ranks));
            row.algorithm = own.algorithm.max(std::mem::take(&mut row.algorithm));
            for (sum, part) in row.sides.as_flattened_mut().iter_mut().zip(own.sides.as_flattened())
            {
                *sum = (sum.0 + part.0, sum.1 + part.1);
            }
        }
        let row = |([collective, nodes, ranks_per_node, _], counts): ([usize; 4], Counts)| Row {
            shape: Shape { nodes, ranks_per_node },
            cell: Cell {
                collective: Collective::ALL[collective],
                bytes: (counts.bytes / u128::from(counts.calls)) as usize,
            },
            weight: counts.calls as f64 * counts.ranks as f64 / ranks.len() as f64,
            counts,
        };
        Self {
            rows: all.into_iter().filter(|it| !it.1.algorithm.is_empty()).map(row).collect(),
            ranks,
        }
    }

    /// The library's time in collectives over collsel's, and the same for the whole job; `None` if too
    /// few calls were compared.
    pub fn speedups(&self) -> Option<[Speedup; 2]> {
        let groups = self.compared().map(Row::groups).max()?;
        let [collectives, job] = [0.0, self.elsewhere_s()].map(|elsewhere_s| {
            let ratio = |without| {
                Some(self.totals_s(without))
                    .map(|[tuned, native]| ((elsewhere_s + tuned) / (elsewhere_s + native)).ln())
            };
            Some(
                Estimate { freedom: groups as f64 - 1.0, ..jackknife(ratio)? }
                    .speedup(Criteria::default().confidence),
            )
        });
        Some([collectives?, job?])
    }

    /// What a user can paste into a ticket.
    pub fn lines(&self) -> Vec<String> {
        let (run_s, count) = (self.run_s(), self.ranks.len());
        let inside = self.over_ranks(|it| it.inside.div_duration_f64(it.run));
        let ranks = if count == 1 { "one rank".into() } else { format!("{count} ranks") };
        let summed = if self.has_threads() { ", summed over threads" } else { "" };
        let mut lines = vec![format!(
            "{ranks} ran for {run_s:.2} s, and spent {inside} of that in blocking collectives{summed}"
        )];
        let Some([collectives, job]) = self.speedups() else {
            lines.push(
                "cannot tell whether collsel is faster: too few calls were compared. That takes several \
                 ranks, and about a hundred calls of one size that may go to the library"
                    .into(),
            );
            return lines;
        };
        let waited = self.over_ranks(|it| it.waited.div_duration_f64(it.timed));
        lines.push(format!("{waited} of the time in collectives was waiting for late ranks"));
        lines.push(format!(
            "waiting apart, the collectives' speed-up over the MPI library is {collectives}"
        ));
        lines.push(match self.has_threads() {
            true => {
                "the whole job's speed-up does not follow, since its threads' calls may overlap"
                    .into()
            }
            false => format!("the whole job's speed-up, as that implies, is {job:.3}"),
        });
        match collectives.interval() {
            Some([low, _]) if low > 1.0 => {}
            Some([_, high]) if high < 1.0 => lines.push(
                "collsel is slower here; try `collsel run --learn`, or `collsel tune`".into(),
            ),
            _ => {
                lines.push("cannot tell collsel from the library: the 95% interval holds 1".into())
            }
        }
        let loses =
            |row: &&Row| row.ratio().is_some_and(|it| it.lower(ROW_CONFIDENCE) > LEAST_LOSS);
        for row in self.rows.iter().filter(loses) {
            let speedup = row.ratio().expect("it loses").speedup(Criteria::default().confidence);
            let Row { shape, cell: Cell { collective, bytes }, .. } = row;
            lines.push(format!(
                "collsel is slower in {collective} of {bytes} bytes on {shape}: {speedup}"
            ));
        }
        lines
    }

    /// Replaces the file.
    pub fn save(&self, path: &Path) -> Result<()> {
        let mut text = csv::Writer::from_writer(Vec::new());
        let (native_run_s, mut rows) =
            (self.elsewhere_s() + self.totals_s(None)[1], vec![COLUMNS.map(String::from)]);
        let number = |value: Option<f64>, digits| {
            value.map_or_else(String::new, |it| format!("{it:.digits$}"))
        };
        for row @ Row { shape, cell, counts, weight } in &self.rows {
            let (means_s, ends) = (
                row.means_s(None),
                row.ratio().and_then(|it| it.speedup(Criteria::default().confidence).interval()),
            );
            rows.push([
                cell.collective.to_string(),
                shape.nodes.to_string(),
                shape.ranks_per_node.to_string(),
                cell.bytes.to_string(),
                counts.algorithm.clone(),
                counts.calls.to_string(),
                number(means_s.map(|it| it[0] * 1e6), 3),
                number(means_s.map(|it| it[1] * 1e6), 3),
                number(means_s.map(|it| it[1] / it[0]), 3),
                number(ends.map(|it| it[0]), 3),
                number(ends.map(|it| it[1]), 3),
                number(
                    means_s
                        .filter(|_| row.groups() >= LEAST_GROUPS && !self.has_threads())
                        .map(|it| weight * it[1] / native_run_s),
                    6,
                ),
            ]);
        }
        rows.iter()
            .try_for_each(|row| text.write_record(row))
            .expect("rows of one width, in memory");
        Ok(Tally::OUTPUT.replace(path, text.into_inner().expect("in memory"))?)
    }

    fn compared(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.groups() >= LEAST_GROUPS)
    }

    /// A rank's mean time in the compared calls, had all been on one side or on the other.
    fn totals_s(&self, without: Option<usize>) -> [f64; 2] {
        let times =
            self.compared().filter_map(|row| Some(row.means_s(without)?.map(|it| it * row.weight)));
        times.fold([0.0; 2], |sum, it| [sum[0] + it[0], sum[1] + it[1]])
    }

    /// Its time in all else, waiting included. Half of the calls were on each side.
    fn elsewhere_s(&self) -> f64 {
        let [tuned, native] = self.totals_s(None);
        (self.run_s() - tuned.midpoint(native)).max(0.0)
    }

    fn has_threads(&self) -> bool {
        self.ranks.iter().any(|it| it.has_threads)
    }

    fn run_s(&self) -> f64 {
        self.ranks.iter().map(|it| it.run.as_secs_f64()).sum::<f64>() / self.ranks.len() as f64
    }

    /// The mean of a share, with its least and its greatest.
    fn over_ranks(&self, share: impl Fn(&Tally) -> f64) -> String {
        let all = Vec::from_iter(
            self.ranks.iter().map(|it| 100.0 * share(it)).filter(|it| it.is_finite()),
        );
        let [least, most] =
            [f64::min, f64::max].map(|pick| all.iter().copied().reduce(pick).unwrap_or(0.0));
        format!(
            "{:.1}% ({least:.1} to {most:.1} by rank)",
            all.iter().sum::<f64>() / all.len().max(1) as f64
        )
    }
}

/// A statistic of all groups, with the error that leaving out each in turn shows.
fn jackknife(statistic: impl Fn(Option<usize>) -> Option<f64>) -> Option<Estimate> {
    let parts: Vec<f64> = (0..GROUPS).map(|group| statistic(Some(group))).collect::<Option<_>>()?;
    let (count, centre) = (GROUPS as f64, statistic(None)?);
    let squares: f64 = parts.iter().map(|part| (part - centre).powi(2)).sum();
    Some(Estimate { centre, error: (squares * (count - 1.0) / count).sqrt(), freedom: count - 1.0 })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::{Side, read_comparison};

    /// A program that drifts and stalls, with frequent short calls and rare long ones.
    fn verdict(seed: u64, gain: f64, pairs: usize) -> Verdict {
        let (mut tally, mut random) = (Tally::default(), fastrand::Rng::with_seed(seed));
        for pair in 0..pairs {
            tally.pairs += 1;
            let (level, first) = (1.0 + (pair as f64 / 9.0).sin().abs(), random.bool());
            for call in 0..40 {
                let side = if (call < 20) == first { Side::Tuned } else { Side::Native };
                let (bytes, time_us) =
                    if random.u8(..10) == 0 { (1 << 16, 30.0) } else { (8, 1.0) };
                let stall =
                    if random.u8(..50) == 0 { (1.0 - random.f64()).powf(-0.8) } else { 1.0 };
                let time = Duration::from_secs_f64(
                    time_us * level * stall / if side == Side::Tuned { gain } else { 1.0 } / 1e6,
                );
                let row = tally.count(
                    Collective::Bcast,
                    Shape { nodes: 1, ranks_per_node: 1 },
                    bytes,
                    Some((side, time)),
                );
                (row.algorithm, row.ranks) = ("binomial".into(), 1);
                (tally.inside, tally.timed, tally.run) =
                    (tally.inside + time, tally.timed + time, tally.run + 2 * time);
            }
        }
        Verdict::of(vec![tally])
    }

    #[test]
    fn with_the_same_on_both_sides_the_interval_holds_1_in_19_runs_of_20() {
        let holds = |&seed: &u64| {
            verdict(seed, 1.0, 60)
                .speedups()
                .unwrap()
                .iter()
                .all(|it| it.factor.ln().abs() <= it.margin)
        };
        assert!((0..400).filter(holds).count() >= 380);
    }

    #[test]
    fn it_says_who_is_faster_or_that_it_cannot_tell() {
        let says =
            |gain, pairs, words: &str| verdict(1, gain, pairs).lines().join("\n").contains(words);
        assert!(says(1.0, 60, "cannot tell collsel") && says(2.0, 2, "too few calls"));
        assert!(
            says(0.5, 60, "collsel is slower here")
                && says(0.5, 60, "slower in bcast of 8 bytes on 1x1")
        );
        assert!(
            !says(2.0, 60, "cannot") && !says(2.0, 60, "slower") && says(2.0, 60, "spent 50.0%")
        );
        // Half of the run is elsewhere, and half of the calls took twice as long: (3 + 4) / (3 + 2).
        let [collectives, job] = verdict(1, 2.0, 600).speedups().unwrap().map(|it| it.factor);
        assert!(
            (collectives - 2.0).abs() < 0.15 && (job - 1.4).abs() < 0.05,
            "{collectives} {job}"
        );
    }

    #[test]
    fn the_calls_of_several_threads_imply_nothing_for_the_job() {
        let mut verdict = verdict(1, 2.0, 60);
        verdict.ranks[0].has_threads = true;
        let lines = verdict.lines().join("\n");
        assert!(lines.contains("summed over threads") && !lines.contains("as that implies"));
    }

    #[test]
    fn its_file_reads_back() {
        let file = tempfile::NamedTempFile::new().unwrap();
        (0..2).for_each(|_| verdict(1, 2.0, 60).save(file.path()).unwrap());
        let rows = read_comparison(file.path()).unwrap();
        assert_eq!(Vec::from_iter(rows.iter().map(|it| it.cell.bytes)), [8, 1 << 16]);
        assert_eq!(rows.iter().map(|it| it.calls).sum::<u64>(), 60 * 40);
        assert!(rows.iter().all(|it| {
            it.speedup.unwrap().interval().is_some_and(|[low, high]| low > 1.3 && high < 3.0)
        }));
    }
}
