//! What stops a fleet: a closed gate, a transit event or a picket. Tolls have a file of their own.

use orrery_kernel::{Id, Rng, Tick};
use orrery_model::{
    AtBlockade, Event, FactionId, Halt, Mail, Name, Rejection, Routing, TransferCause, Turn,
    ZoneId, player_behind,
};

use super::Journey;
use super::route::RemainingRoute;
use crate::Galaxy;

impl Journey {
    /// Returns the toll if the fleet can hop now. Otherwise the fleet has halted, or the journey
    /// has ended.
    pub(super) fn pass_gate(&mut self, galaxy: &Galaxy, turn: &mut Turn) -> Option<u64> {
        let chart = turn.chart();
        let fleet = turn.id();
        let now = turn.now();
        let at_blockade =
            self.itinerary.as_ref().map_or(AtBlockade::Reroute, |it| it.routing.at_blockade);
        let next = self.route.next().expect("it is at a gate");
        let goal = self.route.destination().expect("it is at a gate");
        let names = |to| (chart.zone_name(self.here), chart.zone_name(to));
        let before = self.halt.take().map(|halt| *halt);
        let toll = chart.toll(self.here, self.faction);
        if !chart.atlas.has_jump(self.here, next) {
            self.find_way_round(goal, turn);
            return None;
        }
        if chart.is_closed(next, self.faction, at_blockade == AtBlockade::Force) {
            let (zone, to) = names(next);
            let (_, end) = names(goal);
            if at_blockade != AtBlockade::Halt && self.plot(goal, turn) {
                self.version = self.version.wrapping_add(1);
                turn.emit(Event::Rerouted { fleet, zone, to: end });
            } else {
                let since = match before {
                    Some(Halt::Blockaded { since }) => since,
                    _ => {
                        turn.emit(Event::Blockaded { fleet, zone, to });
                        now
                    }
                };
                self.wait_at_gate(
                    Halt::Blockaded { since },
                    since,
                    Rejection::Blockaded,
                    galaxy,
                    turn,
                );
                return None;
            }
        }
        if toll > self.purse {
            self.strand(toll, before, galaxy, turn);
            return None;
        }
        Some(toll)
    }

    /// Goes on from a gate that a game has closed: by another route, or not at all. The fleet
    /// tries its new gate at the next tick.
    fn find_way_round(&mut self, goal: ZoneId, turn: &mut Turn) {
        let waiting = Routing { at_blockade: AtBlockade::Halt, ..self.routing() };
        if self.plot(goal, turn) || self.plot_by(&waiting, goal, turn) {
            let chart = turn.chart();
            let zone = chart.zone_name(self.here);
            let to = chart.zone_name(goal);
            turn.emit(Event::Rerouted { fleet: turn.id(), zone, to });
            self.resume(turn);
        } else if self.itinerary.is_none() {
            // A wanderer picks another goal.
            self.route = RemainingRoute::default();
            self.resume(turn);
        } else {
            self.arrive(Err(Rejection::NoRoute), turn);
        }
    }

    /// Halts the fleet, which tries again after each hop time. A fleet whose issuer is waiting for
    /// it gives up in the end.
    pub(super) fn wait_at_gate(
        &mut self,
        halt: Halt,
        since: Tick,
        why: Rejection,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) {
        let is_awaited = self.order_id().is_some();
        if is_awaited
            && turn.tick_rate().later(since, galaxy.settings().journeys.patience.0) <= turn.now()
        {
            return self.arrive(Err(why), turn);
        }
        self.halt = Some(Box::new(halt));
        self.due = turn.now().after(galaxy.hop_ticks());
        self.resume(turn);
    }

    /// Sets a new timer for `due` after a disruption, and makes the old timer stale.
    pub(super) fn resume(&mut self, turn: &mut Turn) {
        self.version = self.version.wrapping_add(1);
        self.go_on(turn);
    }

    pub(super) fn tell_owner(&self, halt: Halt, turn: &mut Turn) {
        if let Some(order_id) = self.order_id() {
            turn.send(order_id.issuer, Mail::Halted(Box::new((turn.id(), halt))));
        }
    }

