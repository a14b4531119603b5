//! `arena designs`: plays warships against each other at equal cost, and prints who beats whom.

use orrery_arena::{DesignPlan, DesignTable, Pairing};
use orrery_galaxy::Registry;
use serde_json::json;

use super::fights::{load_field, watched};
use crate::arguments::DesignsArgs;
use crate::error::CliError;
use crate::output;

pub(super) fn designs(options: &DesignsArgs, registry: Registry) -> Result<(), CliError> {
    let shared = &options.field;
    let (field, designs) = load_field(shared, registry)?;
    let plan = DesignPlan {
        designs,
        seed: shared.seed,
        max_ships: shared.ships,
        fights: options.fights as usize,
    };
    options.out.as_deref().map(output::create_folder).transpose()?;
    let table = watched(shared, plan.total_fights(), |flying| {
        plan.run(&field, options.out.as_deref(), flying)
    })?;
    output::result(if shared.json {
        json!(table).to_string()
    } else {
        describe(&table, plan.fights)
    })
}

fn describe(table: &DesignTable, fights: usize) -> String {
    let percent = |share: f64| format!("{:.0}", share * 100.0);
    let names = table.designs.iter().map(|it| it.name.to_string());
    let mut rows = vec![Vec::from_iter(
        ["", "price", "all"]
            .map(String::from)
            .into_iter()
            .chain(names)
            .chain(["loses clearly to".into()]),
    )];
    for design in &table.designs {
        let mut row = vec![
            design.name.to_string(),
            indicatif::HumanCount(design.price).to_string(),
            percent(design.wins),
        ];
        let cell = |pairing: &Pairing| {
            format!("{} ({})", percent(pairing.wins), pairing.by_start.map(percent).join(" "))
        };
        for enemy in &table.designs {
            row.push(
                design.against.iter().find(|it| it.enemy == enemy.name).map_or("-".into(), cell),
            );
        }
        let counters = Vec::from_iter(
            design.against.iter().filter(|it| it.is_clearly_lost()).map(|it| &*it.enemy),
        );
        row.push(if counters.is_empty() { "none".into() } else { counters.join(", ") });
        rows.push(row);
    }
    format!(
        "The percentage of fights that each row wins at equal cost, in {fights} against each column.\n\
         In brackets: by one gate, by two gates, and at a station.\n\n{}",
        output::columns(&rows)
    )
}
