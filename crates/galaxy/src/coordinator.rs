//! Routes warp orders and docking requests, issues strategic ticks, and publishes the chart.

mod growth;
mod stations;
mod upgrading;

use std::collections::{BTreeMap, BTreeSet};

use orrery_kernel::{Id, Tick};
use orrery_model::recipients::{CoordinatorMail, CoordinatorMessage, CoordinatorTimer, Message};
use orrery_model::{
    Chart, ChartRequest, ChartUpdate, CommandOutput, Event, FactionId, Mail, Order, OrderKind,
    Received, Rejection, Security, Standing, Takeover, Timer, TransferCause, Turn, ZoneId,
    player_behind,
};
use serde::{Deserialize, Serialize};

use self::growth::Growth;
use self::upgrading::UpgradeProgress;
use crate::{Galaxy, Settings};

/// The one actor that changes the chart. Its record of wars and of changes of owner runs ahead of
/// the chart, because an update takes a mail delay.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Coordinator {
    /// The changes that the scenario has scheduled, last first.
    pub(crate) script: Vec<(Tick, ChartRequest)>,
    /// The wars, each with the side that has offered peace, if one has.
    #[serde(serialize_with = "orrery_kernel::codec::pairs_in_json")]
    wars: BTreeMap<[FactionId; 2], Option<FactionId>>,
    /// The zones' new owners that have been published, and that the chart may not show yet.
    #[serde(default)]
    new_owners: BTreeMap<ZoneId, FactionId>,
    fallen: BTreeSet<FactionId>,
    /// The zones that have armed ships.
    armed: BTreeSet<Id>,
    /// Until this tick, a zone that reports armed ships may have missed the latest war or peace.
    relations_settle: Tick,
    /// The last keeper that was published for each zone, which the chart may not show yet.
    #[serde(default)]
    keepers: BTreeMap<ZoneId, Option<Id>>,
    #[serde(default)]
    growth: Growth,
    #[serde(default)]
    upgrade: UpgradeProgress,
}

fn pair(a: FactionId, b: FactionId) -> [FactionId; 2] {
    [a.min(b), a.max(b)]
}

/// Publishes an update, with an event that is dated when the update takes effect.
fn publish_with_event(update: ChartUpdate, event: Option<Event>, turn: &mut Turn) {
    turn.publish(update);
    if let Some(event) = event {
        turn.emit_at(turn.delivery(), event);
    }
}

impl Coordinator {
    /// Records a war, and returns the update that begins it. Returns `None` if the two are at war
    /// already.
    pub(crate) fn begin_war(&mut self, a: FactionId, b: FactionId) -> Option<ChartUpdate> {
        let is_new = self.wars.insert(pair(a, b), None).is_none();
        is_new.then_some(ChartUpdate::Relations { between: [a, b], standing: Standing::Hated })
    }

    pub(crate) fn receive(&mut self, received: Received, galaxy: &Galaxy, turn: &mut Turn) {
        let settings = galaxy.settings();
        let Some(message) = CoordinatorMessage::accept(received, turn) else { return };
        match message {
            Message::Start => {
                self.follow_script(turn);
                galaxy.services().start_all(turn);
                if settings.economy.ships > 0 {
                    // The first strategic tick comes once the stations and corporations have been
                    // heard from.
                    turn.set_timer(turn.delivery().after(1), Timer::StrategicTick);
                }
            }
            Message::Timer(CoordinatorTimer::Upgrade) => self.follow_upgrade(galaxy, turn),
            Message::Timer(CoordinatorTimer::Script) => self.follow_script(turn),
            Message::Timer(CoordinatorTimer::StrategicTick) => self.strategic_tick(settings, turn),
            Message::Mail { mail: CoordinatorMail::ChartRequest(request), .. } => match *request {
                ChartRequest::Game(command_id, change) => {
                    self.change_world(command_id, change, settings, turn)
                }
                request => self.enact(request, turn),
            },
            Message::Mail { mail: CoordinatorMail::Order(order), .. } => {
                match clear(&order, turn.chart()) {
                    Ok(()) => turn.send(order.zone.actor(), Mail::Order(order)),
                    Err(rejection) => {
                        let (issuer, reply) =
                            order.order_id.reply(order.zone, Err(rejection), order.credits);
                        turn.send(issuer, reply);
                    }
                }
            }
            Message::Mail { from, mail: CoordinatorMail::Armed(false) } => {
                _ = self.armed.remove(&from)
            }
            Message::Mail { from, mail: CoordinatorMail::Armed(true) } => {
                self.armed.insert(from);
                if turn.now() < self.relations_settle {
                    turn.send(from, Mail::ChartChanged);
                }
            }
            Message::Returned { to, mail } => turn.put_in_lost_property(to, mail),
        }
    }

