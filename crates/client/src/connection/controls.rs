//! Keeps the latest setting of each ship's controls, for when some of them may not have arrived.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::wire::Controls;

/// Controls that have waited this long are not worth sending one by one.
const STALE: Duration = Duration::from_millis(250);
/// A broken connection is noticed within this time, so earlier controls have arrived.
const MAY_BE_LOST: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct LatestControls(BTreeMap<String, Setting>);

struct Setting {
    controls: Controls,
    given_at: Instant,
    is_sent: bool,
}

impl LatestControls {
    /// Notes new controls, and returns them if they should be sent as they are.
    pub fn note(&mut self, mut given: Controls, given_at: Instant) -> Option<Controls> {
        // JSON has no way to write these, and the server would refuse what took their place.
        given.aim.take_if(|aim| !aim.iter().all(|it| it.is_finite()));
        self.0.retain(|_, it| !it.is_sent || it.given_at.elapsed() < MAY_BE_LOST);
        let setting = self.0.entry(given.ship.clone()).or_insert_with(|| Setting {
            controls: Controls::new(&given.ship),
            given_at,
            is_sent: true,
        });
        let latest = &mut setting.controls;
        latest.forward = given.forward.or(latest.forward);
        latest.left = given.left.or(latest.left);
        latest.turn = given.turn.or(latest.turn);
        latest.aim = given.aim.or(latest.aim);
        latest.fire = given.fire.clone().or(latest.fire.take());
        setting.given_at = given_at;
        setting.is_sent &= given_at.elapsed() < STALE;
        setting.is_sent.then_some(given)
    }

    pub fn note_broken_connection(&mut self) {
        for setting in self.0.values_mut() {
            setting.is_sent &= setting.given_at.elapsed() >= MAY_BE_LOST;
        }
    }

    /// Returns the settings that have to be sent, and counts them as sent.
    pub fn take_unsent(&mut self) -> Vec<Controls> {
        let unsent = self.0.values_mut().filter(|it| !it.is_sent);
        Vec::from_iter(unsent.map(|setting| {
            setting.is_sent = true;
            setting.controls.clone()
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_that_may_have_been_lost_are_sent_again_as_one_setting() {
        let mut latest = LatestControls::default();
        let mut thrust = Controls::new("1.1");
        thrust.forward = Some(1.0);
        thrust.tick = Some(7);
        let mut turn = Controls::new("1.1");
        turn.turn = Some(-1.0);
        assert_eq!(latest.note(thrust.clone(), Instant::now()), Some(thrust));
        assert_eq!(latest.take_unsent(), []);

        latest.note_broken_connection();
        assert_eq!(latest.note(turn.clone(), Instant::now()), None);
        turn.forward = Some(1.0);
        assert_eq!(latest.take_unsent(), [turn]);
    }
}
