//! The `orrery` command line, with the tests' brains and services, most of which break the rules.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use orrery::service::{NoCall, Pilot, ServiceContext, ServiceError};
use orrery::{Action, Brain, Id, PilotCommand, PilotView, Registry, Service, Vec2};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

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

/// Sends numbers that JSON cannot hold.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Boundless;

impl Brain for Boundless {
    const ID: &'static str = "boundless";

    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>) {
        let actions = [Action::Turn(f64::NAN), Action::Aim(Vec2::new(f64::INFINITY, 1e300))];
        for ship in view.ships() {
            commands.extend(actions.map(|action| PilotCommand { ship: ship.id, action }));
        }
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

/// Panics from the second that a file called `panic` gives, hangs while one called `hang` is there,
/// and ends its process if one is called `abort`.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Moody;

impl Brain for Moody {
    const ID: &'static str = "moody";

    fn fly(&mut self, view: &PilotView, _: &mut Vec<PilotCommand>) {
        let from = std::fs::read_to_string("panic").ok().and_then(|text| text.parse().ok());
        assert!(from.is_none_or(|from: f64| view.seconds < from), "in a mood");
        if Path::new("abort").exists() {
            std::process::abort();
        }
        while Path::new("hang").exists() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }
}

/// Kills its own shard at a moment that a file asks for, and takes the file away.
#[derive(Clone, Default)]
struct Doomed;

fn die_if_asked(file: &str) {
    if std::fs::remove_file(file).is_ok() {
        let _ = Command::new("kill").args(["-s", "KILL", &std::process::id().to_string()]).status();
    }
}

impl Serialize for Doomed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        die_if_asked("die-while-saving");
        serializer.serialize_unit()
    }
}

impl<'de> Deserialize<'de> for Doomed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Doomed, D::Error> {
        die_if_asked("die-while-replaying");
        <()>::deserialize(deserializer).map(|()| Doomed)
    }
}

impl Brain for Doomed {
    const ID: &'static str = "doomed";

    fn fly(&mut self, _: &PilotView, _: &mut Vec<PilotCommand>) {}
}

/// Docks in a carrier, and undocks in the next zone.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Stowaway {
    last_seen_s: BTreeMap<Id, f64>,
}

impl Brain for Stowaway {
    const ID: &'static str = "stowaway";

    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>) {
        let mut is_new = |ship| {
            self.last_seen_s.insert(ship, view.seconds).is_none_or(|it| it < view.seconds - 1.0)
        };
        for docked in view.docked().iter().filter(|it| is_new(it.id)) {
            commands.push(PilotCommand { ship: docked.id, action: Action::Undock });
        }
        for ship in view.ships().iter().filter(|it| is_new(it.id)) {
            let beside = view
                .ships()
                .iter()
                .filter(|it| it.id != ship.id && (it.position - ship.position).length() < 45.0);
            commands.extend(
                beside.map(|host| PilotCommand { ship: ship.id, action: Action::Dock(host.id) }),
            );
        }
    }
}

/// Spins for as long as a file called `spin` exists.
#[derive(Default, Serialize, Deserialize)]
struct Spinning;

impl Service for Spinning {
    const ID: &'static str = "spinning";
    type PilotCall = serde_json::Value;
    type BackendCall = NoCall;
    type Answer = ();
    type Query = ();
    type View = ();

    fn pilot_call(
        &mut self,
        _: &Pilot,
        _: Self::PilotCall,
        _: &mut ServiceContext,
    ) -> Result<(), ServiceError> {
        spin_while_exists("spin");
        Ok(())
    }

    fn view(&self, _: Option<&Pilot>, _: (), _: &ServiceContext) -> Result<(), ServiceError> {
        spin_while_exists("spin_in_view");
        Ok(())
    }
}

fn spin_while_exists(file: &str) {
    while Path::new(file).exists() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

fn main() -> Result<std::process::ExitCode, orrery::DuplicateId> {
    Ok(orrery::main(
        Registry::default()
            .with_brain::<Erratic>()?
            .with_brain::<Boundless>()?
            .with_brain::<Panicky>()?
            .with_brain::<Moody>()?
            .with_brain::<Doomed>()?
            .with_brain::<Stowaway>()?
            .with_service::<Spinning>()?,
    ))
}
