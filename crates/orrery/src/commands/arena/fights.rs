//! What `arena fit` and `arena designs` share: the field, and the flying of its fights.

use orrery_arena::Field;
use orrery_arena::matchup::Flying;
use orrery_galaxy::Registry;
use orrery_model::Name;
use orrery_scenario::BadInput;

use super::watchdog::Watchdog;
use crate::arguments::FieldArgs;
use crate::{built_in, output};

/// Returns the field, and the designs that are to fight on it.
pub(super) fn load_field(
    options: &FieldArgs,
    registry: Registry,
) -> Result<(Field, Vec<Name>), BadInput> {
    if let Some(brain) = &options.brain {
        super::check_brain("--brain", brain, &registry)?;
    }
    let rules = built_in::load_rules(Some(&options.scenario), &options.set, registry)?;
    let field = Field::new(&rules, options.brain.as_deref())?;
    let named = Vec::from_iter(options.designs.iter().map(|it| it.trim().into()));
    let designs = if named.is_empty() { field.warships() } else { named };
    Ok((field, designs))
}

/// Does work that flies this many fights, under a progress bar and a watchdog.
pub(super) fn watched<T>(options: &FieldArgs, fights: usize, work: impl FnOnce(Flying) -> T) -> T {
    let bar = output::counting_bar(fights);
    let watchdog = Watchdog::for_command(options.timeout);
    let threads = options.threads.unwrap_or_else(crate::commands::cores);
    work(Flying { threads, on_second: &|| watchdog.feed(), on_fight: &|| bar.inc(1) })
}

/// Formats a share as percentage points.
pub(super) fn points(share: f64) -> String {
    format!("{:.1}", share * 100.0)
}
