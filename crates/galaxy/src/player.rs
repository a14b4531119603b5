//! A player: its credits, where its ships are, and whether it is there to fly them.
//!
//! A deleted player ends once it has no ships and no open orders. If mail still comes for it, an
//! empty deleted player takes its place for that turn, so no other actor need know that it has
//! gone.

mod belongings;
mod commands;
mod jobs;
mod offers;
mod orders;
mod reviews;

use std::collections::{BTreeMap, BTreeSet};

use crate::director::TIMELINE_CLIENT;
use orders::OpenOrder;
use orrery_kernel::{Id, Tick};
use orrery_model::recipients::{
    Message, OwnerMail, PlayerInput, PlayerMailToPlayer, PlayerMessage, PlayerTimer,
};
use orrery_model::sight::{AccountUpdate, OwnedShip, PlayerState};
use orrery_model::{
    Assets, ChartRequest, ChartUpdate, CommandId, CommandOutput, CommandResult, DIRECTOR, Event,
    FactionId, Json, Mail, Name, PlayerAdminOp, PlayerCommand, PlayerMail, Presence, Received,
    Rejection, ShipChange, ShipHolder, Standing, Timer, TransferCause, Turn, Visitor, ZoneId,
};
use reviews::Reviews;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Galaxy;
use crate::receipts::Receipts;
use crate::transfers::log_credits;

const FORMER_SHIPS_KEPT: usize = 64;
/// A deleted player stays this long, so that its clients hear the results of their last commands.
const LINGERS_S: f64 = 10.0;
/// The limit for grants. It is low enough that the credits of all players together cannot overflow.
const MAX_CREDITS: u64 = 1_000_000_000_000;

/// The actor of one player's account.
#[derive(Clone, Serialize, Deserialize)]
pub struct Player {
    #[serde(rename = "portfolio")]
    pub(crate) player_state: PlayerState,
    /// A number that rises whenever `player_state` may have changed.
    revision: u32,
    pub(crate) receipts: Receipts<64>,
    is_connected: bool,
    grace_ends: Tick,
    /// The zones that were last told that the player is not absent, and the presence that they were
    /// told of.
    told: (BTreeSet<ZoneId>, Presence),
    /// The orders that have not been answered, by number.
    orders: BTreeMap<u32, OpenOrder>,
    orders_given: u32,
    /// Once the player is deleted, its actor ends no sooner than this.
    #[serde(default)]
    lingers_until: Tick,
    /// What is set aside for each of the player's own offers.
    #[serde(default)]
    pub(crate) offered: BTreeMap<Id, Assets>,
    #[serde(default)]
    reviews: Reviews,
    /// The zones that know the player's own standings as they are.
    #[serde(default)]
    zones_with_standings: BTreeSet<ZoneId>,
}

impl Player {
    pub fn state(&self) -> &PlayerState {
        &self.player_state
    }
    pub(crate) fn new(name: Name, faction: FactionId) -> Player {
        let player_state = PlayerState {
            name,
            faction,
            corporation: None,
            credits: 0,
            is_banned: false,
            is_deleted: false,
            kicks: 0,
            presence: Presence::Absent,
            ships: BTreeMap::new(),
            former_ships: Default::default(),
            jobs: BTreeMap::new(),
            standings: BTreeMap::new(),
            hangars: BTreeMap::new(),
            offers: BTreeMap::new(),
        };
        Player {
            player_state,
            revision: 0,
            receipts: Receipts::default(),
            is_connected: false,
            grace_ends: Tick(0),
            told: Default::default(),
            orders: BTreeMap::new(),
            orders_given: 0,
            lingers_until: Tick(0),
            offered: BTreeMap::new(),
            reviews: Reviews::default(),
            zones_with_standings: BTreeSet::new(),
        }
    }

    /// The stand-in for a deleted player whose actor has ended.
    pub(crate) fn deleted() -> Player {
        let mut player = Player::new(Name::default(), FactionId(0));
        player.player_state.is_deleted = true;
        player
    }

    pub(crate) fn account_update(&self, told: &mut u64) -> Option<AccountUpdate> {
        self.receipts.account_update(Some((&self.player_state, self.revision)), told)
    }

