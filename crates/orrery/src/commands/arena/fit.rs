//! `arena fit`: fits the matchup model to fights in the arena, and says how well it predicts them.

use orrery_arena::matchup::{Errors, Fit, FitPlan};
use orrery_galaxy::Registry;
use orrery_model::FightStart;
use serde_json::json;

use super::fights::{load_field, points, watched};
use crate::arguments::MatchupFitArgs;
use crate::error::CliError;
use crate::output::{self, OutputFile, counted};

pub(super) fn fit(options: &MatchupFitArgs, registry: Registry) -> Result<(), CliError> {
    let shared = &options.field;
    let (field, designs) = load_field(shared, registry)?;
    let plan = FitPlan {
        designs,
        seed: shared.seed,
        max_ships: shared.ships,
        fights: options.fights,
        held_out: options.held_out,
        repeats: options.repeats.into(),
    };
    output::create_folder(&options.out)?;
    let file = OutputFile::reserve("model", &options.out.join("matchup.toml"), &[])?;
    let fights = plan.fights + plan.held_out * plan.repeats * FightStart::ALL.len();
    let fit = watched(shared, fights, |flying| {
        Fit::run(&field, &plan, &options.out, &options.events, flying)
    })?;
    file.write(&fit.to_toml())?;
    output::result(if shared.json { json!(fit).to_string() } else { describe(&fit) })
}

fn describe(fit: &Fit) -> String {
    let row = |name: &str, errors: &Errors| {
        let close = errors.close_chance.map_or("-".into(), points);
        let seconds = format!("{:.0}", errors.seconds);
        vec![
            name.into(),
            points(errors.chance),
            close,
            points(errors.worst_chance),
            points(errors.losses),
            seconds,
        ]
    };
    let mut rows = vec![
        ["", "chance", "when close", "at worst", "losses", "seconds"].map(String::from).to_vec(),
    ];
    for tried in &fit.held_out {
        rows.push(row(&format!("the model, {}", tried.start.in_words()), &tried.model));
        rows.push(row("the strength ratio", &tried.strength_ratio));
        rows.push(vec!["the true chances".into(), points(tried.noise)]);
    }
    let live = match &fit.live {
        Some(live) => format!(
            "\nIn {}, the favourite was given {}% and won {}%. {} more could not be used.",
            counted(live.fights, "live fight"),
            points(live.expected),
            points(live.seen),
            live.skipped
        ),
        None => String::new(),
    };
    format!(
        "Fitted {} on {}. Mean errors on {} left out, in points:\n\n{}\n\nEven the true chances err, with so few fights of each. The worst error is that beyond sampling error.{live}",
        counted(fit.model.designs.len(), "design"),
        counted(fit.fights, "fight"),
        counted(fit.held_out[0].compositions, "composition"),
        output::columns(&rows),
    )
}
