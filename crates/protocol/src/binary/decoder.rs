//! Reads binary messages back into the views that JSON would have given.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::baseline::{LastEffect, damage_hp, effect_metres, order, radians, wrap_angle};
use super::bits::BitReader;
use super::{
    Baseline, CONTINUES, Condition, EFFECTS, HAS_MORE, LAYERS, Motion, REASONS, STANCES, flag, tag,
};
use crate::wire::{
    Effect, EffectKind, Entity, Layer, Look, Removal, RemovalReason, Stance, Status, View,
};

/// Why a binary message cannot be read. The subscription's later views cannot be read either.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    #[error("a binary view ends too early")]
    CutShort,
    #[error("a binary view has a number that is out of range")]
    OutOfRange,
    #[error("a binary view follows no snapshot")]
    NoSnapshot,
    #[error("a binary view has text that cannot be read: {0}")]
    Text(String),
}

type Result<T> = std::result::Result<T, DecodeError>;

/// A client's end of all the binary subscriptions of one connection.
pub struct Decoder {
    tick_rate: i64,
    /// The pieces of a view that has not come whole yet.
    pieces: Vec<u8>,
    subscriptions: HashMap<u64, Subscription>,
}

#[derive(Default)]
struct Subscription {
    tick: i64,
    clock: i64,
    header: Header,
    looks: Vec<Look>,
    /// The entities, by handle. One that is removed stays until its handle is used again.
    entities: Vec<KnownEntity>,
}

#[derive(Default, Deserialize)]
struct Header {
    zone: String,
    dilation: u32,
    applied: u64,
}

#[derive(Default)]
struct KnownEntity {
    id: String,
    baseline: Baseline,
    /// The last status that came as JSON. Its figures may have changed since.
    status: Option<Box<Status>>,
}

/// Reads the records of one view.
struct ViewReader<'a> {
    bits: BitReader<'a>,
    tick_rate: i64,
    subscription: &'a mut Subscription,
    next_handle: i64,
    last_effect: LastEffect,
    view: View,
}

impl Decoder {
    /// The tick rate is the one in the server's welcome.
    pub fn new(tick_rate: u32) -> Decoder {
        let tick_rate = tick_rate.max(1).into();
        Decoder { tick_rate, pieces: Vec::new(), subscriptions: HashMap::new() }
    }

    /// Takes a binary message. Returns `None` if the view goes on in a later one.
    pub fn read(&mut self, message: &[u8]) -> Result<Option<View>> {
        let (&flags, piece) = message.split_first().ok_or(DecodeError::CutShort)?;
        if flags & CONTINUES == 0 {
            self.pieces.clear();
        }
        self.pieces.extend_from_slice(piece);
        if flags & HAS_MORE != 0 {
            return Ok(None);
        }
        let mut bits = BitReader::new(&self.pieces);
        let id = bits.unsigned(0)?;
        let snapshot = bits.bit()?;
        if snapshot {
            self.subscriptions.insert(id, Subscription::default());
        }
        let reader = ViewReader {
            bits,
            tick_rate: self.tick_rate,
            subscription: self.subscriptions.get_mut(&id).ok_or(DecodeError::NoSnapshot)?,
            next_handle: 0,
            last_effect: LastEffect::default(),
            view: View { id, snapshot, ..View::default() },
        };
        reader.read().map(Some)
    }

    /// Frees what is kept for a subscription that has ended.
    pub fn forget(&mut self, subscription: u64) {
        self.subscriptions.remove(&subscription);
    }
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| DecodeError::Text(error.to_string()))
}

