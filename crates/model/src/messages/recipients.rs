//! Which actors take which mail, inputs and timers.
//!
//! [`Mail`], [`PlayerMail`], [`Input`] and [`Timer`] are shared by all actors. The tables below give
//! each actor a narrow enum of just the variants that it takes, which the actor matches without a
//! wildcard. So a new variant does not compile until it is listed for some actor, and then not until
//! that actor handles it.

use orrery_kernel::{Id, TraceContext};

use crate::{
    AdminEnvelope, Arrival, Assets, ChartRequest, Collection, CommandError, CommandId,
    CommandResult, Deal, Delivery, Deployment, FactionId, FieldWrite, FirstOrder, Halt,
    HangarGrant, Input, Job, JobReport, Json, Mail, Name, NewProgram, OfferTerms, Order,
    OrderReply, Origins, OwnStandings, PackedShip, Parcel, PilotCommand, PlayerAdminOp,
    PlayerCommand, PlayerMail, Presence, Received, Rejection, ServiceMail, ShipChange, ShipHolder,
    StationId, StationReport, Steering, Timer, Trade, Turn, Vec2, ZoneId, ZoneQuestion,
};

/// One item of an inbox, narrowed to the inputs, timers, mail and player mail that an actor takes.
pub enum Message<I, T, M, P> {
    /// The actor's first turn.
    Start,
    Input(I),
    Timer(T),
    Mail {
        from: Id,
        mail: M,
    },
    PlayerMail {
        from: Id,
        mail: P,
    },
    /// The actor's own mail, whose addressee had ended. An actor that does not expect this mail
    /// back must put it into lost property.
    Returned {
        to: Id,
        mail: Mail,
    },
}

pub type CoordinatorMessage = Message<Nothing, CoordinatorTimer, CoordinatorMail, Nothing>;
pub type ZoneMessage = Message<ZoneInput, ZoneTimer, ZoneMail, PlayerMailToZone>;
pub type JourneyMessage = Message<JourneyInput, JourneyTimer, JourneyMail, PlayerMailToJourney>;
pub type GovernmentMessage = Message<Nothing, Nothing, GovernmentMail, PlayerMailToGovernment>;
pub type CorporationMessage = Message<Nothing, CorporationTimer, CorporationMail, Nothing>;
pub type TaskMessage = Message<Nothing, TaskTimer, TaskMail, Nothing>;
pub type PlayerMessage = Message<PlayerInput, PlayerTimer, OwnerMail, PlayerMailToPlayer>;
pub type RegistrarMessage = Message<RegistrarInput, RegistrarTimer, Nothing, PlayerMailToRegistrar>;
pub type DirectorMessage = Message<Nothing, DirectorTimer, DirectorMail, PlayerMailToCommander>;
pub type ServiceHostMessage =
    Message<Nothing, ServiceHostTimer, ServiceHostMail, PlayerMailToCommander>;
pub type MetadataMessage = Message<Nothing, Nothing, Nothing, PlayerMailToMetadata>;

impl<I, T, M, P> Message<I, T, M, P>
where
    I: SubsetOf<Input>,
    T: SubsetOf<Timer>,
    M: SubsetOf<Mail>,
    P: SubsetOf<PlayerMail>,
{
    /// Narrows an item of an inbox, or returns `None` if the actor does not take it.
    ///
    /// Such mail goes to lost property, so that the audit still finds any ships and credits in it.
    /// Such an input or timer holds nothing of value, and is dropped.
    #[inline]
    pub fn accept(received: Received, turn: &mut Turn) -> Option<Self> {
        let (from, misaddressed) = match received {
            Received::Start => return Some(Message::Start),
            Received::Input(input) => return I::narrow(input).ok().map(Message::Input),
            Received::Timer(timer) => return T::narrow(timer).ok().map(Message::Timer),
            Received::Returned { to, mail } => return Some(Message::Returned { to, mail }),
            Received::Mail { from, mail: Mail::PlayerMail(mail) } => match P::narrow(*mail) {
                Ok(mail) => return Some(Message::PlayerMail { from, mail }),
                Err(mail) => (from, Mail::PlayerMail(Box::new(mail))),
            },
            Received::Mail { from, mail } => match M::narrow(mail) {
                Ok(mail) => return Some(Message::Mail { from, mail }),
                Err(mail) => (from, mail),
            },
        };
        turn.put_in_lost_property(from, misaddressed);
        None
    }
}

