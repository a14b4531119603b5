//! An operator's verbs. All go through the store, so `ctl` needs no port and no token.

mod copies;
mod status;

use std::time::{Duration, Instant};

use orrery_galaxy::Registry;
use orrery_kernel::{Id, Tick};
use orrery_model::{Atlas, Flaw, Input};
use orrery_scenario::BadInput;
use orrery_store::{Packed, ShardId, Verb, Verdict, View};
use serde_json::json;

use crate::arguments::{Ctl, CtlVerb};
use crate::error::Error;
use crate::output;
use crate::stored::{self, Stored};

const PATIENCE: Duration = Duration::from_secs(45);
const POLL: Duration = Duration::from_millis(20);

pub(crate) fn ctl(options: &Ctl, registry: Registry) -> Result<(), Error> {
    let stored = &mut Stored::open(&options.store)?;
    let verb = match &options.verb {
        CtlVerb::Status { json } => return status::show(stored, *json),
        CtlVerb::Export { actor } => return export(stored, actor, registry),
        CtlVerb::Backup { target } => return copies::back_up(stored, target),
        CtlVerb::Restore { target, tick, at } => {
            let at = at.map(|time| stored.content.settings.tempo().ticks(time.as_secs_f64()));
            return copies::restore(
                stored,
                target,
                Tick(tick.or(at).expect("one is required")),
                registry,
            );
        }
        CtlVerb::Resume if view(stored)?.lease.halted.is_some() => {
            stored.with(|store| Ok(store.set_halted(None)?))?;
            return output::result("the halt is lifted");
        }
        CtlVerb::Drain { shard } => Verb::Drain(find_shard(stored, *shard)?),
        CtlVerb::Move { actor, shard } => {
            Verb::Move { actor: find_actor(stored, actor, false)?, to: find_shard(stored, *shard)? }
        }
        CtlVerb::Pin { zone, off } => Verb::Input {
            target: find_actor(stored, zone, true)?,
            input: Packed::of(&Input::Pin(!off)),
        },
        CtlVerb::Release { actor, drop } => {
            Verb::Release { actor: find_actor(stored, actor, false)?, drop_message: *drop }
        }
        CtlVerb::Pause => Verb::Pause,
        CtlVerb::Resume => Verb::Resume,
        CtlVerb::Speed { factor } => Verb::Speed(*factor),
        CtlVerb::Checkpoint => Verb::Checkpoint,
    };
    output::result(ask(stored, &verb)?.map_err(Error::Negative)?)
}

fn view(stored: &mut Stored) -> Result<View, Error> {
    stored.with(|store| Ok(store.view()?))
}

fn ask(stored: &mut Stored, verb: &Verb) -> Result<Verdict, Error> {
    let (id, asked) = (stored.with(|store| Ok(store.petition(verb.clone())?))?, Instant::now());
    let outcome = loop {
        let view = view(stored)?;
        let verdict =
            view.petitions.iter().find(|it| it.id == id).and_then(|it| it.verdict.clone());
        let trouble = match (verdict, verb) {
            (Some(verdict), _) => break Ok(verdict),
            (_, Verb::Drain(shard)) if !view.members.iter().any(|it| it.id == *shard) => {
                break Ok(Ok(format!("shard {shard} has left")));
            }
            (_, Verb::Drain(_)) if asked.elapsed() < PATIENCE => None,
            _ if view.live_members().next().is_none() => {
                let (store, fix) = (&stored.location, "start one with `orrery serve`");
                break Err(Error::Negative(format!("{store}: no shard is running it\nfix: {fix}")));
            }
            _ if view.lease.halted.is_some() => Some("it is halted; see `orrery ctl status`"),
            _ => (asked.elapsed() > PATIENCE)
                .then_some("no shard has answered, though one may yet act"),
        };
        if let Some(trouble) = trouble {
            break Err(Error::Environment(format!("{}: {trouble}", stored.location)));
        }
        std::thread::sleep(POLL);
    };
    stored.with(|store| Ok(store.withdraw(id)?)).and(outcome)
}

fn find_shard(stored: &mut Stored, shard: ShardId) -> Result<ShardId, Error> {
    let view = view(stored)?;
    let live: Vec<_> = view.live_members().map(|member| member.id.to_string()).collect();
    let fix = if live.is_empty() {
        "start one".to_owned()
    } else {
        format!("use one of: {}", live.join(", "))
    };
    let unknown = || BadInput::new(&stored.location, format!("shard {shard} is not running"), fix);
    Ok(view.live_member(shard).ok_or_else(unknown)?.id)
}

fn find_actor(stored: &mut Stored, text: &str, must_be_a_zone: bool) -> Result<Id, Error> {
    let common = stored.with(|store| Ok(stored::common(&mut store.history()?)?))?;
    let atlas: &Atlas = &common.chart.atlas;
    let named =
        atlas.zones().find(|&zone| atlas.system(zone).name.to_lowercase() == text.to_lowercase());
    let numbered = Id::parse(text)
        .filter(|&id| !must_be_a_zone || atlas.zones().any(|zone| zone.actor() == id));
    named.map(|zone| zone.actor()).or(numbered).ok_or_else(|| {
        let flaw =
            Flaw::unknown("", "zone", text, atlas.systems().iter().map(|system| &*system.name));
        BadInput::new(&stored.location, flaw.problem, flaw.fix).into()
    })
}

fn export(stored: &mut Stored, actor: &str, registry: Registry) -> Result<(), Error> {
    let (id, build) = (find_actor(stored, actor, false)?, stored::build(&registry));
    let galaxy = stored.content.galaxy(&stored.location, registry)?;
    let mut whole = stored.with(|store| {
        let mut history = store.history()?;
        Ok(stored::replay_to(history.view()?.chronicled.until, &galaxy, &build, &mut history)?
            .save())
    })?;
    let (tick, partition) = (whole.common.tick, whole.partitions.swap_remove(id.partition()));
    let cell = partition.cells.iter().find(|cell| cell.id() == id);
    let cell =
        cell.ok_or_else(|| Error::Negative(format!("there is no actor {id} at tick {tick}")))?;
    let quarantine = partition.quarantines.iter().find(|it| it.case.actor == id);
    output::result(
        json!({"actor": id, "tick": tick, "quarantine": quarantine, "state": cell.actor}),
    )
}
