//! Writes what a replica has chosen to send, as JSON or in binary.

use orrery_protocol::binary::{Change, Encoder};
use orrery_protocol::wire::{EffectKind, RemovalReason, Stance};
use serde::Serialize;

use super::Message;
use super::handles::{Handle, Handles, Known};
use crate::frame::{Entity, Frame, PART_COUNT, Part, Parts, Slot};
use crate::json::{JsonView, thousandths, write_figures, write_thousandths};
use crate::sight::SeenEffect;

/// A binary view has these parts as JSON, since they seldom change.
const JSON_PARTS: [Part; 7] = [
    Part::Orbit,
    Part::Well,
    Part::Label,
    Part::Status,
    Part::Handling,
    Part::Armament,
    Part::Weapons,
];

/// What a view says besides its lists.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Header {
    pub tick: u64,
    pub clock: u64,
    pub dilation: u32,
    pub applied: u64,
}

/// What a view says of one entity.
pub(super) struct Update {
    pub handle: Handle,
    pub parts: Parts,
    pub stance: Option<Stance>,
    pub is_new: bool,
}

pub(super) enum Writer {
    Json(JsonView),
    Binary(Encoder),
}

impl Writer {
    /// `last` is the header of the last view, unless this one is a snapshot.
    pub fn begin(&mut self, header: Header, last: Option<Header>, frame: &Frame) {
        let Writer::Binary(encoder) = self else { return };
        let Header { tick, clock, dilation, applied } = header;
        encoder.begin(last.is_none(), tick, clock);
        if last.is_none_or(|last| last.dilation != dilation || last.applied != applied) {
            let zone = &frame.name_json;
            encoder.header(
                format!(r#"{{"zone":{zone},"dilation":{dilation},"applied":{applied}}}"#)
                    .as_bytes(),
            );
        }
    }

    pub fn remove(&mut self, handle: Handle, entity: &Entity, reason: RemovalReason) {
        let id = &entity.details.id_json;
        match self {
            Writer::Binary(encoder) => encoder.remove(handle, reason),
            Writer::Json(view) => {
                view.removed.add(|text| text.extend(id));
                view.removals.add(|text| {
                    text.extend(br#"{"id":"#);
                    text.extend(id);
                    write_member(text, "reason", &reason);
                    text.push(b'}');
                });
            }
        }
    }

    #[inline]
    pub fn update(&mut self, update: Update, known: &mut Known, frame: &Frame) {
        let entity = frame.entity(known.slot);
        let Update { handle, parts, stance, is_new } = update;
        match self {
            Writer::Binary(encoder) if parts == Parts::MOTION && stance.is_none() => {
                encoder.moved(handle, &mut known.baseline, &entity.motion);
            }
            Writer::Binary(encoder) => {
                let mut json = Vec::new();
                for part in JSON_PARTS.into_iter().filter(|&part| parts.has(part)) {
                    json.extend_from_slice(entity.text(part));
                }
                let change = Change {
                    new_id: is_new.then_some(&entity.details.id),
                    look: parts.has(Part::Look).then(|| entity.look()),
                    stance,
                    motion: parts.has(Part::Motion).then_some(&entity.motion),
                    condition: parts.has(Part::Condition).then_some(entity.condition),
                    vitals: parts.has(Part::Vitals).then_some(&entity.details.vitals),
                    controls: parts.has(Part::Controls).then_some(&entity.details.controls),
                    json: &json,
                };
                encoder.change(handle, &mut known.baseline, &change);
            }
            Writer::Json(view) => write_json_change(view, known.slot, parts, stance, frame),
        }
    }

    /// Writes an effect. It names only those of its ships that the client has.
    pub fn effect(&mut self, effect: &SeenEffect, handles: &Handles, frame: &Frame) {
        let [ship, by] = [effect.ship, effect.by].map(|id| {
            let slot = frame.slot_of(id?)?;
            Some((slot, handles.of(slot)?))
        });
        match self {
            Writer::Binary(encoder) => {
                let ship = ship.map(|(_, handle)| (handle, handles.baseline(handle)));
                encoder.effect(&effect.figures, ship, by.map(|(_, handle)| handle));
            }
            Writer::Json(view) => {
                let ids = [ship, by]
                    .map(|it| it.map(|(slot, _)| &frame.entity(slot).details.id_json[..]));
                view.effects.add(|text| write_json_effect(text, effect, ids));
            }
        }
    }

    /// The size of the view so far.
    pub fn bytes(&self) -> usize {
        match self {
            Writer::Json(view) => view.bytes(),
            Writer::Binary(encoder) => encoder.bytes(),
        }
    }

    pub fn finish(
        &mut self,
        subscription: u64,
        header: Header,
        is_snapshot: bool,
        frame: &Frame,
    ) -> Vec<Message> {
        match self {
            Writer::Binary(encoder) => encoder.finish().into_iter().map(Message::Binary).collect(),
            Writer::Json(view) => {
                let Header { dilation, applied, .. } = header;
                let zone = &frame.name_json;
                let seconds = frame.seconds();
                let header = format!(
                    r#","zone":{zone},"seconds":{seconds:.4},"dilation":{dilation},"applied":{applied}"#
                );
                let messages =
                    std::mem::take(view).messages(subscription, frame.tick, &header, is_snapshot);
                messages.into_iter().map(Message::Text).collect()
            }
        }
    }
}

fn write_member(text: &mut Vec<u8>, name: &str, value: &impl Serialize) {
    write_name(text, name);
    serde_json::to_writer(text, value).expect("a member is JSON");
}

fn write_name(text: &mut Vec<u8>, name: &str) {
    for piece in [",\"", name, "\":"] {
        text.extend(piece.as_bytes());
    }
}

#[inline]
fn write_json_change(
    view: &mut JsonView,
    slot: Slot,
    parts: Parts,
    stance: Option<Stance>,
    frame: &Frame,
) {
    let entity = frame.entity(slot);
    let id = &entity.details.id_json;
    if parts == Parts::MOTION && stance.is_none() {
        return view.change(id, &[frame.motion_json().of(slot)]);
    }
    let mut stance_text = Vec::new();
    if let Some(stance) = stance {
        write_member(&mut stance_text, "stance", &stance);
    }
    let mut components = [&stance_text[..]; PART_COUNT + 1];
    for (component, part) in components.iter_mut().zip(Part::ALL) {
        *component = if part == Part::Motion && parts.has(part) {
            frame.motion_json().of(slot)
        } else if parts.has(part) || (part == Part::Status && parts.has(Part::Vitals)) {
            entity.text(part)
        } else {
            &[]
        };
    }
    view.change(id, &components);
}

/// `ids` has the effect's ship and its shooter, as JSON.
fn write_json_effect(text: &mut Vec<u8>, effect: &SeenEffect, ids: [Option<&[u8]>; 2]) {
    let figures = &effect.figures;
    let kind = figures.kind;
    text.extend(br#"{"type":"#);
    serde_json::to_writer(&mut *text, &kind).expect("a kind is JSON");
    write_member(text, "tick", &figures.tick);
    write_figures(text, "position", &figures.position.map(thousandths));
    for (name, id) in ["ship", "by"].into_iter().zip(ids) {
        if let Some(id) = id {
            write_name(text, name);
            text.extend(id);
        }
    }
    let numbers = [
        ("direction", kind.has_direction(), figures.direction),
        ("speed", kind == EffectKind::Shot, figures.speed),
        ("range", kind.has_range(), figures.range),
        ("damage", kind == EffectKind::Hit, figures.damage),
    ];
    for (name, is_there, value) in numbers {
        if is_there {
            write_name(text, name);
            write_thousandths(text, thousandths(value));
        }
    }
    if kind == EffectKind::Hit {
        write_member(text, "on", &figures.on);
    }
    text.push(b'}');
}
