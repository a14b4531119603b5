//! Corporations, their trades and jobs, and the factions' navies.

use orrery_model::{ConfigError, Name, Seconds, Trade, within};
use orrery_ships::Designs;
use orrery_zone::{Industry, StoreRole};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MAX_CREDITS, MAX_SHIPS, Settings, check_designs, check_kind};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Economy {
    pub ships: usize,
    pub ships_per_system: usize,
    /// To settle, instead of as many as the ships can serve.
    pub systems: Option<usize>,
    pub home_station: Name,
    pub corporations_per_faction: usize,
    pub accounts: Seconds,
    pub credits_per_ship: u64,
    pub credits_per_system: u64,
    pub dividends_per_day: f64,
    pub ship_upkeep: u64,
    pub system_upkeep: u64,
    pub station_cost: u64,
    #[serde(default = "default_fleet_review")]
    pub fleet_review: Seconds,
    #[serde(default = "default_second_chances")]
    pub second_chances: bool,
    #[serde(default = "default_import_after")]
    pub import_after: Seconds,
}

fn default_fleet_review() -> Seconds {
    Seconds(6.0 * 3600.0)
}

fn default_second_chances() -> bool {
    true
}

fn default_import_after() -> Seconds {
    Seconds(14.0 * 86_400.0)
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Trades {
    haul: TradeSettings,
    mine: TradeSettings,
    survey: TradeSettings,
    tow: TradeSettings,
    patrol: TradeSettings,
    wander: TradeSettings,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TradeSettings {
    pub design: Name,
    pub share: f64,
    #[serde(default)]
    pub reward: u64,
}

impl std::ops::Index<Trade> for Trades {
    type Output = TradeSettings;

    fn index(&self, trade: Trade) -> &TradeSettings {
        match trade {
            Trade::Haul => &self.haul,
            Trade::Mine => &self.mine,
            Trade::Survey => &self.survey,
            Trade::Tow => &self.tow,
            Trade::Patrol => &self.patrol,
            Trade::Wander => &self.wander,
        }
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Jobs {
    pub loads_per_haul: u64,
    pub suppliers: usize,
    pub search_systems: usize,
    pub news_lasts: Seconds,
    pub jump_cost: u64,
    pub mining_units: u64,
    pub miners_per_mine: u64,
    pub patrol_shift: Seconds,
    pub tow_orbit: f64,
    pub wander_stops: u64,
    pub longest_stay: Seconds,
    pub handling_time: Seconds,
    pub purse: u64,
    pub retries: u32,
    pub retry_after: Seconds,
    pub deadline: Seconds,
    #[serde(default = "default_least_margin")]
    pub least_margin: f64,
    #[serde(default = "default_danger_lasts")]
    pub danger_lasts: Seconds,
    #[serde(default = "default_max_escorts")]
    pub max_escorts: u32,
}

fn default_max_escorts() -> u32 {
    12
}

fn default_danger_lasts() -> Seconds {
    Seconds(12.0 * 3600.0)
}

fn default_least_margin() -> f64 {
    0.1
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Navy {
    pub share: f64,
    pub designs: Vec<Name>,
    pub squadron_ships: usize,
    pub rest: Seconds,
}

impl Economy {
    /// What a treasury pays out in this many hours, for holding more than `reserve`.
    pub(crate) fn dividend(&self, treasury: u64, reserve: u64, hours: f64) -> u64 {
        let share = (self.dividends_per_day * hours / 24.0).min(1.0);
        (treasury.saturating_sub(reserve) as f64 * share) as u64
    }
}

impl Settings {
    pub(super) fn check_economy(
        &self,
        designs: &Designs,
        industry: &Industry,
    ) -> Result<(), ConfigError> {
        let Settings { economy, jobs, navy, .. } = self;
        within("economy.ships", economy.ships, 0..=MAX_SHIPS)?;
        within("economy.ships_per_system", economy.ships_per_system, 1..=MAX_SHIPS)?;
        within("economy.corporations_per_faction", economy.corporations_per_faction, 1..=1000)?;
        within("economy.accounts", economy.accounts, Seconds(1.0)..=Seconds(864e2))?;
        // Each round of imports must have time to be built, or the same ships would be ordered again.
        within(
            "economy.import_after",
            economy.import_after,
            Seconds(864e2)..=Seconds(3650.0 * 864e2),
        )?;
        within("economy.dividends_per_day", economy.dividends_per_day, 0.0..=1000.0)?;
        check_kind("economy.home_station", &economy.home_station, industry)?;
        for (key, credits) in [
            ("economy.credits_per_ship", economy.credits_per_ship),
            ("economy.credits_per_system", economy.credits_per_system),
            ("economy.ship_upkeep", economy.ship_upkeep),
            ("economy.system_upkeep", economy.system_upkeep),
            ("economy.station_cost", economy.station_cost),
            ("jobs.jump_cost", jobs.jump_cost),
            ("jobs.purse", jobs.purse),
        ] {
            within(key, credits, 0..=MAX_CREDITS)?;
        }
        within("jobs.loads_per_haul", jobs.loads_per_haul, 1..=1000)?;
        within("jobs.least_margin", jobs.least_margin, 0.0..=100.0)?;
        within("jobs.max_escorts", jobs.max_escorts, 0..=1000)?;
        within("jobs.suppliers", jobs.suppliers, 1..=100)?;
        within("jobs.search_systems", jobs.search_systems, 1..=100_000)?;
        within("jobs.mining_units", jobs.mining_units, 1..=MAX_CREDITS)?;
        within("jobs.miners_per_mine", jobs.miners_per_mine, 0..=100)?;
        within("jobs.patrol_shift", jobs.patrol_shift, Seconds(1.0)..=Seconds(864e4))?;
        within("jobs.tow_orbit", jobs.tow_orbit, 0.25..=1.0)?;
        within("jobs.wander_stops", jobs.wander_stops, 1..=1000)?;
        within("jobs.retries", jobs.retries, 0..=1000)?;
        within("navy.share", navy.share, 0.0..=1.0)?;
        within("navy.squadron_ships", navy.squadron_ships, 1..=10_000)?;
        check_designs("navy.designs", &navy.designs, designs)?;
        for (index, faction) in self.factions.iter().enumerate() {
            let key = format!("factions.{index}");
            within(format!("{key}.navy_share"), faction.navy_share.unwrap_or(0.0), 0.0..=1.0)?;
            if let Some(own) = &faction.navy_designs {
                check_designs(&format!("{key}.navy_designs"), own, designs)?;
            }
            for (trade, &share) in faction.trade_shares.iter().flatten() {
                within(format!("{key}.trade_shares.{trade}"), share, 0.0..=1e6)?;
            }
        }
        Trade::ALL.into_iter().try_for_each(|trade| self.check_trade(trade, designs, industry))?;
        if economy.ships > 0
            && navy.share < 1.0
            && Trade::ALL.iter().all(|&it| self.trades[it].share == 0.0)
        {
            return Err(ConfigError::new(
                "trades",
                "every trade's share is 0",
                "give one a share, or set `navy.share = 1`",
            ));
        }
        if economy.ships > 0
            && industry.plants.values().all(|it| it.share == 0.0)
            && economy.systems != Some(0)
        {
            return Err(ConfigError::new(
                "station_kinds",
                "every kind of station has a share of 0",
                "give one a share",
            ));
        }
        Ok(())
    }

    fn check_trade(
        &self,
        trade: Trade,
        designs: &Designs,
        industry: &Industry,
    ) -> Result<(), ConfigError> {
        let TradeSettings { design: name, share, reward } = &self.trades[trade];
        let key = format!("trades.{trade}");
        within(format!("{key}.share"), *share, 0.0..=1e6)?;
        within(format!("{key}.reward"), *reward, 0..=1_000_000)?;
        let design = designs.find(&format!("{key}.design"), name)?;
        let has_no_room =
            |good: &&Name| designs.room_for(design.frame(), design.stores(), good, 1) == 0;
        let no_bay = |good: &Name| format!("cargo bay with room for `{good}`");
        let lack = match trade {
            Trade::Haul => {
                let stores = industry.plants.values().flat_map(|plant| &plant.stores);
                stores
                    .filter(|it| it.role == StoreRole::Used)
                    .map(|it| &it.good)
                    .find(has_no_room)
                    .map(no_bay)
            }
            Trade::Mine if design.rating.tools.drill.is_none() => Some("drill".into()),
            Trade::Mine => self.systems.ores.iter().find(has_no_room).map(no_bay),
            Trade::Survey => design.rating.tools.scanner.is_none().then(|| "scanner".into()),
            Trade::Tow => design.frame().tows_kg.is_none().then(|| "tow hook".into()),
            Trade::Patrol | Trade::Wander => None,
        };
        let own_shares =
            self.factions.iter().filter_map(|it| it.trade_shares.as_ref()?.get(&trade));
        let is_plied = own_shares.chain([share]).any(|&it| it > 0.0);
        lack.filter(|_| self.economy.ships > 0 && is_plied).map_or(Ok(()), |lack| {
            let problem = format!("design `{name}` has no {lack}");
            Err(ConfigError::new(
                format!("{key}.design"),
                problem,
                "fit one, or name another design",
            ))
        })
    }
}
