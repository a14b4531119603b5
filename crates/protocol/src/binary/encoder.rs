//! Writes one subscription's views.

use std::collections::HashMap;
use std::iter::once;

use super::baseline::{LastEffect, order, wrap_angle};
use super::bits::BitWriter;
use super::{
    Baseline, CONTINUES, Condition, ControlFigures, EFFECTS, EffectFigures, HAS_MORE, LAYERS,
    Motion, REASONS, STANCES, Vitals, flag, tag,
};
use crate::wire::{EffectKind, MOST_BYTES, RemovalReason, Stance};

/// What a view says of one entity.
#[derive(Default)]
pub struct Change<'a> {
    /// The entity's id, if the entity is new or is sent afresh.
    pub new_id: Option<&'a str>,
    /// The `look` component, as JSON.
    pub look: Option<&'a [u8]>,
    pub stance: Option<Stance>,
    pub motion: Option<&'a Motion>,
    pub condition: Option<Condition>,
    pub vitals: Option<&'a Vitals>,
    pub controls: Option<&'a ControlFigures>,
    /// The other components, as members of a JSON object with a comma before each.
    pub json: &'a [u8],
}

/// The server's end of one subscription. The caller gives each entity a handle: a small number that
/// no other entity of this view or the last one has. A handle that is new must be the lowest that
/// has never been used.
pub struct Encoder {
    subscription: u64,
    tick_rate: i64,
    tick: i64,
    clock: i64,
    /// The number of each look that has been sent.
    looks: HashMap<Box<[u8]>, u64>,
    bits: BitWriter,
    /// The handle that the next record is expected to have.
    next_handle: i64,
    last_effect: LastEffect,
}

fn number_of<T: PartialEq>(value: T, list: &[T]) -> u64 {
    list.iter().position(|it| *it == value).expect("the list has every value that is sent") as u64
}

impl Encoder {
    pub fn new(subscription: u64, tick_rate: u32) -> Encoder {
        Encoder {
            subscription,
            tick_rate: tick_rate.into(),
            tick: 0,
            clock: 0,
            looks: HashMap::new(),
            bits: BitWriter::default(),
            next_handle: 0,
            last_effect: LastEffect::default(),
        }
    }

    /// Begins a view. `clock` is the zone's clock, in steps. A view that is not finished must have
    /// no records, and the same tick and clock as the last.
    pub fn begin(&mut self, is_snapshot: bool, tick: u64, clock: u64) {
        if is_snapshot {
            *self = Encoder::new(self.subscription, self.tick_rate as u32);
        }
        self.bits.clear();
        self.bits.unsigned(self.subscription, 0);
        self.bits.bits(is_snapshot.into(), 1);
        put_difference(&mut self.bits, &mut self.tick, tick as i64, 0);
        put_difference(&mut self.bits, &mut self.clock, clock as i64, 0);
        self.next_handle = 0;
        self.last_effect = LastEffect::default();
    }

    /// Writes a JSON object with the view's `zone`, `dilation` and `applied`, which then hold for
    /// later views too.
    pub fn header(&mut self, json: &[u8]) {
        self.bits.unsigned(tag::HEADER, 0);
        self.bits.text(once(json));
    }

    #[inline]
    fn record(&mut self, tag: u64, handle: u32) {
        self.bits.unsigned(tag, 0);
        self.bits.signed(i64::from(handle) - self.next_handle, 0);
        self.next_handle = i64::from(handle) + 1;
    }

    pub fn remove(&mut self, handle: u32, reason: RemovalReason) {
        self.record(tag::REMOVE, handle);
        self.bits.unsigned(number_of(reason, &REASONS), 0);
    }

    /// Writes a change to nothing but an entity's motion.
    #[inline]
    pub fn moved(&mut self, handle: u32, baseline: &mut Baseline, motion: &Motion) {
        self.record(tag::MOVE, handle);
        self.motion(baseline, motion);
    }

