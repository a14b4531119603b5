//! What actors send each other and themselves, and what reaches them from outside.

mod command;
mod controls;
mod job;
mod mail;
mod order;
mod player_mail;
pub mod recipients;
mod reserved_ids;
mod travel;

pub use command::{
    AdminCommand, AdminEnvelope, CommandError, CommandId, CommandOutput, CommandResult, Owner,
    Party, PlayerAdminOp, PlayerCommand, ShipChange, ShipOrder,
};
pub use controls::{Controls, ControlsBatch, FULL_AXIS};
pub use job::{Job, JobReport, StationReport, TaskSpec, Trade, Work};
pub use mail::{ChartRequest, Input, Mail, SpawnSpec, Timer};
pub use order::{Bid, Order, OrderId, OrderKind, OrderReply, PlayerWarp, Rejection};
pub use player_mail::{FieldWrite, PlayerMail, Presence, ShipHolder};
pub use reserved_ids::{
    DIRECTOR, IDS_PER_PLAYER, PLAYERS_PER_ROOT, REGISTRAR, is_metadata_holder, metadata_holder,
    player_behind, player_id,
};
pub use travel::{Arrival, Departure, Halt, Itinerary, Steering};
