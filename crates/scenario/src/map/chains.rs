//! A small map that is written in the scenario itself.

use std::collections::BTreeMap;

use orrery_model::{Atlas, ConfigError, Name, ZoneId, within};

/// Builds the map. A chain is a row of systems, with a gate both ways between neighbours.
pub(crate) fn atlas_of(chains: &[Vec<Name>]) -> Result<Atlas, ConfigError> {
    let mut names = Vec::new();
    let mut zones_by_name = BTreeMap::new();
    let mut jumps = Vec::new();
    for (index, chain) in chains.iter().enumerate() {
        let key = format!("map.chains.{index}");
        if chain.is_empty()
            || chain.iter().any(|it| it.trim().is_empty())
            || chain.windows(2).any(|it| it[0] == it[1])
        {
            let problem = "a chain is empty, has a blank name, or has one system twice in a row";
            return Err(ConfigError::new(
                key,
                problem,
                r#"write such as ["Sol", "Vega", "Rigel"]"#,
            ));
        }
        let mut zone_of = |name: &Name| {
            *zones_by_name.entry(name.to_lowercase()).or_insert_with(|| {
                names.push(name.clone());
                ZoneId(names.len() as u32 - 1)
            })
        };
        let zones = Vec::from_iter(chain.iter().map(&mut zone_of));
        for pair in zones.windows(2) {
            if pair[0] != pair[1] {
                jumps.push((pair[0], pair[1]));
                jumps.push((pair[1], pair[0]));
            }
        }
    }
    within("map.chains", names.len(), 1..=Atlas::MAX_SYSTEMS)?;
    let places = super::layout::complete(vec![None; names.len()], &jumps);
    Ok(Atlas::new(names.into_iter().zip(places).collect(), jumps))
}
