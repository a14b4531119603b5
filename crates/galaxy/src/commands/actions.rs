//! Translates a ship's actions from the wire's types into the simulation's.

use orrery_kernel::Id;
use orrery_model::{Action, Facing, ItemId, Refusal, Vec2};
use orrery_protocol::wire;

fn facing_from_wire(facing: wire::Facing) -> Facing {
    match facing.into_plain() {
        wire::PlainFacing::Forward => Facing::Forward,
        wire::PlainFacing::Left => Facing::Left,
        wire::PlainFacing::Backward => Facing::Backward,
        wire::PlainFacing::Right => Facing::Right,
    }
}

pub(super) fn from_wire(action: wire::Action) -> Result<Action, Refusal> {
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
