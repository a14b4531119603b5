//! A game's own rules. This file has the services that a scenario names, and who hears what.
//!
//! | File | Job |
//! |---|---|
//! | `host.rs` | The actor, which takes mail and timers to the key that they are for |
//! | `key.rs` | One key's state, and the running of a handler, which succeeds or is undone |
//! | `outputs.rs` | Checks and carries out what a handler has asked for |
//! | `requests.rs` | The commands, queries and calls that await their results |
//! | `budget.rs` | The bound on the work that a service can cause by itself |
//! | `view.rs` | What a reader is shown |
//! | `running.rs` | Which service each thread ran last, for the watchdog |

mod budget;
mod host;
mod key;
mod outputs;
mod requests;
mod running;
mod view;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use host::ServiceHost;
pub use key::ServiceKey;
use orrery_kernel::{Id, Subscriptions};
use orrery_model::service::{Interface, ServiceCode};
use orrery_model::{
    ConfigError, Event, GalaxyProtocol, Json, Mail, Name, ServiceAddress, ServiceMail,
    ServiceMessage, Turn, player_behind, within,
};
use orrery_script::{HandlerKinds, Script, ScriptError, ScriptLimits};
use orrery_zone::Registry;
pub(crate) use running::last_run_by;
use serde_json::Value;
pub(crate) use view::answer_view;

use crate::Settings;
use crate::commands::{kind_of, pilot_kinds};
use crate::settings::{KeyedBy, ServiceSettings};

const MAX_SERVICES: usize = 256;
/// The fields by which an event concerns a player, or one of a player's journeys.
const PLAYER_FIELDS: [&str; 6] = ["player", "by_player", "giver", "receiver", "fleet", "players"];

/// A scenario's services, ready to run, and the say that it has in pilots' commands.
#[derive(Default)]
pub struct ServiceCatalog {
    services: BTreeMap<Name, NamedService>,
    /// Who hears each event, by the name of its variant.
    listeners: BTreeMap<&'static str, Listeners>,
    /// The services that review each kind of command.
    reviewers: BTreeMap<Name, Vec<Name>>,
    disabled: BTreeSet<Name>,
}

pub struct NamedService {
    pub settings: ServiceSettings,
    pub code: Arc<dyn ServiceCode>,
    /// The settings that are for the code itself.
    own_settings: Arc<Value>,
    /// Whether a view has hung in this process. Only views read this, so it cannot change history.
    has_hung_view: AtomicBool,
}

struct Listeners {
    kind: Name,
    services: Vec<(Name, Option<KeyedBy>)>,
}

impl NamedService {
    fn compile(
        name: &Name,
        settings: &ServiceSettings,
        registry: &Registry,
        handler_kinds: &HandlerKinds,
    ) -> Result<NamedService, ConfigError> {
        let key = format!("services.{name}");
        settings.check(&key, name)?;
        let own_settings = Arc::new(Value::Object(settings.settings.clone()));
        let code: Arc<dyn ServiceCode> = match (&settings.code, &settings.source) {
            (Some(id), _) => registry.services().get(id).ok_or_else(|| {
                let known = registry.services().ids().map(|id| id as &str);
                ConfigError::unknown(format!("{key}.code"), "service in Rust", id, known)
            })?,
            (None, source) => {
                let budget = settings.budget;
                let limits =
                    ScriptLimits { operations: budget.operations, state_bytes: budget.state_bytes };
                let file = settings.script.as_deref().unwrap_or(name);
                let source = source.as_deref().unwrap_or_default();
                let script = Script::compile(file, source, &own_settings, limits, handler_kinds);
                let is_keyed = settings.keyed_by.is_some();
                let script =
                    script.and_then(|script| script.check_start(is_keyed).map(|()| script));
                // The scenario's loader turns the key's last part into a line of the script's file.
                Arc::new(script.map_err(|ScriptError { line, problem, fix }| {
                    ConfigError::new(format!("{key}.source.{line}"), problem, fix)
                })?)
            }
        };
        let has_hung_view = AtomicBool::new(false);
        Ok(NamedService { settings: settings.clone(), code, own_settings, has_hung_view })
    }

    /// Makes all later views fail without being run, since each could take another thread for good.
    pub(crate) fn stop_views(&self) {
        self.has_hung_view.store(true, Relaxed);
    }
}

impl ServiceCatalog {
    pub(crate) fn compile(
        settings: &Settings,
        registry: &Registry,
    ) -> Result<ServiceCatalog, ConfigError> {
        let mut catalog = ServiceCatalog::default();
        if settings.services.is_empty() && settings.players.disabled_commands.is_empty() {
            return Ok(catalog);
        }
        within("services", settings.services.len(), 0..=MAX_SERVICES)?;
        let event_kinds = Event::kind_names();
        let command_kinds = pilot_kinds();
        let events = &Vec::from_iter(event_kinds.iter().map(String::as_str));
        let mut commands = Vec::from_iter(command_kinds.iter().map(String::as_str));
        for (index, kind) in settings.players.disabled_commands.iter().enumerate() {
            if !commands.contains(&&**kind) {
                let key = format!("players.disabled_commands.{index}");
                return Err(ConfigError::unknown(key, "command of a pilot", kind, commands));
            }
            catalog.disabled.insert(kind.clone());
        }
        // Flying cannot wait for a service.
        commands.retain(|&kind| kind != "act");
        let handler_kinds = HandlerKinds { events, commands: &commands };
        for (name, given) in &settings.services {
            let service = NamedService::compile(name, given, registry, &handler_kinds)?;
            catalog.subscribe(name, given.keyed_by, service.code.interface(), &handler_kinds)?;
            catalog.services.insert(name.clone(), service);
        }
        Ok(catalog)
    }