    pub fn change(&mut self, handle: u32, baseline: &mut Baseline, change: &Change) {
        let flags = [
            (flag::NEW, change.new_id.is_some()),
            (flag::LOOK, change.look.is_some()),
            (flag::STANCE, change.stance.is_some()),
            (flag::MOTION, change.motion.is_some()),
            (flag::CONDITION, change.condition.is_some()),
            (flag::VITALS, change.vitals.is_some()),
            (flag::CONTROLS, change.controls.is_some()),
            (flag::JSON, !change.json.is_empty()),
        ];
        self.record(tag::CHANGE, handle);
        self.bits.bits(flags.map(|(flag, is_set)| flag * u64::from(is_set)).iter().sum(), 8);
        if let Some(id) = change.new_id {
            *baseline = Baseline::default();
            self.bits.text(once(id.as_bytes()));
        }
        if let Some(look) = change.look {
            self.look(look);
        }
        if let Some(stance) = change.stance {
            self.bits.unsigned(number_of(stance, &STANCES), 0);
        }
        if let Some(motion) = change.motion {
            self.motion(baseline, motion);
        }
        if let Some(Condition { is_firing, is_shielded, hull }) = change.condition {
            self.bits.bits(is_firing.into(), 1);
            self.bits.bits(is_shielded.into(), 1);
            self.bits.signed(i64::from(hull) - i64::from(baseline.hull), 0);
            baseline.hull = hull;
        }
        if let Some(vitals) = change.vitals {
            self.figures(&mut baseline.private.get_or_insert_default().vitals.0, &vitals.0);
        }
        if let Some(controls) = change.controls {
            self.figures(&mut baseline.private.get_or_insert_default().controls.0, &controls.0);
        }
        if let [_comma, members @ ..] = change.json {
            self.bits.text([b"{", members, b"}"].into_iter());
        }
    }

    fn look(&mut self, look: &[u8]) {
        if let Some(&number) = self.looks.get(look) {
            return self.bits.unsigned(number + 1, 0);
        }
        self.looks.insert(look.into(), self.looks.len() as u64);
        self.bits.unsigned(0, 0);
        self.bits.text(once(look));
    }

    #[inline]
    fn motion(&mut self, baseline: &mut Baseline, motion: &Motion) {
        let forecast = baseline.forecast(self.clock, self.tick_rate);
        let order = forecast.order();
        for axis in 0..2 {
            let velocity = motion.velocity[axis];
            self.bits.signed(velocity - forecast.velocity(axis), order);
            self.bits.signed(motion.position[axis] - forecast.position(axis, velocity), order);
        }
        self.bits.signed(wrap_angle(motion.heading - forecast.heading()), order);
        baseline.set_motion(*motion, self.clock);
    }

    fn figures(&mut self, last: &mut [i64], now: &[i64]) {
        for (last, &now) in last.iter_mut().zip(now) {
            put_difference(&mut self.bits, last, now, 0);
        }
    }

    /// Writes an effect. `ship` has the handle and the baseline of the ship that the effect is of,
    /// and `by` the handle of the shooter.
    pub fn effect(
        &mut self,
        effect: &EffectFigures,
        ship: Option<(u32, &Baseline)>,
        by: Option<u32>,
    ) {
        let Encoder { bits, last_effect: last, .. } = self;
        let kind = effect.kind;
        let ship_number = ship.map_or(0, |(handle, _)| i64::from(handle) + 1);
        let origin = ship.map_or([0; 2], |(_, baseline)| baseline.effect_origin());
        bits.unsigned(tag::EFFECT, 0);
        put_difference(bits, &mut last.kind, number_of(kind, &EFFECTS) as i64, 0);
        put_difference(bits, &mut last.age, self.tick - effect.tick as i64, 0);
        put_difference(bits, &mut last.ship, ship_number, order::SHIP);
        for (position, origin) in effect.position_units().into_iter().zip(origin) {
            bits.signed(position - origin, order::POSITION);
        }
        if kind.has_shooter() {
            bits.unsigned(by.map_or(0, |handle| u64::from(handle) + 1), order::SHIP);
        }
        if kind.has_direction() {
            let heading = ship.map_or(0, |(_, baseline)| baseline.motion.heading);
            bits.signed(wrap_angle(effect.direction_units() - heading), order::DIRECTION);
        }
        if kind == EffectKind::Shot {
            put_difference(bits, &mut last.speed, effect.speed_units(), 0);
        }
        if kind.has_range() {
            put_difference(bits, &mut last.range, effect.range_units(), 0);
        }
        if kind == EffectKind::Hit {
            bits.unsigned(number_of(effect.on, &LAYERS), 0);
            put_difference(bits, &mut last.damage, effect.damage_units(), 0);
        }
    }

    /// The size of the view so far.
    pub fn bytes(&self) -> usize {
        self.bits.len()
    }

    /// Ends the view, and returns its messages.
    pub fn finish(&mut self) -> Vec<Vec<u8>> {
        self.bits.unsigned(tag::END, 0);
        let pieces = self.bits.finish().chunks(MOST_BYTES - 1);
        let count = pieces.len();
        let message = |(index, piece): (usize, &[u8])| {
            let flags = CONTINUES * u8::from(index > 0) + HAS_MORE * u8::from(index + 1 < count);
            [&[flags], piece].concat()
        };
        pieces.enumerate().map(message).collect()
    }
}

#[inline]
fn put_difference(bits: &mut BitWriter, last: &mut i64, now: i64, order: u32) {
    bits.signed(now - std::mem::replace(last, now), order);
}
