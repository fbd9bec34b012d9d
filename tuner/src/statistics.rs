//! Medians, and how far to trust a ratio of two times.

/// Turns a median absolute deviation into the standard deviation of a normal distribution.
const DEVIATIONS_PER_MAD: f64 = 1.4826;

/// How much more a median varies than a mean does.
const MEDIAN_INEFFICIENCY: f64 = 1.25;

/// The natural logarithm of one candidate's time over another's: negative where it is faster.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LogRatio {
    pub centre: f64,
    /// The standard error of the centre.
    pub error: f64,
}

/// How much a log ratio is taken to vary from visit to visit, as standard deviations.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Noise {
    /// Until the ratio's own visits say otherwise.
    pub prior: f64,
    /// Whatever they say.
    pub least: f64,
}

impl LogRatio {
    /// Estimates from one log ratio a visit. The calls of one visit share the machine's speed, so
    /// they count as one observation however many they are.
    pub fn estimate(visits: &[f64], noise: Noise) -> Option<Self> {
        let centre = median(visits)?;
        let deviations: Vec<f64> = visits.iter().map(|ratio| (ratio - centre).abs()).collect();
        let spread = DEVIATIONS_PER_MAD * median(&deviations)?;
        let count = visits.len() as f64;
        let variance = (noise.prior.powi(2) + (count - 1.0) * spread.powi(2)) / count;
        let variance = variance.max(noise.least.powi(2));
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

    /// The other candidate's time over this one's.
    pub fn speedup(self) -> f64 {
        (-self.centre).exp()
    }
}

/// The standard deviation of values about their own levels, from the `steps` between successive
/// ones. It takes `least_steps` to tell.
pub(crate) fn spread_of_steps(steps: &[f64], least_steps: usize) -> Option<f64> {
    let step = median(steps).filter(|_| steps.len() >= least_steps)?;
    Some(DEVIATIONS_PER_MAD * step / std::f64::consts::SQRT_2)
}

/// The middle value, or the mean of the middle two.
pub(crate) fn median(values: &[f64]) -> Option<f64> {
    let (mut values, count) = (values.to_vec(), values.len());
    let (_, &mut lower, above) =
        values.select_nth_unstable_by(count.checked_sub(1)? / 2, f64::total_cmp);
    let upper = above.iter().copied().reduce(f64::min).filter(|_| count % 2 == 0);
    Some(lower.midpoint(upper.unwrap_or(lower)))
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
        assert_eq!((median(&[7.0]), median(&[])), (Some(7.0), None));
        assert!((geometric_mean([2.0, 8.0]).unwrap() - 4.0).abs() < 1e-12);
        assert_eq!(geometric_mean([]), None);
    }

    #[test]
    fn one_visit_proves_little_and_one_outlier_spoils_nothing() {
        let noise = Noise { prior: 0.15, least: 0.0 };
        let is_faster = |visits| LogRatio::estimate(visits, noise).unwrap().bound(2.0) < 0.0;
        assert!(!is_faster(&[-0.2]));
        assert!(is_faster(&[-0.2, -0.21, 3.0, -0.19, -0.2]));
        assert!(!is_faster(&[-0.2, -0.9, 0.4, 0.2, -0.6]));
    }
}
