//! Decides which traces are sent.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use crate::{Warn, variable, warn_ignored};

const USUAL_SHARE: f64 = 0.01;
/// Each shard sends at most this many sampled spans a second, besides the spans that are always
/// kept.
const SPANS_A_SECOND: f64 = 1000.0;
/// An unused budget builds up to this many spans, which lets a burst through.
const MAX_SAVED_SPANS: f64 = 5.0 * SPANS_A_SECOND;

pub(crate) struct Sampling {
    /// A trace is sampled if the low half of its id is below this bound.
    bound: u128,
    /// How many spans may be sent, and the time at which that was worked out.
    budget: Mutex<(f64, Instant)>,
}

impl Sampling {
    pub(crate) fn from_environment(warn: &Warn) -> Sampling {
        let sampler = variable("OTEL_TRACES_SAMPLER");
        let argument = variable("OTEL_TRACES_SAMPLER_ARG");
        Sampling::of(share(sampler.as_deref(), argument.as_deref(), warn))
    }

    fn of(share: f64) -> Sampling {
        let bound = (share * 2f64.powi(64)) as u128;
        Sampling { bound, budget: Mutex::new((MAX_SAVED_SPANS, Instant::now())) }
    }

    /// Whether a trace is sampled. That depends on its id alone, so that all shards agree.
    pub(crate) fn picks(&self, trace: u128) -> bool {
        u128::from(trace as u64) < self.bound
    }

    pub(crate) fn can_afford_a_span(&self, now: Instant) -> bool {
        let (left, then) = &mut *self.budget.lock().unwrap_or_else(PoisonError::into_inner);
        let earned = now.saturating_duration_since(*then).as_secs_f64() * SPANS_A_SECOND;
        *left = (*left + earned).min(MAX_SAVED_SPANS);
        *then = now.max(*then);
        let can_afford = *left >= 1.0;
        if can_afford {
            *left -= 1.0;
        }
        can_afford
    }
}

/// Returns the share of traces to sample. No trace here has a parent from elsewhere, so
/// `parentbased_` changes nothing.
fn share(sampler: Option<&str>, argument: Option<&str>, warn: &Warn) -> f64 {
    let Some(sampler) = sampler else { return ratio(argument, warn).unwrap_or(USUAL_SHARE) };
    match sampler.to_ascii_lowercase().trim_start_matches("parentbased_") {
        "always_on" => 1.0,
        "always_off" => 0.0,
        "traceidratio" => ratio(argument, warn).unwrap_or(1.0),
        _ => {
            let fix = "use traceidratio, always_on or always_off";
            warn_ignored(warn, "OTEL_TRACES_SAMPLER", sampler, fix);
            share(None, argument, warn)
        }
    }
}

fn ratio(argument: Option<&str>, warn: &Warn) -> Option<f64> {
    let text = argument?;
    let ratio = text.parse().ok().filter(|it| (0.0..=1.0).contains(it));
    if ratio.is_none() {
        warn_ignored(warn, "OTEL_TRACES_SAMPLER_ARG", text, "it must be from 0 to 1");
    }
    ratio
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_share_follows_the_standard_variables() {
        // Each case is a sampler, its argument, the share and the number of warnings.
        let cases = [
            (None, None, 0.01, 0),
            (Some("parentbased_traceidratio"), Some("0.25"), 0.25, 0),
            (Some("ALWAYS_ON"), Some("0.25"), 1.0, 0),
            (None, Some("25%"), 0.01, 1),
            (Some("traceidratio"), Some("25"), 1.0, 1),
            (Some("xray"), None, 0.01, 1),
        ];
        for (sampler, argument, expected_share, expected_warnings) in cases {
            let (share, warnings) = crate::with_warnings(|warn| share(sampler, argument, warn));
            assert_eq!(share, expected_share, "{sampler:?} with {argument:?}");
            assert_eq!(warnings.len(), expected_warnings, "{warnings:?}");
        }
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
        let sampling = Sampling::of(1.0);
        let start = Instant::now();
        let sent = |at| (0..20_000).filter(|_| sampling.can_afford_a_span(at)).count();
        assert_eq!([sent(start), sent(start + Duration::from_secs(2))], [5000, 2000]);
    }
}
