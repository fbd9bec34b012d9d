//! Medians, and how far to trust a ratio of two times.

/// The spread assumed of a log ratio until several visits say otherwise.
const PRIOR_SPREAD: f64 = 0.15;

/// Turns a median absolute deviation into the standard deviation of a normal distribution.
const DEVIATIONS_PER_MAD: f64 = 1.4826;

/// How much more a median varies than a mean does.
const MEDIAN_INEFFICIENCY: f64 = 1.25;

/// The natural logarithm of one contestant's time over another's: negative where it is faster.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LogRatio {
    pub centre: f64,
    /// The standard error of the centre.
    pub error: f64,
}

impl LogRatio {
    /// Estimates from one log ratio a visit. The calls of one visit share the machine's mood, so
    /// they count as one observation however many they are. They are taken to vary by at least
    /// `min_spread`.
    pub fn estimate(visits: &[f64], min_spread: f64) -> Option<Self> {
        let centre = median(visits)?;
        let deviations: Vec<f64> = visits.iter().map(|ratio| (ratio - centre).abs()).collect();
        let spread = DEVIATIONS_PER_MAD * median(&deviations)?;
        let count = visits.len() as f64;
        let variance = (PRIOR_SPREAD.powi(2) + (count - 1.0) * spread.powi(2)) / count;
        let variance = variance.max(min_spread.powi(2));
        Some(Self { centre, error: MEDIAN_INEFFICIENCY * (variance / count).sqrt() })
    }

    /// The weighted mean of independent estimates.
    pub fn blend(parts: &[(f64, Self)]) -> Option<Self> {
        let total: f64 = parts.iter().map(|(weight, _)| weight).sum();
        let centre: f64 = parts.iter().map(|(weight, part)| weight * part.centre).sum();
        let variance: f64 = parts.iter().map(|(weight, part)| (weight * part.error).powi(2)).sum();
        (total > 0.0).then(|| Self { centre: centre / total, error: variance.sqrt() / total })
    }

    /// The centre moved by some standard errors: up for a cautious view, down for a hopeful one.
    pub fn bound(self, errors: f64) -> f64 {
        self.centre + errors * self.error
    }
}

/// The standard deviation that several series have in common, each about its own level, from the
/// steps between their successive values. 0 until there are three steps.
pub(crate) fn pooled_spread(series: impl Iterator<Item = Vec<f64>>) -> f64 {
    let mut steps = Vec::new();
    for values in series {
        steps.extend(values.windows(2).map(|pair| (pair[1] - pair[0]).abs()));
    }
    let step = median(&steps).filter(|_| steps.len() >= 3).unwrap_or(0.0);
    DEVIATIONS_PER_MAD * step / std::f64::consts::SQRT_2
}

/// The middle value, or the mean of the middle two.
pub(crate) fn median(values: &[f64]) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let upper = sorted.get(sorted.len() / 2)?;
    Some((sorted[(sorted.len() - 1) / 2] + upper) / 2.0)
}

pub(crate) fn geometric_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let logs: Vec<f64> = values.into_iter().map(f64::ln).collect();
    (!logs.is_empty()).then(|| (logs.iter().sum::<f64>() / logs.len() as f64).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn averages() {
        assert_eq!(median(&[9.0, 1.0, 2.0]), Some(2.0));
        assert_eq!(median(&[9.0, 1.0, 2.0, 4.0]), Some(3.0));
        assert_eq!(median(&[]), None);
        assert!((geometric_mean([2.0, 8.0]).unwrap() - 4.0).abs() < 1e-12);
        assert_eq!(geometric_mean([]), None);
    }

    #[test]
    fn one_visit_proves_little_and_one_outlier_spoils_nothing() {
        assert!(LogRatio::estimate(&[-0.2], 0.0).unwrap().bound(2.0) > 0.0);
        assert!(
            LogRatio::estimate(&[-0.2, -0.21, 3.0, -0.19, -0.2], 0.0).unwrap().bound(2.0) < 0.0
        );
        assert!(LogRatio::estimate(&[-0.2, -0.9, 0.4, 0.2, -0.6], 0.0).unwrap().bound(2.0) > 0.0);
    }
}
