//! Notices when a pilot flies a ship into a gate.

use orrery_model::{Mail, PlayerMail, Vec2};

use crate::Zone;
use crate::context::ZoneContext;
use crate::space::gate_position;

impl Zone {
    /// Lets a routed fleet jump as soon as it has reached its gate. Any other waits out its hop, as it
    /// would off screen.
    pub(super) fn watch_fleeing_fleets(&mut self, context: &mut ZoneContext) {
        let Some(live) = &self.live else { return };
        let reach_m = context.rules.players.gate_radius_m;
        let has_fled = |ship, gate: Vec2| {
            let is_there =
                |place| (live.scene.bodies.position(live.body(place)) - gate).length() <= reach_m;
            self.conflict.is_routed(ship) && live.place_of(ship).is_none_or(is_there)
        };
        for journey in self.departures.take_those_at_gates(has_fled) {
            context.output.mail.push((journey, Mail::FledToGate));
        }
    }

    /// Tells each player who has flown a ship into a gate.
    pub(super) fn watch_gates(&mut self, context: &mut ZoneContext) {
        let Some(live) = &self.live else { return };
        let players = &mut self.present_players;
        if !players.keep_zone_live() {
            return players.clear_of_gates.clear();
        }
        let systems = &context.rules.systems;
        let reach_m = context.rules.players.gate_radius_m;
        players.clear_of_gates.retain(|&ship| live.place_of(ship).is_some());
        for (place, member) in live.scratch.roster.iter().enumerate().filter(|it| it.1.is_players) {
            let ship = member.id;
            let position = live.scene.bodies.position(live.body(place));
            // Every gate is on the rim, so a ship that is well off the rim need not be measured
            // against each gate.
            if (position.length() - systems.radius_m).abs() > reach_m + 1.0 {
                players.clear_of_gates.insert(ship);
                continue;
            }
            let exits = context.chart.atlas.system(self.id).exits.iter();
            let gates = exits.map(|&to| {
                ((gate_position(self.id, to, context.chart, systems) - position).length(), to)
            });
            let nearest = gates.filter(|gate| gate.0 <= reach_m).min_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, to)) = nearest else {
                players.clear_of_gates.insert(ship);
                continue;
            };
            let pilot = live.ships[place].owner.filter(|&owner| players.is_present(owner));
            if players.clear_of_gates.remove(&ship)
                && !self.active_orders.contains_key(&ship)
                && self.departures.journey_of(ship).is_none()
                && !member.is_carried
                && let Some(player) = pilot
            {
                context.send_player_mail(player, PlayerMail::AtGate { ship, to });
            }
        }
    }
}
