//! Reads one actor of a stored world, as it is at the end of the event log. Nothing is written.

use orrery_galaxy::{Actor, Galaxy, Registry};
use orrery_kernel::{Id, Partition, SharedState};
use orrery_model::{GalaxyProtocol, Halt, ZoneId};
use orrery_scenario::BadInput;
use orrery_worlds::StoredWorld;
use serde_json::{Value, json};

use super::find_actor;
use crate::error::CliError;
use crate::output;

struct Found {
    galaxy: Galaxy,
    shared: SharedState<GalaxyProtocol>,
    actor: Actor,
    partition: Partition<Galaxy>,
}

fn find(stored: &mut StoredWorld, id: Id, registry: Registry) -> Result<Found, CliError> {
    let build = orrery_worlds::build_of(&registry);
    let galaxy = stored.content.galaxy(&stored.location, registry)?;
    let mut whole = stored.with(|store| {
        let mut history = store.history()?;
        Ok(orrery_worlds::replay_to(
            history.view()?.event_range.until,
            &galaxy,
            &build,
            &mut history,
        )?
        .save())
    })?;
    let mut partition = whole.partitions.swap_remove(id.partition());
    let shared = whole.shared;
    let place = partition.slots.iter().position(|slot| slot.id() == id);
    let place = place.ok_or_else(|| {
        CliError::Negative(format!("there is no actor {id} at tick {}", shared.tick))
    })?;
    Ok(Found { galaxy, shared, actor: partition.slots.swap_remove(place).actor, partition })
}

pub(super) fn export(
    stored: &mut StoredWorld,
    actor: &str,
    registry: Registry,
) -> Result<(), CliError> {
    let id = find_actor(stored, actor, false)?;
    let Found { shared, actor, partition, .. } = find(stored, id, registry)?;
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
    let id = find_actor(stored, zone, true)?;
    let Found { shared: SharedState { chart, tick, .. }, actor: Actor::Zone(zone), .. } =
        find(stored, id, registry)?
    else {
        unreachable!("the id is a zone's")
    };
    let claim = chart.claim(ZoneId::of_actor(id));
    let name = |faction| chart.faction_name(faction);
    output::result(json!({
        "zone": chart.zone_name(ZoneId::of_actor(id)),
        "tick": tick,
        "owner": claim.owner.map(name),
        "blockade": claim.blockade.map(name),
        "siege": claim.siege.map(name),
        "stations": Vec::from_iter(claim.stations.iter().map(|&it| &chart.station(it).kind)),
        "ships": zone.ships().count(),
        "fleets": Vec::from_iter(zone.fleets()),
    }))
}

/// Its id, and its progress.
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
    let Found {
        galaxy,
        shared: SharedState { chart, tick, .. },
        actor: Actor::Journey(journey),
        ..
    } = find(stored, id, registry)?
    else {
        return Err(not_a_fleet().into());
    };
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
