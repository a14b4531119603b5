//! What is legal in a scenario, and probably not meant.

use std::collections::{BTreeMap, BTreeSet};

use orrery_model::{Chart, Name, Trade};
use orrery_pilot::steering::flight_time;
use orrery_zone::StoreRole;

use crate::Galaxy;

impl Galaxy {
    /// Lists what is probably a mistake in the galaxy as it is founded.
    pub fn lints(&self, chart: &Chart) -> Vec<String> {
        let of_devices =
            self.zone_rules.networks.plans.values().flat_map(|it| it.lints.iter().cloned());
        self.lint_matchup_model()
            .into_iter()
            .chain(of_devices)
            .chain(self.lint_economy(chart))
            .chain(self.lint_claims(chart))
            .collect()
    }

    /// Warns of the first system whose toll a later claim of the same system replaces.
    fn lint_claims(&self, chart: &Chart) -> Option<String> {
        let mut tolls = BTreeMap::new();
        self.settings().claims.iter().find_map(|claim| {
            let zone = chart.atlas.find("", &claim.system).ok()?;
            let earlier = tolls.insert(zone, claim.toll)??;
            (claim.toll != Some(earlier)).then(|| {
                format!(
                    "`claims` lists `{}` twice, so its toll of {earlier} is lost; keep one of the two",
                    claim.system
                )
            })
        })
    }

    /// Warns if the matchup model is stale for a design that can fight off screen.
    fn lint_matchup_model(&self) -> Option<String> {
        let settings = self.settings();
        let model = settings.fights.model()?;
        let has_economy = settings.economy.ships > 0;
        let trades = Trade::ALL.iter().map(|&it| &settings.trades[it].design);
        let own = settings.factions.iter().flat_map(|it| it.navy_designs.iter().flatten());
        let built = settings.navy.designs.iter().chain(own).chain(trades).filter(|_| has_economy);
        let placed = settings.fleets.iter().flat_map(|fleet| &fleet.ships);
        let travelling = (settings.traffic.fleets > 0).then_some(&settings.traffic.design);
        let mut designs = BTreeSet::from_iter(built.chain(placed).chain(travelling));
        designs.retain(|it| {
            self.designs().get(it).rating.is_armed() && !model.knows(it, &settings.catalog)
        });
        let names = Vec::from_iter(designs.iter().map(|it| format!("`{it}`"))).join(", ");
        if designs.is_empty() && has_economy && model.rules != crate::RULES {
            let rules = model.rules;
            return Some(format!(
                "the matchup model is stale, being of rules version {rules}; it is used until `orrery arena fit` is run"
            ));
        }
        (!designs.is_empty()).then(|| {
            format!(
                "the matchup model is stale for {names}, whose fights go by the strength ratio until `orrery arena fit` is run"
            )
        })
    }

    fn lint_economy(&self, chart: &Chart) -> Vec<String> {
        let settings = self.settings();
        let industry = self.industry();
        if settings.economy.ships == 0 {
            return Vec::new();
        }
        let kinds = BTreeSet::from_iter(chart.stations.iter().map(|site| &site.kind));
        let plants = kinds.iter().map(|&kind| (kind, &industry.plants[kind]));
        let used = plants
            .clone()
            .flat_map(|(kind, plant)| plant.stores.iter().map(move |store| (store, kind)))
            .filter(|(store, _)| store.role == StoreRole::Used);
        let needed = BTreeSet::from_iter(used.clone().map(|(store, _)| &store.good));
        let stores = plants.clone().flat_map(|(_, plant)| &plant.stores);
        let sold = stores.filter(|store| store.role != StoreRole::Used);
        let sold = BTreeSet::from_iter(sold.map(|store| &store.good));
        let mut named = BTreeSet::new();
        let unmade =
            used.filter(|(store, _)| !sold.contains(&store.good) && named.insert(&store.good));
        let mut lints = Vec::from_iter(unmade.map(|(store, kind)| {
            format!("no station makes `{}`, which a {kind} needs; place one with `sites` or `infrastructure`", store.good)
        }));
        lints.extend(needed.into_iter().filter_map(|good| self.lint_hauler_load(good)));

        let with_workers = settings
            .factions
            .iter()
            .filter(|it| it.navy_share.unwrap_or(settings.navy.share) < 1.0);
        let is_plied = |trade: &Trade| {
            let usual = settings.trades[*trade].share;
            let mut shares = with_workers.clone().map(|it| {
                it.trade_shares.as_ref().map_or(usual, |own| own.get(trade).copied().unwrap_or(0.0))
            });
            shares.any(|share| share > 0.0)
        };
        let trades = Trade::ALL.into_iter().filter(is_plied).map(|it| &settings.trades[it]);
        let with_navies = settings
            .factions
            .iter()
            .filter(|it| it.navy_share.unwrap_or(settings.navy.share) > 0.0);
        let warships =
            with_navies.flat_map(|it| it.navy_designs.as_ref().unwrap_or(&settings.navy.designs));
        let designs: BTreeSet<&Name> = trades.map(|it| &it.design).chain(warships).collect();
        let unbuilt =
            designs.into_iter().filter(|design| !industry.blueprints.contains_key(*design));
        lints.extend(unbuilt.map(|design| {
            format!("no recipe builds `{design}`, so its losses are never replaced")
        }));

        let run =
            BTreeSet::from_iter(settings.station_kinds.values().flat_map(|kind| &kind.recipes));
        let unrun = settings
            .recipes
            .iter()
            .filter(|(name, recipe)| recipe.builds.is_none() && !run.contains(name));
        lints.extend(unrun.map(|(name, _)| {
            format!("no kind of station runs the recipe `{name}`; list it in `station_kinds`")
        }));
        let empty = plants.filter(|(kind, plant)| {
            plant.stores.is_empty() && settings.station_kinds[*kind].recipes.is_empty()
        });
        lints.extend(
            empty.map(|(kind, _)| {
                format!("a {kind} has no recipe, mine or yard, and so does nothing")
            }),
        );
        let station = &settings.stations.design;
        let hauler = &settings.trades[Trade::Haul].design;
        let [host, guest] = [station, hauler].map(|it| self.designs().get(it).frame());
        let has_no_berth = host.free_berth(guest, |_| 0).is_none();
        lints.extend(
            has_no_berth.then(|| {
                format!("a `{station}` has no berth for a `{hauler}`, so nothing is traded")
            }),
        );
        lints
    }

    /// Warns if a hauler full of this good is too slow to dock. A hold is limited by its cells
    /// alone, so a hauler can load what it can hardly move.
    fn lint_hauler_load(&self, good: &Name) -> Option<String> {
        let settings = self.settings();
        let designs = self.designs();
        let haul = &settings.trades[Trade::Haul];
        let longest_s = settings.stations.longest_approach.0;
        let rating = &designs.get(&haul.design).rating;
        let is_late = |load_kg: f64| {
            let handling = rating.handling_at(rating.mass_kg + load_kg);
            flight_time(&handling, settings.systems.radius_m, 1.0) > longest_s
        };
        let load_kg = self.haul_units[good] as f64 * designs.goods[good].mass_kg;
        (haul.share > 0.0 && is_late(load_kg) && !is_late(0.0)).then(|| {
            format!(
                "a `{}` full of `{good}` is too heavy to dock within `stations.longest_approach`; lower the good's `mass_kg` or `max_stack`",
                haul.design
            )
        })
    }
}