/// An enum that has some of the variants of the enum `Shared`.
pub trait SubsetOf<Shared>: Sized {
    /// Converts the value, or gives it back if its variant is not in the subset.
    fn narrow(shared: Shared) -> Result<Self, Shared>;
}

/// The subset for an actor that takes no variant at all. A match needs no arm for it.
pub enum Nothing {}

impl<Shared> SubsetOf<Shared> for Nothing {
    #[inline]
    fn narrow(shared: Shared) -> Result<Nothing, Shared> {
        Err(shared)
    }
}

/// Declares subsets of a shared enum, and checks that every variant is in at least one of them.
///
/// A variant is written as in the shared enum, but with a name for each field of a tuple.
macro_rules! recipients {
    ($shared:ident $(except $wrapper:ident)?: $(
        $(#[$doc:meta])*
        $subset:ident {$(
            $variant:ident
            $(($($item:ident: $item_type:ty),*))?
            $({$($field:ident: $field_type:ty),*})?,
        )*}
    )*) => {
        $(
            $(#[$doc])*
            pub enum $subset {
                $($variant $(($($item_type),*))? $({$($field: $field_type),*})?,)*
            }

            impl SubsetOf<$shared> for $subset {
                #[inline]
                fn narrow(shared: $shared) -> Result<$subset, $shared> {
                    match shared {
                        $($shared::$variant $(($($item),*))? $({$($field),*})? => {
                            Ok($subset::$variant $(($($item),*))? $({$($field),*})?)
                        })*
                        other => Err(other),
                    }
                }
            }
        )*

        // If this match is not exhaustive, a variant has no recipient: add it to the table.
        #[allow(unreachable_patterns, reason = "a variant may have several recipients")]
        const _: fn(&$shared) = |variant_with_no_recipient| match variant_with_no_recipient {
            $($($shared::$variant { .. } => {})*)*
            $($shared::$wrapper(_) => {})?
        };
    };
}

recipients! {
    Mail except PlayerMail:

    CoordinatorMail {
        Order(order: Box<Order>),
        ChartRequest(request: Box<ChartRequest>),
        Armed(is_armed: bool),
    }
    ZoneMail {
        Order(order: Box<Order>),
        Reply(reply: Box<OrderReply>),
        FleetEntered(faction: Option<FactionId>),
        FleetLeft(toll: u64),
        Arrival(arrival: Box<Arrival>),
        ChartChanged,
        AskReport(station: StationId),
        ReadyToJump,
    }
    JourneyMail {
        Sweep,
        Intercept(by: FactionId),
        FledToGate,
        Steer(steering: Box<Steering>),
        Embark(ships: Box<Result<Vec<PackedShip>, Rejection>>),
    }
    GovernmentMail {
        Reply(reply: Box<OrderReply>),
        Halted(news: Box<(Id, Halt)>),
        StrategicTick,
        Payment(credits: u64),
        ShipLost(ship: Id),
        ShipRouted(ship: Id),
        Report(report: Box<StationReport>),
        Apply(trade: Trade, jobs: u32),
        JobEnded(report: Box<JobReport>),
        Piracy(news: Box<crate::PiracyNews>),
    }
    CorporationMail {
        Reply(reply: Box<OrderReply>),
        Halted(news: Box<(Id, Halt)>),
        Payment(credits: u64),
        ShipLost(ship: Id),
        ShipRouted(ship: Id),
        Job(job: Box<Job>),
        JobEnded(report: Box<JobReport>),
        Piracy(news: Box<crate::PiracyNews>),
    }
    TaskMail {
        Reply(reply: Box<OrderReply>),
        Halted(news: Box<(Id, Halt)>),
    }
    /// The mail that a player takes as the owner of ships and credits.
    OwnerMail {
        Reply(reply: Box<OrderReply>),
        Halted(news: Box<(Id, Halt)>),
        Payment(credits: u64),
        ShipLost(ship: Id),
        ShipRouted(ship: Id),
    }
    ServiceHostMail {
        Service(mail: Box<ServiceMail>),
    }
    DirectorMail {
        Reply(reply: Box<OrderReply>),
        Halted(news: Box<(Id, Halt)>),
    }
}

recipients! {
    PlayerMail:

    PlayerMailToZone {
        Presence(presence: Presence),
        Spawn { command_id: CommandId, design: Name, faction: FactionId, owner: Option<Id> },
        Change { command_id: Option<CommandId>, ship: Id, change: ShipChange },
        Write(command_id: Option<CommandId>, write: FieldWrite),
        Program(command_id: CommandId, program: Box<NewProgram>),
        Act(command_id: CommandId, command: PilotCommand),
        Standings(standings: OwnStandings),
        Collect(collection: Box<Collection>),
        Stow { command_id: Option<CommandId>, ship: Id, parcel: Box<Parcel> },
        Berth(parcel: Box<Parcel>),
        Deal { command_id: CommandId, faction: FactionId, deal: Deal, payment: Assets },
        Deploy { command_id: CommandId, faction: FactionId, owner: Option<Id>, deployment: Deployment },
        Relocate { command_id: CommandId, ship: Box<PackedShip>, position: Option<Vec2> },
        GrantToHangar { command_id: CommandId, player: Id, station: StationId, grant: HangarGrant },
        Vacate { command_id: CommandId, discards_ships: bool },
        Ask(command_id: CommandId, question: ZoneQuestion),
        Pin(command_id: CommandId, is_pinned: bool),
    }
    PlayerMailToJourney {
        Steer(command_id: CommandId, steering: Steering),
    }
    PlayerMailToGovernment {
        Enlist,
        TakeJob(command_id: CommandId, number: u64),
    }
    PlayerMailToPlayer {
        Settled(command_id: CommandId, result: CommandResult),
        Begun(number: u32),
        Moved { ship: Id, design: Name, to: ShipHolder },
        AtGate { ship: Id, to: ZoneId },
        Connected(is_connected: bool),
        AdminOp(command_id: CommandId, admin_op: PlayerAdminOp),
        JobTaken(command_id: CommandId, job: Job),
        Delete,
        SpoolingUp { ship: Id, journey: Id },
        Sold { station: StationId, good: Name, origins: Origins },
        Command(command_id: CommandId, text: Json),
        Reviewed(number: u32, verdict: Result<(), CommandError>),
        PlayersFound { command_id: CommandId, players: Vec<Id>, command: PlayerCommand },
        Collected(collection: Box<Collection>, result: Result<(), Rejection>),
        Deliver(delivery: Delivery),
        Offered { command_id: CommandId, offer: Id, terms: Box<OfferTerms> },
        OfferAccepted { command_id: CommandId, offer: Id, payment: Assets },
        OfferCancelled(offer: Id),
        FirstOrder(ship: Id, order: FirstOrder),
    }
    PlayerMailToRegistrar {
        Settled(command_id: CommandId, result: CommandResult),
        GiveCredits { command_id: CommandId, to: Name, credits: u64 },
        GiveShip { command_id: CommandId, to: Name, ship: Id, zone: ZoneId },
        Request { command_id: CommandId, player: Option<Name>, text: Json, trace: Option<TraceContext> },
        Question(command_id: CommandId, text: Json),
        FindPlayers { command_id: CommandId, names: Vec<Name>, command: PlayerCommand },
    }
    /// The mail that a service or the director takes as the giver of commands.
    PlayerMailToCommander {
        Settled(command_id: CommandId, result: CommandResult),
    }
    PlayerMailToMetadata {
        SetMetadata { command_id: Option<CommandId>, entity: Name, value: Option<Name> },
    }
}

recipients! {
    Input:

    ZoneInput {
        Pin(is_pinned: bool),
        Dilate { factor: u32, ticks: u32 },
        Act(action: Box<(CommandId, PilotCommand)>),
        Controls(batch: Box<crate::ControlsBatch>),
    }
    JourneyInput {
        Steer(steering: Box<Steering>),
    }
    PlayerInput {
        PlayerCommand(command: Box<(CommandId, PlayerCommand)>),
    }
    RegistrarInput {
        AdminEnvelope(envelope: Box<AdminEnvelope>),
        Sessions(sessions: Box<(u64, Vec<Id>)>),
    }
}

recipients! {
    Timer:

    CoordinatorTimer {
        StrategicTick,
        Script,
        Upgrade,
    }
    ZoneTimer {
        Step,
        ActiveOrder { ship: Id, serial: u32 },
        Rebuild(station: u32),
        Station(station: u32),
        Conflict,
        Sweep,
        Devices,
    }
    JourneyTimer {
        Hop { version: u32, hops: u32 },
    }
    CorporationTimer {
        Accounts,
    }
    TaskTimer {
        Resume,
    }
    PlayerTimer {
        Lapse,
    }
    RegistrarTimer {
        Resume,
        Lapse,
    }
    ServiceHostTimer {
        Service,
    }
    DirectorTimer {
        Script,
    }
}
