//! What actors send each other and themselves. Large items are boxed, because the
//! calendar is as wide as its widest entry.

use orrery_kernel::Id;
use serde::{Deserialize, Serialize};

use crate::{
    AdminEnvelope, Arrival, ChartUpdate, CommandId, Departure, FactionId, Halt, Job, JobReport,
    Name, Order, OrderReply, PackedShip, PilotCommand, PlayerCommand, PlayerMail, Rejection,
    ServiceMail, StationId, StationReport, StationSite, Steering, TaskSpec, Trade, WorldChange,
    ZoneId,
};

/// What one actor sends to another. `recipients.rs` says which actors take each variant.
#[derive(Clone, Serialize, Deserialize)]
pub enum Mail {
    /// An order, which goes to the ship's zone. An order to warp or dock goes by way of the
    /// coordinator.
    Order(Box<Order>),
    /// The answer to an order, which goes to the order's issuer. Every order gets exactly one.
    Reply(Box<OrderReply>),

    /// A journey tells a zone that its fleet has entered. The faction is given if the fleet can be
    /// intercepted.
    FleetEntered(Option<FactionId>),
    /// A journey tells a zone that its fleet has left, and pays the toll.
    FleetLeft(u64),
    /// A journey hands its ships to the zone where it ends.
    Arrival(Box<Arrival>),
    /// A zone wakes a journey that has stayed there too long.
    Sweep,
    /// A zone tells a journey that this faction's picket has caught it.
    Intercept(FactionId),
    /// A journey tells whoever ordered it that it has halted. A task may pass this on to its
    /// corporation.
    Halted(Box<(Id, Halt)>),
    /// An owner steers a journey. The credits of a top-up travel with this mail.
    Steer(Box<Steering>),

    /// The coordinator tells each government to make its decisions.
    StrategicTick,
    /// An actor asks the coordinator to change the chart.
    #[serde(rename = "Decree")]
    ChartRequest(Box<ChartRequest>),
    /// A zone tells the coordinator whether it has armed ships, and so must hear of war and peace.
    Armed(bool),
    /// The coordinator tells a zone that its owner or stations have changed, or that a war has
    /// begun or ended.
    ChartChanged,
    /// Credits for an owner, such as tolls, taxes or a reward.
    Payment(u64),
    /// A zone tells a ship's owner that the ship is no longer theirs.
    ShipLost(Id),
    /// A zone tells a ship's owner that the ship was on the losing side of a fight.
    ShipRouted(Id),
    /// A job board asks a zone for the stock of one of its stations.
    AskReport(StationId),
    /// A zone tells a job board of a station's stock.
    Report(Box<StationReport>),
    /// A corporation tells its job board that it could do this many more jobs of a trade.
    Apply(Trade, u32),
    /// A job board gives a job to a corporation.
    Job(Box<Job>),
    /// A task reports to its corporation, and a corporation or a player reports to the job board.
    JobEnded(Box<JobReport>),

    #[serde(rename = "Note")]
    PlayerMail(Box<PlayerMail>),

    /// A journey asks a zone for the ships that have been spooling up there.
    ReadyToJump,
    /// A zone hands a journey its ships, or says why they cannot leave.
    Embark(Box<Result<Vec<PackedShip>, Rejection>>),
    Service(Box<ServiceMail>),
    Piracy(Box<crate::PiracyNews>),
    /// A zone tells a journey that its ships have fled to their gate, and need wait no longer.
    FledToGate,
}

/// What the coordinator is asked to change. The coordinator ignores a request that events have
/// overtaken.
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
    /// Founds a station in the founder's own system, or in one that nobody owns.
    Found(StationSite),
    /// A change that needs no check, such as a toll, a blockade or a count of warships.
    Announce(ChartUpdate),
    /// A backend gives a zone's gates to a player of the zone's faction, or takes them back. The
    /// coordinator settles the command.
    GrantGates {
        command_id: CommandId,
        zone: ZoneId,
        keeper: Option<(Id, FactionId)>,
    },
    /// A siege of the zone's owner has begun, or with `None` has been lifted.
    Siege {
        zone: ZoneId,
        against: FactionId,
        by: Option<FactionId>,
    },
    /// A game changes the world. The coordinator settles the command.
    Game(CommandId, WorldChange),
    /// A player has been deleted, and keeps no station any more.
    ReleaseStationsOf(Id),
}

impl ChartRequest {
    /// Returns the addressee, and the mail that carries this request.
    pub fn post(self) -> (Id, Mail) {
        (crate::COORDINATOR, Mail::ChartRequest(Box::new(self)))
    }

    pub fn issue(self, turn: &mut crate::Turn) {
        let (to, mail) = self.post();
        turn.send(to, mail);
    }
}

/// What comes from outside, by way of the journal. `recipients.rs` says which actors take each
/// variant.
#[derive(Clone, Serialize, Deserialize)]
pub enum Input {
    /// Tells a zone whether it must stay live.
    Pin(bool),
    /// Steers a journey. A top-up is a grant of new credits.
    Steer(Box<Steering>),
    /// Tells a zone to step on only one tick in `factor`, for the next `ticks` ticks.
    Dilate { factor: u32, ticks: u32 },
    /// A player's action, which goes to the zone that is believed to hold the ship.
    Act(Box<(CommandId, PilotCommand)>),
    /// Any other command of a player, which goes to that player's actor.
    #[serde(rename = "Wish")]
    PlayerCommand(Box<(CommandId, PlayerCommand)>),
    /// A backend's command, which goes to the registrar.
    #[serde(rename = "Mandate")]
    AdminEnvelope(Box<AdminEnvelope>),
    /// Tells the registrar of a gateway's shard, and of all the players who are connected to it.
    Sessions(Box<(u64, Vec<Id>)>),
    /// Players' controls, which go to the zone that is believed to hold their ships.
    Controls(Box<crate::ControlsBatch>),
}

/// What an actor sets to wake itself. `recipients.rs` says which actors take each variant.
#[derive(Clone, Serialize, Deserialize)]
pub enum Timer {
    /// A live zone's next step is due.
    Step,
    /// An active order has run its time. The timer is stale if the ship's active order now has
    /// another serial.
    #[serde(rename = "Errand")]
    ActiveOrder {
        ship: Id,
        serial: u32,
    },
    /// A destroyed station gets a new hull. The number is the station's index in the zone's list.
    Rebuild(u32),
    /// One of a station's stores runs low or empties, its population pays, or its yard finishes a
    /// ship.
    Station(u32),
    /// A fight, a siege or a rout may be over.
    Conflict,
    /// A zone looks for overdue journeys.
    Sweep,
    /// A journey's next hop is due. The timer is stale unless the journey still has this version
    /// and this count of hops.
    Hop {
        version: u32,
        hops: u32,
    },
    /// A task has waited long enough to give its next order, or the registrar has handed over its
    /// old metadata.
    Resume,
    /// A corporation pays its upkeep, and replaces its losses.
    Accounts,
    StrategicTick,
    /// Something that the scenario has scheduled is due.
    Script,
    /// A player's period of grace, the time for one of its jobs or offers, or a guest's stay may be
    /// over.
    Lapse,
    /// A device tick may be due.
    Devices,
    /// One of a service's own timers may be due.
    Service,
    /// The coordinator takes the next step in adding what an upgrade has brought.
    Upgrade,
}

/// Describes an actor that another actor creates.
#[derive(Clone, Serialize, Deserialize)]
pub enum SpawnSpec {
    Journey(Departure),
    Task(TaskSpec),
    Player(Name, FactionId),
    Zone(ZoneId),
    /// The government of an added faction.
    Government(FactionId),
}
