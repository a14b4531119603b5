//! `route`: prints a route with the fewest jumps between two systems of a map.

use serde_json::json;

use crate::arguments::RouteArgs;
use crate::error::CliError;
use crate::output::{self, counted};

pub(crate) fn route(options: &RouteArgs) -> Result<(), CliError> {
    let map = orrery_scenario::load_map(&options.map, &options.set)?;
    output::warn_of(&map.warnings);
    let from = map.find(&options.from)?;
    let to = map.find(&options.to)?;
    let name = |zone| &*map.atlas.system(zone).name;
    let no_route =
        || CliError::Negative(format!("no route leads from {} to {}", name(from), name(to)));
    let hops = map.atlas.route(from, to).ok_or_else(no_route)?;
    let path: Vec<&str> = [from].iter().chain(&hops).map(|&zone| name(zone)).collect();
    if options.json {
        return output::result(json!({"jumps": hops.len(), "path": path}));
    }
    output::result(format_args!("{}: {}", counted(hops.len(), "jump"), path.join(" > ")))
}
