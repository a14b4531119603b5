//! Which pilots may know of an event.

use orrery_kernel::{Id, Tick};
use orrery_model::{Event, Name, player_behind};

use crate::auth::principal::Principal;

#[derive(Clone, Copy)]
enum Audience {
    Everyone,
    /// Only one player may know: the one that has this id, or that owns the journey with this id.
    Player(Id),
    /// Like `Player`, except that everyone may know where occupancy is public.
    Passage(Id),
    /// Only the player that owned this ship at the time may know.
    Owner(Id),
    /// Only the giver and the receiver may know.
    Parties([Option<Id>; 2]),
    NoPilot,
}

/// Whether the principal may know of an event that happened at this tick.
pub(super) fn may_read(principal: &Principal, tick: Tick, event: &Event) -> bool {
    let Some(account) = &principal.player else { return true };
    // A killer learns of the kill, whoever else does.
    if matches!(*event, Event::Destroyed { by_player, .. } if by_player == Some(account.id)) {
        return true;
    }
    if let Event::ServiceEvent { is_public, players, faction, .. } = event {
        let is_of_faction = |name: &Name| {
            principal.gateway.map().faction(name) == Some(account.read(|own| own.faction))
        };
        return *is_public
            || players.contains(&account.id)
            || faction.as_ref().is_some_and(is_of_faction);
    }
    match audience(event) {
        Audience::Everyone => true,
        Audience::Passage(_) if principal.is_occupancy_public() => true,
        Audience::Player(id) | Audience::Passage(id) => player_behind(id) == Some(account.id),
        Audience::Owner(ship) => account.read(|own| {
            let still_owns = own.ships.get(&ship).is_some_and(|owned| owned.since <= tick);
            still_owns
                || own
                    .former_ships
                    .iter()
                    .any(|&(id, from, until)| id == ship && (from..until).contains(&tick))
        }),
        Audience::Parties(parties) => parties.contains(&Some(account.id)),
        Audience::NoPilot => false,
    }
}

// The match has no wildcard, so that a new kind of event must say who may know of it.
fn audience(event: &Event) -> Audience {
    use Event::*;
    match *event {
        Left { fleet, .. } | Entered { fleet, .. } => Audience::Passage(fleet),
        Departed { fleet, .. }
        | Arrived { fleet, .. }
        | TollPaid { fleet, .. }
        | Stranded { fleet, .. }
        | Blockaded { fleet, .. }
        | Rerouted { fleet, .. }
        | Cancelled { fleet, .. }
        | ToppedUp { fleet, .. }
        | SteeringRefused { fleet, .. }
        | Intercepted { fleet, .. }
        | TransitEvent { fleet, .. }
        | ChoiceMade { fleet, .. }
        | WokenLate { fleet, .. } => Audience::Player(fleet),
        OrderEnded { player, .. } | JobEnded { player, .. } => Audience::Player(player),
        Destroyed { player: Some(player), .. } => Audience::Player(player),
        CreditsTransferred { giver, receiver, .. }
        | CargoTransferred { giver, receiver, .. }
        | StationTransferred { giver, receiver, .. }
        | GatesTransferred { giver, receiver, .. } => Audience::Parties([giver, receiver]),
        ShipTransferred { giver, receiver, .. } => Audience::Parties([giver, Some(receiver)]),
        OfferMade { giver, receiver, .. } | OfferEnded { giver, receiver, .. } => {
            Audience::Parties([Some(giver), Some(receiver)])
        }
        ShipMoved { player, .. } | StandingSet { player: player @ Some(_), .. } => {
            Audience::Parties([player, None])
        }
        Docked { ship, .. }
        | Undocked { ship, .. }
        | Loaded { ship, .. }
        | Delivered { ship, .. }
        | Jettisoned { ship, .. }
        | Surveyed { ship, .. }
        | AsteroidDepleted { ship, .. }
        | StationTowed { ship, .. }
        | Destroyed { ship, player: None, .. }
        | SevereRisk { ship, .. } => Audience::Owner(ship),
        // Everyone may know of these events, since the chart shows their effects.
        SiegeBegun { .. }
        | SiegeLifted { .. }
        | OwnerChanged { .. }
        | StationFounded { .. }
        | WarDeclared { .. }
        | PeaceMade { .. }
        | BlockadeBegun { .. }
        | BlockadeLifted { .. }
        | TollSet { .. }
        | SystemCreated { .. }
        | SystemRemoved { .. }
        | GateOpened { .. }
        | GateClosed { .. }
        | FactionCreated { .. }
        | StandingSet { player: None, .. }
        | FactionFell { .. } => Audience::Everyone,
        // A bounty is offered to all comers.
        BountyPosted { .. } => Audience::Everyone,
        TaskAssigned { .. }
        | TaskCompleted { .. }
        | TaskFailed { .. }
        | StockedOut { .. }
        | Restocked { .. }
        | Starved { .. }
        | StockTaken { .. }
        | Hauled { .. }
        | Plundered { .. }
        | BountyPaid { .. }
        | StationResized { .. }
        | Booked { .. }
        | ShipRetired { .. }
        | ShipLaunched { .. }
        | Accounts { .. }
        | StationRebuilt { .. }
        | Battle { .. }
        | FightFlown { .. }
        | Signal { .. }
        | DevicesHalted { .. }
        | ChipFailed { .. }
        | CueEnded { .. }
        | BackendCommand { .. }
        | ItemMade { .. }
        | ServiceFailed { .. }
        | CueAnswered { .. }
        | Dilated { .. } => Audience::NoPilot,
        // A service names its own audience, which `may_read` has looked at.
        ServiceEvent { .. } => Audience::NoPilot,
    }
}

#[cfg(test)]
mod tests {
    use orrery_model::{TransferCause, player_id};

    use super::*;

    #[test]
    fn a_transfer_is_for_its_giver_and_its_receiver() {
        let [giver, receiver] = [0, 1].map(player_id);
        let cause = TransferCause::Gift;
        let gift = Event::CreditsTransferred { giver, receiver, cause, credits: 1, zone: None };
        assert!(matches!(audience(&gift), Audience::Parties(both) if both == [giver, receiver]));
    }
}
