//! A galaxy in a store: founding it, recognising it, and reading it back.

use std::time::{Duration, Instant};

use orrery_cluster::{Difference, RunError, StoreReplay};
use orrery_galaxy::Registry;
use orrery_galaxy::{Galaxy, Settings};
use orrery_kernel::{Digest, SharedState, Tick};
use orrery_model::{GalaxyProtocol, Seconds};
use orrery_scenario::{BadInput, Scenario};
use orrery_store::{
    Build, ClusterState, Error as StoreError, Location, Packed, SHARED_PART, Store, StoreHistory,
};
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// For connections that hold no lease: how long they may stall inside a write.
pub(crate) const PATIENCE: Duration = Duration::from_secs(2);

/// The resolved scenario. A stored world runs on this, whatever later releases build in.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Content {
    pub scenario: String,
    pub settings: Settings,
    origin: Digest,
    pub atlas: Digest,
    /// Shards work together only on one edition.
    #[serde(default)]
    pub edition: u64,
    /// False for a world that is older than the limits on scenarios, and so may pass them.
    #[serde(default)]
    pub is_within_limits: bool,
}

pub(crate) fn build(registry: &Registry) -> Build {
    let registry = registry
        .brains()
        .chain(registry.behaviours().ids())
        .chain(registry.strategies().ids())
        .map(str::to_owned)
        .chain(registry.device_models().custom())
        .collect();
    let release = env!("CARGO_PKG_VERSION").into();
    Build { release, rules: orrery_galaxy::RULES, registry, ..Build::default() }
}

pub(crate) fn locate(text: &str) -> Result<Location, Error> {
    // The text may hold a password.
    Location::parse(text).map_err(|error| Error::of_store("the store's URL", error))
}

impl Content {
    pub fn of(name: String, scenario: &Scenario) -> Content {
        // How long to run is no part of which world it is.
        let settings = Settings { length: Seconds(0.0), ..scenario.galaxy.settings().clone() };
        Content {
            scenario: name,
            edition: Digest::of(&settings).short().into(),
            settings,
            origin: scenario.origin,
            atlas: scenario.start.shared.chart.atlas.fingerprint(),
            is_within_limits: scenario.is_within_limits,
        }
    }

    /// Founds the scenario's world in an empty store. If the store holds a world already,
    /// returns its content instead.
    pub fn found(
        &self,
        store: &mut Store,
        scenario: &Scenario,
        build: &Build,
    ) -> Result<Option<Content>, StoreError> {
        let build = Build { content: self.edition, ..build.clone() };
        if store.content()?.is_none()
            && orrery_shard::create_world(store, &scenario.start, Packed::of(self), &build)?
        {
            return Ok(None);
        }
        Content::read(store).map(Some)
    }

    /// The first way in which `given` asks for something else. Other defaults alone are none.
    pub fn difference_from(&self, given: &Content) -> Option<String> {
        match Difference::between(&self.settings, &given.settings) {
            _ if self.origin == given.origin => None,
            Some(it) => Some(format!("its `{}` is {}, not {}", it.field, it.stored, it.replayed)),
            None => (self.atlas != given.atlas).then(|| "its map is another".to_owned()),
        }
    }

    pub fn read(store: &mut Store) -> Result<Content, StoreError> {
        let empty = || StoreError::refused("the store holds no world", "check the path or the URL");
        store.content()?.ok_or_else(empty)?.open()
    }

    pub fn galaxy(&self, location: &Location, registry: Registry) -> Result<Galaxy, BadInput> {
        Galaxy::new(self.settings.clone(), registry).map_err(|error| {
            BadInput::new(
                location,
                format!("this program cannot run it: {}", error.problem),
                "use the program that made it",
            )
        })
    }
}

/// A store that holds a world, opened by one who does not run it.
pub(crate) struct Stored {
    pub location: Location,
    pub store: Store,
    pub content: Content,
}

