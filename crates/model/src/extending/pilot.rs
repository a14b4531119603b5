//! What a pilot knows, and what a pilot can ask for.

mod action;
mod entities;
mod task;
mod view;

pub use action::{Action, Advert, PilotCommand, Refusal};
pub use entities::{
    BodyKind, ChartedBody, Contact, DockedShip, Equipped, Handling, LooseLot, Notice, OwnShip,
    Waypoint, WeaponGroup,
};
pub use task::{Alarm, Gear, Purpose, ShipTask};
pub use view::{Details, PilotView, SidePicture, Sighting};
