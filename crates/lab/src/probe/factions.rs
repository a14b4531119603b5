//! Reads a faction's size and its accounts.

use orrery_galaxy::Actor;
use orrery_model::{FactionId, LedgerAccount};

use super::{GalaxyWorker, ProbeFields, Value, named};

pub(super) fn read_faction(worker: &GalaxyWorker, id: FactionId) -> ProbeFields {
    let chart = worker.chart();
    let faction = &chart.factions[id.index()];
    let mut fields = named([
        ("systems", Value::number(faction.systems)),
        ("warships", Value::number(faction.warships)),
        ("toll", Value::number(faction.toll)),
    ]);
    for (holder, actors) in
        [("government", &[chart.government(id)][..]), ("corporations", &faction.corporations)]
    {
        let statements = Vec::from_iter(
            actors.iter().filter_map(|&it| worker.peek(it).and_then(Actor::statement)),
        );
        let credits: u64 = statements.iter().map(|it| it.credits).sum();
        fields.push((format!("{holder}.credits"), Value::number(credits)));
        for account in LedgerAccount::ALL {
            let gain: i64 = statements.iter().filter_map(|it| it.gains.get(&account)).sum();
            let name = serde_json::json!(account);
            let name = name.as_str().expect("an account is written as its name");
            fields.push((format!("{holder}.{name}"), Value::Number(Some(gain as f64))));
        }
    }
    fields
}