    /// Enacts each scheduled change one mail delay early, so that it takes effect on time.
    fn follow_script(&mut self, turn: &mut Turn) {
        while let Some((_, request)) = self.script.pop_if(|line| line.0 <= turn.prompt_delivery()) {
            self.enact(request, turn);
        }
        if let Some(&(Tick(next), _)) = self.script.last() {
            turn.set_timer(Tick(next - turn.tick_rate().mail_delay_ticks), Timer::Script);
        }
    }

    fn strategic_tick(&mut self, settings: &Settings, turn: &mut Turn) {
        let chart = turn.chart();
        if let Some(until) = chart.downtime.economy_waits(turn.now()) {
            return turn.set_timer(until, Timer::StrategicTick);
        }
        for faction in chart.faction_ids() {
            turn.send(chart.government(faction), Mail::StrategicTick);
            if chart.factions[faction.index()].systems > 0 {
                self.fallen.remove(&faction);
            } else if self.fallen.insert(faction) {
                turn.emit(Event::FactionFell { faction: chart.faction_name(faction) });
            }
        }
        turn.set_timer(turn.in_seconds(settings.galaxy.strategic_tick.0), Timer::StrategicTick);
    }

    fn enact(&mut self, request: ChartRequest, turn: &mut Turn) {
        let chart = turn.chart();
        self.forget_what_is_charted(chart);
        let is_held = |zone, by| {
            self.growth.is_open(zone, chart)
                && !self.new_owners.contains_key(&zone)
                && chart.owner(zone) == by
        };
        let name = |faction| chart.faction_name(faction);
        match request {
            ChartRequest::War { by, on, is_coalition }
                if !self.wars.contains_key(&pair(by, on)) =>
            {
                let war = self.begin_war(by, on).expect("there was none");
                self.change_relations(
                    war,
                    Some(Event::WarDeclared { by: name(by), on: name(on), is_coalition }),
                    turn,
                );
            }
            ChartRequest::OfferPeace { by, to } if !self.growth.is_lasting_war(pair(by, to)) => {
                if self.wars.get_mut(&pair(by, to)).and_then(|offer| offer.replace(by)) == Some(to)
                {
                    self.make_peace([to, by], Standing::Neutral, turn);
                }
            }
            ChartRequest::Conquer { zone, from, to }
                if is_held(zone, Some(from)) && self.wars.contains_key(&pair(from, to)) =>
            {
                self.hand_over(zone, to, Takeover::Siege, turn)
            }
            ChartRequest::Revolt { zone, from, to } if is_held(zone, Some(from)) => {
                self.hand_over(zone, to, Takeover::Revolt, turn)
            }
            ChartRequest::Found(site)
                if is_held(site.zone, None) || is_held(site.zone, Some(site.owner)) =>
            {
                self.found_station(site, turn);
            }
            ChartRequest::GrantGates { command_id, zone, keeper: Some((_, faction)) }
                if !is_held(zone, Some(faction)) =>
            {
                command_id.answer(Err(Rejection::NotYourGate.into()), turn)
            }
            ChartRequest::GrantGates { command_id, zone, keeper } => {
                let player = keeper.map(|(player, _)| player);
                self.enact(ChartRequest::Announce(ChartUpdate::Keeper { zone, player }), turn);
                command_id.answer(Ok(CommandOutput::Done), turn);
            }
            ChartRequest::Siege { zone, against, by } if is_held(zone, Some(against)) => {
                self.enact(ChartRequest::Announce(ChartUpdate::Siege { zone, by }), turn)
            }
            ChartRequest::Announce(ChartUpdate::Keeper { zone, .. })
                if self.new_owners.contains_key(&zone) => {}
            ChartRequest::Announce(update @ ChartUpdate::Keeper { zone, player }) => {
                let cause = player.map_or(TransferCause::Taking, |_| TransferCause::Grant);
                let event = self.change_keeper(zone, player, chart.owner(zone), cause, chart);
                publish_with_event(update, event, turn);
            }
            ChartRequest::ReleaseStationsOf(player) => self.release_stations_of(player, turn),
            ChartRequest::Announce(ChartUpdate::StationKeeper { station, player }) => {
                self.change_station_keeper(station, player, turn)
            }
            ChartRequest::Announce(update)
                if update.claimed_zone().is_some_and(|it| !self.growth.is_open(it, chart)) => {}
            ChartRequest::Announce(update) => {
                let event = describe(&update, chart);
                publish_with_event(update, event, turn);
            }
            ChartRequest::Game(..) => unreachable!("`receive` takes those, and no script has any"),
            ChartRequest::War { .. }
            | ChartRequest::OfferPeace { .. }
            | ChartRequest::Conquer { .. }
            | ChartRequest::Revolt { .. }
            | ChartRequest::Siege { .. }
            | ChartRequest::Found(_) => {}
        }
    }

