//! A zone's state, and the dispatch of all that it receives.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use orrery_kernel::{Id, Sum};
use orrery_model::recipients::{Message, ZoneInput, ZoneMail, ZoneMessage, ZoneTimer};
use orrery_model::{
    Chart, FactionId, Goods, Mail, OwnStandings, PackedShip, Received, Tally, Turn, Vec2, ZoneId,
};
use serde::{Deserialize, Serialize};

use crate::conflict::Conflict;
use crate::context::ZoneContext;
use crate::live::Live;
use crate::orders::ActiveOrder;
use crate::players::PresentPlayers;
use crate::space::Belt;
use crate::space::ZoneLayout;
use crate::space::{Parked, ParkedAt};
use crate::stations::Installation;
use crate::stations::Structure;
use crate::travel::{Departures, ZoneGates, spawn_actor};
use crate::{Station, SystemSettings, ZoneRules};

/// One star system, and the actor that simulates the ships and stations in it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Zone {
    pub(crate) id: ZoneId,
    pub(crate) gates: ZoneGates,
    /// The stations, in the order of the chart's list for the zone.
    pub(crate) stations: Vec<Station>,
    /// The docked ships, and all the other ships too while the zone is off screen.
    pub(crate) parked: BTreeMap<Id, Parked>,
    /// The order that each ship is carrying out.
    #[serde(rename = "errands")]
    pub(crate) active_orders: BTreeMap<Id, ActiveOrder>,
    #[serde(rename = "errands_timed")]
    pub(crate) orders_timed: u32,
    /// The ship and the host of each open request by a pilot to dock, by the number of its order.
    pub(crate) requests: BTreeMap<u32, (Id, Id)>,
    pub(crate) belt: Belt,
    pub(crate) conflict: Conflict,
    /// If the zone must stay live, the point where warships gather.
    pub(crate) pinned: Option<Vec2>,
    pub(crate) live: Option<Box<Live>>,
    #[serde(rename = "patrons")]
    pub(crate) present_players: PresentPlayers,
    #[serde(default)]
    pub(crate) installations: Vec<Installation>,
    #[serde(default)]
    pub(crate) departures: Departures,
    /// The own standings of the players who have any, and have ships here.
    #[serde(default)]
    pub(crate) standings: BTreeMap<Id, OwnStandings>,
    /// The serial number of the next item that the zone's actor makes.
    #[serde(default)]
    pub(crate) items_made: u32,
    #[serde(skip)]
    layout: OnceLock<Arc<ZoneLayout>>,
}

impl Zone {
    pub fn new(id: ZoneId) -> Zone {
        Zone {
            id,
            gates: ZoneGates::default(),
            stations: Vec::new(),
            parked: BTreeMap::new(),
            active_orders: BTreeMap::new(),
            orders_timed: 0,
            requests: BTreeMap::new(),
            belt: Belt::default(),
            conflict: Conflict::default(),
            pinned: None,
            live: None,
            present_players: PresentPlayers::default(),
            installations: Vec::new(),
            departures: Departures::default(),
            standings: BTreeMap::new(),
            items_made: 0,
            layout: OnceLock::new(),
        }
    }

    pub fn id(&self) -> ZoneId {
        self.id
    }

    /// Forgets a system that has been removed. The actor stays, for the next system in its slot.
    pub(crate) fn clear(&mut self) {
        *self = Zone { items_made: self.items_made, ..Zone::new(self.id) };
    }

    /// Takes the id of the system that the chart now has in the zone's slot.
    fn follow_atlas(&mut self, chart: &Chart) {
        if let Some(id) = chart.atlas.zone_of_actor(self.id.actor()).filter(|&id| id != self.id) {
            self.id = id;
            self.layout = OnceLock::new();
        }
    }

    /// Whether the zone holds anything, and so needs a first turn.
    pub fn is_occupied(&self) -> bool {
        self.is_pinned() || self.stations.len() + self.parked.len() + self.fleets().len() > 0
    }

    /// The zone's owner, as the zone last heard from the chart.
    pub fn owner(&self) -> Option<FactionId> {
        self.gates.payee()
    }

    /// The credits that the zone holds: what its yards have been paid in advance, and any takings.
    pub fn credits(&self) -> u64 {
        self.gates.takings() + self.stations.iter().map(Station::deposits).sum::<u64>()
    }

    pub fn add_station(&mut self, station: Station) {
        self.stations.push(station);
    }

    /// Puts a ship adrift. The zone must not be live.
    pub fn add_ship(&mut self, ship: PackedShip, at: Vec2) {
        self.parked.insert(ship.id, Parked { ship, place: ParkedAt::Adrift(at) });
    }

    /// Puts a ship adrift beside the first station, as the world is founded.
    pub fn add_ship_at_station(&mut self, ship: PackedShip, seed: u64, systems: &SystemSettings) {
        /// This clears the hull of any station of the usual size.
        const GAP_M: f64 = 100.0;

        let station = ZoneLayout::of(self.id, seed, systems).station(0).at(0.0).position;
        self.add_ship(ship, station + station.direction() * GAP_M);
    }

