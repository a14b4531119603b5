//! Translates a ship's actions between the wire's types and the simulation's.

use orrery_kernel::Id;
use orrery_model::{Action, Facing, ItemId, Refusal, Vec2};
use orrery_protocol::wire;

pub(crate) fn facing_to_wire(facing: Facing) -> wire::Facing {
    match facing {
        Facing::Forward => wire::Facing::Forward,
        Facing::Left => wire::Facing::Left,
        Facing::Backward => wire::Facing::Backward,
        Facing::Right => wire::Facing::Right,
    }
}

fn facing_from_wire(facing: wire::Facing) -> Facing {
    match facing.into_plain() {
        wire::PlainFacing::Forward => Facing::Forward,
        wire::PlainFacing::Left => Facing::Left,
        wire::PlainFacing::Backward => Facing::Backward,
        wire::PlainFacing::Right => Facing::Right,
    }
}

pub(crate) fn from_wire(action: wire::Action) -> Result<Action, Refusal> {
    use wire::PlainAction as Wire;
    let contact = |it: &String| Id::parse(it).ok_or(Refusal::NotAContact);
    let own = |it: &String| Id::parse(it).ok_or(Refusal::NotYourShip);
    let held = |it: &String| ItemId::parse(it).ok_or(Refusal::NotInHold);
    Ok(match action.into_plain() {
        Wire::Move { forward, left } => Action::Move(Vec2::new(forward, left)),
        Wire::Turn { rate } => Action::Turn(rate),
        // The offset is rounded to a millimetre, since the direction of a vanishing offset cannot
        // be worked out.
        Wire::Aim { x, y } => {
            Action::Aim(Vec2::new((x * 1e3).round() / 1e3, (y * 1e3).round() / 1e3))
        }
        Wire::Target { contact: ref it } => Action::Target(it.as_ref().map(contact).transpose()?),
        Wire::TargetBody { body } => Action::TargetBody(body),
        Wire::Fire { group, held } => Action::Fire { group, held },
        Wire::Switch { control, on } => Action::Switch { control, on },
        Wire::Pull { control } => Action::Pull { control },
        Wire::Analog { control, value } => Action::Analog { control, value },
        Wire::Enable { fitting, on } => Action::Enable { fitting, on },
        Wire::Override { fitting, on } => Action::Override { fitting, on },
        Wire::Ping {} => Action::Ping,
        Wire::Consume { ref item } => Action::Consume(held(item)?),
        Wire::Dock { ref host } => Action::Dock(contact(host)?),
        Wire::Undock {} => Action::Undock,
        Wire::Tow { ref ship } => Action::Tow(ship.as_ref().map(own).transpose()?),
        Wire::Transfer { lot, units, ref to } => Action::Transfer { lot, units, to: own(to)? },
        Wire::Fit { ref item, at, facing } => {
            Action::Fit { item: held(item)?, at, facing: facing_from_wire(facing) }
        }
        Wire::Unfit { fitting } => Action::Unfit { fitting },
    })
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
        _ => return None,
    })
}
