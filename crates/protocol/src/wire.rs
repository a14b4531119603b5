//! Every message, as JSON. The doc comments are also the descriptions in the JSON Schema.
//!
//! Ids are strings. Systems, factions, goods, designs and players go by name. Units are m, s, K, J and rad.
//! Structs may gain fields and enums variants. A variant that a game builds never gains a field.

mod answers;
mod cockpit;
mod commands;
mod declaration;
mod effects;
mod entities;
mod placeholders;

pub use answers::*;
pub use cockpit::*;
pub use commands::*;
pub use declaration::*;
pub use effects::*;
pub use entities::*;
use placeholders::{Event, Reason};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::macros::{wire_enums, wire_structs};

/// No message is longer, in either direction.
pub const MOST_BYTES: usize = 65_535;
/// The most commands that one connection may have sent and have no result for.
pub const MOST_UNSETTLED: usize = 32;
/// The budget of a binary subscription that gives none, in bytes a second.
pub const DEFAULT_BINARY_BUDGET: u32 = 32_000;

wire_enums! {
    /// A message from a client. The first must be `hello`.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    #[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
    pub enum ClientMessage as PlainClientMessage {
        #[non_exhaustive]
        Hello {
            /// A WebSocket may bring the token in an Authorization header instead.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            token: Option<String>,
            /// Names one sequence of commands, and stays the same across reconnections. It may have
            /// up to 64 characters.
            client: String,
            /// How the views of zones are sent. All other messages are JSON.
            #[serde(default, skip_serializing_if = "Encoding::is_json")]
            encoding: Encoding,
            /// How the views that are JSON are compressed.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            compression: Option<Compression>,
        },
        /// Replaces the token with a later one, of the same subject and role.
        Refresh {
            token: String,
        },
        /// The server answers with `ack` and `result`, or with `error`.
        Command {
            /// This must be one more than the client's last sequence number.
            sequence: u64,
            command: Command,
        },
        /// The server answers with `answer` or `error`.
        Query {
            id: u64,
            query: Query,
        },
        /// The server sends `view` or `events` messages until the subscription ends, or else an
        /// `error`.
        #[non_exhaustive]
        Subscribe {
            id: u64,
            topic: Topic,
            /// In a view of a zone, leaves out the ships that are farther away than this, except
            /// for the pilot's own and their contacts.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            radius: Option<f64>,
            /// The point in the zone from which distances count. A pilot may leave it out, and
            /// they then count from its ship.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            centre: Option<[f64; 2]>,
            /// The bytes a second that views of a zone may take: at least 1,000, or 0 for no limit.
            /// The default is 32,000 for binary views, and no limit for JSON.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            budget: Option<u32>,
        },
        Unsubscribe {
            id: u64,
        },
        /// The server does not answer, unless with an `error`.
        Controls(controls: Controls),
        /// The server answers with `pong` or `error`.
        Ping {
            id: u64,
        },
    }

    /// The form in which the views of zones are sent.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub enum Encoding as PlainEncoding {
        #[default]
        Json,
        Binary,
    }

    /// A way to compress the views that are JSON.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub enum Compression as PlainCompression {
        /// A long view comes as a binary message: the byte 4, and then the JSON in zlib's format.
        Deflate,
    }
}

impl Encoding {
    fn is_json(&self) -> bool {
        *self == Encoding::Json
    }
}

/// Which part of a zone a subscription shows, and how many bytes it may take.
///
/// The fields are those of the `subscribe` message.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Interest {
    pub radius: Option<f64>,
    pub centre: Option<[f64; 2]>,
    pub budget: Option<u32>,
}

impl Interest {
    /// Leaves out the ships that are more than this many metres away, except for the pilot's own
    /// and their contacts.
    pub fn radius(self, metres: f64) -> Interest {
        Interest { radius: Some(metres), ..self }
    }

    /// Counts distances from this point, and not from the pilot's ship.
    pub fn centre(self, point: [f64; 2]) -> Interest {
        Interest { centre: Some(point), ..self }
    }

