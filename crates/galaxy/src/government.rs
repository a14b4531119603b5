//! A faction's government: its treasury, job board, navy and diplomacy.

mod borders;
mod construction;
mod council;
mod diplomacy;
mod navy;
mod raids;
mod secession;

use std::sync::Arc;

pub(crate) use borders::Borders;
use construction::Construction;
use diplomacy::Diplomacy;
pub(crate) use navy::FactionNavy;
use orrery_kernel::{Id, Tick};
use orrery_model::recipients::{
    GovernmentMail, GovernmentMessage, Message, PlayerMailToGovernment,
};
use orrery_model::strategy::StrategyInstance;
use orrery_model::{
    ChartRequest, ChartUpdate, Event, FactionId, LedgerAccount, PiracyNews, PlayerMail, Received,
    Rejection, Turn, ZoneId,
};
use serde::{Deserialize, Serialize};

use crate::board::{Board, GovernmentContext};
use crate::settings::Temperament;
use crate::treasury::{Treasury, hourly_bill};
use crate::{Galaxy, Settings};

const WEEK_S: f64 = 604_800.0;

/// The actor that makes one faction's decisions.
#[derive(Clone, Serialize, Deserialize)]
pub struct Government {
    pub(crate) treasury: Treasury,
    /// The faction's home system, which is `None` while the faction has no system.
    pub(crate) home: Option<ZoneId>,
    pub(crate) navy: FactionNavy,
    pub(crate) board: Board,
    diplomacy: Diplomacy,
    #[serde(rename = "works")]
    construction: Construction,
    next_accounts: Tick,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "counsellor")]
    strategy_instance: Option<StrategyInstance>,
    #[serde(skip)]
    borders: Option<Arc<Borders>>,
}

impl GovernmentContext<'_, '_> {
    fn faction(&self) -> FactionId {
        self.treasury.faction
    }

    fn temperament(&self) -> Temperament {
        self.galaxy.settings().temperament_of(&self.turn.chart().factions[self.faction().index()])
    }

    /// Rolls for whether something happens in this strategic tick. It happens `per_week` times a
    /// week to a faction whose `leaning` is one half.
    fn comes(&mut self, purpose: &'static str, per_week: f64, leaning: f64) -> bool {
        let chance =
            per_week * 2.0 * leaning * self.galaxy.settings().galaxy.strategic_tick.0 / WEEK_S;
        self.turn.rng(purpose).unit() < chance
    }

    /// What the treasury is meant to hold.
    fn reserve(&self) -> u64 {
        self.borders.holdings.len() as u64 * self.galaxy.settings().economy.credits_per_system
    }
}

impl Government {
    pub(crate) fn new(faction: FactionId) -> Government {
        Government {
            treasury: Treasury::new(faction),
            home: None,
            navy: FactionNavy::default(),
            board: Board::default(),
            diplomacy: Diplomacy::default(),
            construction: Construction::default(),
            next_accounts: Tick(0),
            strategy_instance: None,
            borders: None,
        }
    }

    /// The government's credits, including the rewards in escrow.
    pub(crate) fn credits(&self) -> u64 {
        self.treasury.credits + self.board.escrow()
    }

    pub(crate) fn oldest_order(&self) -> Option<Tick> {
        self.navy.oldest_order()
    }

    pub(crate) fn receive(&mut self, received: Received, galaxy: &Galaxy, turn: &mut Turn) {
        let Some(message) = GovernmentMessage::accept(received, turn) else { return };
        match message {
            Message::Start => {}
            Message::Mail { from, mail } => self.handle_mail(from, mail, galaxy, turn),
            Message::PlayerMail { from, mail } => match mail {
                PlayerMailToGovernment::Enlist => self.board.has_players = true,
                PlayerMailToGovernment::TakeJob(command_id, number) => {
                    match self.board.take(number) {
                        Some(job) => PlayerMail::JobTaken(command_id, job).send(from, turn),
                        None => command_id.answer(Err(Rejection::NoSuchJob.into()), turn),
                    }
                }
            },
            Message::Returned { to, mail } => self.treasury.take_back(to, mail, turn),
        }
    }

    fn handle_mail(&mut self, from: Id, mail: GovernmentMail, galaxy: &Galaxy, turn: &mut Turn) {
        match mail {
            GovernmentMail::Payment(credits) => {
                self.treasury.receive(LedgerAccount::Takings, credits)
            }
            GovernmentMail::Piracy(news) => {
                self.treasury.settle_plunder(&news, turn);
                match *news {
                    PiracyNews::Danger { zone, raiders } => {
                        self.board.dangers.note(zone, raiders, galaxy.settings(), turn)
                    }
                    PiracyNews::Loot { zone, .. } => self.navy.note_loot(zone),
                    PiracyNews::Forfeit { .. } | PiracyNews::BountyClaim { .. } => {}
                }
            }
            GovernmentMail::StrategicTick => self.review(galaxy, turn),
            GovernmentMail::Report(report) => self.board.hear(*report, turn),
            GovernmentMail::Apply(trade, jobs) => self.board.apply(from, trade, jobs),
            GovernmentMail::JobEnded(report) => {
                self.board.close(from, &report, &mut self.treasury, turn)
            }
            GovernmentMail::Reply(reply) => {
                self.navy.hear(&reply, &mut self.treasury, galaxy.settings(), turn);
            }
            GovernmentMail::ShipLost(ship) => self.navy.strike_off(ship),
            GovernmentMail::ShipRouted(ship) => self.navy.rout(ship),
            GovernmentMail::Halted(news) => {
                let (fleet, halt) = *news;
                self.treasury.rescue(fleet, halt, galaxy, turn);
            }
        }
    }

