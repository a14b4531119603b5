//! What actors send each other and themselves, and what reaches them from outside.

mod command;
mod controls;
mod growth;
mod job;
mod mail;
mod order;
mod piracy;
mod player_mail;
mod property;
pub mod recipients;
mod reserved_ids;
mod service_mail;
mod travel;

pub use command::{
    AdminCommand, AdminEnvelope, CommandError, CommandId, CommandOutput, CommandResult, Owner,
    Party, PlayerAdminOp, PlayerCommand, ShipChange, ShipOrder,
};
pub use controls::{Controls, ControlsBatch, FULL_AXIS};
pub use growth::{Deployment, DeploymentPlace, FirstOrder, WorldChange, ZoneQuestion};
pub use job::{
    BackHaul, EscortShip, Job, JobOrders, JobReport, StationReport, TaskSpec, Trade, Work,
};
pub use mail::{ChartRequest, Input, Mail, SpawnSpec, Timer};
pub use order::{Bid, Order, OrderId, OrderKind, OrderReply, PlayerWarp, Rejection};
pub use piracy::PiracyNews;
pub use player_mail::{Carried, FieldWrite, NewProgram, PlayerMail, Presence, ShipHolder};
pub use property::{
    CargoSource, Collection, CollectionPurpose, Deal, Delivery, Handover, HangarGrant, OfferTerms,
};
pub use reserved_ids::{
    ADDED_GOVERNMENT_ROOTS, ADDED_ZONE_ROOTS, DIRECTOR, IDS_PER_PLAYER, PLAYERS_PER_ROOT,
    REGISTRAR, is_metadata_holder, is_service_actor, metadata_holder, parse_player_id,
    player_behind, player_id,
};
pub use service_mail::{ServiceAddress, ServiceCall, ServiceMail, ServiceMessage};
pub use travel::{Arrival, Departure, Halt, Itinerary, Steering};
