//! Works out for `--dry-run` what taking over a store would change, without writing to the store.

use orrery_scenario::Scenario;
use orrery_store::{Build, Error as StoreError, Location, Store};
use serde_json::{Value, json};

use super::changes::{ContentChange, Impact};
use super::{Review, ReviewedChange, check_takeover, try_out};
use crate::{Content, MAX_STALL};

/// What would come of starting shards with some build and content on a store.
pub struct DryRun {
    /// The changes to the build, followed by the changes to the content.
    pub changes: Vec<ReviewedChange>,
    /// What would happen, in a sentence, or why the store would be refused.
    pub outcome: Result<&'static str, StoreError>,
}

impl DryRun {
    pub fn on(
        location: &Location,
        given: &Content,
        scenario: &Scenario,
        build: &Build,
        open_unsealed: bool,
    ) -> Result<DryRun, StoreError> {
        let exists = location.file().is_none_or(|it| it.exists());
        // This must be asked before connecting, since asking would drop SQLite's locks on the file.
        let is_owned = location.is_owned();
        let mut store = exists.then(|| location.connect(MAX_STALL)).transpose()?;
        let content = store.as_mut().map(Store::content).transpose()?.flatten();
        let Some((store, content)) = store.as_mut().zip(content) else {
            let sentence = if exists {
                "The store is empty, so the world would be founded."
            } else {
                "There is no such store, so a new world would be founded."
            };
            return Ok(DryRun { changes: Vec::new(), outcome: Ok(sentence) });
        };
        let stored = Content::unpack(&content)?;
        let is_new = stored.difference_from(given).is_some();
        let given = &given.succeeding(&stored, scenario);
        let review = if is_new {
            Review::of(&stored, given, store)?
        } else {
            Review { changes: Vec::new() }
        };
        let edition = if is_new { given.edition } else { stored.edition };
        let build = Build { content: edition, ..build.clone() };
        let mut changes = build_changes(&store.view()?.lease.build, &build);
        let outcome = review.check().and_then(|()| {
            if is_new {
                try_out(given, scenario, store)?;
            }
            describe_takeover(&build, location, store, is_owned, open_unsealed)
        });
        changes.extend(review.changes);
        Ok(DryRun { changes, outcome })
    }
}

/// Lists the differences between two builds, apart from their content.
fn build_changes(old: &Build, new: &Build) -> Vec<ReviewedChange> {
    let peer_secret = |build: &Build| match build.peers {
        0 => json!("stored"),
        fingerprint => json!(format!("{fingerprint:016x}")),
    };
    let mut changes = Vec::new();
    let mut compare = |key: &str, old: Value, new: Value| {
        if old != new {
            let key = format!("build.{key}");
            let change = ContentChange { key, old, new, impact: Impact::Free };
            changes.push(ReviewedChange { change, objection: None });
        }
    };
    compare("release", json!(old.release), json!(new.release));
    compare("rules", json!(old.rules), json!(new.rules));
    compare("registry", json!(old.registry), json!(new.registry));
    compare("peer_secret", peer_secret(old), peer_secret(new));
    changes
}

/// Says when `build` could take the world over, or refuses a build that could not.
fn describe_takeover(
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
