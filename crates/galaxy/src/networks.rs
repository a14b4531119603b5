//! A scenario's device networks, across its zones.

use std::collections::BTreeMap;
use std::sync::Arc;

use orrery_devices::{MAX_CHIPS, NetworkEntry, NetworkPlan};
use orrery_model::{Atlas, ConfigError, ZoneId, within};
use orrery_ships::Designs;
use orrery_zone::{Networks, Registry};

use crate::{Galaxy, Settings};

const MAX_NETWORKS: usize = 10_000;

pub(crate) fn compile(
    settings: &Settings,
    designs: &Designs,
    registry: &Registry,
) -> Result<Networks, ConfigError> {
    let rate = settings.device_rate;
    let goods = Arc::from_iter(designs.goods.keys().cloned());
    within("networks", settings.networks.len(), 0..=MAX_NETWORKS)?;
    let chips: usize = settings.networks.values().map(NetworkEntry::count_chips).sum();
    if chips > MAX_CHIPS {
        let problem =
            format!("the networks have {chips} chips, which is more than the limit of {MAX_CHIPS}");
        return Err(ConfigError::new("networks", problem, "remove some"));
    }
    let mut plans = BTreeMap::new();
    let mut homes = BTreeMap::new();
    for (name, entry) in &settings.networks {
        within("device_rate", rate, 1..=settings.tick_rate)?;
        let key = format!("networks.{name}");
        let plan = NetworkPlan::compile(&key, entry, registry.device_models(), &goods, rate)?;
        for (index, device) in plan.device_names().enumerate() {
            if let Some(other) = homes.insert(device.clone(), name.clone()) {
                let problem = format!("network `{other}` has a device called `{device}` too");
                return Err(ConfigError::new(
                    format!("{key}.devices.{index}.name"),
                    problem,
                    "rename one",
                ));
            }
        }
        plans.insert(name.clone(), Arc::new(plan));
    }
    Ok(Networks { rate, plans, homes })
}

impl Galaxy {
    /// The zone that holds a device. `path` is the device's name, or begins with it.
    pub fn zone_of_device(&self, path: &str, atlas: &Atlas) -> Option<ZoneId> {
        let (network, _) = self.zone_rules.networks.holding(path)?;
        atlas.find("", &self.settings().networks[network].system).ok()
    }

    /// Checks that a path such as `valve.Open` names a field of a device.
    pub fn check_device_field(&self, key: &str, path: &str) -> Result<(), ConfigError> {
        match self.zone_rules.networks.holding(path) {
            Some((_, plan)) => plan.find_cell(key, path).map(drop),
            None => Err(ConfigError::unknown(
                key,
                "device",
                path.split_once('.').map_or(path, |it| it.0),
                self.device_names(),
            )),
        }
    }

    pub fn device_names(&self) -> impl Iterator<Item = &str> {
        self.zone_rules.networks.plans.values().flat_map(|it| it.device_names()).map(|it| &**it)
    }
}
