//! `ctl`: an operator's commands. They all go through the store, so they need no port and no token.

mod inspect;
mod status;
mod tokens;

use std::time::{Duration, Instant};

use orrery_galaxy::Registry;
use orrery_kernel::{Id, SharedState, Tick};
use orrery_model::{ConfigError, GalaxyProtocol, Input, ServiceAddress, Steering, ZoneId};
use orrery_scenario::BadInput;
use orrery_store::{AdminOp, AdminResult, ClusterState, Location, Monitor, Packed, ShardId};
use orrery_worlds::StoredWorld;

use crate::arguments::{CtlArgs, CtlCommand};
use crate::error::CliError;
use crate::output;

/// How long `ctl` waits for the shards to carry out an admin request.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(45);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub(crate) fn ctl(options: &CtlArgs, registry: Registry) -> Result<(), CliError> {
    if let CtlCommand::Token { role, subject, lasts, secret } = &options.verb {
        return tokens::print(&options.store, *role, subject.as_deref(), *lasts, secret.as_deref());
    }
    let stored = &mut StoredWorld::open(&options.store)?;
    // The commands that need no running shard return from inside this match.
    let op = match &options.verb {
        CtlCommand::Status { json } => return status::show(stored, *json),
        CtlCommand::Export { actor } => return inspect::export(stored, actor, registry),
        CtlCommand::System { zone } => return inspect::system(stored, zone, registry),
        CtlCommand::Fleet { fleet, cancel, reroute, top_up, choose } => {
            let to = reroute.as_ref().map(|zone| find_zone(stored, zone)).transpose()?;
            let steering = if *cancel {
                Some(Steering::Cancel)
            } else if let Some(zone) = to {
                Some(Steering::Reroute(zone))
            } else if let Some(credits) = top_up {
                Some(Steering::TopUp(*credits))
            } else {
                choose.as_deref().map(|choice| Steering::Choose(choice.into()))
            };
            let (target, progress) = inspect::fleet(stored, fleet, registry)?;
            let Some(steering) = steering else { return output::result(progress) };
            AdminOp::Input { target, input: Packed::of(&Input::Steer(Box::new(steering))) }
        }
        CtlCommand::Backup { target } => {
            let target = orrery_worlds::locate(target)?;
            return report_copy(&target, stored.back_up(&target)?);
        }
        CtlCommand::Restore { target, tick, at } => {
            let at = at.map(|time| stored.content.settings.tick_rate().ticks(time.as_secs_f64()));
            let tick = Tick(tick.or(at).expect("one is required"));
            let target = orrery_worlds::locate(target)?;
            return report_copy(&target, stored.restore(&target, tick, registry)?);
        }
        CtlCommand::Resume if cluster_state(stored)?.lease.halted.is_some() => {
            stored.with(|store| Ok(store.lift_halt()?))?;
            return output::result("the halt is lifted");
        }
        CtlCommand::Drain { shard } => AdminOp::Drain(find_shard(stored, *shard)?),
        CtlCommand::Move { actor, shard } => {
            AdminOp::Move { actor: find_actor(stored, actor)?, to: find_shard(stored, *shard)? }
        }
        CtlCommand::Pin { zone, off } => AdminOp::Input {
            target: find_zone(stored, zone)?.actor(),
            input: Packed::of(&Input::Pin(!off)),
        },
        CtlCommand::Release { actor, drop } => {
            AdminOp::Release { actor: find_actor(stored, actor)?, drop_message: *drop }
        }
        CtlCommand::Token { .. } => unreachable!("it may need no store"),
        CtlCommand::Revoke { token, subject, role, .. } => {
            return tokens::revoke(stored, token.as_deref(), role.zip(subject.as_deref()));
        }
        CtlCommand::Certificate => return tokens::print_certificate(stored),
        CtlCommand::Step { ticks } => AdminOp::Step(*ticks),
        CtlCommand::Dilate { zone, factor, lasts } => {
            let ticks = stored.content.settings.tick_rate().ticks(lasts.as_secs_f64());
            let ticks = u32::try_from(ticks).unwrap_or(u32::MAX);
            AdminOp::Input {
                target: find_zone(stored, zone)?.actor(),
                input: Packed::of(&Input::Dilate { factor: *factor, ticks }),
            }
        }
        CtlCommand::Pause => AdminOp::Pause,
        CtlCommand::Resume => AdminOp::Resume,
        CtlCommand::Speed { factor } => AdminOp::Speed(*factor),
        CtlCommand::Checkpoint => AdminOp::Checkpoint,
    };
    let answer = submit_and_wait(stored, &op)?.map_err(CliError::Negative)?;
    output::result(answer)
}

