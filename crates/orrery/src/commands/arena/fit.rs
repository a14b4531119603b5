//! `arena fit`: fits the matchup model to fights in the arena, and says how well it predicts them.

use orrery_arena::matchup::{Errors, Fit, FitPlan};
use orrery_arena::{ArenaScenario, Folder};
use orrery_galaxy::Registry;
use orrery_scenario::Override;
use serde_json::json;

use crate::arguments::MatchupFitArgs;
use crate::built_in;
use crate::error::CliError;
use crate::output::{self, OutputFile, counted};

pub(super) fn fit(options: &MatchupFitArgs, registry: Registry) -> Result<(), CliError> {
    super::check_brain("--brain", &options.brain, &registry)?;
    let rules = built_in::load_rules(Some(&options.scenario), &options.set, registry.clone())?;
    let gap =
        Override { option: "the fit".into(), key: "battle.gap_m".into(), value: "1000".into() };
    let skirmish = built_in::load_rules(Some("skirmish".as_ref()), &[gap], registry)?;
    let arena_scenario = ArenaScenario::for_fitting(&rules, &skirmish)?;
    let named = Vec::from_iter(options.designs.iter().map(|it| it.trim().into()));
    let plan = FitPlan {
        designs: if named.is_empty() { FitPlan::warships(&arena_scenario) } else { named },
        brain: options.brain.clone(),
        seed: options.seed,
        max_ships: options.ships,
        fights: options.fights,
        held_out: options.held_out,
        repeats: options.repeats.into(),
    };
    Folder::create(&options.out)?;
    let file = OutputFile::reserve("model", &options.out.join("matchup.toml"), &[])?;
    let bar = output::counting_bar(plan.fights + plan.held_out * plan.repeats);
    let threads = options.threads.unwrap_or_else(crate::commands::cores);
    let fit =
        Fit::run(&arena_scenario, &plan, &options.out, &options.events, threads, &|| bar.inc(1))?;
    drop(bar);
    file.write(&fit.to_toml())?;
    output::result(if options.json { json!(fit).to_string() } else { describe(&fit) })
}

fn describe(fit: &Fit) -> String {
    let tried = &fit.held_out;
    let points = |share: f64| format!("{:.1}", share * 100.0);
    let row = |name: &str, errors: &Errors| {
        let close = errors.close_chance.map_or("-".into(), points);
        let seconds = format!("{:.0}", errors.seconds);
        vec![name.into(), points(errors.chance), close, points(errors.losses), seconds]
    };
    let close = format!("in the {} close ones", tried.close_compositions);
    let rows = [
        ["", "chance", &close, "losses", "seconds"].map(String::from).to_vec(),
        row("the model", &tried.model),
        row("strength ratio", &tried.strength_ratio),
    ];
    let live = match &fit.live {
        Some(live) => format!(
            "\nIn {}, the favourite was given {}% and won {}%. {} had other designs.",
            counted(live.fights, "live fight"),
            points(live.expected),
            points(live.seen),
            live.skipped
        ),
        None => String::new(),
    };
    format!(
        "Fitted {} on {}. Mean errors on {} left out, in points:\n\n{}\n\nThe true chances would err by {}, with so few fights of each.{live}",
        counted(fit.model.designs.len(), "design"),
        counted(fit.fights, "fight"),
        counted(tried.compositions, "composition"),
        output::columns(&rows),
        points(tried.noise),
    )
}
