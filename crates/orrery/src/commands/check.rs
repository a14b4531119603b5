//! `check`: validates a scenario without running it, and says what it holds.

use orrery_galaxy::{Census, Registry};
use serde_json::json;

use crate::arguments::CheckArgs;
use crate::built_in;
use crate::error::CliError;
use crate::output::{self, counted};

pub(crate) fn check(options: &CheckArgs, registry: Registry) -> Result<(), CliError> {
    let scenario = built_in::load(&options.scenario, registry)?;
    orrery_lab::scenario_test::check(&scenario)?;
    let chart = &scenario.start.shared.chart;
    let census = Census::of(&scenario.start);
    let zones = chart.atlas.systems().len();
    let gates = chart.atlas.gate_count();
    let clusters = chart.atlas.cluster_sizes();
    if options.json {
        let counts = json!({
            "zones": zones,
            "gates": gates,
            "clusters": clusters.len(),
            "largest_cluster": clusters[0],
            "ships": census.ships.count,
        });
        return output::result(json!({"counts": counts, "warnings": scenario.warnings}));
    }
    output::warn_of(&scenario.warnings);
    let settings = scenario.galaxy.settings();
    output::result(format_args!(
        "{} is valid: seed {}, {} long\n{} ({} live) in {}, {}\n{}, {}, {}",
        options.scenario.scenario.display(),
        settings.seed,
        settings.length,
        counted(zones, "zone"),
        census.live_zones,
        counted(clusters.len(), "cluster"),
        counted(gates, "gate"),
        counted(chart.factions.len(), "faction"),
        counted(chart.stations.len(), "station"),
        counted(census.ships.count, "ship"),
    ))
}
