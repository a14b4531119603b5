//! Which pilots may know of an event.

use orrery_kernel::{Id, Tick};
use orrery_model::{Event, player_behind};

use crate::auth::principal::Principal;

#[derive(Clone, Copy)]
enum Audience {
    Everyone,
    /// The player whose own id this is, or whose journey's.
    Player(Id),
    /// The same, or everyone where occupancy is public.
    Passage(Id),
    /// Of this ship, at the time.
    Owner(Id),
    NoPilot,
}

/// Whether the principal may know of an event that happened at this tick.
pub(super) fn may_read(principal: &Principal, tick: Tick, event: &Event) -> bool {
    let Some(account) = &principal.player else { return true };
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
        Audience::NoPilot => false,
    }
}

// No wildcard: a new kind of event must say who may know of it.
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
        Docked { ship, .. }
        | Undocked { ship, .. }
        | Loaded { ship, .. }
        | Delivered { ship, .. }
        | Jettisoned { ship, .. }
        | Surveyed { ship, .. }
        | AsteroidDepleted { ship, .. }
        | StationTowed { ship, .. }
        | Destroyed { ship, .. }
        | SevereRisk { ship, .. } => Audience::Owner(ship),
        // All these are on the chart.
        SiegeBegun { .. }
        | SiegeLifted { .. }
        | OwnerChanged { .. }
        | StationFounded { .. }
        | WarDeclared { .. }
        | PeaceMade { .. }
        | BlockadeBegun { .. }
        | BlockadeLifted { .. }
        | TollSet { .. }
        | FactionFell { .. } => Audience::Everyone,
        TaskAssigned { .. }
        | TaskCompleted { .. }
        | TaskFailed { .. }
        | StockedOut { .. }
        | Restocked { .. }
        | ShipLaunched { .. }
        | Accounts { .. }
        | StationRebuilt { .. }
        | Battle { .. }
        | FightFlown { .. }
        | Signal { .. }
        | DevicesHalted { .. }
        | CueEnded { .. }
        | BackendCommand { .. }
        | Dilated { .. } => Audience::NoPilot,
    }
}
