//! A faction's government: its treasury, job board, navy and diplomacy.

mod council;
mod diplomacy;
mod navy;
mod outlook;
mod works;

use std::sync::Arc;

use diplomacy::Diplomacy;
pub(crate) use navy::Navy;
use orrery_kernel::Tick;
use orrery_model::strategy::Counsellor;
use orrery_model::{
    Amendment, Decree, Event, FactionId, Mail, Note, Received, Rejection, Turn, ZoneId,
};
pub(crate) use outlook::Outlook;
use serde::{Deserialize, Serialize};
use works::Works;

use crate::board::{Board, Session};
use crate::settings::Temperament;
use crate::treasury::Treasury;
use crate::{Galaxy, Settings};

const WEEK_S: f64 = 604_800.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct Government {
    pub(crate) treasury: Treasury,
    /// `None` while it has no system.
    pub(crate) home: Option<ZoneId>,
    pub(crate) navy: Navy,
    pub(crate) board: Board,
    diplomacy: Diplomacy,
    works: Works,
    next_accounts: Tick,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    counsellor: Option<Counsellor>,
    #[serde(skip)]
    outlook: Option<Arc<Outlook>>,
}

impl Session<'_, '_> {
    fn faction(&self) -> FactionId {
        self.treasury.faction
    }

    fn temperament(&self) -> Temperament {
        self.galaxy.settings().factions[self.faction().index()].temperament
    }

    /// Whether something that comes `per_week`, to a faction whose `leaning` is one half, comes in this tick.
    fn comes(&mut self, purpose: &'static str, per_week: f64, leaning: f64) -> bool {
        let chance =
            per_week * 2.0 * leaning * self.galaxy.settings().galaxy.strategic_tick.0 / WEEK_S;
        self.turn.dice(purpose).unit() < chance
    }

    /// What the treasury is meant to hold.
    fn reserve(&self) -> u64 {
        self.outlook.holdings.len() as u64 * self.galaxy.settings().economy.credits_per_system
    }
}

impl Government {
    pub(crate) fn new(faction: FactionId) -> Government {
        let (home, navy, board, diplomacy, works, next_accounts, outlook) = Default::default();
        Government {
            treasury: Treasury { faction, credits: 0 },
            home,
            navy,
            board,
            diplomacy,
            works,
            next_accounts,
            counsellor: None,
            outlook,
        }
    }

    /// With what is in escrow.
    pub(crate) fn credits(&self) -> u64 {
        self.treasury.credits + self.board.escrow()
    }

    pub(crate) fn oldest_order(&self) -> Option<Tick> {
        self.navy.oldest_order()
    }

    pub(crate) fn receive(&mut self, received: Received, galaxy: &Galaxy, turn: &mut Turn) {
        let Some(received) = self.treasury.bank(received) else { return };
        let Received::Mail { from, mail } = received else {
            unreachable!("a government hears only mail")
        };
        match mail {
            Mail::StrategicTick => self.review(galaxy, turn),
            Mail::Report(report) => self.board.hear(*report, turn),
            Mail::Apply(trade, jobs) => self.board.apply(from, trade, jobs),
            Mail::JobEnded(report) => self.board.close(from, &report, &mut self.treasury, turn),
            Mail::Reply(reply) => {
                self.treasury.credits += reply.credits;
                self.navy.hear(&reply, galaxy.settings(), turn);
            }
            Mail::ShipLost(ship) => self.navy.strike_off(ship),
            Mail::ShipRouted(ship) => self.navy.rout(ship),
            Mail::Halted(news) => self.treasury.rescue(*news, galaxy, turn),
            Mail::Note(note) => match *note {
                Note::Enlist => self.board.has_players = true,
                Note::TakeJob(stamp, number) => match self.board.take(number) {
                    Some(job) => Note::JobTaken(stamp, job).send(from, turn),
                    None => stamp.answer(Err(Rejection::NoSuchJob.into()), turn),
                },
                _ => unreachable!("no other note is sent to a government"),
            },
            _ => unreachable!("nothing else is sent to a government"),
        }
    }