    pub(crate) fn receive(&mut self, received: Received, galaxy: &Galaxy, turn: &mut Turn) {
        let message = PlayerMessage::accept(received, turn);
        // Most mail is the result of an action, which changes only the receipts.
        if !matches!(
            message,
            Some(Message::PlayerMail { mail: PlayerMailToPlayer::Settled(..), .. })
        ) {
            self.revision = self.revision.wrapping_add(1);
        }
        let Some(message) = message else { return };
        match message {
            Message::Start => {
                self.player_state.credits = galaxy.settings().players.credits;
                turn.totals().ledger.minted.grants += self.player_state.credits;
                let credits = self.player_state.credits;
                log_credits(TransferCause::Enrolment, None, Some(turn.id()), credits, turn);
                PlayerMail::Enlist.send(turn.chart().government(self.player_state.faction), turn);
            }
            Message::Input(PlayerInput::PlayerCommand(input)) => {
                let (mut command_id, command) = *input;
                command_id.tick = turn.now();
                self.take_command(Some(command_id), command, galaxy, turn);
            }
            Message::Timer(PlayerTimer::Lapse) => {
                self.end_jobs(|it, now| it.deadline <= now, Rejection::TooSlow, turn);
                self.end_lapsed_offers(turn);
                self.give_up_late_review(galaxy, turn);
            }
            Message::PlayerMail { from, mail } => self.handle_player_mail(from, mail, galaxy, turn),
            Message::Mail { mail, .. } => match mail {
                OwnerMail::Reply(reply) => self.hear(*reply, turn),
                OwnerMail::Payment(credits) => self.player_state.credits += credits,
                OwnerMail::ShipLost(ship) => self.lose(ship, turn),
                // The player's clients learn of these from events.
                OwnerMail::Halted(_) | OwnerMail::ShipRouted(_) => {}
            },
            Message::Returned { to, mail } => self.take_back(to, mail, turn),
        }
        if self.player_state.is_deleted {
            let credits = std::mem::take(&mut self.player_state.credits);
            turn.totals().ledger.spent.withdrawals += credits;
            log_credits(TransferCause::Taking, Some(turn.id()), None, credits, turn);
        }
    }

    /// Gives a command its result: as a receipt for a client, or by mail for the timeline.
    fn settle(&mut self, command_id: CommandId, result: CommandResult, turn: &mut Turn) {
        match command_id.client {
            TIMELINE_CLIENT => PlayerMail::Settled(command_id, result).send(DIRECTOR, turn),
            _ => self.receipts.issue(command_id, result),
        }
    }

