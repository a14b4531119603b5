//! A zone's part in journeys: the fleets that leave it, arrive in it and pass through it.

mod fleets;
mod gates;
mod tolls;

pub(crate) use fleets::{DepartingFleet, SpawnActor};
pub(crate) use gates::ZoneGates;