fn report_copy(target: &Location, tick: Tick) -> Result<(), CliError> {
    output::result(format_args!("{target} holds the world up to tick {tick}"))
}

fn cluster_state(stored: &mut StoredWorld) -> Result<ClusterState, CliError> {
    Ok(stored.with(|store| Ok(store.view()?))?)
}

/// Writes an admin request to the store, waits for the shards' answer, and withdraws the request.
fn submit_and_wait(stored: &mut StoredWorld, op: &AdminOp) -> Result<AdminResult, CliError> {
    let id = stored.with(|store| Ok(store.admin_request(op.clone())?))?;
    let submitted = Instant::now();
    let mut monitor = Monitor::default();
    let outcome = loop {
        let read_at = submitted.elapsed();
        let mut view = cluster_state(stored)?;
        monitor.observe(&mut view, read_at..submitted.elapsed());
        let request = view.admin_requests.iter().find(|request| request.id == id);
        if let Some(answer) = request.and_then(|request| request.verdict.clone()) {
            break Ok(answer);
        }
        if let Some(outcome) =
            outcome_without_answer(op, &view, submitted.elapsed(), &stored.location)
        {
            break outcome;
        }
        std::thread::sleep(POLL_INTERVAL);
    };
    stored.with(|store| Ok(store.withdraw(id)?))?;
    outcome
}

/// Decides how a request ends although no shard has answered it. Returns `None` to go on waiting.
fn outcome_without_answer(
    op: &AdminOp,
    view: &ClusterState,
    waited: Duration,
    store: &Location,
) -> Option<Result<AdminResult, CliError>> {
    if let AdminOp::Drain(shard) = op {
        if !view.members.iter().any(|member| member.id == *shard) {
            return Some(Ok(Ok(format!("shard {shard} has left"))));
        }
        if waited < REQUEST_TIMEOUT {
            return None;
        }
    }
    let error = if view.live_members().next().is_none() {
        let fix = "start one with `orrery serve`";
        CliError::Negative(format!("{store}: no shard is running it\nfix: {fix}"))
    } else if view.lease.halted.is_some() {
        CliError::Environment(format!("{store}: it is halted; see `orrery ctl status`"))
    } else if waited > REQUEST_TIMEOUT {
        CliError::Environment(format!("{store}: no shard has answered, though one may yet act"))
    } else {
        return None;
    };
    Some(Err(error))
}

/// Checks that `shard` is running, and returns its id.
fn find_shard(stored: &mut StoredWorld, shard: ShardId) -> Result<ShardId, CliError> {
    let view = stored.with(|store| Ok(orrery_worlds::steady_view(store)?))?;
    let live: Vec<_> = view.live_members().map(|member| member.id.to_string()).collect();
    let fix = if live.is_empty() {
        "start one".to_owned()
    } else {
        format!("use one of: {}", live.join(", "))
    };
    let unknown = || BadInput::new(&stored.location, format!("shard {shard} is not running"), fix);
    Ok(view.live_member(shard).ok_or_else(unknown)?.id)
}

/// Reads `text` as a zone's name, or else as an actor's id. The actor need not exist.
fn find_actor(stored: &mut StoredWorld, text: &str) -> Result<Id, CliError> {
    let shared = shared_state(stored)?;
    let address = ServiceAddress::parse(text);
    let service =
        stored.content.settings.services.contains_key(&address.service).then(|| address.actor());
    match shared.chart.atlas.find("", text) {
        Ok(zone) => Ok(zone.actor()),
        Err(error) => {
            service.or(Id::parse(text)).ok_or_else(|| unknown_name(error, &stored.location))
        }
    }
}

/// Reads `text` as a zone's name, or else as the id of a zone's actor.
fn find_zone(stored: &mut StoredWorld, text: &str) -> Result<ZoneId, CliError> {
    let shared = shared_state(stored)?;
    let atlas = &shared.chart.atlas;
    let by_id = Id::parse(text).and_then(|id| atlas.zone_of_actor(id));
    atlas.find("", text).or_else(|error| by_id.ok_or_else(|| unknown_name(error, &stored.location)))
}

fn shared_state(stored: &mut StoredWorld) -> Result<SharedState<GalaxyProtocol>, CliError> {
    Ok(stored.with(|store| Ok(orrery_worlds::newest_shared_state(&mut store.history()?)?))?)
}

fn unknown_name(error: ConfigError, store: &Location) -> CliError {
    BadInput::new(store, error.problem, error.fix).into()
}
