//! Which traces are sent.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use crate::variable;

const USUAL_SHARE: f64 = 0.01;
/// For each shard, however busy it is, besides those that are always kept.
const SPANS_A_SECOND: f64 = 1000.0;
/// Lets a burst through.
const MOST_SAVED: f64 = 5.0 * SPANS_A_SECOND;

pub(crate) struct Sampling {
    /// Ids whose low half is below this are sampled.
    bound: u128,
    /// How many spans may be sent, as of a time.
    budget: Mutex<(f64, Instant)>,
}

impl Sampling {
    pub(crate) fn from_environment() -> Result<Sampling, String> {
        let [sampler, argument] = ["OTEL_TRACES_SAMPLER", "OTEL_TRACES_SAMPLER_ARG"].map(variable);
        share(sampler.as_deref(), argument.as_deref()).map(Sampling::of)
    }

    fn of(share: f64) -> Sampling {
        let bound = (share * 2f64.powi(64)) as u128;
        Sampling { bound, budget: Mutex::new((MOST_SAVED, Instant::now())) }
    }

    /// By the id alone, so that all shards agree.
    pub(crate) fn picks(&self, trace: u128) -> bool {
        u128::from(trace as u64) < self.bound
    }

    pub(crate) fn can_afford_a_span(&self, now: Instant) -> bool {
        let (left, then) = &mut *self.budget.lock().unwrap_or_else(PoisonError::into_inner);
        let earned = now.saturating_duration_since(*then).as_secs_f64() * SPANS_A_SECOND;
        (*left, *then) = ((*left + earned).min(MOST_SAVED), now.max(*then));
        let can = *left >= 1.0;
        *left -= f64::from(u8::from(can));
        can
    }
}

/// No trace here has a parent from elsewhere, so `parentbased_` changes nothing.
fn share(sampler: Option<&str>, argument: Option<&str>) -> Result<f64, String> {
    let name = sampler.map(str::to_ascii_lowercase);
    match (name.as_deref().map(|it| it.trim_start_matches("parentbased_")), argument) {
        (Some("always_on"), _) | (Some("traceidratio"), None) => Ok(1.0),
        (Some("always_off"), _) => Ok(0.0),
        (None, None) => Ok(USUAL_SHARE),
        (Some("traceidratio") | None, Some(text)) => {
            let share = text.parse().ok().filter(|it| (0.0..=1.0).contains(it));
            share.ok_or(format!("OTEL_TRACES_SAMPLER_ARG is `{text}`, and must be from 0 to 1"))
        }
        (Some(other), _) => Err(format!(
            "OTEL_TRACES_SAMPLER is `{other}`; use traceidratio, always_on or always_off"
        )),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_share_follows_the_standard_variables() {
        assert_eq!(share(None, None), Ok(0.01));
        assert_eq!(share(Some("parentbased_traceidratio"), Some("0.25")), Ok(0.25));
        assert_eq!(share(Some("ALWAYS_ON"), Some("0.25")), Ok(1.0));
        assert!(share(None, Some("25%")).unwrap_err().contains("from 0 to 1"));
        assert!(share(Some("xray"), None).unwrap_err().contains("`xray`"));
        let picked = |share| {
            let ids = (0..1000u64).map(|it| xxhash_rust::xxh3::xxh3_128(&it.to_le_bytes()));
            let sampling = Sampling::of(share);
            ids.filter(|&id| sampling.picks(id)).count()
        };
        assert_eq!([picked(0.0), picked(1.0)], [0, 1000]);
        assert!((200..300).contains(&picked(0.25)));
    }

    #[test]
    fn a_flood_of_spans_is_cut_to_the_budget() {
        let (sampling, start) = (Sampling::of(1.0), Instant::now());
        let sent = |at| (0..20_000).filter(|_| sampling.can_afford_a_span(at)).count();
        assert_eq!([sent(start), sent(start + Duration::from_secs(2))], [5000, 2000]);
    }
}
