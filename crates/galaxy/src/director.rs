//! The director follows the scenario's timeline, and knows the scenario's fleets by name. It exists
//! only in a scenario with a timeline or named fleets.

mod commands;

use std::collections::BTreeMap;

use commands::TimelineCommands;
pub(crate) use commands::{TIMELINE_CLIENT, fill_in_names};

use orrery_devices::NetworkPlan;
use orrery_kernel::{Id, Tick};
use orrery_model::recipients::{
    DirectorMail, DirectorMessage, DirectorTimer, Message, PlayerMailToCommander,
};
use orrery_model::{
    Bid, Event, FactionId, FieldWrite, Mail, Name, Order, OrderId, OrderKind, OrderReply,
    PlayerMail, PlayerWarp, Received, Rejection, Routing, Steering, Timer, Turn, ZoneId,
};
use serde::{Deserialize, Serialize};

use crate::Galaxy;
use crate::settings::{Cue, Deal, FleetOrder, TimelineAction};

/// The actor that gives the timeline's orders.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Director {
    pub fleets: BTreeMap<Name, NamedFleet>,
    /// The cues that are still to come, last first, each with its tick and its line in the
    /// timeline.
    pub(crate) cues: Vec<(Tick, usize, Cue)>,
    /// The orders that are under way, by number. Each has its fleet's name, its kind, and its
    /// journey if it is an order to travel.
    orders: BTreeMap<u32, (Name, Name, Option<Id>)>,
    given: u32,
    #[serde(default)]
    commands: TimelineCommands,
}

/// A fleet that the scenario names.
#[derive(Clone, Serialize, Deserialize)]
pub struct NamedFleet {
    pub ships: Vec<Id>,
    /// All the journeys that the fleet has been on, the latest last.
    pub journeys: Vec<Id>,
    /// The journeys whose end the director has not heard of.
    under_way: Vec<Id>,
    faction: FactionId,
    /// Where the fleet was last sent, or last heard from.
    zone: ZoneId,
    /// What `zone` was before the last reroute, in case the reroute finds the journey over.
    former_zone: ZoneId,
}

impl NamedFleet {
    /// `zone` is where the journey leads, or where the ships are if there is no journey.
    pub(crate) fn new(
        ships: Vec<Id>,
        faction: FactionId,
        journey: Option<Id>,
        zone: ZoneId,
    ) -> NamedFleet {
        let journeys = Vec::from_iter(journey);
        NamedFleet {
            ships,
            under_way: journeys.clone(),
            journeys,
            faction,
            zone,
            former_zone: zone,
        }
    }
}

impl Director {
    pub(crate) fn receive(&mut self, received: Received, galaxy: &Galaxy, turn: &mut Turn) {
        let Some(message) = DirectorMessage::accept(received, turn) else { return };
        match message {
            Message::Start | Message::Timer(DirectorTimer::Script) => self.follow(galaxy, turn),
            Message::Mail { mail: DirectorMail::Reply(reply), .. } => self.hear(*reply, turn),
            Message::PlayerMail { mail: PlayerMailToCommander::Settled(_, result), .. } => {
                self.commands.hear(&result, turn)
            }
            // A halt has an event of its own, so there is nothing to do.
            Message::Mail { mail: DirectorMail::Halted(_), .. } => {}
            Message::Returned { to, mail: Mail::Steer(steering) } => {
                let (name, fleet) = self
                    .fleets
                    .iter_mut()
                    .find(|it| it.1.journeys.contains(&to))
                    .expect("it was steered");
                pay_to_faction(steering.credits(), fleet.faction, turn);
                let order = match *steering {
                    Steering::Cancel => "cancel",
                    Steering::Reroute(_) => {
                        fleet.zone = fleet.former_zone;
                        "reroute"
                    }
                    Steering::TopUp(_) => "top_up",
                    Steering::Choose(_) => "choose",
                };
                emit_cue_ended(name, order, Some(Rejection::NoSuchJourney), turn);
            }
            Message::Returned { to, mail } => turn.put_in_lost_property(to, mail),
        }
    }

    /// Sends each cue one mail delay early, so that it arrives on time.
    fn follow(&mut self, galaxy: &Galaxy, turn: &mut Turn) {
        while let Some((at, line, cue)) = self.cues.pop_if(|it| it.0 <= turn.prompt_delivery()) {
            match cue.action() {
                (_, TimelineAction::Set(text)) => set_field(text, galaxy, turn),
                (kind, TimelineAction::Order(name, fleet_order)) => {
                    self.give_order(name, kind, fleet_order, cue.system.as_ref(), turn)
                }
                (_, TimelineAction::Command(_)) => self.commands.add(line, cue.clone(), turn),
                (_, TimelineAction::Blockade | TimelineAction::Outage(_)) => {
                    unreachable!("those are the coordinator's")
                }
            }
            let again = cue.every.map(|it| turn.tick_rate().later(at, it.0));
            let until = cue.until;
            if let Some(again) =
                again.filter(|it| until.is_none_or(|until| it.0 <= turn.tick_rate().ticks(until.0)))
            {
                self.cues.insert(
                    self.cues.partition_point(|it| (it.0, it.1) > (again, line)),
                    (again, line, cue),
                );
            }
        }
        if let Some(&(Tick(next), ..)) = self.cues.last() {
            turn.set_timer(Tick(next - turn.tick_rate().mail_delay_ticks), Timer::Script);
        }
    }

