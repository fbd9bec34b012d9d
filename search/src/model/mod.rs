//! The one model of the noise, and the rules that follow from it.
//!
//! A candidate's log time is its visit's level, plus its own effect in the visit's stratum, plus
//! heavy-tailed noise. So all that is ever estimated is the log ratio of two candidates' times.

mod crossover;
mod estimate;
mod finding;
mod merge;
mod race;
mod standings;

pub use estimate::{Estimate, Speedup};
pub use finding::{Finding, Winner};
pub(crate) use merge::{MOST_STEP, Pick};
pub use race::Race;
pub use standings::Standings;

/// What the user asks of the evidence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Criteria {
    /// The share of intervals that should hold the truth.
    pub confidence: f64,
    /// The least gain that matters, as a log ratio.
    pub least_gain: f64,
    /// What one more rule must save, as a sum of log ratios over the measured sizes.
    pub rule_cost: f64,
}

impl Default for Criteria {
    fn default() -> Self {
        Self { confidence: 0.95, least_gain: 0.02, rule_cost: 0.08 }
    }
}

/// The middle value, or the mean of the middle two.
pub fn median(values: &[f64]) -> Option<f64> {
    let (mut values, count) = (values.to_vec(), values.len());
    let (_, &mut lower, above) =
        values.select_nth_unstable_by(count.checked_sub(1)? / 2, f64::total_cmp);
    let upper = above.iter().copied().reduce(f64::min).filter(|_| count % 2 == 0);
    Some(lower.midpoint(upper.unwrap_or(lower)))
}

/// The geometric mean, if there are values.
pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let logs: Vec<f64> = values.into_iter().map(f64::ln).collect();
    (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
}

/// A candidate's time in a visit: its median sample, or the lower of two, since a stall only adds.
pub(crate) fn typical(times_us: &[f64]) -> Option<f64> {
    let middle = times_us.len().checked_sub(1)? / 2;
    // Another benchmark may have rounded a time down to nothing.
    Some(times_us.to_vec().select_nth_unstable_by(middle, f64::total_cmp).1.max(1e-6))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn averages() {
        assert_eq!(median(&[9.0, 1.0, 2.0]), Some(2.0));
        assert_eq!(
            (median(&[9.0, 1.0, 2.0, 4.0]), typical(&[9.0, 1.0, 2.0, 4.0])),
            (Some(3.0), Some(2.0))
        );
        assert_eq!((median(&[7.0]), median(&[]), typical(&[])), (Some(7.0), None, None));
        assert!((geometric_mean([2.0, 8.0]).unwrap() - 4.0).abs() < 1e-12);
        assert_eq!(geometric_mean([]), None);
    }
}
