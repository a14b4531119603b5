//! Orrery simulates a galaxy of zones on one process or many, with the same
//! result, bit for bit, on any number of them.
//!
//! Pass a [`Registry`] to [`main`] to get the whole `orrery` command line with
//! your own [`Service`]s, [`Brain`]s, [`Behaviour`]s, [`DeviceModel`]s and [`Strategy`]s:
//!
//! ```no_run
//! use orrery::{Action, Brain, PilotCommand, PilotView, Registry};
//!
//! #[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
//! struct Spinner;
//!
//! impl Brain for Spinner {
//!     const ID: &'static str = "spinner.v1";
//!
//!     fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>) {
//!         for ship in view.ships() {
//!             commands.push(PilotCommand { ship: ship.id, action: Action::Turn(1.0) });
//!         }
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     orrery::main(Registry::default().with_brain::<Spinner>().expect("the id is free"))
//! }
//! ```
//!
//! Or start a [`Server`] inside your own program, and talk to it with a [`client`].
//!
//! Units are m, s, K, J and rad, and counter-clockwise is positive.
#![warn(missing_docs)]

mod arguments;
mod built_in;
mod commands;
mod error;
mod listen;
mod log;
mod output;
mod server;
mod summary;

use std::process::ExitCode;

/// The client with which a game talks to a served galaxy. It is also a crate of its own,
/// `orrery-client`.
pub use orrery_client as client;
pub use orrery_devices::{Device, DeviceModel, Selector};
pub use orrery_galaxy::Registry;
pub use orrery_kernel::Id;
pub use orrery_model::extension::DuplicateId;
pub use orrery_model::service::Service;
pub use orrery_model::strategy::{Council, Power, Strategy, Weights};
pub use orrery_model::{
    Action, Advert, Alarm, BodyKind, ChartedBody, Contact, DockedShip, Equipped, Facing, Fitting,
    Gear, Handling, Item, ItemId, LooseLot, Lot, Name, Notice, OwnShip, PilotCommand, PilotView,
    Place, Purpose, Refusal, ShipTask, Stowed, Vec2, Waypoint, WeaponGroup,
};
pub use orrery_pilot::Brain;
pub use orrery_ships::{Behaviour, Equipment, Figure};

/// Helps a [`Brain`] to work out a ship's controls from where the ship should be going.
pub mod steering {
    pub use orrery_pilot::steering::{Helm, face_and_strafe, match_velocity, move_to};
}

/// What a [`Service`] is told, and what it can do.
pub mod service {
    pub use orrery_model::service::{
        Audience, Caller, Destination, Gift, NoCall, ParcelId, Pilot, PilotShip, Reply,
        ServiceContext, ServiceError, StationFacts, SystemFacts,
    };
    pub use orrery_model::{ItemSummary, ParcelContents, ShipSummary};
}

pub use server::{Server, ServerError};

use arguments::{ArgumentError, CliCommand};

/// Runs the command line. Call it first thing in your `main`: shards are
/// started by running the same executable again.
///
/// It installs a `tracing` subscriber that writes to standard error, unless you have installed one.
pub fn main(registry: Registry) -> ExitCode {
    let command = match arguments::parse(std::env::args_os().collect()) {
        Ok(arguments) => arguments.command,
        Err(ArgumentError::Usage(error)) => error.exit(),
        Err(ArgumentError::File(error)) => return error::CliError::from(error).report(),
    };
    log::install(command.log_format());
    let result = match command {
        CliCommand::Run(run) => commands::run(&run, registry),
        CliCommand::Serve(serve) => commands::serve(&serve, registry, None),
        CliCommand::Ctl(ctl) => commands::ctl(&ctl, registry),
        CliCommand::Arena(arena) => commands::arena(&arena, registry),
        CliCommand::Replay(replay) => commands::replay(&replay, registry),
        CliCommand::Check(check) => commands::check(&check, registry),
        CliCommand::Test(test) => commands::test(&test, registry),
        CliCommand::Inspect(inspect) => commands::inspect(&inspect, registry),
        CliCommand::Sweep(sweep) => commands::sweep(&sweep, registry),
        CliCommand::Tune(tune) => commands::tune(&tune, registry),
        CliCommand::New(new) => commands::new(&new),
        CliCommand::Fit(fit) => commands::fit(&fit, registry),
        CliCommand::Route(route) => commands::route(&route),
        CliCommand::Schema => commands::schema(),
        CliCommand::Completions { shell } => commands::completions(shell),
        CliCommand::Shard { .. } => commands::shard(registry),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => error.report(),
    }
}