    /// Limits the subscription to this many bytes a second. 0 stands for no limit.
    pub fn budget(self, bytes_a_second: u32) -> Interest {
        Interest { budget: Some(bytes_a_second), ..self }
    }
}

impl ClientMessage {
    #[doc(hidden)]
    pub fn hello(token: Option<String>, client: String, encoding: Encoding) -> ClientMessage {
        ClientMessage::Hello { token, client, encoding, compression: None }
    }

    /// Makes a `subscribe` message.
    pub fn subscribe(id: u64, topic: Topic, interest: Interest) -> ClientMessage {
        let Interest { radius, centre, budget } = interest;
        ClientMessage::Subscribe { id, topic, radius, centre, budget }
    }
}

/// A message from the server. Ignore types and fields that you do not know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum ServerMessage {
    Welcome(Welcome),
    Refreshed,
    Ack(Ack),
    Result(Outcome),
    #[non_exhaustive]
    Answer {
        id: u64,
        answer: Value,
    },
    View(View),
    #[non_exhaustive]
    Events {
        id: u64,
        #[serde(flatten)]
        page: Events,
    },
    Pong(Pong),
    Error(Problem),
}

impl ServerMessage {
    #[doc(hidden)]
    pub fn answer(id: u64, answer: Value) -> ServerMessage {
        ServerMessage::Answer { id, answer }
    }

    #[doc(hidden)]
    pub fn events(id: u64, page: Events) -> ServerMessage {
        ServerMessage::Events { id, page }
    }
}

wire_enums! {
    /// What a token allows.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub enum Role as PlainRole {
        /// Commands one player's assets, and knows what that player may. The token's subject is the player's name.
        Pilot,
        /// Sees everything, and changes nothing.
        Observer,
        /// Sees everything, and gives a backend's commands.
        Operator,
    }
}

wire_structs! {
    /// The answer to `hello`.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Welcome as PlainWelcome {
        pub role: Role,
        pub subject: String,
        /// The sequence number of the client's last durable command, or 0.
        pub last_sequence: u64,
        pub tick_rate: u32,
        /// The shard that holds this connection.
        pub shard: u64,
        /// The timeline changes when the galaxy goes back to an earlier state, as by a restore.
        #[serde(default)]
        pub timeline: u64,
        /// The most steps by which a pilot's shot is judged against the past.
        #[serde(default)]
        pub max_rewind: u32,
    }

    /// The answer to `ping`.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Pong as PlainPong {
        pub id: u64,
        /// The first tick that had not run when the ping came.
        pub tick: u64,
        /// The simulated seconds in a real second. It is 0 while the galaxy is paused.
        pub speed: f64,
    }

    /// The command is durable. It takes effect once, whatever fails.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Ack as PlainAck {
        pub sequence: u64,
        pub tick: u64,
    }

    /// What came of a command.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Outcome as PlainOutcome {
        pub sequence: u64,
        pub tick: u64,
        pub accepted: bool,
        /// Why the command was rejected, such as `no_credits`. A service gives reasons of its own.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(with = "Option<Reason>")]
        pub reason: Option<String>,
        /// The id of whatever the command made, such as a player, a ship, an item or a journey.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub id: Option<String>,
        /// The number of units that were traded or repaired.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub units: Option<u64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub credits: Option<u64>,
        /// A service's answer to a call.
        #[serde(default, skip_serializing_if = "Value::is_null")]
        pub data: Value,
    }

    /// A refusal. A command that gets one has not used up its sequence number, unless the code says so.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
    #[error("{message}")]
    pub struct Problem as PlainProblem {
        pub code: Code,
        pub message: String,
        /// The sequence number of the command that is refused.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub sequence: Option<u64>,
        /// The id of the query or the subscription that this refusal ends.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub id: Option<u64>,
        /// With `out_of_sequence`, the sequence number of the client's last durable command.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub last_sequence: Option<u64>,
    }
}

