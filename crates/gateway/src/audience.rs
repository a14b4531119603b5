//! Which pilots may know of an event.

use orrery_kernel::Id;
use orrery_model::Event;

#[derive(Clone, Copy)]
pub(crate) enum Audience {
    Everyone,
    /// The player whose own id this is, or whose journey's.
    Player(Id),
    /// The same, or everyone where occupancy is public.
    Passage(Id),
    /// Of this ship, at the time.
    Owner(Id),
    NoPilot,
}

// No wildcard: a new kind of event must say who may know of it.
pub(crate) fn audience(event: &Event) -> Audience {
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
