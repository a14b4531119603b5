//! A fallen faction rises again, in the far provinces of the largest.

use orrery_model::{ChartRequest, LedgerAccount, Mail, ZoneId};

use super::accounts_h;
use crate::board::GovernmentContext;

const SECESSIONS_PER_DAY: f64 = 0.25;

pub(super) fn face_secession(home: Option<ZoneId>, context: &mut GovernmentContext) {
    let settings = context.galaxy.settings();
    let chart = context.turn.chart();
    let from = context.faction();
    let largest = chart.faction_ids().max_by_key(|it| chart.factions[it.index()].systems);
    // A faction without corporations never had territory, such as one that a game has made.
    let fallen = chart.faction_ids().find(|it| {
        let faction = &chart.factions[it.index()];
        faction.systems == 0 && !faction.corporations.is_empty()
    });
    let (Some(home), Some(to)) = (home, fallen) else { return };
    let chance = SECESSIONS_PER_DAY * accounts_h(settings) / 24.0;
    let may_secede =
        settings.economy.second_chances && settings.damping.on && largest == Some(from);
    if !may_secede || context.turn.rng("secession").unit() >= chance {
        return;
    }
    let held_from = |start: ZoneId| {
        let start = [start];
        let zones = chart.atlas.spread_from(&start).map(|(zone, _)| zone);
        Vec::from_iter(zones.filter(|&zone| chart.owner(zone) == Some(from)))
    };
    let held = context.borders.holdings.len();
    let Some(&farthest) = held_from(home).last() else { return };
    let mut provinces = held_from(farthest);
    provinces.retain(|&zone| zone != home);
    provinces.truncate(held / chart.factions.len().max(3));
    if provinces.is_empty() {
        return;
    }
    let share = context.treasury.credits / held as u64 * provinces.len() as u64;
    context.turn.send(
        chart.government(to),
        Mail::Payment(context.treasury.pay(LedgerAccount::Takings, share)),
    );
    for zone in provinces {
        ChartRequest::Revolt { zone, from, to }.issue(context.turn);
    }
}