    fn give_order(
        &mut self,
        name: &Name,
        kind: &str,
        fleet_order: FleetOrder,
        system: Option<&Name>,
        turn: &mut Turn,
    ) {
        let chart = turn.chart();
        let fleet = self.fleets.get_mut(name).expect("it was checked");
        let destination = match fleet_order {
            FleetOrder::Travel(trip) => Some(&trip.to),
            FleetOrder::Reroute(to) => Some(to),
            _ => None,
        };
        // A game may have removed a system since the timeline was checked.
        if system
            .into_iter()
            .chain(destination)
            .any(|it| chart.atlas.named_in_any_case(it).is_none())
        {
            return emit_cue_ended(name, kind, Some(Rejection::NoSuchSystem), turn);
        }
        let find =
            |system: &Name| chart.atlas.named_in_any_case(system).expect("it was just found");
        let bid = |deal: &Deal| Bid { good: deal.good.clone(), units: deal.units, limit: None };
        fleet.zone = system.map_or(fleet.zone, find);
        let zone = fleet.zone;
        let faction = fleet.faction;
        let ships = fleet.ships.clone();
        let each =
            |task: &dyn Fn(Id) -> OrderKind| Vec::from_iter(ships.iter().map(|&ship| task(ship)));
        let (tasks, credits) = match fleet_order {
            FleetOrder::Dock => match chart.claim(zone).stations.first() {
                Some(&station) => (each(&|ship| OrderKind::Dock { ship, station }), 0),
                None => return emit_cue_ended(name, kind, Some(Rejection::NoSuchStation), turn),
            },
            FleetOrder::Undock => (each(&|ship| OrderKind::Undock { ship }), 0),
            FleetOrder::Mine => (each(&|ship| OrderKind::Mine { ship, ore: None }), 0),
            FleetOrder::Buy(deal) => {
                (each(&|ship| OrderKind::Load { ship, bid: bid(deal) }), deal.credits)
            }
            FleetOrder::Sell(deal) => (each(&|ship| OrderKind::Unload { ship, bid: bid(deal) }), 0),
            FleetOrder::Travel(trip) => {
                let to = find(&trip.to);
                let journey = turn.new_id();
                let routing = Routing::default();
                fleet.journeys.push(journey);
                fleet.under_way.push(journey);
                (
                    vec![OrderKind::PlayerWarp(Box::new(PlayerWarp {
                        ships,
                        to,
                        routing,
                        journey,
                        is_at_gate: false,
                    }))],
                    trip.purse,
                )
            }
            FleetOrder::Cancel => return steer(name, fleet, kind, Steering::Cancel, turn),
            FleetOrder::Reroute(to) => {
                fleet.former_zone = fleet.zone;
                fleet.zone = if fleet.under_way.is_empty() { fleet.zone } else { find(to) };
                return steer(name, fleet, kind, Steering::Reroute(find(to)), turn);
            }
            FleetOrder::TopUp(credits) => {
                return steer(name, fleet, kind, Steering::TopUp(credits), turn);
            }
            FleetOrder::Choose(choice) => {
                return steer(name, fleet, kind, Steering::Choose(choice.clone()), turn);
            }
        };
        for task in tasks {
            self.given = self.given.wrapping_add(1);
            let journey =
                if let OrderKind::PlayerWarp(it) = &task { Some(it.journey) } else { None };
            self.orders.insert(self.given, (name.clone(), kind.into(), journey));
            turn.totals().ledger.minted.grants += credits;
            Order {
                order_id: OrderId { issuer: turn.id(), number: self.given },
                zone,
                faction,
                task,
                credits,
            }
            .give(turn);
        }
    }

    fn hear(&mut self, reply: OrderReply, turn: &mut Turn) {
        let (name, kind, journey) =
            self.orders.remove(&reply.number).expect("each order is answered once");
        let fleet = self.fleets.get_mut(&name).expect("it was ordered");
        fleet.under_way.retain(|&it| Some(it) != journey);
        if journey.is_some()
            && !matches!(reply.result, Err(Rejection::Moved | Rejection::Travelling))
        {
            fleet.zone = reply.zone;
        }
        pay_to_faction(reply.credits, fleet.faction, turn);
        emit_cue_ended(&name, &kind, reply.result.err(), turn);
    }
}

fn set_field(text: &str, galaxy: &Galaxy, turn: &mut Turn) {
    let (path, value) = NetworkPlan::parse_write("", text).expect("it was checked");
    let zone = galaxy.zone_of_device(path, &turn.chart().atlas).expect("it was checked");
    PlayerMail::Write(None, FieldWrite { path: path.into(), value }).send(zone.actor(), turn);
}

fn steer(name: &Name, fleet: &NamedFleet, kind: &str, steering: Steering, turn: &mut Turn) {
    let Some(&journey) = fleet.under_way.last() else {
        return emit_cue_ended(name, kind, Some(Rejection::NoSuchJourney), turn);
    };
    turn.totals().ledger.minted.grants += steering.credits();
    turn.send(journey, Mail::Steer(Box::new(steering)));
}

/// Pays what a fleet earned, or did not spend, to the fleet's faction.
fn pay_to_faction(credits: u64, faction: FactionId, turn: &mut Turn) {
    if credits > 0 {
        turn.send(turn.chart().government(faction), Mail::Payment(credits));
    }
}

fn emit_cue_ended(name: &Name, order: &str, failure: Option<Rejection>, turn: &mut Turn) {
    turn.emit(Event::CueEnded { name: name.clone(), order: order.into(), failure });
}
