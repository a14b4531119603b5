//! Finds settings that a scenario adds or changes, and that nothing in it uses.

use std::collections::BTreeSet;

use orrery_galaxy::Settings;
use orrery_model::{ConfigError, Trade};
use toml::{Table, Value};

use super::{Lint, entries_at, value_at};
use crate::warnings::MAX_SHOWN;

/// A scenario's merged keys beside the defaults, both as written, before strategies inherit.
pub(crate) struct Changes<'a> {
    pub given: &'a Table,
    pub defaults: &'a Table,
    pub settings: &'a Settings,
}

impl Changes<'_> {
    pub fn find_unused(&self) -> Vec<Lint> {
        let mut lints = self.goods();
        lints.extend(self.recipes());
        lints.extend(self.station_kinds());
        lints.extend(self.strategies());
        lints.extend(self.trades());
        lints.extend(self.idle_sections());
        lints
    }

    /// Lists the keys of a table that are new, or whose values differ from the defaults.
    fn changed<'s>(&'s self, section: &str) -> impl Iterator<Item = &'s str> + use<'s> {
        let defaults = value_at(self.defaults, section);
        entries_at(self.given, section)
            .filter(move |(name, value)| defaults.and_then(|it| it.get(name)) != Some(value))
            .map(|(name, _)| name.as_str())
    }

    /// Makes a lint of each changed entry that is not used. `describe` says what is wrong with it.
    fn unused_entries(
        &self,
        section: &str,
        is_used: impl Fn(&str) -> bool,
        describe: impl Fn(&str) -> String,
    ) -> Vec<Lint> {
        let lint = |(index, name): (usize, &str)| {
            let mut message = describe(name);
            let others = entries_at(self.given, section).map(|(other, _)| other.as_str());
            let is_new = value_at(self.defaults, section).is_none_or(|it| it.get(name).is_none());
            if is_new
                && index < MAX_SHOWN
                && let Some(near) = ConfigError::nearest(name, others.filter(|it| is_used(it)))
            {
                message += &format!("; did you mean `{near}`?");
            }
            Lint::new(section, name, message)
        };
        self.changed(section).filter(|name| !is_used(name)).enumerate().map(lint).collect()
    }

    /// Behaviours and devices name goods under keys of their own, so any mention counts as a use.
    fn goods(&self) -> Vec<Lint> {
        if self.changed("catalog.goods").next().is_none() {
            return Vec::new();
        }
        let mut mentions = BTreeSet::new();
        let users =
            ["recipes", "catalog.items", "catalog.designs", "systems", "networks", "timeline"];
        for value in users.into_iter().filter_map(|key| value_at(self.given, key)) {
            collect_mentions(value, &mut mentions);
        }
        self.unused_entries(
            "catalog.goods",
            |good| mentions.contains(good),
            |good| format!("nothing makes, uses or carries the good `{good}`"),
        )
    }

    /// With an economy, the galaxy's own lints name every recipe that is not run.
    fn recipes(&self) -> Vec<Lint> {
        let settings = self.settings;
        if settings.economy.ships > 0 {
            return Vec::new();
        }
        let run = settings.station_kinds.values().flat_map(|kind| &kind.recipes);
        let run = BTreeSet::from_iter(run.map(|name| &**name));
        self.unused_entries(
            "recipes",
            |name| run.contains(name) || settings.recipes[name].builds.is_some(),
            |name| format!("no kind of station runs the recipe `{name}`"),
        )
    }

    fn station_kinds(&self) -> Vec<Lint> {
        let settings = self.settings;
        let mut placed = BTreeSet::from_iter(settings.sites.iter().map(|site| &*site.kind));
        if settings.economy.ships > 0 {
            let promised = settings.factions.iter().flat_map(|it| it.infrastructure.keys());
            let kinds = settings.station_kinds.iter();
            let built = kinds.filter(|(_, kind)| kind.share > 0.0 || kind.shipyard);
            placed.extend(promised.chain(built.map(|(name, _)| name)).map(|name| &**name));
            placed.insert(&settings.economy.home_station);
        }
        // To set a built-in kind's share is a way to do without it.
        let has_only_new_share = |kind: &str| {
            self.defaults.get("station_kinds").is_some_and(|it| it.get(kind).is_some())
                && self.changed(&format!("station_kinds.{kind}")).all(|key| key == "share")
        };
        self.unused_entries(
            "station_kinds",
            |kind| placed.contains(kind) || has_only_new_share(kind),
            |kind| format!("neither `sites` nor the economy places a station of the kind `{kind}`"),
        )
    }

    fn strategies(&self) -> Vec<Lint> {
        let followed = BTreeSet::from_iter(self.settings.factions.iter().map(|it| &*it.strategy));
        let mut lints = self.unused_entries(
            "strategies",
            |name| followed.contains(name) || name == "balanced",
            |name| format!("no faction has the strategy `{name}`"),
        );
        let has_own = |strategy: &str, key: &str| {
            strategy != "balanced" && self.given["strategies"][strategy].get(key).is_some()
        };
        for key in self.changed("strategies.balanced") {
            if followed.iter().all(|strategy| has_own(strategy, key)) {
                let message = format!(
                    "`strategies.balanced.{key}` has no effect, since every faction's strategy has its own"
                );
                lints.push(Lint::new("strategies.balanced", key, message));
            }
        }
        lints
    }

    fn trades(&self) -> Vec<Lint> {
        let mut lints = Vec::new();
        for trade in Trade::ALL {
            let section = format!("trades.{trade}");
            for key in self.changed(&section) {
                let reason = match key {
                    _ if self.settings.economy.ships == 0 => "`economy.ships` is 0",
                    "design" if self.settings.trades[trade].share == 0.0 => "its `share` is 0",
                    "reward" if trade == Trade::Wander => "nobody pays for wandering",
                    _ => continue,
                };
                let message = format!("`{section}.{key}` has no effect, since {reason}");
                lints.push(Lint::new(&section, key, message));
            }
        }
        lints
    }

    /// Finds changes to the sections that do nothing until one key switches them on.
    fn idle_sections(&self) -> Vec<Lint> {
        let settings = self.settings;
        let sections = [
            ("traffic", "traffic.fleets", settings.traffic.fleets),
            ("battle", "battle.zones", settings.battle.zones),
            ("navy", "economy.ships", settings.economy.ships),
        ];
        let mut lints = Vec::new();
        for (section, switch, _) in sections.into_iter().filter(|&(_, _, count)| count == 0) {
            lints.extend(self.changed(section).next().map(|key| {
                let message = format!("`{section}.{key}` has no effect, since `{switch}` is 0");
                Lint::new(section, key, message)
            }));
        }
        if settings.battle.zones > 0 && !settings.battle.lines.is_empty() {
            let replaced = ["ships", "designs", "against"];
            for key in self.changed("battle").filter(|key| replaced.contains(key)) {
                let message = format!("`battle.{key}` has no effect, since `battle.lines` is set");
                lints.push(Lint::new("battle", key, message));
            }
        }
        lints
    }
}

/// Collects every key and every text in a value.
pub(crate) fn collect_mentions<'v>(value: &'v Value, mentions: &mut BTreeSet<&'v str>) {
    match value {
        Value::String(text) => _ = mentions.insert(text),
        Value::Array(items) => items.iter().for_each(|item| collect_mentions(item, mentions)),
        Value::Table(table) => {
            for (key, inner) in table {
                // An entry's own name is no mention, and only a count can stand under a good's.
                if !inner.is_table() {
                    mentions.insert(key);
                }
                collect_mentions(inner, mentions);
            }
        }
        _ => {}
    }
}
