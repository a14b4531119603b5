//! What governments and corporations alike do with their credits.

use std::collections::BTreeMap;

use orrery_kernel::{Id, Tick};
use orrery_model::{
    Event, FactionId, Halt, LedgerAccount, Mail, Name, Order, OrderId, OrderKind, PiracyNews,
    StationId, Steering, TransferCause, Turn, player_behind,
};
use serde::{Deserialize, Serialize};

use crate::transfers::log_credits;
use crate::{Actor, Galaxy};

/// The credits of a government or a corporation.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Treasury {
    pub faction: FactionId,
    pub credits: u64,
    /// What each account has gained since the books were last closed.
    #[serde(default)]
    books: BTreeMap<LedgerAccount, i64>,
    /// The balance when they were.
    #[serde(default)]
    closed_at: Option<u64>,
    /// What each account has gained in all the books that have been closed.
    #[serde(default)]
    gains: BTreeMap<LedgerAccount, i64>,
    /// Since when the owner has been short of ships, by the economy's clock.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    short_since: Option<Tick>,
}

/// What an observer may read of a government's or a corporation's treasury.
pub struct Statement<'a> {
    pub credits: u64,
    /// What each account had gained when the books were last closed.
    pub gains: &'a BTreeMap<LedgerAccount, i64>,
}

impl Actor {
    /// Returns `None` unless the actor is a government or a corporation.
    pub fn statement(&self) -> Option<Statement<'_>> {
        let (credits, treasury) = match self {
            Actor::Government(it) => (it.credits(), &it.treasury),
            Actor::Corporation(it) => (it.treasury.credits, &it.treasury),
            _ => return None,
        };
        Some(Statement { credits, gains: &treasury.gains })
    }
}

/// The bill for the `hours` up to now, at an hourly rate. Each bill is the difference of two running
/// totals, so the bills add up exactly, however often the accounts are kept.
pub(crate) fn hourly_bill(credits_per_hour: f64, hours: f64, turn: &Turn) -> u64 {
    let tick_rate = turn.tick_rate();
    let now = turn.chart().downtime.working_ticks(turn.now()).0 as f64;
    let ticks_per_hour = tick_rate.ticks(3600.0) as f64;
    let total_at = |ticks: f64| (credits_per_hour * ticks / ticks_per_hour).floor();
    (total_at(now) - total_at(now - (hours * ticks_per_hour).round())) as u64
}

/// Sends a reward that has left a government's treasury to whoever has earned it.
pub(crate) fn send_reward(to: Id, credits: u64, turn: &mut Turn) {
    if credits == 0 {
        return;
    }
    turn.totals().ledger.moved.rewards += credits;
    turn.send(to, Mail::Payment(credits));
    if let player @ Some(_) = player_behind(to) {
        log_credits(TransferCause::Reward, Some(turn.id()), player, credits, turn);
    }
}

impl Treasury {
    pub fn new(faction: FactionId) -> Treasury {
        Treasury {
            faction,
            credits: 0,
            books: BTreeMap::new(),
            closed_at: None,
            gains: BTreeMap::new(),
            short_since: None,
        }
    }

    pub fn book(&mut self, account: LedgerAccount, gain: i64) {
        *self.books.entry(account).or_default() += gain;
    }

    pub fn receive(&mut self, account: LedgerAccount, credits: u64) {
        self.credits += credits;
        self.book(account, credits as i64);
    }

    /// Pays as much of `wanted` as there is.
    pub fn pay(&mut self, account: LedgerAccount, wanted: u64) -> u64 {
        let paid = self.draw(wanted);
        self.book(account, -(paid as i64));
        paid
    }

    /// Logs each account's gain. Whatever has not been booked has come or gone with a purse.
    pub fn close_books(&mut self, escrow: u64, is_government: bool, turn: &mut Turn) {
        let balance = self.credits + escrow;
        if let Some(before) = self.closed_at.replace(balance) {
            self.book(
                LedgerAccount::TradeAndTravel,
                balance as i64 - before as i64 - self.books.values().sum::<i64>(),
            );
        }
        for (account, credits) in std::mem::take(&mut self.books).into_iter().filter(|it| it.1 != 0)
        {
            *self.gains.entry(account).or_default() += credits;
            let faction = turn.chart().faction_name(self.faction);
            turn.emit(Event::Booked { faction, is_government, account, credits });
        }
    }

    /// Takes in loot, or pays a forfeit or a bounty as far as the credits go.
    pub fn settle_plunder(&mut self, news: &PiracyNews, turn: &mut Turn) {
        match *news {
            PiracyNews::Loot { credits, .. } => self.receive(LedgerAccount::Plunder, credits),
            PiracyNews::Forfeit { zone, victor, credits } => {
                let credits = self.pay(LedgerAccount::Plunder, credits);
                turn.totals().ledger.moved.plunder += credits;
                turn.send(victor, Mail::Piracy(Box::new(PiracyNews::Loot { zone, credits })));
            }
            PiracyNews::BountyClaim { zone, raider, hunter, credits } => {
                let credits = self.pay(LedgerAccount::Rewards, credits);
                send_reward(hunter, credits, turn);
                let zone = turn.chart().zone_name(zone);
                let faction = turn.chart().faction_name(self.faction);
                turn.emit(Event::BountyPaid { ship: raider, zone, faction, hunter, credits });
            }
            PiracyNews::Danger { .. } => {}
        }
    }

