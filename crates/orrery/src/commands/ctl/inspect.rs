//! Reads one actor of a stored world, as it is at the end of the event log. Nothing is written.

use orrery_galaxy::{Actor, Galaxy, Registry};
use orrery_kernel::{Id, Partition, SharedState};
use orrery_model::{GalaxyProtocol, Halt};
use orrery_scenario::BadInput;
use orrery_worlds::StoredWorld;
use serde_json::{Value, json};

use super::{find_actor, find_zone};
use crate::error::CliError;
use crate::output;

/// One actor of a stored world, with what is needed to describe it.
struct StoredActor {
    galaxy: Galaxy,
    shared: SharedState<GalaxyProtocol>,
    actor: Actor,
    /// The rest of the actor's partition, which holds its quarantine if it has one.
    partition: Partition<Galaxy>,
}

/// Replays the world to the end of its event log, and takes one actor out of it.
fn load_actor(
    stored: &mut StoredWorld,
    id: Id,
    registry: Registry,
) -> Result<StoredActor, CliError> {
    let build = orrery_worlds::build_of(&registry);
    let galaxy = stored.content.galaxy(&stored.location, registry)?;
    let mut snapshot = stored.with(|store| {
        let mut history = store.history()?;
        let end = history.view()?.event_range.until;
        Ok(orrery_worlds::replay_to(end, &galaxy, &build, &mut history)?.save())
    })?;
    let mut partition = snapshot.partitions.swap_remove(id.partition());
    let shared = snapshot.shared;
    let Some(index) = partition.slots.iter().position(|slot| slot.id() == id) else {
        return Err(CliError::Negative(format!("there is no actor {id} at tick {}", shared.tick)));
    };
    let actor = partition.slots.swap_remove(index).actor;
    Ok(StoredActor { galaxy, shared, actor, partition })
}

pub(super) fn export(
    stored: &mut StoredWorld,
    actor: &str,
    registry: Registry,
) -> Result<(), CliError> {
    let id = find_actor(stored, actor)?;
    let StoredActor { shared, actor, partition, .. } = load_actor(stored, id, registry)?;
    let quarantine = partition.quarantines.iter().find(|it| it.case.actor == id);
    let quarantine = quarantine.map(orrery_engine::quarantine_as_json);
    let state = orrery_engine::actor_as_json(&actor);
    output::result(
        json!({"actor": id, "tick": shared.tick, "quarantine": quarantine, "state": state}),
    )
}

pub(super) fn system(
    stored: &mut StoredWorld,
    zone: &str,
    registry: Registry,
) -> Result<(), CliError> {
    let id = find_zone(stored, zone)?;
    let StoredActor { shared, actor, .. } = load_actor(stored, id.actor(), registry)?;
    let SharedState { chart, tick, .. } = shared;
    let Actor::Zone(zone) = actor else { unreachable!("the id is a zone's") };
    let claim = chart.claim(zone.id());
    let name = |faction| chart.faction_name(faction);
    output::result(json!({
        "zone": chart.zone_name(zone.id()),
        "tick": tick,
        "owner": claim.owner.map(name),
        "blockade": claim.blockade.map(name),
        "siege": claim.siege.map(name),
        "stations": Vec::from_iter(claim.stations.iter().map(|&it| &chart.station(it).kind)),
        "ships": zone.ships().count(),
        "fleets": Vec::from_iter(zone.fleets()),
    }))
}

/// Returns the fleet's id, and its progress as JSON.
pub(super) fn fleet(
    stored: &mut StoredWorld,
    fleet: &str,
    registry: Registry,
) -> Result<(Id, Value), CliError> {
    let not_a_fleet = || {
        BadInput::new(
            fleet,
            "this is not a fleet's id",
            "`orrery ctl system NAME` lists those in a system",
        )
    };
    let id = Id::parse(fleet).ok_or_else(not_a_fleet)?;
    let StoredActor { galaxy, shared, actor, .. } = load_actor(stored, id, registry)?;
    let SharedState { chart, tick, .. } = shared;
    let Actor::Journey(journey) = actor else { return Err(not_a_fleet().into()) };
    let progress = journey.progress(tick, &chart.atlas, &galaxy);
    let halt = progress.halt.map(|halt| match halt {
        Halt::Stranded { short, .. } => json!({"kind": halt.name(), "short": short}),
        Halt::Blockaded { .. } => json!({"kind": halt.name()}),
        Halt::Interaction { event, .. } => {
            let choices = Vec::from_iter(galaxy.settings().transit_events[event].choices.keys());
            json!({"kind": halt.name(), "event": event, "choices": choices})
        }
    });
    let progress = json!({
        "fleet": id,
        "tick": tick,
        "zone": chart.zone_name(progress.zone),
        "route": Vec::from_iter(progress.route.iter().map(|&zone| chart.zone_name(zone))),
        "eta_tick": progress.eta,
        "purse": progress.purse,
        "version": progress.version,
        "halt": halt,
    });
    Ok((id, progress))
}