impl Stored {
    pub fn open(text: &str) -> Result<Stored, Error> {
        let location = locate(text)?;
        let open = || {
            let mut store = location.connect(PATIENCE)?;
            Ok::<_, StoreError>((Content::read(&mut store)?, store))
        };
        let (content, store) = open().map_err(|error| Error::of_store(&location, error))?;
        Ok(Stored { location, store, content })
    }

    /// Works on the store, and names it in any failure.
    pub fn with<T>(
        &mut self,
        work: impl FnOnce(&mut Store) -> Result<T, RunError>,
    ) -> Result<T, Error> {
        work(&mut self.store).map_err(|failure| Error::of_store(&self.location, failure))
    }
}

/// A view whose live members are right even just after the store's clock has stepped.
/// If all look dead, they get a moment to show that they are not.
pub(crate) fn steady_view(store: &mut Store) -> Result<ClusterState, StoreError> {
    const POLL: Duration = Duration::from_millis(50);
    const MAX_WAIT: Duration = Duration::from_millis(400);
    let began = Instant::now();
    loop {
        let view = store.view()?;
        if view.live_members().next().is_some()
            || view.members.is_empty()
            || began.elapsed() > MAX_WAIT
        {
            return Ok(view);
        }
        std::thread::sleep(POLL);
    }
}

/// The chart, from the newest checkpoint that has it whole.
pub(crate) fn shared(
    history: &mut StoreHistory<'_>,
) -> Result<SharedState<GalaxyProtocol>, StoreError> {
    let checkpoints = history.checkpoints()?;
    let read = checkpoints
        .iter()
        .rev()
        .find_map(|it| history.parts(it.id, &[SHARED_PART]).ok()?[0].open().ok());
    read.ok_or_else(|| StoreError::Damaged("no checkpoint can be read".into()))
}

/// The world as it was before `tick` ran.
pub(crate) fn replay_to(
    tick: Tick,
    galaxy: &Galaxy,
    build: &Build,
    history: &mut StoreHistory<'_>,
) -> Result<StoreReplay<Galaxy>, RunError> {
    let mut replay = restore_before(tick, false, galaxy, build, history)?;
    replay.run_until(tick, false)?;
    Ok(replay)
}

/// From the newest checkpoint that leads to `tick`, or with `is_oldest` the oldest.
pub(crate) fn restore_before(
    tick: Tick,
    is_oldest: bool,
    galaxy: &Galaxy,
    build: &Build,
    history: &mut StoreHistory<'_>,
) -> Result<StoreReplay<Galaxy>, RunError> {
    let view = history.view()?;
    let mut checkpoints = history.checkpoints()?;
    let upgraded = view.lease.rules_since;
    if checkpoints.last().is_some_and(|newest| newest.tick >= upgraded) {
        checkpoints.retain(|it| it.tick >= upgraded);
    }
    let first = checkpoints.first().map_or(Tick(0), |it| it.tick);
    let last = view.event_range.until;
    let tick_rate = galaxy.settings().tick_rate();
    let [asked, from, to] =
        [tick, first, last].map(|it| format!("tick {it} ({})", Seconds(tick_rate.seconds(it))));
    let problem = format!("{asked} is not in the store, which reaches from {from} to {to}");
    let hint = match tick {
        _ if tick < upgraded => ", or use a backup from before the last upgrade",
        _ if tick < first => "; --retain keeps more of the past",
        _ => "",
    };
    let mut result = Err(StoreError::refused(problem, format!("choose one of those{hint}")));
    let mut usable =
        Vec::from_iter(checkpoints.iter().rev().filter(|it| it.tick <= tick && tick <= last));
    if is_oldest {
        usable.sort_by_key(|it| (view.check_rules(build, it).is_err() && it.tick < tick, it.tick));
    }
    for checkpoint in usable {
        if checkpoint.tick < tick {
            view.check_rules(build, checkpoint)?;
        }
        result = StoreReplay::from(galaxy, history, checkpoint);
        if !matches!(result, Err(StoreError::Damaged(_))) {
            break;
        }
    }
    Ok(result?)
}
