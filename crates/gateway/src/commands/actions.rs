//! Translates a ship's actions from the simulation's types into the wire's.

use orrery_model::{Action, Facing};
use orrery_protocol::wire;

pub(crate) fn facing_to_wire(facing: Facing) -> wire::Facing {
    match facing {
        Facing::Forward => wire::Facing::Forward,
        Facing::Left => wire::Facing::Left,
        Facing::Backward => wire::Facing::Backward,
        Facing::Right => wire::Facing::Right,
    }
}

/// Returns `None` for an action that clients cannot send.
// The simulation's `Action` is `non_exhaustive`, so this match must have a wildcard. The lint makes
// it an error for that wildcard to cover any action that exists.
#[deny(clippy::wildcard_enum_match_arm)]
pub(crate) fn to_wire(action: Action) -> Option<wire::Action> {
    use wire::Action as Wire;
    Some(match action {
        Action::Move(it) => Wire::Move { forward: it.x, left: it.y },
        Action::Turn(rate) => Wire::Turn { rate },
        Action::Aim(it) => Wire::Aim { x: it.x, y: it.y },
        Action::Target(it) => Wire::Target { contact: it.map(|it| it.to_string()) },
        Action::TargetBody(body) => Wire::TargetBody { body },
        Action::Fire { group, held } => Wire::Fire { group, held },
        Action::Switch { control, on } => Wire::Switch { control, on },
        Action::Pull { control } => Wire::Pull { control },
        Action::Analog { control, value } => Wire::Analog { control, value },
        Action::Enable { fitting, on } => Wire::Enable { fitting, on },
        Action::Override { fitting, on } => Wire::Override { fitting, on },
        Action::Ping => Wire::Ping {},
        Action::Consume(item) => Wire::Consume { item: item.to_string() },
        Action::Dock(host) => Wire::Dock { host: host.to_string() },
        Action::Undock => Wire::Undock {},
        Action::Tow(it) => Wire::Tow { ship: it.map(|it| it.to_string()) },
        Action::Transfer { lot, units, to } => Wire::Transfer { lot, units, to: to.to_string() },
        Action::Fit { item, at, facing } => {
            Wire::Fit { item: item.to_string(), at, facing: facing_to_wire(facing) }
        }
        Action::Unfit { fitting } => Wire::Unfit { fitting },
        // Only a faction's own ships can be routed.
        Action::Withdraw(_) => return None,
        _ => return None,
    })
}
