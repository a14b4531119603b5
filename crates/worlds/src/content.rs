//! What a stored world runs on: its content, and the build of the program.

use std::fmt::Display;

use orrery_cluster::Difference;
use orrery_galaxy::{Galaxy, Placed, Registry, Settings, Upgrade};
use orrery_kernel::Digest;
use orrery_model::Seconds;
use orrery_scenario::{BadInput, Scenario};
use orrery_store::{Build, Error as StoreError, Packed, Store};
use serde::{Deserialize, Serialize};

/// The resolved scenario. A stored world runs on this, whatever later releases build in.
#[derive(Clone, Serialize, Deserialize)]
pub struct Content {
    /// The scenario's name or path, as the user gave it.
    pub scenario: String,
    pub settings: Settings,
    /// A hash of all that the user gave, which identifies the scenario even if the defaults change.
    origin: Digest,
    /// The fingerprint of the map.
    pub atlas: Digest,
    /// A hash of the settings. Shards work together only if their editions are equal.
    #[serde(default)]
    pub edition: u64,
    /// This is false for a world that is older than the limits on scenarios, and so may exceed
    /// them.
    #[serde(default)]
    pub is_within_limits: bool,
    /// What the world must catch up with, if it was founded with other content.
    #[serde(default)]
    pub upgrade: Option<Upgrade>,
}

/// Describes this program, with the code that it registers. The content and the peers are left out.
pub fn build_of(registry: &Registry) -> Build {
    let registry = registry
        .brains()
        .chain(registry.behaviours().ids())
        .chain(registry.strategies().ids())
        .chain(registry.services().ids())
        .map(str::to_owned)
        .chain(registry.device_models().custom())
        .collect();
    let release = env!("CARGO_PKG_VERSION").into();
    Build { release, rules: orrery_galaxy::RULES, registry, ..Build::default() }
}

impl Content {
    pub fn of(name: String, scenario: &Scenario) -> Content {
        // The length is left out, since running a world for longer does not make it another world.
        let settings = Settings { length: Seconds(0.0), ..scenario.galaxy.settings().clone() };
        Content {
            scenario: name,
            edition: Digest::of(&settings).short().into(),
            settings,
            origin: scenario.origin,
            atlas: scenario.start.shared.chart.atlas.fingerprint(),
            is_within_limits: scenario.is_within_limits,
            upgrade: None,
        }
    }

    /// Returns this content as it is stored when it takes over from `stored`. That depends on the
    /// two contents alone, so every shard comes to the same.
    pub(crate) fn succeeding(&self, stored: &Content, scenario: &Scenario) -> Content {
        let earlier = stored.upgrade.as_ref();
        let has_grown = self.atlas != stored.atlas || earlier.is_some_and(|it| it.map.is_some());
        // This differs from the edition of the same scenario in a new world, even after a way back.
        let edition = Digest::of(&(self.edition, has_grown.then_some(self.atlas))).short().into();
        let upgrade = Upgrade {
            edition,
            map: has_grown.then(|| scenario.start.shared.chart.atlas.clone()),
            founded: earlier.map_or(Placed::of(&stored.settings), |it| it.founded),
        };
        let mut content = Content { edition, upgrade: Some(upgrade), ..self.clone() };
        crate::upgrade::keep_founding_defaults(&stored.settings, &mut content.settings);
        content
    }

    /// Creates the scenario's world in an empty store, and returns `None`. If the store holds a
    /// world already, this returns that world's content instead.
    pub fn create_world(
        &self,
        store: &mut Store,
        scenario: &Scenario,
        build: &Build,
    ) -> Result<Option<Content>, StoreError> {
        let build = Build { content: self.edition, ..build.clone() };
        if store.content()?.is_none()
            && orrery_engine::create_world(store, &scenario.start, self.pack(), &build)?
        {
            return Ok(None);
        }
        Content::read(store).map(Some)
    }

    /// Describes the first way in which `given` differs from this content. A difference that comes
    /// only from a change of the defaults does not count.
    pub fn difference_from(&self, given: &Content) -> Option<String> {
        if self.origin == given.origin {
            return None;
        }
        match Difference::between(&self.settings, &given.settings) {
            Some(it) if it.field.starts_with("services.") && it.field.ends_with(".source") => {
                Some(format!("the script of `{}` is another", it.field.trim_end_matches(".source")))
            }
            Some(it) => Some(format!("its `{}` is {}, not {}", it.field, it.stored, it.replayed)),
            None => (self.atlas != given.atlas).then(|| "its map is another".to_owned()),
        }
    }

    /// Encodes the content as it is stored. This is not generic, so the encoder is compiled once.
    pub fn pack(&self) -> Packed {
        Packed::of(self)
    }

    pub fn unpack(packed: &Packed) -> Result<Content, StoreError> {
        packed.open()
    }

    /// Reads the content of the store's world, and refuses a store that is empty.
    pub fn read(store: &mut Store) -> Result<Content, StoreError> {
        let empty = || StoreError::refused("the store holds no world", "check the path or the URL");
        Content::unpack(&store.content()?.ok_or_else(empty)?)
    }

    /// Checks the content against this program, and makes the rules that run it.
    pub fn galaxy(&self, location: impl Display, registry: Registry) -> Result<Galaxy, BadInput> {
        let galaxy = Galaxy::new(self.settings.clone(), registry);
        galaxy.map(|it| it.upgraded(self.upgrade.clone())).map_err(|error| {
            BadInput::new(
                location,
                format!("this program cannot run it: {}", error.problem),
                "use the program that made it",
            )
        })
    }
}
