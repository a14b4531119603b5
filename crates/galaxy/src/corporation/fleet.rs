//! How many ships a corporation keeps. It sells those that idle, and buys more of those that earn.

use orrery_model::{Order, OrderId, OrderKind, OrderReply, Trade, Turn};
use serde::{Deserialize, Serialize};

use super::{Corporation, ShipPool};
use crate::Galaxy;

/// The trades whose number follows their work. The others' follows the faction's territory.
pub(super) const WORKERS: [Trade; 2] = [Trade::Haul, Trade::Mine];
/// A trade grows if less than the first share of its ships have idled, and shrinks if more than the
/// second have.
const IDLE_SHARES: [f64; 2] = [0.08, 0.2];
/// A trade grows by this share of its ships at a review.
const GROWTH: f64 = 0.1;
/// A trade grows to at most this many times the number that goes with the faction's territory.
const MAX_GROWTH: u32 = 2;

/// What one trade's ships have done since the last review.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct FleetReview {
    /// How often the ships have been counted.
    counts: u32,
    /// The sums of those counts.
    ships: u64,
    idle: u64,
    /// The number of ships that the last review wanted.
    size: Option<u32>,
}

impl ShipPool {
    /// The number of ships that goes with a territory of `growth` times the first.
    fn usual_size(&self, growth: f64) -> u32 {
        (f64::from(self.founded_with) * growth).round() as u32
    }

    fn wanted(&self, growth: f64) -> u32 {
        self.review.size.unwrap_or(self.usual_size(growth))
    }

    /// How many ships it lacks of half of those that go with the territory, if it wants more ships.
    fn shortfall(&self, growth: f64) -> u32 {
        let lacking = self.usual_size(growth).div_ceil(2).saturating_sub(self.alive);
        if self.alive < self.wanted(growth) { lacking } else { 0 }
    }

    /// Counts the idle ships. After `counts` counts, it sets the size and returns how many ships to sell.
    fn review(&mut self, counts: u32, growth: f64, is_earning: bool) -> u32 {
        let usual = self.usual_size(growth);
        let review = &mut self.review;
        review.counts += 1;
        review.ships += u64::from(self.alive);
        review.idle += self.idle.len() as u64;
        if review.counts < counts {
            return 0;
        }
        let idle_share = review.idle as f64 / review.ships.max(1) as f64;
        let [busy, slack] = IDLE_SHARES;
        let mut size = review.size.unwrap_or(usual);
        let mut surplus = 0;
        if idle_share > slack {
            // It goes only part of the way, since the lull may pass.
            surplus = ((idle_share - busy) / 2.0 * f64::from(self.alive)).ceil() as u32;
            surplus = surplus.min(self.alive.saturating_sub(1));
            size = self.alive - surplus;
        } else if idle_share < busy && is_earning {
            size = size.max(self.alive + (GROWTH * f64::from(self.alive)).ceil() as u32);
        }
        let fewest = u32::from(growth > 0.0 && self.founded_with > 0);
        *review = FleetReview {
            size: Some(size.min(MAX_GROWTH * usual).max(fewest)),
            ..FleetReview::default()
        };
        surplus
    }
}

impl Corporation {
    fn growth(&self, turn: &Turn) -> f64 {
        turn.chart().share_of(self.treasury.faction) / self.first_share
    }

    pub(super) fn review_fleet(&mut self, galaxy: &Galaxy, turn: &mut Turn) {
        let economy = &galaxy.settings().economy;
        let counts = (economy.fleet_review.0 / economy.accounts.0).ceil() as u32;
        let growth = self.growth(turn);
        let is_earning =
            self.treasury.credits >= self.roster.len() as u64 * economy.credits_per_ship / 2;
        for (_, pool) in self.pools.iter_mut().filter(|(trade, _)| WORKERS.contains(trade)) {
            if counts == 0 {
                pool.review = FleetReview::default();
                continue;
            }
            for _ in 0..pool.review(counts, growth, is_earning) {
                let Some((ship, zone)) = pool.idle.pop_last() else { break };
                // The orders to build have the numbers of the trades.
                let number =
                    self.retiring.keys().last().map_or(Trade::ALL.len() as u32, |it| it + 1);
                self.retiring.insert(number, ship);
                let order_id = OrderId { issuer: turn.id(), number };
                let faction = self.treasury.faction;
                Order { order_id, zone, faction, task: OrderKind::Retire { ship }, credits: 0 }
                    .give(turn);
            }
        }
    }

    /// A ship that could not be sold goes back to work.
    pub(super) fn hear_of_retirement(&mut self, reply: &OrderReply) {
        let ship = self.retiring.remove(&reply.number).expect("an order is answered once");
        if reply.result.is_err() {
            self.make_idle(ship, reply.zone);
        }
    }

    /// Imports haulers and miners, if the corporation has none or has long had too few. Without them,
    /// the yards would never get the goods to build any.
    pub(super) fn import_workers(&mut self, working: u64, galaxy: &Galaxy, turn: &mut Turn) {
        let settings = galaxy.settings();
        let growth = self.growth(turn);
        let mut workers = WORKERS.iter().filter_map(|trade| self.pools.get(trade));
        let is_short = workers.any(|pool| pool.shortfall(growth) > 0);
        let is_due = self.treasury.note_shortage(is_short, galaxy, turn);
        let mut keep = working;
        for (&trade, pool) in self.pools.iter_mut().filter(|(trade, _)| WORKERS.contains(trade)) {
            let is_ruined = pool.alive + pool.on_order == 0 && pool.wanted(growth) > 0;
            let fewest = u32::from(is_ruined && settings.economy.second_chances);
            let imports = if is_due { pool.shortfall(growth).max(fewest) } else { fewest };
            let design = &settings.trades[trade].design;
            for _ in 0..imports {
                keep += settings.economy.credits_per_ship;
                let is_ordered =
                    self.treasury.import_ship(design, trade as u32, keep, galaxy, turn);
                pool.on_order += u32::from(is_ordered);
            }
        }
    }

    /// Orders the ships that are lacking, but keeps `working` credits. Returns whether the treasury
    /// fell short.
    pub(super) fn order_ships(&mut self, working: u64, galaxy: &Galaxy, turn: &mut Turn) -> bool {
        let settings = galaxy.settings();
        let growth = self.growth(turn);
        let mut is_short = false;
        for (&trade, pool) in &mut self.pools {
            let design = &settings.trades[trade].design;
            let needed = galaxy.designs().get(design).rating.price + working;
            let wanted = pool.wanted(growth);
            while pool.alive + pool.on_order < wanted && !is_short {
                is_short = self.treasury.credits < needed;
                if !self.treasury.order_ship(design, trade as u32, working, galaxy, turn) {
                    break;
                }
                pool.on_order += 1;
            }
        }
        is_short
    }
}