wire_enums! {
    /// The kind of a refusal.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub enum Code as PlainCode {
        Malformed,
        TooLarge,
        /// There is no token, or it is not valid, has expired or has been revoked.
        Unauthorized,
        Forbidden,
        /// The player is banned or deleted.
        Banned,
        Kicked,
        NotFound,
        /// Messages are too frequent, or too many are unanswered. Send this one again later.
        TooMany,
        /// The sequence number is not the client's next.
        OutOfSequence,
        /// The sequence number was used for another command.
        Conflict,
        /// A command with that sequence number was taken, but its result is no longer kept.
        Forgotten,
        /// The events from that cursor are no longer kept.
        Pruned,
        /// The shard is leaving, or the galaxy does not answer. Try again; a command may have been taken.
        Unavailable,
        /// The subject has too many connections, and a newer one has taken the place of this one.
        Replaced,
        /// The galaxy has gone back, and events before that cursor have been undone.
        WentBack,
        /// A service has failed to make its view.
        ServiceFailed,
        /// A code that this release does not know.
        #[serde(other)]
        Other,
    }

    /// What a subscription follows.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    #[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
    pub enum Topic as PlainTopic {
        /// What is in a system. A pilot sees what its own ships there know.
        Zone { zone: String },
        /// What is in whichever system holds one of the pilot's ships. It is empty while the ship
        /// travels.
        Surroundings { ship: String },
        /// A ship's heat, power, cargo, contacts and actions, with its fittings as children. It is
        /// sent up to five times a second.
        Ship {
            ship: String,
            /// The system that the ship is in. A pilot leaves this out, and the subscription
            /// follows the ship.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            zone: Option<String>,
        },
        /// What a ship's sensors have found out about each of its contacts. It is sent up to five
        /// times a second.
        Contacts {
            ship: String,
            /// The system that the ship is in. A pilot leaves this out, and the subscription
            /// follows the ship.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            zone: Option<String>,
        },
        /// A player's credits, ships, jobs, hangars and offers.
        Account {
            /// A pilot leaves this out.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            player: Option<String>,
        },
        /// Every faction and system, with owners and traffic. It is sent up to once a second.
        Galaxy {},
        /// What a service shows the client, as the `data` of one entity. It is sent when it
        /// changes, up to five times a second.
        Service {
            service: String,
            #[serde(default, skip_serializing_if = "Value::is_null")]
            query: Value,
        },
        /// The event log.
        Events {
            /// The cursor at which to resume, or a tick to begin at. Without either, the
            /// subscription begins now.
            #[serde(default, skip_serializing_if = "Option::is_none")]
            cursor: Option<String>,
        },
    }
}

wire_structs! {
    /// A snapshot, or what has changed since the last view.
    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct View as PlainView {
        /// The id of the subscription.
        pub id: u64,
        /// The first tick that has not run. The view shows the commands that were acknowledged for
        /// earlier ticks.
        pub tick: u64,
        /// Whether to forget all that the subscription has shown.
        #[serde(default)]
        pub snapshot: bool,
        /// Whether the next view of this subscription is the rest of this one.
        #[serde(default)]
        pub more: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub zone: Option<String>,
        /// The zone's own clock, for orbits. It stands still between steps.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub seconds: Option<f64>,
        /// The zone steps on one tick in so many.
        pub dilation: u32,
        /// The sequence number of this client's last `act` that the zone has dealt with, or 0.
        pub applied: u64,
        /// The ids of the entities to remove. Apply these before `changed`.
        #[serde(default)]
        pub removed: Vec<String>,
        /// In a view of a zone, why each of `removed` is removed.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub removals: Vec<Removal>,
        /// A component that is left out has not changed.
        #[serde(default)]
        pub changed: Vec<Entity>,
        /// What has happened in the zone since the last view, oldest first.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub effects: Vec<Effect>,
    }

    /// A part of the event log, in order.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Events as PlainEvents {
        /// Each event has a `tick`, an `actor`, an `n` and a `kind`, as in an events file.
        #[schemars(with = "Vec<Event>")]
        pub events: Vec<Value>,
        /// The position just after these events, from which to go on reading.
        pub cursor: String,
    }
}

impl Problem {
    /// Makes a refusal that is about no particular command, query or subscription.
    #[doc(hidden)]
    pub fn new(code: Code, message: String) -> Problem {
        Problem { code, message, sequence: None, id: None, last_sequence: None }
    }
}
