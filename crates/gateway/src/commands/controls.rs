//! Translates a pilot's `controls` message, and queues it for the journal.

use orrery_kernel::{Id, Tick};
use orrery_model::{Controls, FULL_AXIS};
use orrery_protocol::wire::{self, PlainTriggers};

use crate::auth::principal::Principal;
use crate::problem::{Result, forbidden, not_found};

/// Each coordinate of an aim is cut off at this, which is far beyond any weapon's range.
const MAX_AIM_M: f64 = 1e9;

impl Principal {
    /// Controls for a ship that the pilot does not have in a zone are dropped without a word, since
    /// some are always on their way when a ship dies or jumps.
    pub fn steer(&self, given: wire::Controls) -> Result<()> {
        let Some(player) = self.player_id() else {
            return forbidden("only a pilot sends controls");
        };
        if self.gateway.galaxy.services().is_disabled("act") {
            return forbidden("this game has switched `act` and `controls` off");
        }
        let ship = Id::parse(&given.ship).ok_or_else(|| not_found("ship", &given.ship))?;
        if let Some(zone) = self.zone_of(ship) {
            self.gateway.controls.push(zone, translate(given, player, ship));
        }
        Ok(())
    }
}

fn translate(given: wire::Controls, player: Id, ship: Id) -> Controls {
    let wire::Controls { forward, left, turn, aim, fire, tick, seen, .. } = given;
    let axis = |value: f64| (value.clamp(-1.0, 1.0) * FULL_AXIS).round() as i8;
    // An aim is rounded to a millimetre, since a vanishing offset has no direction.
    let coordinate =
        |metres: f64| ((metres.clamp(-MAX_AIM_M, MAX_AIM_M) * 1e3).round() / 1e3) as f32;
    let view_delay = tick.zip(seen).map_or(0, |(tick, seen)| tick.saturating_sub(seen));
    Controls {
        player,
        ship,
        tick: tick.or(seen).map(Tick),
        view_delay: view_delay.try_into().unwrap_or(u8::MAX),
        axes: [forward, left, turn].map(|value| value.map(axis)),
        aim: aim.map(|offset| offset.map(coordinate)),
        triggers: fire.map(trigger_bits),
    }
}

fn trigger_bits(triggers: wire::Triggers) -> u8 {
    match triggers.into_plain() {
        PlainTriggers::All(are_held) => u8::MAX * u8::from(are_held),
        PlainTriggers::Groups(groups) => {
            groups.iter().fold(0, |bits, &group| bits | 1u8.checked_shl(group.into()).unwrap_or(0))
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn figures_beyond_their_range_are_cut_off() {
        let given = json!({
            "ship": "1.1", "forward": 7, "turn": -0.333, "aim": [1e300, 1e-9], "fire": [0, 2, 200],
            "tick": 5000, "seen": 0,
        });
        let controls = translate(serde_json::from_value(given).unwrap(), Id::root(1), Id::root(2));
        assert_eq!(controls.axes, [Some(100), None, Some(-33)]);
        assert_eq!(controls.aim, Some([1e9, 0.0]));
        assert_eq!(controls.triggers, Some(0b101));
        assert_eq!(controls.view_delay, 255);
    }
}
