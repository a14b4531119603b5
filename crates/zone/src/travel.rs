//! A zone's part in journeys: the fleets that leave it, arrive in it and pass through it.

mod arrivals;
mod departures;
mod gates;
mod tolls;

pub(crate) use departures::{DepartingFleet, Departures, SpawnActor, spawn_actor};
pub(crate) use gates::ZoneGates;
