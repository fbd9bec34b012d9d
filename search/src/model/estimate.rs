//! A log ratio of two times, and how far to trust it.

use std::f64::consts::PI;
use std::fmt;

use super::median;
use crate::{Habit, Proximity};

/// How much log ratios are taken to differ where nothing has told yet, as a standard deviation.
pub(super) const PRIOR_SPREAD: f64 = 0.2;

/// Turns a median absolute deviation into the standard deviation of a normal distribution.
const DEVIATIONS_PER_MAD: f64 = 1.4826;

/// A value is pulled in to this many standard deviations from its stratum's median.
const WINSOR_LIMIT: f64 = 3.0;

/// The conditions of a visit, which may change a ratio.
pub(super) type Stratum = (Habit, Proximity);

/// The log of one candidate's time over another's: negative where it is faster.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The best guess.
    pub centre: f64,
    /// Its standard error.
    pub error: f64,
    /// The degrees of freedom of that.
    pub freedom: f64,
}

/// How many times faster one candidate is than another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Speedup {
    /// The best guess.
    pub factor: f64,
    /// Half the width of the interval, as a log ratio. It is 0 if nothing was timed twice.
    pub margin: f64,
}

/// What is known of the noise of a log ratio before its own visits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Noise {
    pub variance: f64,
    /// As how many visits that counts.
    pub weight: f64,
}

impl Estimate {
    /// That of a candidate against itself.
    pub(super) const TIE: Self = Self { centre: 0.0, error: 0.0, freedom: f64::INFINITY };

    /// From independent log ratios that were taken alike; it takes two.
    pub fn of(ratios: &[f64]) -> Option<Self> {
        let stratum = (Habit::Fresh, Proximity::Unknown);
        let ratios: Vec<_> = ratios.iter().map(|&ratio| (stratum, ratio)).collect();
        (ratios.len() > 1)
            .then(|| Self::stratified(ratios, Noise { variance: 0.0, weight: 0.0 }, 1))?
    }

    /// The mean over all `habits`, from one log ratio a visit.
    ///
    /// This is two-stage sampling. The error has a part for the noise within strata, and a part for
    /// the habits that have not been seen.
    pub(super) fn stratified(
        mut ratios: Vec<(Stratum, f64)>,
        noise: Noise,
        habits: usize,
    ) -> Option<Self> {
        ratios.first()?;
        ratios.sort_by_key(|ratio| ratio.0);
        winsorise(&mut ratios, noise);
        let (mut squares, mut freedom) = (noise.weight * noise.variance, noise.weight);
        for stratum in ratios.chunk_by(|a, b| a.0 == b.0) {
            squares += spread(stratum.iter().map(|it| it.1)).1;
            freedom += stratum.len() as f64 - 1.0;
        }
        let seen = || ratios.chunk_by(|a, b| a.0.0 == b.0.0);
        let (centre, between) = spread(seen().map(|habit| spread(habit.iter().map(|it| it.1)).0));
        let count = seen().count() as f64;
        let within = squares / freedom * seen().map(|habit| 1.0 / habit.len() as f64).sum::<f64>();
        let unseen = (PRIOR_SPREAD.powi(2) + between) * (1.0 - count / habits as f64).max(0.0);
        let [within, unseen] = [within, unseen].map(|variance| variance.sqrt() / count);
        Some(Self::sum([
            Self { centre, error: within, freedom },
            Self { error: unseen, ..Self::TIE },
        ]))
    }

    /// The mean of independent estimates.
    pub fn mean(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        let parts = Vec::from_iter(parts);
        let count = parts.len() as f64;
        (count > 0.0).then(|| Self::sum(parts).times(1.0 / count))
    }

    /// The sum of independent estimates, with Satterthwaite's degrees of freedom.
    pub fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        let (mut centre, mut variance, mut doubt) = (0.0, 0.0, 0.0);
        for part in parts {
            centre += part.centre;
            variance += part.error.powi(2);
            doubt += part.error.powi(4) / part.freedom;
        }
        let freedom = if doubt > 0.0 { variance.powi(2) / doubt } else { f64::INFINITY };
        Self { centre, error: variance.sqrt(), freedom }
    }

    /// A multiple of it.
    pub fn times(self, factor: f64) -> Self {
        Self { centre: self.centre * factor, error: self.error * factor.abs(), ..self }
    }

    /// Half the width of its interval.
    pub fn margin(self, confidence: f64) -> f64 {
        student(confidence.midpoint(1.0), self.freedom) * self.error
    }

    /// The lower end of its interval.
    pub fn lower(self, confidence: f64) -> f64 {
        self.centre - self.margin(confidence)
    }

    /// The upper end of its interval.
    pub fn upper(self, confidence: f64) -> f64 {
        self.centre + self.margin(confidence)
    }

    /// The other candidate's time over this one's.
    pub fn speedup(self, confidence: f64) -> Speedup {
        Speedup { factor: (-self.centre).exp(), margin: self.margin(confidence) }
    }

    /// The centre, drawn toward a tie as far as it may be luck.
    pub(super) fn shrunk(self) -> f64 {
        self.centre / (1.0 + (self.error / PRIOR_SPREAD).powi(2))
    }
}

