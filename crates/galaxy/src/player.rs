//! A player: its credits, where its ships are, and whether it is there to fly them.
//!
//! A deleted one ends once it has no ships and no open orders. If mail still comes for it, an empty
//! deleted player takes its place for that turn, so nobody else need know that it has gone.

mod jobs;
mod orders;
mod wishes;

use std::collections::{BTreeMap, BTreeSet};

use orders::Open;
use orrery_kernel::{Id, Tick};
use orrery_model::sight::{Holding, Portfolio, Statement};
use orrery_model::{
    Amendment, Decree, FactionId, Gain, Holder, Input, Mail, Measure, Name, Note, Presence,
    Received, Rejection, ShipChange, Stamp, Timer, Turn, Verdict, ZoneId,
};
use serde::{Deserialize, Serialize};

use crate::Galaxy;
use crate::receipts::Receipts;

const FORMER_SHIPS_KEPT: usize = 64;
/// A deleted player stays this long, so that its clients hear the results of their last commands.
const LINGERS_S: f64 = 10.0;
/// Low enough that the credits of all players together cannot overflow.
const MOST_CREDITS: u64 = 1_000_000_000_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Player {
    pub(crate) portfolio: Portfolio,
    /// Rises whenever that may have changed.
    revision: u32,
    pub(crate) receipts: Receipts<64>,
    is_connected: bool,
    grace_ends: Tick,
    /// The zones that were last told that it is not absent, and what they were told.
    told: (BTreeSet<ZoneId>, Presence),
    /// By number.
    orders: BTreeMap<u32, Open>,
    orders_given: u32,
    /// Ore that it has bought in each system, which is no mining when it is sold back there.
    ore_bought: BTreeMap<(ZoneId, Name), u64>,
    /// Once it is deleted, it ends no sooner than this.
    #[serde(default)]
    lingers_until: Tick,
}

impl Player {
    pub(crate) fn new(name: Name, faction: FactionId) -> Player {
        let portfolio = Portfolio {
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
            portfolio,
            revision: 0,
            receipts: Receipts::default(),
            is_connected: false,
            grace_ends: Tick(0),
            told: Default::default(),
            orders: BTreeMap::new(),
            orders_given: 0,
            ore_bought: BTreeMap::new(),
            lingers_until: Tick(0),
        }
    }

    /// What stands in for a deleted player that has ended.
    pub(crate) fn deleted() -> Player {
        let mut player = Player::new(Name::default(), FactionId(0));
        player.portfolio.is_deleted = true;
        player
    }

    pub(crate) fn statement(&self, told: &mut u64) -> Option<Statement> {
        self.receipts.statement(Some((&self.portfolio, self.revision)), told)
    }

    pub(crate) fn receive(&mut self, received: Received, galaxy: &Galaxy, turn: &mut Turn) {
        // Most mail is the result of an action, which changes nothing else.
        if let Received::Mail { mail: Mail::Note(note), .. } = &received
            && let Note::Settled(stamp, verdict) = **note
        {
            return self.receipts.issue(stamp, verdict);
        }
        self.revision = self.revision.wrapping_add(1);
        match received {
            Received::Start => {
                self.portfolio.credits = galaxy.settings().players.credits;
                turn.totals().ledger.minted.grants += self.portfolio.credits;
                Note::Enlist.send(turn.chart().government(self.portfolio.faction), turn);
            }
            Received::Input(Input::Wish(wish)) => {
                let (stamp, wish) = (Stamp { tick: turn.now(), ..wish.0 }, wish.1);
                if let Some(verdict) = self.grant(stamp, wish, galaxy, turn).transpose() {
                    self.receipts.issue(stamp, verdict);
                }
            }
            Received::Timer(Timer::Lapse) => {
                self.end_jobs(|it, now| it.deadline <= now, Rejection::TooSlow, turn)
            }
            Received::Mail { from, mail: Mail::Note(note) } => self.read(from, *note, galaxy, turn),
            Received::Mail { mail: Mail::Reply(reply), .. } => self.hear(*reply, galaxy, turn),
            Received::Mail { mail: Mail::Payment(credits), .. } => {
                self.portfolio.credits += credits
            }
            Received::Mail { mail: Mail::ShipLost(ship), .. } => self.lose(ship, turn),
            // Its events tell of these.
            Received::Mail { mail: Mail::Halted(_) | Mail::ShipRouted(_), .. }
            | Received::Input(_) => {}
            Received::Returned { mail: Mail::Note(note), .. } => {
                let Note::Steer(stamp, steering) = *note else {
                    unreachable!("only a journey ends")
                };
                self.portfolio.credits += steering.credits();
                self.receipts.issue(stamp, Err(Rejection::NoSuchJourney.into()));
            }
            _ => unreachable!("nothing else is sent to a player"),
        }
        if self.portfolio.is_deleted {
            turn.totals().ledger.spent.withdrawals += std::mem::take(&mut self.portfolio.credits);
        }
    }

