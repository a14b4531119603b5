//! What a pilot is not told of an event that it may read.

use orrery_kernel::Id;
use orrery_model::{Event, TransferCause};

/// Takes out of an event whatever would show a pilot a ship that it may not have detected.
pub(super) fn redact(event: &mut Event, pilot: Id, is_occupancy_public: bool) {
    if let Event::Destroyed { by, by_player, by_faction, .. } = event
        && *by_player != Some(pilot)
    {
        *by = None;
        *by_player = None;
        *by_faction = None;
    }
    if let Event::ServiceEvent { players, .. } = event {
        players.retain(|&player| player == pilot);
    }
    if let Event::CreditsTransferred {
        giver, cause: TransferCause::Toll | TransferCause::Tax, ..
    } = event
        && !is_occupancy_public
    {
        // The keeper of a gate or a station must not learn who passes through a system that it cannot see.
        giver.take_if(|payer| *payer != pilot);
    }
    if let Event::CargoTransferred {
        giver, receiver, to_ship, cause: TransferCause::Salvage, ..
    } = event
    {
        if *receiver == Some(pilot) {
            *giver = None;
        } else {
            // Whoever loots a wreck is likely to have made it.
            *receiver = None;
            *to_ship = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const ADA: &str = "16777215.1";
    const BOB: &str = "16777215.1048577";

    fn told(event: &Value, pilot: &str, is_occupancy_public: bool) -> String {
        let mut event = serde_json::from_value(event.clone()).unwrap();
        redact(&mut event, Id::parse(pilot).unwrap(), is_occupancy_public);
        serde_json::to_string(&event).unwrap()
    }

    fn names(told: &str, id: &str) -> bool {
        told.contains(&format!("\"{id}\""))
    }

    #[test]
    fn a_pilot_is_not_told_who_destroyed_its_ship() {
        let destroyed = json!({
            "kind": "destroyed", "ship": "1.1", "zone": "A", "faction": "Azure", "by": "1.2",
            "cause": "hull", "is_station": false, "design": "fighter", "player": ADA, "by_player": BOB,
        });
        assert!(names(&told(&destroyed, BOB, true), "1.2"), "the killer knows its own ship");
        let told = told(&destroyed, ADA, true);
        assert!(names(&told, ADA) && !names(&told, BOB) && !names(&told, "1.2"), "{told}");
    }

    #[test]
    fn the_two_sides_of_a_salvage_are_not_told_of_each_other() {
        let salvage = json!({
            "kind": "cargo_transferred", "giver": ADA, "receiver": BOB, "cause": "salvage",
            "good": "ore", "units": 1, "to_ship": "1.2", "zone": "A",
        });
        let seen = |pilot| [ADA, BOB, "1.2"].map(|id| names(&told(&salvage, pilot, true), id));
        assert_eq!(seen(ADA), [true, false, false]);
        assert_eq!(seen(BOB), [false, true, true]);
    }

    #[test]
    fn a_keeper_is_told_who_paid_a_toll_only_if_occupancy_is_public() {
        let toll = json!({
            "kind": "credits_transferred", "giver": ADA, "receiver": BOB, "cause": "toll", "credits": 1,
        });
        assert!(names(&told(&toll, ADA, false), ADA));
        assert!(names(&told(&toll, BOB, true), ADA));
        assert!(!names(&told(&toll, BOB, false), ADA));
    }
}