impl Speedup {
    /// The ends of the interval, if there is one.
    pub fn interval(self) -> Option<[f64; 2]> {
        (self.margin > 0.0).then(|| [-self.margin, self.margin].map(|it| self.factor * it.exp()))
    }

    /// The weighted geometric mean of independent speed-ups.
    pub fn mean(parts: impl IntoIterator<Item = (f64, Self)>) -> Option<Self> {
        let (mut total, mut logs, mut squares) = (0.0, 0.0, 0.0);
        for (weight, Self { factor, margin }) in parts {
            total += weight;
            logs += weight * factor.ln();
            squares += (weight * margin).powi(2);
        }
        (total > 0.0).then(|| Self { factor: (logs / total).exp(), margin: squares.sqrt() / total })
    }
}

/// Written like `1.52x (1.41 to 1.63)`.
impl fmt::Display for Speedup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(2);
        write!(f, "{:.digits$}x", self.factor)?;
        self.interval()
            .map_or(Ok(()), |[low, high]| write!(f, " ({low:.digits$} to {high:.digits$})"))
    }
}

/// The mean, and the sum of squares about it.
fn spread(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let values = Vec::from_iter(values);
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (mean, values.iter().map(|value| (value - mean).powi(2)).sum())
}

/// Pulls in the outliers of each stratum that has enough values to tell which they are.
fn winsorise(ratios: &mut [(Stratum, f64)], noise: Noise) {
    let middle = |stratum: &[(Stratum, f64)]| {
        median(&Vec::from_iter(stratum.iter().map(|it| it.1))).filter(|_| stratum.len() > 2)
    };
    let mut deviations = Vec::new();
    for stratum in ratios.chunk_by(|a, b| a.0 == b.0) {
        let own = middle(stratum)
            .into_iter()
            .flat_map(|at| stratum.iter().map(move |it| (it.1 - at).abs()));
        // The middle value itself says nothing of the spread.
        deviations.extend(own.filter(|&deviation| deviation > 0.0));
    }
    let Some(deviation) = median(&deviations) else { return };
    let limit = WINSOR_LIMIT * noise.variance.sqrt().max(DEVIATIONS_PER_MAD * deviation);
    for stratum in ratios.chunk_by_mut(|a, b| a.0 == b.0) {
        if let Some(middle) = middle(stratum) {
            stratum.iter_mut().for_each(|it| it.1 = it.1.clamp(middle - limit, middle + limit));
        }
    }
}

/// The quantile `p` of Student's t. From three degrees of freedom it is Gleason's approximation,
/// over Tukey's for the normal quantile.
fn student(p: f64, freedom: f64) -> f64 {
    let normal = 4.91 * (p.powf(0.14) - (1.0 - p).powf(0.14));
    match freedom {
        ..2.0 => (PI * (p - 0.5)).tan(),
        ..3.0 => (2.0 * p - 1.0) / (2.0 * p * (1.0 - p)).sqrt(),
        ..1e4 => {
            (freedom * (normal.powi(2) * (freedom - 1.5) / (freedom - 1.0).powi(2)).exp_m1()).sqrt()
        }
        _ => normal,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUIET: Noise = Noise { variance: 1e-4, weight: 4.0 };

    fn over_five_habits(ratios: &[f64]) -> Estimate {
        let strata = Habit::ALL[..5].iter().cycle().map(|&habit| (habit, Proximity::Near));
        Estimate::stratified(strata.zip(ratios.iter().copied()).collect(), QUIET, 5).unwrap()
    }

    #[test]
    fn quantiles_match_the_tables() {
        let table = [
            (1.0, 12.71),
            (2.0, 4.303),
            (3.0, 3.182),
            (5.0, 2.571),
            (30.0, 2.042),
            (f64::INFINITY, 1.96),
        ];
        for (freedom, expected) in table {
            assert!((student(0.975, freedom) / expected - 1.0).abs() < 0.025, "{freedom}");
        }
        assert!((student(0.999, 10.0) / 4.144 - 1.0).abs() < 0.025);
    }

    #[test]
    fn one_visit_shows_only_a_large_gap() {
        assert!(over_five_habits(&[-0.2]).upper(0.95) > 0.0);
        assert!(over_five_habits(&[0.7]).lower(0.95) > 0.0);
        assert!(over_five_habits(&[-0.05; 5]).upper(0.95) < 0.0);
    }

    #[test]
    fn a_habit_counts_in_full_and_a_stall_does_not() {
        let habitual = over_five_habits(&[[0.0, 0.0, 1.0, 0.0, 0.0]; 3].concat());
        assert!((habitual.centre - 0.2).abs() < 1e-9 && habitual.margin(0.95) < 0.01);
        let mut ratios: Vec<f64> = (0..15).map(|visit| -0.2 + 0.001 * f64::from(visit)).collect();
        ratios[7] = 3.0;
        assert!((over_five_habits(&ratios).centre + 0.19).abs() < 0.01);
    }
}
