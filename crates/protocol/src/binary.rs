//! Views of a zone as binary messages. `docs/binary-views.md` specifies the format.
//!
//! The encoder and the decoder each keep a [`Baseline`] for every entity, and work out from it what
//! the entity's next figures should be. Only the differences from that are sent. All of this is
//! done in integers, so that both ends agree to the bit in any language.

mod baseline;
mod bits;
mod decoder;
mod encoder;

pub use baseline::{Baseline, Condition, ControlFigures, EffectFigures, Motion, Vitals};
pub use decoder::{DecodeError, Decoder};
pub use encoder::{Change, Encoder};

use crate::wire::{EffectKind, Layer, RemovalReason, Stance};

// A binary message's first byte is either `DEFLATED`, or any of the two flags.
/// The message goes on with a view that an earlier message began.
const CONTINUES: u8 = 1;
/// A later message goes on with this view.
const HAS_MORE: u8 = 2;
/// The rest of the message is a JSON message, compressed.
pub const DEFLATED: u8 = 4;

/// The number that each record of a view begins with.
mod tag {
    pub const MOVE: u64 = 0;
    pub const CHANGE: u64 = 1;
    pub const EFFECT: u64 = 2;
    pub const REMOVE: u64 = 3;
    pub const HEADER: u64 = 4;
    pub const END: u64 = 5;
}

/// The bits that say which parts a change has. The parts follow in this order.
mod flag {
    pub const NEW: u64 = 128;
    pub const LOOK: u64 = 64;
    pub const STANCE: u64 = 32;
    pub const MOTION: u64 = 16;
    pub const CONDITION: u64 = 8;
    pub const VITALS: u64 = 4;
    pub const CONTROLS: u64 = 2;
    pub const JSON: u64 = 1;
}

// Each of these lists gives the numbers by which its values are sent.
const STANCES: [Stance; 5] =
    [Stance::Own, Stance::Ally, Stance::Contact, Stance::Hostile, Stance::Charted];
const LAYERS: [Layer; 3] = [Layer::Shield, Layer::Armour, Layer::Hull];
const REASONS: [RemovalReason; 7] = [
    RemovalReason::Destroyed,
    RemovalReason::Docked,
    RemovalReason::Jumped,
    RemovalReason::Lost,
    RemovalReason::OutOfRange,
    RemovalReason::Gone,
    RemovalReason::Replaced,
];
const EFFECTS: [EffectKind; 9] = [
    EffectKind::Shot,
    EffectKind::Beam,
    EffectKind::Hit,
    EffectKind::Death,
    EffectKind::Ping,
    EffectKind::Dock,
    EffectKind::Undock,
    EffectKind::Jump,
    EffectKind::Arrival,
];

/// Whether a message from the server is a part of a binary view, and not JSON.
pub fn is_binary_view(message: &[u8]) -> bool {
    message.first().is_some_and(|&first| first <= CONTINUES | HAS_MORE)
}
