//! Reads players and services. Either may come to exist at any time in a run.

use orrery_galaxy::{Actor, KeyedBy};
use orrery_kernel::Id;
use orrery_model::{ConfigError, REGISTRAR, ServiceAddress};
use serde_json::Value as Json;

use super::{GalaxyWorker, Probe, ProbeFields, Value, Vocabulary, faction, named};

const STANDINGS: Vocabulary =
    Vocabulary::OneOf(&["hated", "hostile", "neutral", "friendly", "beloved"]);

pub(crate) fn player_named(worker: &GalaxyWorker, name: &str) -> Option<Id> {
    let Some(Actor::Registrar(registrar)) = worker.peek(REGISTRAR) else { return None };
    registrar.id_of(name)
}

impl Probe<'_> {
    /// Every field of a player who does not exist is `none`.
    pub(super) fn read_player(&self, worker: &GalaxyWorker, name: &str) -> ProbeFields {
        let own = match player_named(worker, name).and_then(|id| worker.peek(id)) {
            Some(Actor::Player(player)) => Some(player.state()),
            _ => None,
        };
        let number = |number: Option<u64>| Value::Number(number.map(|it| it as f64));
        let mut fields = named([
            ("credits", number(own.map(|it| it.credits))),
            ("faction", faction(worker.chart(), own.map(|it| it.faction))),
            ("ships", number(own.map(|it| it.ships.len() as u64))),
            ("offers", number(own.map(|it| it.offers.len() as u64))),
            (
                "hangar.items",
                number(own.map(|it| it.hangars.values().map(|it| it.items.len() as u64).sum())),
            ),
        ]);
        for good in self.galaxy.designs().goods.keys() {
            let units = own.map(|it| it.hangars.values().map(|hangar| hangar.goods.of(good)).sum());
            fields.push((format!("hangar.{good}"), number(units)));
        }
        for (judge, settings) in worker.chart().faction_ids().zip(&self.galaxy.settings().factions)
        {
            let standing = own.and_then(|it| it.standings.get(&judge)).map(|it| it.name().into());
            fields.push((format!("standing.{}", settings.name), Value::Word(standing, STANDINGS)));
        }
        fields
    }

    pub(super) fn service_address(&self, text: &str) -> Result<ServiceAddress, ConfigError> {
        let address = ServiceAddress::parse(text);
        let services = self.galaxy.services();
        let name = &address.service;
        let unknown =
            || ConfigError::unknown("", "service", name, services.iter().map(|(it, _)| &**it));
        let has_keys = services.get(name).ok_or_else(unknown)?.settings.keyed_by.is_some();
        if has_keys == address.key.is_empty() {
            let fix = if has_keys {
                format!("write `service.{name}/KEY`")
            } else {
                format!("write `service.{name}`")
            };
            return Err(ConfigError::new(
                "",
                format!("`{text}` is not the address of a service"),
                fix,
            ));
        }
        Ok(address)
    }

    /// Turns a player's name in an address into the player's id.
    pub fn stored_address(
        &self,
        worker: &GalaxyWorker,
        address: &ServiceAddress,
    ) -> ServiceAddress {
        let service = self.galaxy.services().get(&address.service).expect("it was located");
        let mut address = address.clone();
        if service.settings.keyed_by == Some(KeyedBy::Player)
            && let Some(player) = player_named(worker, &address.key)
        {
            address.key = player.to_string().into();
        }
        address
    }

    pub(super) fn read_service(
        &self,
        worker: &GalaxyWorker,
        address: &ServiceAddress,
    ) -> ProbeFields {
        let address = self.stored_address(worker, address);
        let key = match worker.peek(address.actor()) {
            Some(Actor::Service(host)) => host.key(&address),
            _ => None,
        };
        let mut fields = named([
            ("credits", Value::number(key.map_or(0, |it| it.escrow.credits))),
            ("parcels", Value::number(key.map_or(0, |it| it.escrow.parcels().len()))),
            ("timers", Value::number(key.map_or(0, |it| it.timer_count()))),
        ]);
        if let Some(key) = key {
            add_leaves("state".into(), &key.state_as_json(), &mut fields);
        }
        fields
    }
}

/// Adds a field for each number and each word in a service's state. A list or a map reads as its
/// number of entries.
fn add_leaves(path: String, value: &Json, fields: &mut ProbeFields) {
    let word = |word: &str| Value::Word(Some(word.into()), Vocabulary::Any);
    let entries: Vec<(String, &Json)> = match value {
        Json::Null => return,
        Json::Bool(it) => return fields.push((path, word(&it.to_string()))),
        Json::Number(it) => return fields.push((path, Value::Number(it.as_f64()))),
        Json::String(it) => return fields.push((path, word(it))),
        Json::Array(items) => {
            items.iter().enumerate().map(|(place, it)| (place.to_string(), it)).collect()
        }
        Json::Object(entries) => entries.iter().map(|(key, it)| (key.clone(), it)).collect(),
    };
    fields.push((path.clone(), Value::number(entries.len())));
    for (key, entry) in entries {
        add_leaves(format!("{path}.{key}"), entry, fields);
    }
}
