//! Decides when a side is beaten, and when it tires of a fight.

use orrery_model::{Alarm, OwnShip, PilotView};
use serde::{Deserialize, Serialize};

use super::is_warship;

const REVIEW_S: f64 = 1.0;
/// The part of a warship's worth that it keeps however battered it is.
const WORTH_OF_HULK: f64 = 0.35;
/// A side may be beaten once it is down to this share of its strength.
const BREAKING_SHARE: f64 = 0.55;
/// It is beaten if that share is also less than this times the share of the enemy's ships that it still sees.
const HOPELESS_RATIO: f64 = 0.7;
/// A side is not beaten while it has more than this many sound warships for each enemy that it sees.
const SAFE_ODDS: f64 = 1.0;
/// This long after it first saw the enemy, a side is weary. It then gives no chase, and is beaten
/// as soon as it is worse off than the enemy seems to be.
const WEARY_S: f64 = 100.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Morale {
    next_review_s: f64,
    /// The side's greatest strength in this fight.
    peak_strength: f64,
    /// The most enemies that it has seen at once.
    peak_enemies: usize,
    first_contact_s: Option<f64>,
    pub is_weary: bool,
    pub is_beaten: bool,
}

impl Morale {
    /// A side that is beaten stays so until the fight is over, or help has come.
    pub fn review(&mut self, view: &PilotView, alarm: Option<Alarm>) {
        if !alarm.is_some_and(|it| it.is_armed) {
            *self = Morale::default();
        } else if view.seconds >= self.next_review_s {
            self.next_review_s = view.seconds + REVIEW_S;
            self.weigh_sides(view);
        }
    }

    fn weigh_sides(&mut self, view: &PilotView) {
        let worth = |ship: &OwnShip| WORTH_OF_HULK + (1.0 - WORTH_OF_HULK) * ship.hull;
        let strength: f64 = view.ships().iter().filter(|ship| is_warship(ship)).map(worth).sum();
        let enemies = view.contacts().iter().filter(|it| it.hostile && !it.is_carried).count();
        self.peak_strength = self.peak_strength.max(strength);
        self.peak_enemies = self.peak_enemies.max(enemies);
        let own_share = strength / self.peak_strength;
        let enemy_share = enemies as f64 / self.peak_enemies.max(1) as f64;
        if enemies > 0 {
            self.first_contact_s.get_or_insert(view.seconds);
        }
        let is_hopeless = self.is_beaten || own_share < HOPELESS_RATIO * enemy_share;
        let has_numbers = !self.is_beaten && strength > SAFE_ODDS * enemies as f64;
        let is_broken = own_share <= BREAKING_SHARE && is_hopeless && !has_numbers;
        let is_weary = self.first_contact_s.is_some_and(|it| view.seconds >= it + WEARY_S);
        let is_worse_off = self.is_beaten || own_share < enemy_share;
        let gives_up = is_weary && own_share < 1.0 && is_worse_off && !has_numbers;
        // A side that has no way out of the zone fights to the end.
        let has_way_out = (is_weary || is_broken) && !view.gates().is_empty();
        self.is_weary = has_way_out && is_weary;
        self.is_beaten = has_way_out && (is_broken || gives_up);
    }
}