    fn subscribe(
        &mut self,
        name: &Name,
        keyed_by: Option<KeyedBy>,
        Interface { hears, reviews }: Interface,
        handler_kinds: &HandlerKinds,
    ) -> Result<(), ConfigError> {
        let key = format!("services.{name}");
        let cannot = |what: String, fix| {
            let problem = format!("`{name}` {what}, which says nothing of which key that is for");
            Err(ConfigError::new(format!("{key}.keyed_by"), problem, fix))
        };
        for kind in BTreeSet::from_iter(hears) {
            let unknown = || {
                ConfigError::unknown(&key, "kind of event", &kind, handler_kinds.events.to_vec())
            };
            let index =
                handler_kinds.events.iter().position(|it| **it == *kind).ok_or_else(unknown)?;
            let (variant, fields) = Event::KINDS[index];
            let has_any = |wanted: &[&str]| fields.iter().any(|(field, _)| wanted.contains(field));
            let has_key = match keyed_by {
                None => true,
                Some(KeyedBy::Player) => has_any(&PLAYER_FIELDS),
                Some(KeyedBy::System) => has_any(&["zone"]),
                Some(KeyedBy::Name) => false,
            };
            if !has_key {
                return cannot(
                    format!("hears `{kind}`"),
                    "let another service hear it, and call this one",
                );
            }
            let listeners =
                self.listeners.entry(variant).or_insert(Listeners { kind, services: Vec::new() });
            listeners.services.push((name.clone(), keyed_by));
        }
        for kind in BTreeSet::from_iter(reviews) {
            if !handler_kinds.commands.contains(&&*kind) {
                return Err(ConfigError::unknown(
                    key,
                    "command to review",
                    &kind,
                    handler_kinds.commands.to_vec(),
                ));
            }
            if !matches!(keyed_by, None | Some(KeyedBy::Player)) {
                return cannot(
                    format!("reviews `{kind}`"),
                    "key the service by player, or not at all",
                );
            }
            self.reviewers.entry(kind).or_default().push(name.clone());
        }
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<&NamedService> {
        self.services.get(name)
    }

    /// Every service, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&Name, &NamedService)> {
        self.services.iter()
    }

    pub fn is_disabled(&self, kind: &str) -> bool {
        self.disabled.contains(kind)
    }

    /// The services that review a kind of command, by name.
    pub(crate) fn reviewers_of(&self, kind: &str) -> &[Name] {
        self.reviewers.get(kind).map_or(&[], Vec::as_slice)
    }

    /// Whether the scenario or a service has a say in a pilot's command, which is given as JSON.
    pub fn has_say_in(&self, command: &str) -> bool {
        if self.disabled.is_empty() && self.reviewers.is_empty() {
            return false;
        }
        let command = serde_json::from_str(command).unwrap_or_default();
        let kind = kind_of(&command);
        self.is_disabled(kind) || self.reviewers.contains_key(kind)
    }

    pub(crate) fn has_listeners(&self) -> bool {
        !self.listeners.is_empty()
    }

    /// The key of a service that a player's calls and commands go to.
    pub(crate) fn address_for(&self, player: Id, mut address: ServiceAddress) -> ServiceAddress {
        if self
            .get(&address.service)
            .is_some_and(|it| it.settings.keyed_by == Some(KeyedBy::Player))
        {
            address.key = player.to_string().into();
        }
        address
    }

    /// Tells each service that is keyed by player to forget the player whose turn this is.
    pub(crate) fn forget_player(&self, turn: &mut Turn) {
        for (name, _) in self.iter().filter(|(_, it)| it.settings.keyed_by == Some(KeyedBy::Player))
        {
            let to = ServiceAddress { service: name.clone(), key: turn.id().to_string().into() };
            ServiceMail { to, message: ServiceMessage::Forget, trace: None }.send(turn);
        }
    }

    /// Tells each service without keys to start, if it has not yet.
    pub(crate) fn start_all(&self, turn: &mut Turn) {
        for (name, _) in self.iter().filter(|(_, service)| service.settings.keyed_by.is_none()) {
            let to = ServiceAddress { service: name.clone(), key: Name::default() };
            ServiceMail { to, message: ServiceMessage::Start, trace: None }.send(turn);
        }
    }
}

/// The keys of a service that an event concerns.
fn keys_in(event: &Value, keyed_by: Option<KeyedBy>) -> BTreeSet<Name> {
    match keyed_by {
        None => BTreeSet::from([Name::default()]),
        Some(KeyedBy::System) => event["zone"].as_str().map(Name::from).into_iter().collect(),
        Some(KeyedBy::Player) => {
            let fields = PLAYER_FIELDS.iter().map(|&field| &event[field]);
            let ids =
                fields.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
            let players = ids.filter_map(|id| player_behind(Id::parse(id.as_str()?)?));
            players.map(|player| player.to_string().into()).collect()
        }
        Some(KeyedBy::Name) => BTreeSet::new(),
    }
}

impl Subscriptions<GalaxyProtocol> for ServiceCatalog {
    fn route(&self, event: &Event, send: &mut dyn FnMut(Id, Mail)) {
        let Some(Listeners { kind, services }) = self.listeners.get(event.variant()) else {
            return;
        };
        let fields = serde_json::to_value(event).expect("an event is JSON");
        let mut text = None;
        for (service, keyed_by) in services {
            for key in keys_in(&fields, *keyed_by) {
                let event = text.get_or_insert_with(|| Json::of(&fields)).clone();
                let message = ServiceMessage::Event { kind: kind.clone(), event };
                let to = ServiceAddress { service: service.clone(), key };
                let (actor, mail) = ServiceMail { to, message, trace: None }.post();
                send(actor, mail);
            }
        }
    }
}
