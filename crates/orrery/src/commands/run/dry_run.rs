//! `--dry-run`: prints what this build and this content would change in a stored world.

use orrery_galaxy::Registry;
use orrery_worlds::Content;
use orrery_worlds::upgrade::{ContentChange, DryRun, ReviewedChange};
use serde_json::json;

use super::{machine, world};
use crate::arguments::HostingArgs;
use crate::error::CliError;
use crate::output;

pub(super) fn dry_run(
    options: &HostingArgs,
    store: &str,
    registry: Registry,
) -> Result<(), CliError> {
    let build = machine::build(options, &registry)?;
    let scenario = world::load_scenario(options, Some(store), &registry)?;
    output::warn_of(&scenario.warnings);
    let given = Content::of(options.scenario.scenario.display().to_string(), &scenario);
    let location = orrery_worlds::locate(store)?;
    let of_store = |error| CliError::of_store(&location, error);
    let DryRun { changes, outcome } =
        DryRun::on(&location, &given, &scenario, &build, options.open_unsealed)
            .map_err(of_store)?;
    if options.json {
        let mut listed = Vec::new();
        for ReviewedChange { change, objection } in &changes {
            let ContentChange { key, old, new, .. } = change;
            listed.push(json!({"key": key, "from": old, "to": new, "refused": objection}));
        }
        output::result(json!({"ok": outcome.is_ok(), "changes": listed}))?;
    } else {
        for ReviewedChange { change, objection } in &changes {
            match objection {
                Some(why) => output::result(format_args!("{change}  REFUSED: {why}"))?,
                None => output::result(change)?,
            }
        }
        if let Ok(sentence) = &outcome {
            output::result(sentence)?;
        }
    }
    outcome.map(drop).map_err(of_store)
}
