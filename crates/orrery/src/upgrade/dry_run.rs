//! `--dry-run`: what taking over a store would change. It writes nothing there.

use orrery_galaxy::Galaxy;
use orrery_store::{Build, Error as StoreError, Location, Store};
use serde_json::json;

use super::changes::{Change, Standing};
use super::{Review, check_takeover, try_out};
use crate::arguments::Hosting;
use crate::error::Error;
use crate::output;
use crate::stored::{Content, PATIENCE};

struct DryRun {
    review: Review,
    /// What would happen.
    outcome: Result<&'static str, StoreError>,
}

pub(crate) fn print_dry_run(
    location: &Location,
    ours: (&Content, &Galaxy, &Build),
    options: &Hosting,
) -> Result<(), Error> {
    let of_store = |error| Error::of_store(location, error);
    let DryRun { review, outcome } =
        DryRun::on(location, ours, options.open_unsealed).map_err(of_store)?;
    if options.json {
        let changes = review.changes.iter().map(|(Change { key, old, new, .. }, objection)| {
            json!({"key": key, "from": old, "to": new, "refused": objection})
        });
        output::result(json!({"ok": outcome.is_ok(), "changes": Vec::from_iter(changes)}))?;
    } else {
        let lines = review.changes.iter().map(|(change, objection)| match objection {
            Some(why) => format!("{change}  REFUSED: {why}"),
            None => change.to_string(),
        });
        lines.chain(outcome.iter().map(|it| it.to_string())).try_for_each(output::result)?;
    }
    outcome.map(drop).map_err(of_store)
}

impl DryRun {
    fn on(
        location: &Location,
        (given, galaxy, build): (&Content, &Galaxy, &Build),
        open_unsealed: bool,
    ) -> Result<DryRun, StoreError> {
        let mut review = Review { changes: Vec::new() };
        let exists = location.file().is_none_or(|it| it.exists());
        let is_owned = location.is_owned();
        let mut store = exists.then(|| location.connect(PATIENCE)).transpose()?;
        let content = store.as_mut().map(Store::content).transpose()?.flatten();
        let Some((store, content)) = store.as_mut().zip(content) else {
            let outcome = Ok(match exists {
                true => "The store is empty, so the world would be founded.",
                false => "There is no such store, so a new world would be founded.",
            });
            return Ok(DryRun { review, outcome });
        };
        let stored: Content = content.open()?;
        let is_new = stored.difference_from(given).is_some();
        if is_new {
            review = Review::of(&stored, given, store)?;
        }
        let edition = if is_new { given.edition } else { stored.edition };
        let build = Build { content: edition, ..build.clone() };
        review.changes.splice(..0, of_build(&store.view()?.lease.build, &build));
        let tried = review.verdict().and_then(|()| match is_new {
            true => try_out(galaxy, store),
            false => Ok(()),
        });
        Ok(DryRun {
            review,
            outcome: tried
                .and_then(|()| prospect(&build, location, store, is_owned, open_unsealed)),
        })
    }
}

fn of_build(old: &Build, new: &Build) -> impl Iterator<Item = (Change, Option<String>)> + use<> {
    let [old, new] = [old, new].map(|it| {
        let peers = if it.peers == 0 { "stored".into() } else { format!("{:016x}", it.peers) };
        [json!(it.release), json!(it.rules), json!(it.registry), json!(peers)]
    });
    let keys = ["release", "rules", "registry", "peer_secret"];
    let pairs = keys.into_iter().zip(old.into_iter().zip(new)).filter(|(_, (old, new))| old != new);
    pairs.map(|(key, (old, new))| {
        (Change { key: format!("build.{key}"), old, new, standing: Standing::Free }, None)
    })
}

fn prospect(
    build: &Build,
    location: &Location,
    store: &mut Store,
    is_owned: bool,
    open_unsealed: bool,
) -> Result<&'static str, StoreError> {
    let mut history = store.history()?;
    Ok(if *build == history.view()?.lease.build {
        "Nothing would change."
    } else if is_owned || check_takeover(build, location, &mut history, open_unsealed)? {
        "The world can take this, once the shards that run it have stopped."
    } else {
        "The world can take this."
    })
}
