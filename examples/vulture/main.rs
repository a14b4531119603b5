//! A strategy that falls on a neighbour who has just lost warships, and makes peace after a gain.

use std::collections::BTreeMap;

use orrery::{Council, Registry, Strategy};

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Vulture {
    /// The most that each faction has been seen with.
    warships: BTreeMap<String, u32>,
    systems_in_peace: u32,
}

impl Strategy for Vulture {
    const ID: &'static str = "vulture.v1";

    fn review(&mut self, council: &mut Council) {
        let is_at_war = council.others.iter().any(|it| it.is_enemy);
        if !is_at_war {
            self.systems_in_peace = council.us.systems;
        }
        council.weights.toll = if is_at_war { 77 } else { 5 };
        for other in &council.others {
            let most = self.warships.entry(other.name.to_string()).or_default();
            *most = other.warships.max(*most);
            if other.is_enemy && council.us.systems > self.systems_in_peace {
                council.peace_offers.push(other.name.clone());
            } else if !is_at_war && other.is_neighbour && other.warships < *most * 9 / 10 {
                council.wars.push(other.name.clone());
            }
        }
    }
}

fn main() -> std::process::ExitCode {
    orrery::main(Registry::default().with_strategy::<Vulture>().expect("the id is free"))
}
