//! Flies a player's own ship ahead of the server: prediction, reconciliation and smoothing.

mod clock;
mod flight;

use std::collections::VecDeque;

use clock::PilotClock;
use flight::{Axes, FlightModel, ShipState};

use crate::Scene;
use crate::scene::{Correction, Placement};
use crate::wire::{AppliedControls, Controls, Entity, Triggers, Welcome};

/// The clock begins this many ticks ahead of the first view.
const FIRST_LEAD: f64 = 3.0;
/// With no view for this long, the galaxy has paused, and the ship waits for it.
const MAX_AHEAD_S: f64 = 1.5;

/// What the player does with the controls during one frame.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PilotInput {
    /// The thrust along the nose, from -1 to 1.
    pub forward: f64,
    /// The thrust to the left, from -1 to 1.
    pub left: f64,
    /// The turn to the left, from -1 to 1.
    pub turn: f64,
    /// The point to aim at, relative to the scene's origin as a pose is.
    pub aim: Option<[f32; 2]>,
    /// Whether the trigger is held.
    pub fire: bool,
    /// The weapon groups that the trigger fires. `None` stands for all of them.
    pub groups: Option<Vec<u8>>,
}

/// Turns a player's input into controls, and shows the ship where those controls will take it.
///
/// The ship's pose in the scene answers the input in the same frame. When a view shows the ship
/// somewhere else, the pilot flies it again from there, and fades the difference out. Collisions
/// are not predicted.
pub struct Pilot {
    ship: String,
    tick_rate: f64,
    max_rewind: f64,
    /// It is `None` while the ship is not flying.
    flight: Option<Flight>,
    /// The triggers that were held since the last controls, so that no tap is lost.
    tapped: Option<Triggers>,
    last_correction_m: Option<f64>,
}

struct Flight {
    clock: PilotClock,
    model: FlightModel,
    /// The tick of the last view.
    seen: u64,
    /// How far the clock was ahead of that view when it came.
    lead: f64,
    /// The tick of the last controls that the zone has reported on.
    reported: Option<u64>,
    /// The controls that were sent for the last ticks, oldest first.
    sent: VecDeque<SentControls>,
    /// The first tick for which no controls have been sent, and the ship as that tick begins.
    next_tick: u64,
    state: ShipState,
    correction: Correction,
}

struct SentControls {
    tick: u64,
    axes: Axes,
    clock_offset: f64,
}

impl PilotInput {
    /// The axes as the zone will have them.
    fn axes(&self) -> Axes {
        let in_hundredths = |axis: f64| {
            if axis.is_nan() { 0.0 } else { (axis.clamp(-1.0, 1.0) * 100.0).round() / 100.0 }
        };
        [self.forward, self.left, self.turn].map(in_hundredths)
    }
}

impl Pilot {
    /// The scene must be given the views of the ship's surroundings.
    pub fn new(ship: impl Into<String>, welcome: &Welcome) -> Pilot {
        Pilot {
            ship: ship.into(),
            tick_rate: welcome.tick_rate.max(1).into(),
            max_rewind: welcome.max_rewind.into(),
            flight: None,
            tapped: None,
            last_correction_m: None,
        }
    }

    /// Runs one frame, `seconds` after the last, and returns the controls to give to
    /// [`Client::controls`](crate::Client::controls). Call it after [`Scene::advance`], with an
    /// aim that is taken from this frame's poses.
    pub fn fly(&mut self, scene: &mut Scene, input: &PilotInput, seconds: f64) -> Vec<Controls> {
        self.last_correction_m = None;
        let object = scene.object_of(&self.ship);
        let ship = object.and_then(|it| scene.entity(it));
        let is_free = ship.is_some_and(is_in_free_flight);
        self.reconcile(scene, ship);
        let controls = self.advance(scene, input, seconds);
        let flight = self.flight.as_ref();
        // The server judges a shot against no older a picture than this.
        scene.playback.earliest_tick = flight.map(|it| it.clock.now() - self.max_rewind);
        if let Some(object) = object {
            match flight.filter(|_| is_free) {
                Some(flight) => {
                    scene.predicted.insert(object, flight.placement(input.axes(), scene))
                }
                None => scene.predicted.remove(&object),
            };
        }
        controls
    }

    /// If a view came before the last frame, returns how far it moved the predicted ship, in metres.
    pub fn correction(&self) -> Option<f64> {
        self.last_correction_m
    }

    /// Returns the tick at which the ship is shown, with its fraction, if the ship is flying.
    pub fn tick(&self) -> Option<f64> {
        self.flight.as_ref().map(|it| it.clock.now())
    }

    /// Takes on the latest view, if it is new.
    fn reconcile(&mut self, scene: &Scene, ship: Option<&Entity>) {
        let (
            Some(Entity {
                motion: Some(motion),
                handling: Some(handling),
                controls: Some(applied),
                ..
            }),
            Some(view),
        ) = (ship, scene.playback.latest())
        else {
            self.flight = None;
            return;
        };
        if self.flight.as_ref().is_some_and(|it| it.seen == view.tick) {
            return;
        }
        let wells = scene.objects().filter_map(|(_, it)| it.orbit.zip(it.well)).collect();
        let step_s = 1.0 / self.tick_rate / f64::from(view.dilation);
        let model = FlightModel { handling: handling.clone(), wells, step_s };
        let lead = self.flight.as_ref().map_or(FIRST_LEAD, |it| it.lead.max(FIRST_LEAD));
        let goes_on = |flight: &Flight| {
            (flight.seen..=flight.next_tick).contains(&view.tick)
                && !flight.is_waiting(self.tick_rate)
        };
        let state = ShipState::of(*motion, view.seconds);
        match self.flight.as_mut().filter(|it| goes_on(it)) {
            Some(flight) => {
                flight.model = model;
                self.last_correction_m = Some(flight.fly_again(view.tick, state, applied, scene));
            }
            None => self.flight = Some(Flight::begin(view.tick, lead, state, model)),
        }
    }