    /// Drops the records of the updates that the chart now shows.
    fn forget_what_is_charted(&mut self, chart: &Chart) {
        self.new_owners.retain(|&zone, &mut owner| chart.owner(zone) != Some(owner));
        self.growth.forget_what_is_charted(chart);
    }

    /// The faction that has a zone once all that has been published has taken effect.
    fn owner_of(&self, zone: ZoneId, chart: &Chart) -> Option<FactionId> {
        self.new_owners.get(&zone).copied().or(chart.owner(zone))
    }

    fn make_peace(&mut self, [by, with]: [FactionId; 2], standing: Standing, turn: &mut Turn) {
        self.wars.remove(&pair(by, with));
        let chart = turn.chart();
        let event = Event::PeaceMade { by: chart.faction_name(by), with: chart.faction_name(with) };
        self.change_relations(
            ChartUpdate::Relations { between: [with, by], standing },
            Some(event),
            turn,
        );
    }

    fn change_relations(&mut self, update: ChartUpdate, event: Option<Event>, turn: &mut Turn) {
        publish_with_event(update, event, turn);
        self.relations_settle = turn.end_of_stale_mail();
        for &zone in &self.armed {
            turn.send(zone, Mail::ChartChanged);
        }
    }

    /// Records a zone's new keeper, and returns the event if that is a change. Gates without a keeper
    /// are the government's. `owner` is the faction that has the zone from now on.
    fn change_keeper(
        &mut self,
        zone: ZoneId,
        keeper: Option<Id>,
        owner: Option<FactionId>,
        cause: TransferCause,
        chart: &Chart,
    ) -> Option<Event> {
        let former = self.keepers.get(&zone).copied().unwrap_or(chart.claim(zone).keeper);
        if former == keeper {
            return None;
        }
        self.keepers.insert(zone, keeper);
        let government = |faction| chart.government(faction);
        Some(Event::GatesTransferred {
            giver: former.or(chart.owner(zone).map(government)),
            receiver: keeper.or(owner.map(government)),
            cause,
            zone: chart.zone_name(zone),
        })
    }

    fn hand_over(&mut self, zone: ZoneId, owner: FactionId, cause: Takeover, turn: &mut Turn) {
        let chart = turn.chart();
        let at = turn.delivery();
        self.new_owners.insert(zone, owner);
        let from = chart.owner(zone).map(|it| chart.faction_name(it));
        let to = chart.faction_name(owner);
        turn.totals().activity.conquests += u64::from(from.is_some());
        let event = Event::OwnerChanged { zone: chart.zone_name(zone), from, to, cause };
        let conquered = (cause == Takeover::Siege).then_some(at);
        publish_with_event(ChartUpdate::Owner { zone, owner, conquered }, Some(event), turn);
        if let Some(lost) =
            self.change_keeper(zone, None, Some(owner), TransferCause::Takeover, chart)
        {
            turn.emit_at(at, lost);
        }
        self.release_stations(zone, owner, turn);
        turn.send(zone.actor(), Mail::ChartChanged);
    }
}

