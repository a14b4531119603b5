//! The map and the chart: the facts that every actor may read, and the routes and tolls that follow.

mod atlas;
mod chart;
mod clearance;
mod downtime;
mod routing;
mod security;
mod shortest_routes;
mod tolls;

pub use atlas::{Atlas, System, ZoneId};
pub use chart::{
    AddedFaction, Chart, ChartUpdate, Claim, Faction, FactionId, Standing, StationId, StationSite,
};
pub use clearance::{DockingRule, OwnStandings, Visitor};
pub use downtime::Downtime;
pub use routing::{AtBlockade, Preference, Routing};
pub use security::Security;