    /// Moves the clock on, and makes the controls of each tick that has ended on it.
    fn advance(&mut self, scene: &Scene, input: &PilotInput, seconds: f64) -> Vec<Controls> {
        let held =
            input.fire.then(|| input.groups.clone().map_or(Triggers::All(true), Triggers::Groups));
        let Some(flight) = self.flight.as_mut().filter(|it| !it.is_waiting(self.tick_rate)) else {
            self.tapped = None;
            return Vec::new();
        };
        self.tapped = held.clone().or(self.tapped.take());
        let ticks = seconds * scene.playback.rate() / flight.model.step_s;
        flight.clock.advance(ticks.min(MAX_AHEAD_S * self.tick_rate));
        // A garbled report of lateness could put the clock years ahead.
        if flight.clock.now() - flight.next_tick as f64 > 10.0 * MAX_AHEAD_S * self.tick_rate {
            self.flight = None;
            return Vec::new();
        }
        let axes = input.axes();
        let aim_point =
            input.aim.map(|aim| [0, 1].map(|axis| f64::from(aim[axis]) + scene.origin()[axis]));
        let mut all = Vec::new();
        while (flight.next_tick + 1) as f64 <= flight.clock.now() {
            let mut controls = Controls::new(&self.ship);
            [controls.forward, controls.left, controls.turn] = axes.map(Some);
            let to_centimetres = |metres: f64| (metres * 100.0).round() / 100.0;
            controls.aim = aim_point.map(|it| {
                [0, 1].map(|axis| to_centimetres(it[axis] - flight.state.position[axis]))
            });
            controls.fire =
                Some(self.tapped.take().or(held.clone()).unwrap_or(Triggers::All(false)));
            controls.tick = Some(flight.next_tick);
            controls.seen = Some(scene.shown_tick().round() as u64);
            all.push(controls);
            flight.step(axes);
        }
        // At a high speed, or after a long frame, the first and the last say all that matters.
        if all.len() > 2 {
            all.drain(1..all.len() - 1);
        }
        all
    }
}

/// Whether the ship's own controls decide where it goes.
fn is_in_free_flight(ship: &Entity) -> bool {
    let is_under_orders = ship.status.as_ref().is_some_and(|it| it.under_orders);
    !is_under_orders && ship.handling.as_ref().is_some_and(|it| !it.towed)
}

impl Flight {
    fn begin(tick: u64, lead: f64, state: ShipState, model: FlightModel) -> Flight {
        Flight {
            clock: PilotClock::at(tick as f64 + lead),
            model,
            seen: tick,
            lead,
            reported: None,
            sent: VecDeque::new(),
            next_tick: tick,
            state,
            correction: Correction::default(),
        }
    }

    fn is_waiting(&self, tick_rate: f64) -> bool {
        self.clock.now() > self.seen as f64 + MAX_AHEAD_S * tick_rate
    }

    fn step(&mut self, axes: Axes) {
        // Controls that only catch up with the clock count as sent by a clock that much slower.
        let backlog = (self.clock.now() - (self.next_tick + 1) as f64).floor();
        let clock_offset = self.clock.offset() - backlog;
        self.sent.push_back(SentControls { tick: self.next_tick, axes, clock_offset });
        self.state = self.model.step(self.state, axes);
        self.next_tick += 1;
    }

    /// Flies the ship from where a view has it, with the controls that the view does not show yet.
    /// Returns how far from the last prediction that ends.
    fn fly_again(
        &mut self,
        tick: u64,
        state: ShipState,
        applied: &AppliedControls,
        scene: &Scene,
    ) -> f64 {
        const KEPT_TICKS: u64 = 256;
        if let Some((reported, arrived)) = applied.tick.zip(applied.arrived)
            && self.reported.replace(reported) != Some(reported)
            && let Some(sent) = self.sent.iter().find(|it| it.tick == reported)
        {
            self.clock.note(sent.clock_offset, arrived as f64 - reported as f64);
        }
        self.seen = tick;
        self.lead = self.clock.now() - tick as f64;
        while self.sent.pop_front_if(|it| it.tick + KEPT_TICKS < tick).is_some() {}
        let before = self.state.placement();
        let unseen = self.sent.iter().filter(|it| it.tick >= tick);
        self.state = unseen.fold(state, |state, sent| self.model.step(state, sent.axes));
        let after = self.state.placement();
        self.correction.add(before, after, scene.playback.now_s);
        (before[0] - after[0]).hypot(before[1] - after[1])
    }

    /// Where to show the ship: part of the way through the next tick, under the present input.
    fn placement(&self, axes: Axes, scene: &Scene) -> Placement {
        let share = (self.clock.now() - self.next_tick as f64).clamp(0.0, 1.0);
        let from = self.state.placement();
        let to = self.model.step(self.state, axes).placement();
        let between = [0, 1, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * share);
        self.correction.apply(between, scene.playback.now_s)
    }
}