    /// Makes the zone live from when it is started.
    pub fn pin(&mut self, rally: Vec2) {
        self.pinned = Some(rally);
    }

    pub fn is_pinned(&self) -> bool {
        self.pinned.is_some()
    }

    pub fn shots_in_flight(&self) -> usize {
        self.live.as_ref().map_or(0, |live| live.scene().projectiles_in_flight())
    }

    /// Every ship that the zone holds. Stations are not ships.
    pub fn ships(&self) -> impl Iterator<Item = (Id, FactionId)> {
        let parked = self.parked.values().map(|Parked { ship, .. }| (ship.id, ship.faction));
        let flying =
            self.live.iter().flat_map(|live| &live.ships).map(|ship| (ship.id, ship.faction));
        parked.chain(flying.filter(|ship| self.station_with_hull(ship.0).is_none()))
    }

    /// Adds every good and item in the zone, whoever has it.
    pub fn count_belongings(&self, goods: &mut Goods, items: &mut Tally) {
        for parked in self.parked.values() {
            parked.ship.belongings().count(goods, items);
        }
        for station in &self.stations {
            goods.add(station.goods());
            for item in station.items() {
                items.include(item.id);
            }
            if let Structure::Packed(hull) = &station.structure {
                hull.belongings().count(goods, items);
            }
        }
        self.count_device_goods(goods);
        if let Some(live) = &self.live {
            for ship in &live.ships {
                ship.belongings().count(goods, items);
            }
            for (_, lot) in live.loose_objects.iter() {
                lot.count(goods, items);
            }
        }
    }

    pub(crate) fn station_with_hull(&self, id: Id) -> Option<usize> {
        self.stations.iter().position(|it| it.flying_hull() == Some(id))
    }

    /// Handles one item of the zone's inbox.
    pub fn receive(&mut self, received: Received, rules: &ZoneRules, turn: &mut Turn) {
        if let Some(message) = ZoneMessage::accept(received, turn) {
            self.handle(message, rules, turn);
        }
        self.gates.keep_sweeping(rules, turn);
    }

    fn handle(&mut self, message: ZoneMessage, rules: &ZoneRules, turn: &mut Turn) {
        match message {
            Message::Start => self.with_context(rules, turn, |zone, context, turn| {
                let new_id = &mut || turn.new_id();
                zone.follow_chart(context, new_id);
                zone.repin(zone.is_pinned(), context, new_id);
            }),
            Message::Input(input) => self.with_context(rules, turn, |zone, context, turn| {
                zone.handle_input(input, context, &mut || turn.new_id());
            }),
            Message::Timer(timer) => self.handle_timer(timer, rules, turn),
            Message::Mail { from, mail } => self.handle_mail(from, mail, rules, turn),
            Message::PlayerMail { from, mail } => {
                self.with_context(rules, turn, |zone, context, turn| {
                    zone.handle_player_mail(from, mail, context, turn);
                })
            }
            // The journey had ended before this mail reached it.
            Message::Returned {
                mail: Mail::Sweep | Mail::Intercept(_) | Mail::FledToGate, ..
            } => {}
            Message::Returned { mail: Mail::Embark(ships), .. } if ships.is_err() => {}
            Message::Returned { to, mail } => turn.put_in_lost_property(to, mail),
        }
    }

    fn handle_input(
        &mut self,
        input: ZoneInput,
        context: &mut ZoneContext,
        new_id: &mut dyn FnMut() -> Id,
    ) {
        match input {
            ZoneInput::Pin(is_pinned) => self.repin(is_pinned, context, new_id),
            ZoneInput::Dilate { factor, ticks } => self.dilate(factor, ticks, context),
            ZoneInput::Act(action) => {
                let (command_id, command) = *action;
                self.queue_action(command_id, command, context);
            }
            ZoneInput::Controls(batch) => self.queue_controls(&batch, context),
        }
    }

    fn handle_timer(&mut self, timer: ZoneTimer, rules: &ZoneRules, turn: &mut Turn) {
        match timer {
            ZoneTimer::Step => self.with_context(rules, turn, |zone, context, _| {
                zone.step_if_due(context);
            }),
            ZoneTimer::ActiveOrder { ship, serial } => {
                self.with_context(rules, turn, |zone, context, _| {
                    zone.handle_order_timer(ship, serial, context);
                })
            }
            ZoneTimer::Rebuild(station) => self.with_context(rules, turn, |zone, context, turn| {
                zone.rebuild(station as usize, turn.new_id(), context);
            }),
            ZoneTimer::Station(station) => self.with_context(rules, turn, |zone, context, turn| {
                zone.wake_station(station as usize, context, &mut || turn.new_id());
            }),
            ZoneTimer::Conflict => self.with_context(rules, turn, |_, context, _| {
                context.output.needs_review = true;
            }),
            ZoneTimer::Sweep => self.with_context(rules, turn, |zone, context, _| {
                zone.sweep(context);
            }),
            // This timer only causes a turn. `work_devices` runs after the whole inbox.
            ZoneTimer::Devices => {}
        }
    }

