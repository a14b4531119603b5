//! Basic values that the other folders are built from.

mod clause;
mod config_error;
mod hold_format;
mod json;
mod name;
mod numbering;
mod origin;
mod parcel;
mod seconds;
mod ship;
mod vec2;

pub use clause::{Clause, Relation};
pub use config_error::{ConfigError, within};
pub use json::Json;
pub use name::Name;
pub use numbering::Numbering;
pub use origin::{Origin, Origins};
pub use parcel::{Assets, Cargo, CargoList, ItemSummary, Parcel, ParcelContents, ShipSummary};
pub use seconds::Seconds;
pub use ship::{
    Belongings, Berth, Condition, Facing, Fitting, Hold, Item, ItemId, Lot, PackedShip, Place,
    Stowed,
};
pub use vec2::Vec2;
