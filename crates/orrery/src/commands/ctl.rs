//! An operator's verbs. All go through the store, so `ctl` needs no port and no token.

mod inspect;
mod status;
mod tokens;

use std::time::{Duration, Instant};

use orrery_galaxy::Registry;
use orrery_kernel::{Id, Tick};
use orrery_model::{Atlas, Input, Steering, ZoneId};
use orrery_scenario::BadInput;
use orrery_store::{AdminOp, AdminResult, ClusterState, Location, Monitor, Packed, ShardId};
use orrery_worlds::StoredWorld;

use crate::arguments::{CtlArgs, CtlCommand};
use crate::error::CliError;
use crate::output;

const PATIENCE: Duration = Duration::from_secs(45);
const POLL: Duration = Duration::from_millis(20);

pub(crate) fn ctl(options: &CtlArgs, registry: Registry) -> Result<(), CliError> {
    if let CtlCommand::Token { role, subject, lasts, secret } = &options.verb {
        return tokens::print(&options.store, *role, subject.as_deref(), *lasts, secret.as_deref());
    }
    let stored = &mut StoredWorld::open(&options.store)?;
    let verb = match &options.verb {
        CtlCommand::Status { json } => return status::show(stored, *json),
        CtlCommand::Export { actor } => return inspect::export(stored, actor, registry),
        CtlCommand::System { zone } => return inspect::system(stored, zone, registry),
        CtlCommand::Fleet { fleet, cancel, reroute, top_up, choose } => {
            let to = reroute.as_ref().map(|zone| find_actor(stored, zone, true)).transpose()?;
            let steering = (cancel.then_some(Steering::Cancel))
                .or(to.map(ZoneId::of_actor).map(Steering::Reroute))
                .or(top_up.map(Steering::TopUp))
                .or(choose.as_deref().map(|choice| Steering::Choose(choice.into())));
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
        CtlCommand::Resume if view(stored)?.lease.halted.is_some() => {
            stored.with(|store| Ok(store.lift_halt()?))?;
            return output::result("the halt is lifted");
        }
        CtlCommand::Drain { shard } => AdminOp::Drain(find_shard(stored, *shard)?),
        CtlCommand::Move { actor, shard } => AdminOp::Move {
            actor: find_actor(stored, actor, false)?,
            to: find_shard(stored, *shard)?,
        },
        CtlCommand::Pin { zone, off } => AdminOp::Input {
            target: find_actor(stored, zone, true)?,
            input: Packed::of(&Input::Pin(!off)),
        },
        CtlCommand::Release { actor, drop } => {
            AdminOp::Release { actor: find_actor(stored, actor, false)?, drop_message: *drop }
        }
        CtlCommand::Token { .. } => unreachable!("it may need no store"),
        CtlCommand::Revoke { token, subject, role, .. } => {
            return tokens::revoke(stored, token.as_deref(), role.zip(subject.as_deref()));
        }
        CtlCommand::Certificate => return tokens::print_certificate(stored),
        CtlCommand::Step { ticks } => AdminOp::Step(*ticks),
        CtlCommand::Dilate { zone, factor, lasts } => {
            let ticks = stored
                .content
                .settings
                .tick_rate()
                .ticks(lasts.as_secs_f64())
                .try_into()
                .unwrap_or(u32::MAX);
            AdminOp::Input {
                target: find_actor(stored, zone, true)?,
                input: Packed::of(&Input::Dilate { factor: *factor, ticks }),
            }
        }
        CtlCommand::Pause => AdminOp::Pause,
        CtlCommand::Resume => AdminOp::Resume,
        CtlCommand::Speed { factor } => AdminOp::Speed(*factor),
        CtlCommand::Checkpoint => AdminOp::Checkpoint,
    };
    output::result(ask(stored, &verb)?.map_err(CliError::Negative)?)
}

fn report_copy(target: &Location, tick: Tick) -> Result<(), CliError> {
    output::result(format_args!("{target} holds the world up to tick {tick}"))
}

fn view(stored: &mut StoredWorld) -> Result<ClusterState, CliError> {
    Ok(stored.with(|store| Ok(store.view()?))?)
}

fn ask(stored: &mut StoredWorld, verb: &AdminOp) -> Result<AdminResult, CliError> {
    let id = stored.with(|store| Ok(store.admin_request(verb.clone())?))?;
    let asked = Instant::now();
    let mut monitor = Monitor::default();
    let outcome = loop {
        let read_at = asked.elapsed();
        let mut view = view(stored)?;
        monitor.observe(&mut view, read_at..asked.elapsed());
        let verdict =
            view.admin_requests.iter().find(|it| it.id == id).and_then(|it| it.verdict.clone());
        let trouble = match (verdict, verb) {
            (Some(verdict), _) => break Ok(verdict),
            (_, AdminOp::Drain(shard)) if !view.members.iter().any(|it| it.id == *shard) => {
                break Ok(Ok(format!("shard {shard} has left")));
            }
            (_, AdminOp::Drain(_)) if asked.elapsed() < PATIENCE => None,
            _ if view.live_members().next().is_none() => {
                let store = &stored.location;
                let fix = "start one with `orrery serve`";
                break Err(CliError::Negative(format!(
                    "{store}: no shard is running it\nfix: {fix}"
                )));
            }
            _ if view.lease.halted.is_some() => Some("it is halted; see `orrery ctl status`"),
            _ => (asked.elapsed() > PATIENCE)
                .then_some("no shard has answered, though one may yet act"),
        };
        if let Some(trouble) = trouble {
            break Err(CliError::Environment(format!("{}: {trouble}", stored.location)));
        }
        std::thread::sleep(POLL);
    };
    stored.with(|store| Ok(store.withdraw(id)?))?;
    outcome
}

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

fn find_actor(stored: &mut StoredWorld, text: &str, must_be_a_zone: bool) -> Result<Id, CliError> {
    let shared =
        stored.with(|store| Ok(orrery_worlds::newest_shared_state(&mut store.history()?)?))?;
    let atlas: &Atlas = &shared.chart.atlas;
    let numbered = Id::parse(text)
        .filter(|&id| !must_be_a_zone || atlas.zones().any(|zone| zone.actor() == id));
    let found = atlas.find("", text).map(ZoneId::actor).or_else(|error| numbered.ok_or(error));
    found.map_err(|error| BadInput::new(&stored.location, error.problem, error.fix).into())
}
