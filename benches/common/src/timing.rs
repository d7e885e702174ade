//! Times calls, and summarises samples.

use std::time::{Duration, Instant};

pub fn time(body: impl FnOnce()) -> Duration {
    let start = Instant::now();
    body();
    start.elapsed()
}

/// The least value that `share` of the values do not exceed.
pub fn quantile(mut values: Vec<f64>, share: f64) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let rank = (values.len() as f64 * share).ceil() as usize;
    values.get(rank.saturating_sub(1)).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_take_the_nearest_rank() {
        assert_eq!(quantile(vec![5.0, 1.0, 3.0], 0.5), Some(3.0));
        assert_eq!(quantile((1..=300).map(f64::from).collect(), 0.99), Some(297.0));
        assert_eq!(quantile(Vec::new(), 0.5), None);
    }
}
