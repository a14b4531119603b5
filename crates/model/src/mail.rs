//! What actors send each other and themselves. Large items are boxed, because the
//! calendar is as wide as its widest entry.

use orrery_kernel::Id;
use serde::{Deserialize, Serialize};

use crate::{
    AdminEnvelope, Arrival, ChartUpdate, CommandId, Departure, FactionId, Halt, Job, JobReport,
    Name, Order, OrderReply, PilotCommand, PlayerCommand, PlayerMail, StationId, StationReport,
    StationSite, Steering, TaskSpec, Trade, ZoneId,
};

#[derive(Clone, Serialize, Deserialize)]
pub enum Mail {
    /// To the ship's zone, by way of the coordinator if it is to warp or dock.
    Order(Box<Order>),
    /// To the issuer of an order. Every order gets exactly one.
    Reply(Box<OrderReply>),

    /// From a journey to a zone that it enters, with whose it is if it can be intercepted.
    FleetEntered(Option<FactionId>),
    /// From a journey to a zone that it leaves, with the toll.
    FleetLeft(u64),
    /// From a journey to the zone where it ends.
    Arrival(Box<Arrival>),
    /// From a zone to a journey that has dwelt there too long.
    Sweep,
    /// From a zone to a journey that this faction's picket has caught.
    Intercept(FactionId),
    /// From a journey to whoever ordered it, who may pass it on.
    Halted(Box<(Id, Halt)>),
    /// To a journey. The credits of a top-up travel with it.
    Steer(Box<Steering>),

    /// From the coordinator to each government.
    StrategicTick,
    /// To the coordinator.
    #[serde(rename = "Decree")]
    ChartRequest(Box<ChartRequest>),
    /// From a zone to the coordinator: whether it has armed ships, and so must hear of war and peace.
    Armed(bool),
    /// To a zone whose owner or stations have changed, or where a war has begun or ended.
    ChartChanged,
    /// Tolls and taxes to a government, or a reward to a corporation.
    Payment(u64),
    /// These two go to a ship's owner.
    ShipLost(Id),
    ShipRouted(Id),

    AskReport(StationId),
    Report(Box<StationReport>),
    /// From a corporation to its job board: it could do so many more jobs.
    Apply(Trade, u32),
    Job(Box<Job>),
    /// From a task to its corporation, and from there to the job board.
    JobEnded(Box<JobReport>),

    #[serde(rename = "Note")]
    PlayerMail(Box<PlayerMail>),
}

/// What the coordinator is asked to change. It ignores what events have overtaken.
#[derive(Clone, Serialize, Deserialize)]
pub enum ChartRequest {
    War {
        by: FactionId,
        on: FactionId,
        is_coalition: bool,
    },
    /// A war ends when both sides have offered peace.
    OfferPeace {
        by: FactionId,
        to: FactionId,
    },
    Conquer {
        zone: ZoneId,
        from: FactionId,
        to: FactionId,
    },
    Revolt {
        zone: ZoneId,
        from: FactionId,
        to: FactionId,
    },
    /// In the founder's own system, or in one that is nobody's.
    Found(StationSite),
    /// What needs no check: a toll, a blockade, a siege or a count of warships.
    Announce(ChartUpdate),
}

impl ChartRequest {
    /// The mail that carries it, and to whom.
    pub fn post(self) -> (Id, Mail) {
        (crate::COORDINATOR, Mail::ChartRequest(Box::new(self)))
    }

    pub fn issue(self, turn: &mut crate::Turn) {
        let (to, mail) = self.post();
        turn.send(to, mail);
    }
}

/// What comes from outside, by way of the journal.
#[derive(Clone, Serialize, Deserialize)]
pub enum Input {
    /// To a zone: whether to be live.
    Pin(bool),
    /// To a journey. A top-up is a grant of new credits.
    Steer(Box<Steering>),
    /// To a zone: to step on only one tick in `factor`, for so many ticks.
    Dilate { factor: u32, ticks: u32 },
    /// To the zone that is believed to hold the ship.
    Act(Box<(CommandId, PilotCommand)>),
    /// To a player.
    #[serde(rename = "Wish")]
    PlayerCommand(Box<(CommandId, PlayerCommand)>),
    /// To the registrar.
    #[serde(rename = "Mandate")]
    AdminEnvelope(Box<AdminEnvelope>),
    /// To the registrar: a gateway's shard, and all the players connected to it.
    Sessions(Box<(u64, Vec<Id>)>),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Timer {
    /// A live zone's next step.
    Step,
    /// An active order has run its time. Stale if the ship's active order now has another serial.
    #[serde(rename = "Errand")]
    ActiveOrder {
        ship: Id,
        serial: u32,
    },
    /// A destroyed station gets a new hull. It is known by its place in the zone's list.
    Rebuild(u32),
    /// One of a station's stores runs low or empties, or its yard finishes a ship.
    Station(u32),
    /// A fight, a siege or a rout may be over.
    Conflict,
    /// A zone looks for overdue journeys, and remits its takings.
    Sweep,
    /// Stale unless the journey still has this version, and has made this many hops.
    Hop {
        version: u32,
        hops: u32,
    },
    /// A task has waited long enough to give its next order.
    Resume,
    /// A corporation pays its upkeep, and replaces its losses.
    Accounts,
    StrategicTick,
    /// Something that the scenario has set for this tick.
    Script,
    /// A player's period of grace, the time for one of its jobs, or a guest's stay may be over.
    Lapse,
    /// A device tick may be due.
    Devices,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum SpawnSpec {
    Journey(Departure),
    Task(TaskSpec),
    Player(Name, FactionId),
}