    fn as_visitor(&self, turn: &Turn) -> Visitor<'_> {
        let own = &self.player_state;
        Visitor { faction: own.faction, player: Some(turn.id()), standings: Some(&own.standings) }
    }

    /// Refunds and refuses a steering that came back because its journey had ended. No other mail of
    /// a player should come back, so any that does goes to lost property.
    fn take_back(&mut self, to: Id, returned: Mail, turn: &mut Turn) {
        if let Mail::PlayerMail(mail) = &returned
            && let PlayerMail::Steer(command_id, steering) = &**mail
        {
            self.player_state.credits += steering.credits();
            self.settle(*command_id, Err(Rejection::NoSuchJourney.into()), turn);
        } else {
            turn.put_in_lost_property(to, returned);
        }
    }

    fn handle_player_mail(
        &mut self,
        from: Id,
        mail: PlayerMailToPlayer,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) {
        match mail {
            PlayerMailToPlayer::Settled(command_id, result) => {
                self.settle(command_id, result, turn)
            }
            PlayerMailToPlayer::Begun(number) => self.note_begun(number, turn),
            PlayerMailToPlayer::Moved { ship, design, to } => {
                let new = OwnedShip {
                    design,
                    holder: to,
                    fleet: None,
                    since: turn.now(),
                    spooling_for: None,
                };
                let owned = self.player_state.ships.entry(ship).or_insert(new);
                owned.holder = to;
                owned.spooling_for = None;
                if self.player_state.is_deleted {
                    remove_ship(ship, to, turn);
                }
            }
            PlayerMailToPlayer::SpoolingUp { ship, journey } => {
                self.player_state
                    .ships
                    .entry(ship)
                    .and_modify(|it| it.spooling_for = Some(journey));
            }
            PlayerMailToPlayer::Sold { station, good, origins } => {
                self.count_sale(station, &good, origins, galaxy, turn)
            }
            PlayerMailToPlayer::AtGate { ship, to } => {
                self.take_command(None, PlayerCommand::Jump(ship, to), galaxy, turn)
            }
            PlayerMailToPlayer::Command(command_id, text) => {
                let command_id = CommandId { account: turn.id(), ..command_id };
                self.take_command(Some(command_id), PlayerCommand::Text(text, None), galaxy, turn)
            }
            PlayerMailToPlayer::Reviewed(number, verdict) => {
                self.hear_review(number, verdict, galaxy, turn)
            }
            PlayerMailToPlayer::PlayersFound { command_id, players, command } => {
                if let Err(rejection) =
                    self.execute_for(command_id, command, &players, galaxy, turn)
                {
                    self.settle(command_id, Err(rejection.into()), turn);
                }
            }
            PlayerMailToPlayer::Collected(collection, result) => {
                self.finish_collection(*collection, result, galaxy, turn)
            }
            PlayerMailToPlayer::Deliver(delivery) => self.take_delivery(delivery, turn),
            PlayerMailToPlayer::Offered { command_id, offer, terms } => {
                self.hear_offer(command_id, offer, *terms, turn)
            }
            PlayerMailToPlayer::OfferAccepted { command_id, offer, payment } => {
                self.hand_over_offered(command_id, offer, payment, turn)
            }
            PlayerMailToPlayer::OfferCancelled(offer) => self.hear_cancellation(offer, turn),
            PlayerMailToPlayer::FirstOrder(ship, order) => {
                self.give_first_order(ship, order, galaxy, turn)
            }
            PlayerMailToPlayer::Connected(is_connected) => {
                self.is_connected = is_connected;
                self.grace_ends = turn.in_seconds(galaxy.settings().players.grace.0);
                if !is_connected {
                    turn.set_timer(self.grace_ends, Timer::Lapse);
                }
            }
            PlayerMailToPlayer::AdminOp(command_id, admin_op) => {
                command_id.answer(self.apply_admin_op(admin_op, turn), turn)
            }
            PlayerMailToPlayer::Delete => self.delete(turn),
            PlayerMailToPlayer::JobTaken(command_id, job) => {
                self.accept_job(command_id, job, galaxy, turn);
                if self.player_state.is_deleted {
                    // A stand-in does not know its faction, and must give the job back to the right board.
                    let chart = turn.chart();
                    let faction = chart.faction_ids().find(|&it| chart.government(it) == from);
                    self.player_state.faction = faction.expect("a job comes from a government");
                    self.end_jobs(|_, _| true, Rejection::Cancelled, turn);
                }
            }
        }
    }

    fn apply_admin_op(&mut self, admin_op: PlayerAdminOp, turn: &mut Turn) -> CommandResult {
        let own = &mut self.player_state;
        let ledger = &mut turn.totals().ledger;
        match admin_op {
            PlayerAdminOp::Kick => own.kicks += 1,
            PlayerAdminOp::Ban(is_banned) => own.is_banned = is_banned,
            PlayerAdminOp::Grant(credits) if credits > MAX_CREDITS.saturating_sub(own.credits) => {
                return Err(Rejection::OverLimit.into());
            }
            PlayerAdminOp::Grant(credits) => {
                own.credits += credits;
                ledger.minted.grants += credits;
                log_credits(TransferCause::Grant, None, Some(turn.id()), credits, turn);
            }
            PlayerAdminOp::Take(credits) => {
                own.credits = own.credits.checked_sub(credits).ok_or(Rejection::NoCredits)?;
                ledger.spent.withdrawals += credits;
                log_credits(TransferCause::Taking, Some(turn.id()), None, credits, turn);
            }
            PlayerAdminOp::Delete => self.delete(turn),
            PlayerAdminOp::SetStanding(faction, standing) => {
                self.set_standing(faction, standing, turn)
            }
            PlayerAdminOp::Describe => {
                return Ok(CommandOutput::Data(Box::new(self.describe(turn))));
            }
        }
        Ok(CommandOutput::Done)
    }

    fn set_standing(&mut self, faction: FactionId, standing: Option<Standing>, turn: &mut Turn) {
        let standings = &mut self.player_state.standings;
        match standing {
            Some(standing) => standings.insert(faction, standing),
            None => standings.remove(&faction),
        };
        for zone in &self.zones_with_standings {
            PlayerMail::Standings(standings.clone()).send(zone.actor(), turn);
        }
        turn.emit(Event::StandingSet {
            faction: turn.chart().faction_name(faction),
            other: None,
            player: Some(turn.id()),
            standing: standing.map(|it| it.name().into()),
        });
    }

    /// The answer to a service's `player` query.
    fn describe(&self, turn: &Turn) -> Json {
        let own = &self.player_state;
        let chart = turn.chart();
        let holding = |(&ship, owned): (&Id, &OwnedShip)| {
            let zone = self.zone_of(ship).ok().map(|zone| chart.zone_name(zone));
            json!({"ship": ship, "design": owned.design, "zone": zone, "journey": owned.journey(), "fleet": owned.fleet})
        };
        let standings =
            own.standings.iter().map(|(&it, standing)| (chart.faction_name(it), standing.name()));
        Json::of(&json!({
            "id": turn.id(),
            "name": own.name,
            "faction": chart.faction_name(own.faction),
            "credits": own.credits,
            "banned": own.is_banned,
            "presence": format!("{:?}", own.presence).to_lowercase(),
            "standings": BTreeMap::from_iter(standings),
            "ships": Vec::from_iter(own.ships.iter().map(holding)),
        }))
    }

    /// Deletes the player, with all that it has. A ship that is on a journey is removed when the
    /// journey ends.
    fn delete(&mut self, turn: &mut Turn) {
        if std::mem::replace(&mut self.player_state.is_deleted, true) {
            return;
        }
        self.player_state.name = Name::default();
        self.lingers_until = turn.in_seconds(LINGERS_S);
        turn.set_timer(self.lingers_until, Timer::Lapse);
        self.end_jobs(|_, _| true, Rejection::Cancelled, turn);
        for (&ship, it) in &self.player_state.ships {
            remove_ship(ship, it.holder, turn);
        }
        self.cancel_all_offers(turn);
        self.empty_hangars(turn);
        self.release_stations(turn);
        let chart = turn.chart();
        for zone in chart.atlas.zones() {
            if chart.claim(zone).keeper == Some(turn.id()) {
                ChartRequest::Announce(ChartUpdate::Keeper { zone, player: None }).issue(turn);
            }
        }
    }

    fn release_stations(&self, turn: &mut Turn) {
        if turn.chart().stations.iter().any(|site| site.keeper == Some(turn.id())) {
            ChartRequest::ReleaseStationsOf(turn.id()).issue(turn);
        }
    }

    fn lose(&mut self, ship: Id, turn: &Turn) {
        let PlayerState { ships, former_ships, .. } = &mut self.player_state;
        former_ships.extend(ships.remove(&ship).map(|it| (ship, it.since, turn.now())));
        former_ships.drain(..former_ships.len().saturating_sub(FORMER_SHIPS_KEPT));
    }

    /// Finishes a turn, after the whole inbox has been handled.
    pub(crate) fn end_turn(&mut self, galaxy: &Galaxy, turn: &mut Turn) {
        self.tell_zones(turn);
        self.tell_standings(turn);
        self.receipts.sweep(turn);
        let holds_nothing =
            self.player_state.ships.is_empty() && self.orders.is_empty() && self.reviews.is_empty();
        if self.player_state.is_deleted && holds_nothing && turn.now() >= self.lingers_until {
            // A station may have been granted just as the player was deleted.
            self.release_stations(turn);
            galaxy.services().forget_player(turn);
            turn.end();
        }
    }

    /// Tells the player's own standings to the zones that have come to hold its ships, and has those
    /// that hold none any more forget them.
    fn tell_standings(&mut self, turn: &mut Turn) {
        let own = &self.player_state;
        if own.standings.is_empty() && self.zones_with_standings.is_empty() {
            return;
        }
        let zones = own.ships.values().filter_map(|it| match it.holder {
            ShipHolder::Zone(zone) if !own.standings.is_empty() => Some(zone),
            ShipHolder::Zone(_) | ShipHolder::Journey(_) => None,
        });
        let before = std::mem::replace(&mut self.zones_with_standings, zones.collect());
        for zone in before.difference(&self.zones_with_standings) {
            PlayerMail::Standings(BTreeMap::new()).send(zone.actor(), turn);
        }
        for zone in self.zones_with_standings.difference(&before) {
            PlayerMail::Standings(own.standings.clone()).send(zone.actor(), turn);
        }
    }

    /// Tells the zones that hold the player's ships whether the player is there, if that has
    /// changed.
    fn tell_zones(&mut self, turn: &mut Turn) {
        let presence = match self.is_connected {
            _ if self.player_state.is_banned || self.player_state.is_deleted => Presence::Absent,
            true => Presence::Present,
            false if turn.now() < self.grace_ends => Presence::Lingering,
            false => Presence::Absent,
        };
        let holders = self.player_state.ships.values().filter(|_| presence != Presence::Absent);
        let zones = holders.filter_map(|it| {
            if let ShipHolder::Zone(zone) = it.holder { Some(zone) } else { None }
        });
        let (before, was) = std::mem::replace(&mut self.told, (zones.collect(), presence));
        for zone in before.difference(&self.told.0) {
            PlayerMail::Presence(Presence::Absent).send(zone.actor(), turn);
        }
        for zone in self.told.0.iter().filter(|it| was != presence || !before.contains(it)) {
            PlayerMail::Presence(presence).send(zone.actor(), turn);
        }
        self.player_state.presence = presence;
    }
}

fn remove_ship(ship: Id, holder: ShipHolder, turn: &mut Turn) {
    if let ShipHolder::Zone(zone) = holder {
        PlayerMail::Change { command_id: None, ship, change: ShipChange::Remove }
            .send(zone.actor(), turn);
    }
}
