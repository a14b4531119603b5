//! `--dry-run`: what taking over a store would change. It writes nothing there.

use orrery_galaxy::Galaxy;
use orrery_store::{Build, Error as StoreError, Location, Store};
use serde_json::json;

use super::changes::{Change, Impact};
use super::{Review, check_takeover, try_out};
use crate::{Content, MAX_STALL};

pub struct DryRun {
    /// Each change, with the reason why the world cannot take it, if it cannot.
    pub changes: Vec<(Change, Option<String>)>,
    /// What would happen, in a sentence, or why the store would be refused.
    pub outcome: Result<&'static str, StoreError>,
}

impl DryRun {
    pub fn on(
        location: &Location,
        given: &Content,
        galaxy: &Galaxy,
        build: &Build,
        open_unsealed: bool,
    ) -> Result<DryRun, StoreError> {
        let mut review = Review { changes: Vec::new() };
        let exists = location.file().is_none_or(|it| it.exists());
        let is_owned = location.is_owned();
        let mut store = exists.then(|| location.connect(MAX_STALL)).transpose()?;
        let content = store.as_mut().map(Store::content).transpose()?.flatten();
        let Some((store, content)) = store.as_mut().zip(content) else {
            let outcome = Ok(match exists {
                true => "The store is empty, so the world would be founded.",
                false => "There is no such store, so a new world would be founded.",
            });
            return Ok(DryRun { changes: review.changes, outcome });
        };
        let stored = Content::unpack(&content)?;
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
            changes: review.changes,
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
        (Change { key: format!("build.{key}"), old, new, impact: Impact::Free }, None)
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