    fn read(&mut self, from: Id, note: Note, galaxy: &Galaxy, turn: &mut Turn) {
        match note {
            Note::Begun(number) => self.note_begun(number),
            Note::Moved { ship, design, to } => {
                let new = Holding { design, holder: to, fleet: None, since: turn.now() };
                self.portfolio.ships.entry(ship).or_insert(new).holder = to;
                if self.portfolio.is_deleted {
                    remove(ship, to, turn);
                }
            }
            Note::AtGate { ship, to } => self.jump(ship, to, turn),
            Note::Connected(is_connected) => {
                self.is_connected = is_connected;
                self.grace_ends = turn.in_seconds(galaxy.settings().players.grace.0);
                if !is_connected {
                    turn.set_timer(self.grace_ends, Timer::Lapse);
                }
            }
            Note::Measure(stamp, measure) => stamp.answer(self.submit_to(measure, turn), turn),
            Note::Delete => self.delete(turn),
            Note::JobTaken(stamp, job) => {
                self.undertake(stamp, job, galaxy, turn);
                if self.portfolio.is_deleted {
                    // A stand-in does not know its faction, and must give the job back to the right board.
                    let chart = turn.chart();
                    let faction = chart.faction_ids().find(|&it| chart.government(it) == from);
                    self.portfolio.faction = faction.expect("a job comes from a government");
                    self.end_jobs(|_, _| true, Rejection::Cancelled, turn);
                }
            }
            _ => unreachable!("no other note is sent to a player"),
        }
    }

    fn submit_to(&mut self, measure: Measure, turn: &mut Turn) -> Verdict {
        let (own, ledger) = (&mut self.portfolio, &mut turn.totals().ledger);
        match measure {
            Measure::Kick => own.kicks += 1,
            Measure::Ban(is_banned) => own.is_banned = is_banned,
            Measure::Grant(credits) if credits > MOST_CREDITS.saturating_sub(own.credits) => {
                return Err(Rejection::OverLimit.into());
            }
            Measure::Grant(credits) => {
                own.credits += credits;
                ledger.minted.grants += credits;
            }
            Measure::Take(credits) => {
                own.credits = own.credits.checked_sub(credits).ok_or(Rejection::NoCredits)?;
                ledger.spent.withdrawals += credits;
            }
            Measure::Delete => self.delete(turn),
        }
        Ok(Gain::Done)
    }

    /// Ships that are on a journey go when it ends.
    fn delete(&mut self, turn: &mut Turn) {
        if std::mem::replace(&mut self.portfolio.is_deleted, true) {
            return;
        }
        self.portfolio.name = Name::default();
        self.lingers_until = turn.in_seconds(LINGERS_S);
        turn.set_timer(self.lingers_until, Timer::Lapse);
        self.end_jobs(|_, _| true, Rejection::Cancelled, turn);
        self.portfolio.ships.iter().for_each(|(&ship, it)| remove(ship, it.holder, turn));
        let chart = turn.chart();
        for zone in chart.atlas.zones() {
            if chart.claim(zone).keeper == Some(turn.id()) {
                Decree::Announce(Amendment::Keeper { zone, player: None }).issue(turn);
            }
        }
    }

    fn lose(&mut self, ship: Id, turn: &Turn) {
        let Portfolio { ships, former_ships, .. } = &mut self.portfolio;
        former_ships.extend(ships.remove(&ship).map(|it| (ship, it.since, turn.now())));
        former_ships.drain(..former_ships.len().saturating_sub(FORMER_SHIPS_KEPT));
    }

    /// After the whole inbox.
    pub(crate) fn end_turn(&mut self, turn: &mut Turn) {
        self.tell_zones(turn);
        self.receipts.sweep(turn);
        let holds_nothing = self.portfolio.ships.is_empty() && self.orders.is_empty();
        if self.portfolio.is_deleted && holds_nothing && turn.now() >= self.lingers_until {
            turn.end();
        }
    }

    /// The zones that hold its ships must know whether it is there.
    fn tell_zones(&mut self, turn: &mut Turn) {
        let presence = match self.is_connected {
            _ if self.portfolio.is_banned || self.portfolio.is_deleted => Presence::Absent,
            true => Presence::Present,
            false if turn.now() < self.grace_ends => Presence::Lingering,
            false => Presence::Absent,
        };
        let holders = self.portfolio.ships.values().filter(|_| presence != Presence::Absent);
        let zones = holders
            .filter_map(|it| if let Holder::Zone(zone) = it.holder { Some(zone) } else { None });
        let (before, was) = std::mem::replace(&mut self.told, (zones.collect(), presence));
        for zone in before.difference(&self.told.0) {
            Note::Presence(Presence::Absent).send(zone.actor(), turn);
        }
        for zone in self.told.0.iter().filter(|it| was != presence || !before.contains(it)) {
            Note::Presence(presence).send(zone.actor(), turn);
        }
        self.portfolio.presence = presence;
    }
}

fn remove(ship: Id, holder: Holder, turn: &mut Turn) {
    if let Holder::Zone(zone) = holder {
        Note::Change { stamp: None, ship, change: ShipChange::Remove }.send(zone.actor(), turn);
    }
}