    fn review(&mut self, galaxy: &Galaxy, turn: &mut Turn) {
        let (chart, faction) = (turn.chart(), self.treasury.faction);
        if self.home.is_none_or(|home| chart.owner(home) != Some(faction)) {
            self.home = chart.holdings(faction).next();
        }
        self.outlook.take_if(|it| it.version != chart.version());
        let outlook = self
            .outlook
            .get_or_insert_with(|| Outlook::of(faction, self.home, galaxy, chart).into());
        let (treasury, strategy) = (&mut self.treasury, galaxy.settings().weights_of(faction));
        let steered;
        let session = &mut Session { treasury, outlook, strategy, galaxy, turn };
        if let Some(id) = &strategy.code {
            steered = council::hold(&mut self.counsellor, id, &mut self.diplomacy, session);
            session.strategy = &steered;
        }
        self.diplomacy.review(&self.navy, session);
        self.navy.dispatch(self.home, session);
        self.works.review(self.home, &mut self.board, session);
        self.board.hand_out(session);
        if self.next_accounts <= session.turn.now() {
            self.next_accounts = session.turn.in_seconds(galaxy.settings().economy.accounts.0);
            keep_accounts(&mut self.navy, session);
            self.diplomacy.review_blockades(session);
            face_unrest(&self.navy, session);
        }
    }
}

/// From one keeping of accounts to the next, which is a whole number of strategic ticks.
fn accounts_h(settings: &Settings) -> f64 {
    let [due, review] = [settings.economy.accounts, settings.galaxy.strategic_tick]
        .map(|it| settings.tempo().ticks(it.0));
    settings.tempo().seconds(Tick(due.next_multiple_of(review))) / 3600.0
}

fn keep_accounts(navy: &mut Navy, session: &mut Session) {
    let (settings, chart, faction) =
        (session.galaxy.settings(), session.turn.chart(), session.faction());
    let (economy, outlook, reserve) = (&settings.economy, session.outlook, session.reserve());
    let mut upkeep = (outlook.holdings.len() as u64 * economy.system_upkeep) as f64;
    if let Some(damping) = settings.damping.upkeep() {
        let excess = (chart.share_of(faction) * chart.factions.len() as f64 - 1.0).max(0.0);
        upkeep = upkeep * (1.0 + damping.size * excess)
            + (outlook.jumps_from_home * damping.per_jump) as f64;
    }
    let wages = (u64::from(navy.ships()) * economy.ship_upkeep) as f64;
    let hours = accounts_h(settings);
    let spent = &mut session.turn.totals().ledger.spent;
    spent.system_upkeep += session.treasury.draw((upkeep * hours) as u64);
    spent.ship_upkeep += session.treasury.draw((wages * hours) as u64);
    navy.replace_losses(session);
    let Session { treasury, turn, strategy, .. } = session;
    turn.totals().ledger.spent.dividends +=
        treasury.draw(economy.dividend(treasury.credits, reserve, hours));

    let (known, ships) = (&chart.factions[faction.index()], navy.ships());
    // It asks more once its treasury is low, and until that is full again.
    let was_needy = known.toll == settings.toll_of(faction, strategy, true);
    let credits = settings.toll_of(
        faction,
        strategy,
        treasury.credits < if was_needy { reserve } else { reserve / 4 },
    );
    if credits != known.toll {
        Decree::Announce(Amendment::Toll { faction, credits }).issue(turn);
    }
    if ships != known.warships {
        Decree::Announce(Amendment::Warships { faction, count: ships }).issue(turn);
    }
    turn.emit(Event::Accounts {
        faction: known.name.clone(),
        is_government: true,
        ships,
        credits: treasury.credits,
    });
}

/// A fresh conquest with no squadron in it may go back to its former owner.
fn face_unrest(navy: &Navy, session: &mut Session) {
    let (settings, from, turn) = (session.galaxy.settings(), session.faction(), &mut *session.turn);
    let Some(unrest) = settings.damping.unrest() else { return };
    let chance = unrest.revolts_per_day * accounts_h(settings) / 24.0;
    for &zone in &session.outlook.holdings {
        if let Some(to) = unrest.loyalty(turn.chart().claim(zone), turn.now(), turn.tempo())
            && !navy.stations().any(|it| it == zone)
            && turn.dice("revolt").unit() < chance
        {
            Decree::Revolt { zone, from, to }.issue(turn);
        }
    }
}
