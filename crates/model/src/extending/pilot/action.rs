//! The actions by which pilots fly ships, and the reasons for which an action is refused.

use std::ops::RangeInclusive;

use orrery_kernel::Id;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Facing, ItemId, Place, Vec2};

/// An action for one ship, which takes effect in the next step. A control holds until another
/// command changes it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PilotCommand {
    pub ship: Id,
    pub action: Action,
}

/// One thing that a pilot can do. Groups and bodies are given by their index in the view's lists.
/// A control, a fitting or a lot is given by its number, which it keeps when others are removed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Action {
    /// Sets the throttle in the ship's frame, x forward and y left, each clamped to ±1.
    Move(Vec2),
    /// Sets the turn, clamped to ±1. Positive is counter-clockwise.
    Turn(f64),
    /// Aims at a point, given as its offset from the ship in the zone's frame. Only guided missiles
    /// care how far away the point is.
    Aim(Vec2),
    /// Sets or clears the target, which must be one of the ship's own contacts.
    Target(Option<Id>),
    /// Chooses the charted body to mine or scan.
    TargetBody(Option<u16>),
    /// Holds or releases the trigger of a weapon group.
    Fire { group: u8, held: bool },
    /// Turns a switch on or off.
    Switch { control: u16, on: bool },
    /// Lets a trigger pass once.
    Pull { control: u16 },
    /// Sets an analog control. The value is clamped to the control's range.
    Analog { control: u16, value: f64 },
    /// Turns a fitting on or off.
    Enable { fitting: u16, on: bool },
    /// Keeps a fitting online when it is too hot or too cold.
    Override { fitting: u16, on: bool },
    /// Fires the ship's active sensor.
    Ping,
    /// Uses up a consumable from the hold.
    Consume(ItemId),
    /// Asks for clearance to dock. With clearance the ship gets a destination, and docks once it is
    /// there.
    Dock(Id),
    /// Leaves the station or the ship in which this ship is docked.
    Undock,
    /// Takes a ship or station of the same side in tow, or lets go.
    Tow(Option<Id>),
    /// Moves an item, or `units` of a stack, to another ship of the same side.
    Transfer { lot: u16, units: u32, to: Id },
    /// Fits an item from the hold. The ship must be docked.
    Fit { item: ItemId, at: Place, facing: Facing },
    /// Moves a fitting into the hold. The ship must be docked.
    Unfit { fitting: u16 },
    /// Declares that the ship is leaving the fight, or takes that back. Once the enemy has lost sight of
    /// such a ship, it is routed. A player's ship does not offer this.
    Withdraw(bool),
}

/// An action that a ship offers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Advert {
    /// The action's name, such as `fire.0` or `switch.afterburner.0`.
    pub id: String,
    /// The action, ready to send, with the present setting if it has one.
    pub action: Action,
    /// The range of the action's number, if it takes one.
    pub range: Option<RangeInclusive<f64>>,
    /// Whether the action would have any effect now.
    pub is_available: bool,
}

impl Advert {
    #[doc(hidden)]
    pub fn new(id: impl Into<String>, action: Action, is_available: bool) -> Advert {
        Advert { id: id.into(), action, range: None, is_available }
    }
}

/// Why a command changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Refusal {
    /// The ship is another side's, or is not here.
    NotYourShip,
    /// One of the action's numbers is infinite, or not a number.
    NotFinite,
    /// The ship does not offer the action.
    NotAdvertised,
    /// The ship offers the action, but the item is off or cooling down.
    NotReady,
    /// The ship's sensors do not know of the other ship.
    NotAContact,
    /// The ship has no such item or lot.
    NotInHold,
    /// A consumable of the same kind is active and does not stack, or too many consumables are
    /// active.
    AlreadyActive,
    /// The other ship is out of reach.
    TooFar,
    /// The other ship weighs more than this ship can tow.
    TooHeavy,
    /// The tow would form a loop, or one of the two ships is in a tow already.
    Entangled,
    /// The hold has no room for the cargo.
    NoRoom,
    /// The item cannot be fitted at that place.
    DoesNotFit,
    /// A cargo bay must be empty to be removed.
    BayNotEmpty,
    /// The host does not let this side dock.
    NoClearance,
    /// The host has no place for the ship.
    NoBerth,
    /// The ship took too long to reach its host, or got another order.
    Lapsed,
}
