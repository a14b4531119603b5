//! Works a ship's drill, scanner and tow hook for its task, by the commands that a player would give.

use orrery_model::{Action, OwnShip, PilotCommand, PilotView, Purpose, ShipTask};

/// A tug that is this near its destination has the station within reach of its hook.
const HOOKING_M: f64 = 15.0;

pub(crate) fn work_tools(view: &PilotView, commands: &mut Vec<PilotCommand>) {
    for ship in view.ships() {
        match ship.task {
            Some(ShipTask::Mine(body)) => turn_on(Purpose::Drill, body, view, ship, commands),
            Some(ShipTask::Survey(body)) => turn_on(Purpose::Scanner, body, view, ship, commands),
            Some(ShipTask::Hook(station))
                if ship
                    .destination
                    .is_some_and(|it| (it.position - ship.position).length() <= HOOKING_M) =>
            {
                commands.push(PilotCommand { ship: ship.id, action: Action::Tow(Some(station)) });
            }
            _ => {}
        }
    }
}

/// The zone switches the tool off again when the ship's order ends.
fn turn_on(
    tool: Purpose,
    body: u16,
    view: &PilotView,
    ship: &OwnShip,
    commands: &mut Vec<PilotCommand>,
) {
    if ship.target_body == Some(body) {
        return;
    }
    commands.push(PilotCommand { ship: ship.id, action: Action::TargetBody(Some(body)) });
    for gear in view.gear_of(ship).into_iter().filter(|it| it.purpose == tool) {
        if let Action::Switch { control, on: false } = gear.action {
            commands
                .push(PilotCommand { ship: ship.id, action: Action::Switch { control, on: true } });
        }
    }
}
