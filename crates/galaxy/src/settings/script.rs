//! What a scenario places or schedules itself. The names of systems are checked once there is a
//! map.

use orrery_model::{AtBlockade, ConfigError, Name, Preference, Seconds, within};
use orrery_ships::Designs;
use orrery_zone::Industry;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::timeline::MAX_CUES;
use super::{MAX_CREDITS, Settings, check_designs, check_kind};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct War {
    pub between: [Name; 2],
    #[serde(default)]
    pub from: Seconds,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClaimSettings {
    pub system: Name,
    pub owner: Name,
    pub toll: Option<u64>,
}

/// A station. Its system is its owner's.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Site {
    pub system: Name,
    pub owner: Name,
    pub kind: Name,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Blockade {
    pub system: Name,
    pub by: Name,
    #[serde(default)]
    pub from: Seconds,
    pub until: Option<Seconds>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fleet {
    /// For the timeline and for tests to know it by.
    pub name: Option<Name>,
    pub faction: Name,
    pub ships: Vec<Name>,
    pub from: Name,
    /// Without one, the ships stay where they are.
    pub to: Option<Name>,
    #[serde(default)]
    pub purse: u64,
    #[serde(default)]
    pub prefer: Preference,
    #[serde(default)]
    pub at_blockade: AtBlockade,
    #[serde(default)]
    pub avoid: Vec<Name>,
    /// Whether ships that stay where they are lie beside the system's first station, and not at its rim.
    #[serde(default)]
    pub at_station: bool,
    /// The share of its hull and armour that each ship has left.
    #[serde(default)]
    pub hull: Option<f64>,
    /// Of each ship's fittings, instead of its design's.
    #[serde(default)]
    pub quality: Option<f64>,
}

impl Settings {
    /// Every blockade, including those of the timeline, each with its key in the scenario.
    pub(crate) fn all_blockades(&self) -> impl Iterator<Item = (String, Blockade)> {
        let listed = self
            .blockades
            .iter()
            .enumerate()
            .map(|(index, it)| (format!("blockades.{index}"), it.clone()));
        listed.chain(self.timeline.iter().enumerate().filter_map(|(line, cue)| {
            let it = cue.blockade.clone()?;
            Some((
                format!("timeline.{line}.blockade"),
                Blockade { system: it.system, by: it.by, from: cue.at, until: cue.until },
            ))
        }))
    }

    pub(super) fn check_script(
        &self,
        designs: &Designs,
        industry: &Industry,
    ) -> Result<(), ConfigError> {
        for (index, War { between: [a, b], .. }) in self.wars.iter().enumerate() {
            let key = format!("wars.{index}.between");
            if self.faction(&key, a)? == self.faction(&key, b)? {
                return Err(ConfigError::new(
                    key,
                    format!("`{a}` is at war with itself"),
                    "name two factions",
                ));
            }
        }
        for (index, claim) in self.claims.iter().enumerate() {
            within(format!("claims.{index}.toll"), claim.toll.unwrap_or(0), 0..=MAX_CREDITS)?;
        }
        for (index, site) in self.sites.iter().enumerate() {
            check_kind(format!("sites.{index}.kind"), &site.kind, industry)?;
        }
        within("timeline", self.timeline.len(), 0..=MAX_CUES)?;
        self.timeline
            .iter()
            .enumerate()
            .try_for_each(|(line, cue)| cue.check(&format!("timeline.{line}")))?;
        let mut blockades = Vec::from_iter(self.all_blockades());
        blockades
            .sort_by(|a, b| a.1.system.cmp(&b.1.system).then(a.1.from.0.total_cmp(&b.1.from.0)));
        for (index, (key, Blockade { system, from, until, .. })) in blockades.iter().enumerate() {
            if until.is_some_and(|until| until <= *from) {
                let fix = format!("make it later than {from}");
                return Err(ConfigError::new(
                    format!("{key}.until"),
                    "the blockade ends before it begins",
                    fix,
                ));
            }
            let before =
                blockades[..index].last().map(|it| &it.1).filter(|it| it.system == *system);
            if before.is_some_and(|it| it.until.is_none_or(|end| end > *from)) {
                let problem = format!("two blockades of `{system}` overlap");
                return Err(ConfigError::new(key, problem, "end one before the other begins"));
            }
        }
        for (index, fleet) in self.fleets.iter().enumerate() {
            check_designs(&format!("fleets.{index}.ships"), &fleet.ships, designs)?;
            within(format!("fleets.{index}.purse"), fleet.purse, 0..=MAX_CREDITS)?;
            within(format!("fleets.{index}.hull"), fleet.hull.unwrap_or(1.0), 0.01..=1.0)?;
            within(format!("fleets.{index}.quality"), fleet.quality.unwrap_or(0.0), 0.0..=1.0)?;
            if fleet.at_station && fleet.to.is_some() {
                let problem = "a fleet that travels does not lie at a station";
                return Err(ConfigError::new(
                    format!("fleets.{index}.at_station"),
                    problem,
                    "leave out this or `to`",
                ));
            }
        }
        Ok(())
    }
}