    /// Takes as much of `wanted` as there is.
    pub fn draw(&mut self, wanted: u64) -> u64 {
        let drawn = wanted.min(self.credits);
        self.credits -= drawn;
        drawn
    }

    /// Notes whether the owner is short of ships. Returns true once for each `import_after` that the
    /// shortage lasts.
    pub fn note_shortage(&mut self, is_short: bool, galaxy: &Galaxy, turn: &Turn) -> bool {
        let economy = &galaxy.settings().economy;
        let now = turn.chart().downtime.working_ticks(turn.now());
        let may_import = is_short && economy.second_chances;
        self.short_since = may_import.then(|| self.short_since.unwrap_or(now));
        let is_long =
            |since: &mut Tick| turn.tick_rate().later(*since, economy.import_after.0) <= now;
        self.short_since.take_if(is_long).is_some()
    }

    /// Orders a ship that takes none of its yard's stock. Investors pay what it takes for the
    /// treasury to be left with `keep`. Returns false if no yard will take the order.
    pub fn import_ship(
        &mut self,
        design: &Name,
        number: u32,
        keep: u64,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) -> bool {
        let Some(yard) = self.choose_yard(design, galaxy, turn) else { return false };
        let price = galaxy.designs().get(design).rating.price;
        let invested = (price + keep).saturating_sub(self.credits);
        turn.totals().ledger.minted.investors += invested;
        self.receive(LedgerAccount::Investors, invested);
        let task = OrderKind::Build { yard, design: design.clone(), is_imported: true };
        self.send_to_yard(yard, task, number, price, turn);
        true
    }

    /// Orders a ship that is built from its yard's stock. Returns false if no yard will take the
    /// order, or if the price would leave less than `keep`.
    pub fn order_ship(
        &mut self,
        design: &Name,
        number: u32,
        keep: u64,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) -> bool {
        let price = galaxy.designs().get(design).rating.price;
        if self.credits < price + keep {
            return false;
        }
        let Some(yard) = self.choose_yard(design, galaxy, turn) else { return false };
        let task = OrderKind::Build { yard, design: design.clone(), is_imported: false };
        self.send_to_yard(yard, task, number, price, turn);
        true
    }

    /// Picks one of the faction's own yards, or failing that any yard that will deal with the
    /// faction. No yard builds a design that has no blueprint.
    fn choose_yard(&self, design: &Name, galaxy: &Galaxy, turn: &mut Turn) -> Option<StationId> {
        if !galaxy.industry().blueprints.contains_key(design) {
            return None;
        }
        let chart = turn.chart();
        let faction = self.faction;
        let is_open = |&it: &StationId| {
            chart.may_dock(faction, it)
                && galaxy.plant(it, chart).is_yard
                && chart.atlas.is_in_core(chart.station(it).zone)
                && !chart.is_closed(chart.station(it).zone, faction, false)
        };
        let open = (0..chart.stations.len() as u32).map(StationId).filter(is_open);
        let (own, foreign): (Vec<_>, Vec<_>) =
            open.partition(|&it| chart.station(it).owner == faction);
        let yards = [own, foreign].into_iter().find(|yards| !yards.is_empty())?;
        Some(*turn.rng("yard").pick(&yards))
    }

    /// Sends a yard an order for a ship, with the ship's price.
    fn send_to_yard(
        &mut self,
        yard: StationId,
        task: OrderKind,
        number: u32,
        price: u64,
        turn: &mut Turn,
    ) {
        let order_id = OrderId { issuer: turn.id(), number };
        let zone = turn.chart().station(yard).zone;
        self.pay(LedgerAccount::Ships, price);
        Order { order_id, zone, faction: self.faction, task, credits: price }.give(turn);
    }

    /// Tops up a stranded fleet with what it is short of, and a purse for the gates to come.
    pub fn rescue(&mut self, fleet: Id, halt: Halt, galaxy: &Galaxy, turn: &mut Turn) {
        if let Halt::Stranded { short, .. } = halt
            && short <= self.credits
        {
            let credits = self.draw(short + galaxy.settings().jobs.purse);
            turn.send(fleet, Mail::Steer(Box::new(Steering::TopUp(credits))));
        }
    }

    /// Banks the credits of a top-up that came back because its journey had ended. No other mail of
    /// an owner should come back, so any that does goes to lost property.
    pub fn take_back(&mut self, to: Id, returned: Mail, turn: &mut Turn) {
        match returned {
            Mail::Steer(steering) => self.credits += steering.credits(),
            other => turn.put_in_lost_property(to, other),
        }
    }
}