fn describe(update: &ChartUpdate, chart: &Chart) -> Option<Event> {
    let system = |zone| chart.zone_name(zone);
    let name = |faction| chart.faction_name(faction);
    Some(match *update {
        ChartUpdate::Toll { faction, credits } => {
            Event::TollSet { faction: name(faction), credits }
        }
        ChartUpdate::Blockade { zone, by: Some(by) } => {
            Event::BlockadeBegun { zone: system(zone), by: name(by) }
        }
        ChartUpdate::Blockade { zone, by: None } => Event::BlockadeLifted { zone: system(zone) },
        ChartUpdate::Siege { zone, by: Some(by) } => {
            Event::SiegeBegun { zone: system(zone), by: name(by) }
        }
        ChartUpdate::Siege { zone, by: None } => Event::SiegeLifted { zone: system(zone) },
        ChartUpdate::Relations { .. }
        | ChartUpdate::GateToll { .. }
        | ChartUpdate::Keeper { .. }
        | ChartUpdate::KeepersToll { .. }
        | ChartUpdate::Owner { .. }
        | ChartUpdate::Station(_)
        | ChartUpdate::Warships { .. }
        | ChartUpdate::Outage(_)
        | ChartUpdate::System { .. }
        | ChartUpdate::Jumps { .. }
        | ChartUpdate::Closing { .. }
        | ChartUpdate::Removal(_)
        | ChartUpdate::Faction(..)
        | ChartUpdate::StationKeeper { .. }
        | ChartUpdate::Docking { .. } => return None,
    })
}

/// Checks an order against the chart, in constant time. The search for a route is left to the
/// journey.
fn clear(order: &Order, chart: &Chart) -> Result<(), Rejection> {
    let cluster = |zone| chart.atlas.has(zone).then(|| chart.atlas.system(zone).cluster);
    // The ship may be a player's, whose own standing only its zone knows.
    let issuer = order.order_id.issuer;
    let is_left_to_zone = player_behind(issuer).is_some() || issuer == order.zone.actor();
    let here = cluster(order.zone).ok_or(Rejection::Moved)?;
    match order.task {
        OrderKind::Warp { to, .. } if cluster(to) != Some(here) => Err(Rejection::NoRoute),
        OrderKind::PlayerWarp(ref it) if cluster(it.to) != Some(here) => Err(Rejection::NoRoute),
        OrderKind::Dock { station, .. } => match chart.stations.get(station.0 as usize) {
            Some(site) if site.zone != order.zone => Err(Rejection::NoSuchStation),
            Some(_) if is_left_to_zone || chart.may_dock(order.faction, station) => Ok(()),
            Some(_) => Err(Rejection::NoClearance),
            None => Err(Rejection::NoSuchStation),
        },
        OrderKind::Board { owner, .. }
            if !is_left_to_zone
                && !Security::Open.lets_dock(chart.standing(owner, order.faction)) =>
        {
            Err(Rejection::NoClearance)
        }
        OrderKind::Warp { .. } | OrderKind::PlayerWarp(_) | OrderKind::Board { .. } => Ok(()),
        // These need no clearance, and normally go straight to their zone.
        OrderKind::Undock { .. }
        | OrderKind::Repair { .. }
        | OrderKind::Load { .. }
        | OrderKind::Unload { .. }
        | OrderKind::Release { .. }
        | OrderKind::Mine { .. }
        | OrderKind::Survey { .. }
        | OrderKind::Tow { .. }
        | OrderKind::Patrol { .. }
        | OrderKind::Visit { .. }
        | OrderKind::Build { .. }
        | OrderKind::Retire { .. }
        | OrderKind::RideAlong { .. } => Ok(()),
    }
}
