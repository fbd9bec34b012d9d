//! The options that say what is asked of the evidence.

use collsel_tuner::Criteria;

#[derive(clap::Args)]
#[command(next_help_heading = "Evidence")]
pub struct CriteriaArgs {
    /// The share of intervals that should hold the truth
    #[arg(long, value_name = "PERCENT", default_value = "95", value_parser = |it: &str| percent(it, 50.0, 99.9))]
    confidence: f64,
    /// The least gain that matters
    #[arg(long, value_name = "PERCENT", default_value = "2", value_parser = |it: &str| percent(it, 0.0, 100.0))]
    min_gain: f64,
    /// What one more rule must save, summed over the measured sizes
    #[arg(long, value_name = "PERCENT", default_value = "8", value_parser = |it: &str| percent(it, 0.0, 1000.0))]
    rule_cost: f64,
}

impl From<CriteriaArgs> for Criteria {
    fn from(CriteriaArgs { confidence, min_gain, rule_cost }: CriteriaArgs) -> Self {
        Self { confidence, least_gain: min_gain.ln_1p(), rule_cost: rule_cost.ln_1p() }
    }
}

/// A share, from a percentage between `least` and `most`.
pub fn percent(text: &str, least: f64, most: f64) -> Result<f64, String> {
    let number = text
        .trim()
        .trim_end_matches('%')
        .trim()
        .parse()
        .ok()
        .filter(|it| (least..=most).contains(it));
    number
        .map(|it: f64| it / 100.0)
        .ok_or_else(|| format!("expected a percentage from {least} to {most}"))
}
