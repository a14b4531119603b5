//! What a scenario places or schedules by hand. Its systems are checked once there is a map.

use orrery_model::{AtBlockade, Flaw, Name, Preference, Seconds, within};
use orrery_ships::Designs;
use orrery_zone::Industry;
use serde::{Deserialize, Serialize};

use super::{MAX_CREDITS, Settings, check_designs, check_kind};

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct War {
    pub between: [Name; 2],
    #[serde(default)]
    pub from: Seconds,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClaimSettings {
    pub system: Name,
    pub owner: Name,
    pub toll: Option<u64>,
}

/// A station. Its system is its owner's.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Site {
    pub system: Name,
    pub owner: Name,
    pub kind: Name,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blockade {
    pub system: Name,
    pub by: Name,
    #[serde(default)]
    pub from: Seconds,
    pub until: Option<Seconds>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fleet {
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
}

impl Settings {
    pub(super) fn check_script(&self, designs: &Designs, industry: &Industry) -> Result<(), Flaw> {
        for (index, War { between: [a, b], .. }) in self.wars.iter().enumerate() {
            let key = format!("wars.{index}.between");
            if self.faction(&key, a)? == self.faction(&key, b)? {
                return Err(Flaw::new(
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
        for (index, Blockade { system, from, until, .. }) in self.blockades.iter().enumerate() {
            let overlaps = |it: &Blockade| {
                it.until.is_none_or(|it| it > *from) && until.is_none_or(|end| end > it.from)
            };
            if self.blockades[..index].iter().any(|it| it.system == *system && overlaps(it)) {
                let problem = format!("two blockades of `{system}` overlap");
                return Err(Flaw::new(
                    format!("blockades.{index}"),
                    problem,
                    "end one before the other begins",
                ));
            }
            if until.is_some_and(|until| until <= *from) {
                let (key, fix) =
                    (format!("blockades.{index}.until"), format!("make it later than {from}"));
                return Err(Flaw::new(key, "the blockade ends before it begins", fix));
            }
        }
        for (index, fleet) in self.fleets.iter().enumerate() {
            check_designs(&format!("fleets.{index}.ships"), &fleet.ships, designs)?;
            within(format!("fleets.{index}.purse"), fleet.purse, 0..=MAX_CREDITS)?;
        }
        Ok(())
    }
}