    pub(super) fn roll_for_event(&mut self, galaxy: &Galaxy, turn: &mut Turn) {
        let events = &galaxy.settings().transit_events;
        if events.is_empty() {
            return;
        }
        // The roll is keyed by the hop and not the tick, so that a fleet that is woken late has the
        // same luck.
        let mut roll = Rng::new(turn.seed(), turn.id(), "transit", Tick(self.hops.into())).unit();
        let rolled = events.iter().find(|(_, event)| {
            roll -= event.chance;
            roll < 0.0
        });
        let Some((name, event)) = rolled else { return };
        let fleet = turn.id();
        let zone = turn.chart().zone_name(self.here);
        turn.emit_at(self.entered, Event::TransitEvent { fleet, zone, event: name.clone() });
        let halt = Halt::Interaction { event: name.clone(), dwelt: self.due };
        self.tell_owner(halt.clone(), turn);
        self.halt = Some(Box::new(halt));
        self.due = turn.tick_rate().later(self.entered, event.wait.0);
    }

    pub(super) fn is_interacting(&self) -> bool {
        matches!(self.halt.as_deref(), Some(Halt::Interaction { .. }))
    }

    /// Makes the default choice in a transit event. Does nothing if no event is pending.
    pub(super) fn apply_default(&mut self, galaxy: &Galaxy, turn: &mut Turn) {
        _ = self.choose(None, galaxy, turn);
    }

    /// Ends the pending transit event with a choice. Only the default can be had with a purse that
    /// does not cover its costs.
    pub(super) fn choose(
        &mut self,
        chosen: Option<&Name>,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) -> Result<(), Rejection> {
        let Some(Halt::Interaction { event: name, dwelt }) = self.halt.as_deref() else {
            return Err(Rejection::NoSuchChoice);
        };
        let now = turn.now();
        let event = &galaxy.settings().transit_events[name];
        let (choice, terms) = event
            .choices
            .get_key_value(chosen.unwrap_or(&event.default))
            .ok_or(Rejection::NoSuchChoice)?;
        if chosen.is_some() && terms.costs > self.purse {
            return Err(Rejection::NoCredits);
        }
        let costs = terms.costs.min(self.purse);
        let ledger = &mut turn.totals().ledger;
        self.purse = self.purse - costs + terms.finds;
        ledger.spent.mishaps += costs;
        ledger.minted.salvage += terms.finds;
        let fleet = turn.id();
        let event = name.clone();
        let choice = choice.clone();
        let made = Event::ChoiceMade { fleet, event, choice, by_default: chosen.is_none() };
        // The choice is never logged before the transit event itself.
        for event in std::iter::once(made).chain(purse_changes(fleet, costs, terms.finds)) {
            if now < self.entered { turn.emit_at(self.entered, event) } else { turn.emit(event) }
        }
        let free =
            if self.route.is_empty() && self.itinerary.is_some() { now } else { now.max(*dwelt) };
        self.halt = None;
        self.due = free.after(turn.tick_rate().ticks(terms.delay.0));
        if let Some(itinerary) = self.itinerary.as_mut().filter(|_| terms.delay.0 > 0.0) {
            itinerary.delayed_until = self.due;
        }
        Ok(())
    }

    /// Ends the journey because a picket has caught the fleet. The picket is too late if the fleet
    /// has left `zone` or has committed its jump.
    pub(super) fn intercept(&mut self, zone: Id, by: FactionId, galaxy: &Galaxy, turn: &mut Turn) {
        if zone == self.here.actor() && self.entered <= turn.now() {
            self.apply_default(galaxy, turn);
            let zone = turn.chart().zone_name(self.here);
            let by = turn.chart().faction_name(by);
            turn.emit(Event::Intercepted { fleet: turn.id(), zone, by });
            self.arrive(Err(Rejection::Intercepted), turn);
        }
    }
}

/// The events for what a transit event has cost a player's fleet, and for what the fleet has found.
fn purse_changes(fleet: Id, costs: u64, finds: u64) -> impl Iterator<Item = Event> {
    let player = player_behind(fleet);
    let cause = TransferCause::TransitEvent;
    let changes = [(player, None, costs), (None, player, finds)];
    changes.into_iter().filter_map(move |(giver, receiver, credits)| {
        let event = Event::CreditsTransferred { giver, receiver, cause, credits, zone: None };
        (player.is_some() && credits > 0).then_some(event)
    })
}