/// Reads an object that has an entity's components, but not its id.
fn parse_components(json: &str) -> Result<Entity> {
    let members = json.strip_prefix('{').unwrap_or(json);
    parse(&format!(r#"{{"id":"",{members}"#))
}

fn listed<T: Copy>(list: &[T], number: u64) -> Option<T> {
    list.get(usize::try_from(number).ok()?).copied()
}

fn add_difference(bits: &mut BitReader, last: &mut i64, order: u32) -> Result<i64> {
    *last = last.wrapping_add(bits.signed(order)?);
    Ok(*last)
}

fn add_differences(bits: &mut BitReader, figures: &mut [i64]) -> Result<()> {
    figures.iter_mut().try_for_each(|figure| add_difference(bits, figure, 0).map(drop))
}

impl Subscription {
    /// Effects name an entity by one more than its handle, and no entity by 0.
    fn named(&self, number: u64) -> Result<Option<&KnownEntity>> {
        let Some(handle) = number.checked_sub(1) else { return Ok(None) };
        let entity = usize::try_from(handle).ok().and_then(|handle| self.entities.get(handle));
        entity.ok_or(DecodeError::OutOfRange).map(Some)
    }
}

impl ViewReader<'_> {
    fn read(mut self) -> Result<View> {
        add_difference(&mut self.bits, &mut self.subscription.tick, 0)?;
        add_difference(&mut self.bits, &mut self.subscription.clock, 0)?;
        loop {
            match self.bits.unsigned(0)? {
                tag::MOVE => {
                    let handle = self.handle()?;
                    self.change(handle, flag::MOTION)?;
                }
                tag::CHANGE => {
                    let handle = self.handle()?;
                    let flags = self.bits.bits(8)?;
                    self.change(handle, flags)?;
                }
                tag::EFFECT => self.effect()?,
                tag::REMOVE => self.remove()?,
                tag::HEADER => self.subscription.header = parse(self.bits.text()?)?,
                tag::END => break,
                _ => return Err(DecodeError::OutOfRange),
            }
        }
        let Subscription { tick, clock, header, .. } = &*self.subscription;
        Ok(View {
            tick: *tick as u64,
            zone: Some(header.zone.clone()),
            seconds: Some(*clock as f64 / self.tick_rate as f64),
            dilation: header.dilation,
            applied: header.applied,
            ..self.view
        })
    }

    fn handle(&mut self) -> Result<usize> {
        let handle = add_difference(&mut self.bits, &mut self.next_handle, 0)?;
        self.next_handle = handle.wrapping_add(1);
        usize::try_from(handle).map_err(|_| DecodeError::OutOfRange)
    }

    fn remove(&mut self) -> Result<()> {
        let handle = self.handle()?;
        let id = &self.subscription.entities.get(handle).ok_or(DecodeError::OutOfRange)?.id;
        let reason = listed(&REASONS, self.bits.unsigned(0)?).unwrap_or(RemovalReason::Other);
        self.view.removed.push(id.clone());
        self.view.removals.push(Removal { id: id.clone(), reason });
        Ok(())
    }

    fn change(&mut self, handle: usize, flags: u64) -> Result<()> {
        let ViewReader { bits, subscription, .. } = self;
        let Subscription { entities, looks, clock, .. } = &mut **subscription;
        let has = |flag: u64| flags & flag != 0;
        if has(flag::NEW) && handle == entities.len() {
            entities.push(KnownEntity::default());
        }
        let known = entities.get_mut(handle).ok_or(DecodeError::OutOfRange)?;
        if has(flag::NEW) {
            *known = KnownEntity { id: bits.text()?.to_owned(), ..KnownEntity::default() };
        }
        let baseline = &mut known.baseline;
        let mut entity = Entity { id: known.id.clone(), ..Entity::default() };
        if has(flag::LOOK) {
            entity.look = Some(read_look(bits, looks)?);
        }
        if has(flag::STANCE) {
            entity.stance = Some(listed(&STANCES, bits.unsigned(0)?).unwrap_or(Stance::Other));
        }
        if has(flag::MOTION) {
            let motion = read_motion(bits, baseline, *clock, self.tick_rate)?;
            baseline.set_motion(motion, *clock);
            entity.motion = Some(motion.to_wire());
        }
        if has(flag::CONDITION) {
            let is_firing = bits.bit()?;
            let is_shielded = bits.bit()?;
            baseline.hull = baseline.hull.wrapping_add(bits.signed(0)? as u8);
            entity.firing = Some(is_firing);
            entity.health =
                Some(Condition { is_firing, is_shielded, hull: baseline.hull }.health());
        }
        if has(flag::VITALS) {
            add_differences(bits, &mut baseline.private.get_or_insert_default().vitals.0)?;
        }
        if has(flag::CONTROLS) {
            let controls = &mut baseline.private.get_or_insert_default().controls;
            add_differences(bits, &mut controls.0)?;
            entity.controls = Some(controls.to_wire());
        }
        if has(flag::JSON) {
            let components = parse_components(bits.text()?)?;
            entity.update(&components);
            known.status = components.status.map(Box::new).or(known.status.take());
        }
        if let (true, Some(status), Some(private)) =
            (has(flag::VITALS), &known.status, &baseline.private)
        {
            let [hull, temperature, charge] = private.vitals.to_wire();
            entity.status = Some(Status { hull, temperature, charge, ..(**status).clone() });
        }
        self.view.changed.push(entity);
        Ok(())
    }

    fn effect(&mut self) -> Result<()> {
        let ViewReader { bits, last_effect: last, subscription, .. } = self;
        let kind = add_difference(bits, &mut last.kind, 0)?;
        let kind = listed(&EFFECTS, kind as u64).unwrap_or(EffectKind::Other);
        let tick = subscription.tick.wrapping_sub(add_difference(bits, &mut last.age, 0)?) as u64;
        let ship = subscription.named(add_difference(bits, &mut last.ship, order::SHIP)? as u64)?;
        let mut position = ship.map_or([0; 2], |it| it.baseline.effect_origin());
        for coordinate in &mut position {
            add_difference(bits, coordinate, order::POSITION)?;
        }
        let mut effect = Effect {
            kind,
            tick,
            position: position.map(effect_metres),
            ship: ship.map(|it| it.id.clone()),
            by: None,
            direction: None,
            speed: None,
            range: None,
            on: None,
            damage: None,
        };
        if kind.has_shooter() {
            effect.by = subscription.named(bits.unsigned(order::SHIP)?)?.map(|it| it.id.clone());
        }
        if kind.has_direction() {
            let heading = ship.map_or(0, |it| it.baseline.motion.heading);
            effect.direction = Some(radians(wrap_angle(heading + bits.signed(order::DIRECTION)?)));
        }
        if kind == EffectKind::Shot {
            effect.speed = Some(add_difference(bits, &mut last.speed, 0)? as f64);
        }
        if kind.has_range() {
            effect.range = Some(add_difference(bits, &mut last.range, 0)? as f64);
        }
        if kind == EffectKind::Hit {
            effect.on = Some(listed(&LAYERS, bits.unsigned(0)?).unwrap_or(Layer::Other));
            effect.damage = Some(damage_hp(add_difference(bits, &mut last.damage, 0)?));
        }
        self.view.effects.push(effect);
        Ok(())
    }
}

fn read_look(bits: &mut BitReader, looks: &mut Vec<Look>) -> Result<Look> {
    let Some(number) = bits.unsigned(0)?.checked_sub(1) else {
        let look: Look = parse(bits.text()?)?;
        looks.push(look.clone());
        return Ok(look);
    };
    let look = usize::try_from(number).ok().and_then(|number| looks.get(number));
    look.cloned().ok_or(DecodeError::OutOfRange)
}

fn read_motion(
    bits: &mut BitReader,
    baseline: &Baseline,
    clock: i64,
    tick_rate: i64,
) -> Result<Motion> {
    let forecast = baseline.forecast(clock, tick_rate);
    let order = forecast.order();
    let mut motion = Motion::default();
    for axis in 0..2 {
        let velocity = forecast.velocity(axis).wrapping_add(bits.signed(order)?);
        motion.velocity[axis] = velocity;
        motion.position[axis] = forecast.position(axis, velocity).wrapping_add(bits.signed(order)?);
    }
    motion.heading = wrap_angle(forecast.heading() + bits.signed(order)?);
    Ok(motion)
}
