//! The `orrery` command line, with brains that break the rules.

use orrery::{Action, Brain, PilotCommand, PilotView, Registry};
use serde::{Deserialize, Serialize};

/// Steers by the process id, as no brain may.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Erratic;

impl Brain for Erratic {
    const ID: &'static str = "erratic";

    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>) {
        let action = Action::Turn(1.0 / f64::from(std::process::id()));
        commands.extend(view.ships().iter().map(|ship| PilotCommand { ship: ship.id, action }));
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Panicky;

impl Brain for Panicky {
    const ID: &'static str = "panicky";

    fn fly(&mut self, view: &PilotView, _: &mut Vec<PilotCommand>) {
        assert!(view.seconds < 2.0, "lost its nerve");
    }
}

fn main() -> Result<std::process::ExitCode, orrery::DuplicateBrain> {
    Ok(orrery::main(Registry::default().with_brain::<Erratic>()?.with_brain::<Panicky>()?))
}