    fn handle_mail(&mut self, from: Id, mail: ZoneMail, rules: &ZoneRules, turn: &mut Turn) {
        match mail {
            // Most mail is about fleets that pass through, which is handled without a context.
            ZoneMail::FleetEntered(faction) => {
                self.list_fleet(from, turn.now());
                if let Some(faction) = faction {
                    self.try_to_intercept(from, faction, rules, turn);
                }
            }
            ZoneMail::FleetLeft(toll) => {
                self.gates.unlist(from);
                if toll > 0 {
                    self.log_toll(from, toll, turn);
                    self.with_context(rules, turn, |zone, context, _| {
                        zone.collect_toll(toll, context);
                    })
                }
            }
            ZoneMail::ReadyToJump => self.with_context(rules, turn, |zone, context, _| {
                zone.embark(from, context);
            }),
            ZoneMail::Order(order) => self.with_context(rules, turn, |zone, context, turn| {
                zone.obey(*order, context, &mut |id, spec| spawn_actor(id, spec, turn));
            }),
            ZoneMail::Reply(reply) => self.with_context(rules, turn, |zone, context, _| {
                zone.handle_docking_reply(&reply, context);
            }),
            ZoneMail::Arrival(arrival) => self.with_context(rules, turn, |zone, context, _| {
                zone.take_in(from, *arrival, context);
            }),
            ZoneMail::AskReport(station) => self.with_context(rules, turn, |zone, context, _| {
                zone.report_on(station, from, context);
            }),
            ZoneMail::ChartChanged => {
                self.follow_atlas(turn.chart());
                self.with_context(rules, turn, |zone, context, turn| {
                    zone.follow_chart(context, &mut || turn.new_id());
                    context.output.needs_review = true;
                })
            }
        }
    }

    /// Runs `work` with a new context, reviews the conflict if that is needed, and commits the output.
    /// `work` may use the turn only to make ids and actors.
    fn with_context(
        &mut self,
        rules: &ZoneRules,
        turn: &mut Turn,
        work: impl FnOnce(&mut Zone, &mut ZoneContext, &mut Turn),
    ) {
        let mut context = ZoneContext::of(self.id, rules, turn);
        if let Some(live) = &mut self.live {
            live.rig(&rules.designs);
            context.lag = live.lag();
        }
        work(self, &mut context, turn);
        self.review_if_needed(&mut context, &mut || turn.new_id());
        self.remit(&mut context);
        context.commit(turn);
    }

    /// Reviews the conflict until it is stable. A fight can make the zone live, and the first live
    /// step can end the fight.
    fn review_if_needed(&mut self, context: &mut ZoneContext, new_id: &mut dyn FnMut() -> Id) {
        while context.output.needs_review {
            let awaited_players_fight = self.conflict.awaits_players_fight();
            self.review_conflict(context);
            // What is left of a fight that is no longer flown must now be predicted.
            context.output.needs_review =
                awaited_players_fight && !self.conflict.awaits_players_fight();
            if self.update_detail_level(context, new_id) {
                self.step_if_due(context);
            }
        }
    }

    pub(crate) fn layout(&self, context: &ZoneContext) -> Arc<ZoneLayout> {
        let derive = || ZoneLayout::of(self.id, context.seed, &context.rules.systems).into();
        self.layout.get_or_init(derive).clone()
    }

    pub(crate) fn repin(
        &mut self,
        is_pinned: bool,
        context: &mut ZoneContext,
        new_id: &mut dyn FnMut() -> Id,
    ) {
        self.pinned = is_pinned.then(|| self.pinned.unwrap_or(context.rules.systems.rally()));
        self.update_detail_level(context, new_id);
        // This does not wait for the step's timer, which an operator may have dropped.
        self.step_if_due(context);
        context.output.needs_review = true;
    }

    /// Puts ships into space, whether the zone is live or not.
    pub(crate) fn set_adrift(
        &mut self,
        ships: Vec<PackedShip>,
        near: Vec2,
        context: &mut ZoneContext,
    ) {
        match &mut self.live {
            Some(live) => {
                if let Some(ship) = ships.first() {
                    self.conflict.note_arrival(ship.faction, near, context);
                }
                live.launch(ships, near, context)
            }
            None => {
                for ship in ships {
                    self.add_ship(ship, near);
                }
            }
        }
    }

    /// The live state. Panics if the zone is off screen.
    pub(crate) fn live(&mut self) -> &mut Live {
        self.live.as_mut().expect("the zone is live")
    }
}
