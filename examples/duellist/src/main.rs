//! The `orrery` command line, with one more brain.
//!
//! cargo run --release -p duellist -- arena tournament --brains duellist.v1,doctrine.v1 --seeds 1..50 --out cup

use orrery::{Action, Brain, DuplicateId, PilotCommand, PilotView, Registry, Waypoint, steering};

/// Matches its enemy's course, which makes that enemy an easy shot.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Duellist;

impl Brain for Duellist {
    const ID: &'static str = "duellist.v1";

    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>) {
        for ship in view.ships() {
            let Some(enemy) = view.contacts_of(ship).find(|it| it.hostile) else {
                let rally = Waypoint { position: view.rally, ..Waypoint::default() };
                steering::move_to(ship, rally).send(ship, commands);
                continue;
            };
            let guns = view.weapons_of(ship);
            let way = enemy.position - ship.position;
            let aim = Waypoint { position: enemy.position, velocity: enemy.velocity }
                .intercept_from(ship.position, guns.first().map_or(0.0, |it| it.shot_speed));
            let closing = (way.length() - ship.handling.optimum_range) / 3.0;
            let change = enemy.velocity + way.direction() * closing - ship.velocity;
            steering::face_and_strafe(ship, aim, change).send(ship, commands);

            let mut command = |action| commands.push(PilotCommand { ship: ship.id, action });
            command(Action::Target(Some(enemy.id)));
            command(Action::Aim(aim));
            for (group, gun) in (0..).zip(guns) {
                let held = way.length() < gun.range && (gun.is_ready || gun.is_charging);
                command(Action::Fire { group, held });
            }
        }
    }
}

fn main() -> Result<std::process::ExitCode, DuplicateId> {
    Ok(orrery::main(Registry::default().with_brain::<Duellist>()?))
}
