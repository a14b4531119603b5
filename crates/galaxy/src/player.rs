//! A player: its credits, where its ships are, and whether it is there to fly them.
//!
//! A deleted player ends once it has no ships and no open orders. If mail still comes for it, an
//! empty deleted player takes its place for that turn, so no other actor need know that it has
//! gone.

mod commands;
mod jobs;
mod orders;

use std::collections::{BTreeMap, BTreeSet};

use orders::OpenOrder;
use orrery_kernel::{Id, Tick};
use orrery_model::recipients::{
    Message, OwnerMail, PlayerInput, PlayerMailToPlayer, PlayerMessage, PlayerTimer,
};
use orrery_model::sight::{AccountUpdate, OwnedShip, PlayerState};
use orrery_model::{
    ChartRequest, ChartUpdate, CommandOutput, CommandResult, FactionId, Mail, Name, PlayerAdminOp,
    PlayerMail, Presence, Received, Rejection, ShipChange, ShipHolder, Timer, TransferCause, Turn,
    ZoneId,
};
use serde::{Deserialize, Serialize};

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
}

impl Player {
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
                if let Some(command_result) =
                    self.execute(command_id, command, galaxy, turn).transpose()
                {
                    self.receipts.issue(command_id, command_result);
                }
            }
            Message::Timer(PlayerTimer::Lapse) => {
                self.end_jobs(|it, now| it.deadline <= now, Rejection::TooSlow, turn)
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

    /// Refunds and refuses a steering that came back because its journey had ended. No other mail of
    /// a player should come back, so any that does goes to lost property.
    fn take_back(&mut self, to: Id, returned: Mail, turn: &mut Turn) {
        if let Mail::PlayerMail(mail) = &returned
            && let PlayerMail::Steer(command_id, steering) = &**mail
        {
            self.player_state.credits += steering.credits();
            self.receipts.issue(*command_id, Err(Rejection::NoSuchJourney.into()));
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
                self.receipts.issue(command_id, result)
            }
            PlayerMailToPlayer::Begun(number) => self.note_begun(number),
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
            PlayerMailToPlayer::AtGate { ship, to } => self.jump(ship, to, turn),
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
        }
        Ok(CommandOutput::Done)
    }

    /// Deletes the player, with its jobs, ships and gates. A ship that is on a journey is removed
    /// when the journey ends.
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
        let chart = turn.chart();
        for zone in chart.atlas.zones() {
            if chart.claim(zone).keeper == Some(turn.id()) {
                ChartRequest::Announce(ChartUpdate::Keeper { zone, player: None }).issue(turn);
            }
        }
    }

    fn lose(&mut self, ship: Id, turn: &Turn) {
        let PlayerState { ships, former_ships, .. } = &mut self.player_state;
        former_ships.extend(ships.remove(&ship).map(|it| (ship, it.since, turn.now())));
        former_ships.drain(..former_ships.len().saturating_sub(FORMER_SHIPS_KEPT));
    }

    /// Finishes a turn, after the whole inbox has been handled.
    pub(crate) fn end_turn(&mut self, turn: &mut Turn) {
        self.tell_zones(turn);
        self.receipts.sweep(turn);
        let holds_nothing = self.player_state.ships.is_empty() && self.orders.is_empty();
        if self.player_state.is_deleted && holds_nothing && turn.now() >= self.lingers_until {
            turn.end();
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