    fn review(&mut self, galaxy: &Galaxy, turn: &mut Turn) {
        let chart = turn.chart();
        let faction = self.treasury.faction;
        if self.home.is_none_or(|home| chart.owner(home) != Some(faction)) {
            self.home = chart.holdings(faction).next();
        }
        self.borders.take_if(|it| !it.catch_up(chart));
        let borders = self
            .borders
            .get_or_insert_with(|| Borders::of(faction, self.home, galaxy, chart).into());
        let treasury = &mut self.treasury;
        let strategy = galaxy.settings().weights_of(&chart.factions[faction.index()]);
        let steered;
        let context = &mut GovernmentContext { treasury, borders, strategy, galaxy, turn };
        if let Some(id) = &strategy.code {
            steered = council::consult_strategy(
                &mut self.strategy_instance,
                id,
                &mut self.diplomacy,
                context,
            );
            context.strategy = &steered;
        }
        self.diplomacy.review(&self.navy, context);
        self.board.dangers.forget_old(context.turn.now());
        self.navy.dispatch(self.home, &mut self.board.dangers, context);
        self.construction.review(self.home, &mut self.board, context);
        self.board.hand_out(context);
        if self.next_accounts <= context.turn.now() {
            self.next_accounts = context.turn.in_seconds(galaxy.settings().economy.accounts.0);
            keep_accounts(&mut self.navy, context);
            context.treasury.close_books(self.board.escrow(), true, context.turn);
            self.diplomacy.review_blockades(context);
            face_unrest(&self.navy, context);
            secession::face_secession(self.home, context);
            self.board.explain_starvation(context);
        }
    }
}

/// The hours from one keeping of accounts to the next, which make a whole number of strategic
/// ticks.
fn accounts_h(settings: &Settings) -> f64 {
    let [due, review] = [settings.economy.accounts, settings.galaxy.strategic_tick]
        .map(|it| settings.tick_rate().ticks(it.0));
    settings.tick_rate().seconds(Tick(due.next_multiple_of(review))) / 3600.0
}

fn keep_accounts(navy: &mut FactionNavy, context: &mut GovernmentContext) {
    let settings = context.galaxy.settings();
    let chart = context.turn.chart();
    let faction = context.faction();
    let economy = &settings.economy;
    let borders = context.borders;
    let reserve = context.reserve();
    let mut upkeep = (borders.holdings.len() as u64 * economy.system_upkeep) as f64;
    if let Some(damping) = settings.damping.upkeep() {
        let excess = (chart.share_of(faction) * chart.factions.len() as f64 - 1.0).max(0.0);
        upkeep = upkeep * (1.0 + damping.size * excess)
            + (borders.jumps_from_home * damping.per_jump) as f64;
    }
    let wages = (u64::from(navy.ships()) * economy.ship_upkeep) as f64;
    let hours = accounts_h(settings);
    let [upkeep, wages] = [upkeep, wages].map(|rate| hourly_bill(rate, hours, context.turn));
    let spent = &mut context.turn.totals().ledger.spent;
    spent.system_upkeep += context.treasury.pay(LedgerAccount::Upkeep, upkeep);
    spent.ship_upkeep += context.treasury.pay(LedgerAccount::Upkeep, wages);
    navy.replace_losses(context);
    let GovernmentContext { treasury, turn, strategy, .. } = context;
    turn.totals().ledger.spent.dividends +=
        treasury.pay(LedgerAccount::Dividends, economy.dividend(treasury.credits, reserve, hours));

    let known = &chart.factions[faction.index()];
    let ships = navy.ships();
    // A faction raises its toll once its treasury is low, and keeps it raised until the treasury is
    // full again.
    let was_needy = known.toll == settings.toll_of(known, strategy, true);
    let credits = settings.toll_of(
        known,
        strategy,
        treasury.credits < if was_needy { reserve } else { reserve / 4 },
    );
    if credits != known.toll {
        ChartRequest::Announce(ChartUpdate::Toll { faction, credits }).issue(turn);
    }
    if ships != known.warships {
        ChartRequest::Announce(ChartUpdate::Warships { faction, count: ships }).issue(turn);
    }
    turn.emit(Event::Accounts {
        faction: known.name.clone(),
        is_government: true,
        ships,
        credits: treasury.credits,
        workers: None,
        idle: None,
    });
}

/// A fresh conquest with no squadron in it may go back to its former owner.
fn face_unrest(navy: &FactionNavy, context: &mut GovernmentContext) {
    let settings = context.galaxy.settings();
    let from = context.faction();
    let turn = &mut *context.turn;
    let Some(unrest) = settings.damping.unrest() else { return };
    let chance = unrest.revolts_per_day * accounts_h(settings) / 24.0;
    for &zone in &context.borders.holdings {
        if let Some(to) = unrest.loyalty(turn.chart().claim(zone), turn.now(), turn.tick_rate())
            && !navy.stations().any(|it| it == zone)
            && turn.rng("revolt").unit() < chance
        {
            ChartRequest::Revolt { zone, from, to }.issue(turn);
        }
    }
}
