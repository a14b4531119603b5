// Generated from schema.json by clients/generate. Do not edit.

/** The form in which the views of zones are sent. */
export type Encoding =
  | "json"
  | "binary";

/** A way to compress the views that are JSON. */
export type Compression =
  | "deflate";

/** The way that a fitting points on its hull. */
export type Facing =
  | "forward"
  | "left"
  | "backward"
  | "right";

/** What a route is best at. */
export type Preference =
  | "shortest"
  | "cheapest"
  | "safest";

/** What a fleet does when its next system is blockaded. */
export type AtBlockade =
  | "reroute"
  | "halt"
  | "force";

/** How a faction regards another faction or a player. Factions that hate each other are at war. */
export type Standing =
  | "hated"
  | "hostile"
  | "neutral"
  | "friendly"
  | "beloved";

/** What a token allows. */
export type Role =
  | "pilot"
  | "observer"
  | "operator";

/** Why a command was rejected. */
export type Reason =
  | "no_route"
  | "blockaded"
  | "cancelled"
  | "no_such_choice"
  | "no_clearance"
  | "no_berth"
  | "not_docked"
  | "out_of_stock"
  | "no_room"
  | "no_credits"
  | "past_limit"
  | "banned"
  | "no_such_player"
  | "no_such_ship"
  | "no_such_system"
  | "no_such_faction"
  | "no_such_design"
  | "no_such_good"
  | "no_such_fleet"
  | "no_such_journey"
  | "no_such_job"
  | "no_such_corporation"
  | "not_your_gate"
  | "no_such_service"
  | "no_such_offer"
  | "no_such_brain"
  | "no_such_strategy"
  | "no_such_station_kind"
  | "moved"
  | "intercepted"
  | "routed"
  | "no_such_station"
  | "unequipped"
  | "too_slow"
  | "superseded"
  | "no_ship"
  | "forbidden"
  | "not_present"
  | "name_taken"
  | "key_reused"
  | "travelling"
  | "scattered"
  | "has_guests"
  | "over_limit"
  | "no_such_device"
  | "illegible_name"
  | "not_in_fleet"
  | "already_there"
  | "destroyed"
  | "not_traded"
  | "no_drive"
  | "malformed"
  | "disabled"
  | "service_failed"
  | "no_such_item"
  | "not_your_station"
  | "not_empty"
  | "not_your_ship"
  | "not_finite"
  | "not_advertised"
  | "not_ready"
  | "not_a_contact"
  | "not_in_hold"
  | "already_active"
  | "too_far"
  | "too_heavy"
  | "entangled"
  | "does_not_fit"
  | "bay_not_empty"
  | "lapsed"
  | (string & {});

/** The binary format numbers these in the order given here. */
export type RemovalReason =
  | "destroyed"
  | "docked"
  | "jumped"
  | "lost"
  | "out_of_range"
  | "gone"
  | "replaced"
  | "other";

/** How a ship or a station stands towards the reader. */
export type Stance =
  | "own"
  | "ally"
  | "contact"
  | "hostile"
  | "charted"
  | "other";

/** What has happened. The binary format numbers these in the order given here. */
export type EffectKind =
  | "hit"
  | "death"
  | "ping"
  | "dock"
  | "undock"
  | "shot"
  | "beam"
  | "jump"
  | "arrival"
  | "other";

/** A part of a ship, from the outside in. The binary format numbers these in the order given here. */
export type Layer =
  | "shield"
  | "armour"
  | "hull"
  | "other";

/** The kind of a refusal. */
export type Code =
  | "malformed"
  | "too_large"
  | "forbidden"
  | "kicked"
  | "not_found"
  | "unauthorized"
  | "banned"
  | "too_many"
  | "out_of_sequence"
  | "conflict"
  | "forgotten"
  | "pruned"
  | "unavailable"
  | "replaced"
  | "went_back"
  | "service_failed"
  | "other";

/** Why an order or a command failed. */
export type Rejection =
  | "no_route"
  | "blockaded"
  | "cancelled"
  | "no_such_choice"
  | "no_clearance"
  | "no_berth"
  | "not_docked"
  | "out_of_stock"
  | "no_room"
  | "no_credits"
  | "past_limit"
  | "banned"
  | "no_such_player"
  | "no_such_ship"
  | "no_such_system"
  | "no_such_faction"
  | "no_such_design"
  | "no_such_good"
  | "no_such_fleet"
  | "no_such_journey"
  | "no_such_job"
  | "no_such_corporation"
  | "not_your_gate"
  | "no_such_service"
  | "no_such_offer"
  | "no_such_brain"
  | "no_such_strategy"
  | "no_such_station_kind"
  | "moved"
  | "intercepted"
  | "routed"
  | "no_such_station"
  | "unequipped"
  | "too_slow"
  | "superseded"
  | "no_ship"
  | "forbidden"
  | "not_present"
  | "name_taken"
  | "key_reused"
  | "travelling"
  | "scattered"
  | "has_guests"
  | "over_limit"
  | "no_such_device"
  | "illegible_name"
  | "not_in_fleet"
  | "already_there"
  | "destroyed"
  | "not_traded"
  | "no_drive"
  | "malformed"
  | "disabled"
  | "service_failed"
  | "no_such_item"
  | "not_your_station"
  | "not_empty"
  | (string & {});

/** A kind of work, and of the ships that do it. */
export type Trade =
  | "haul"
  | "mine"
  | "survey"
  | "tow"
  | "patrol"
  | "wander"
  | (string & {});

/** Why a ship was destroyed. */
export type Death =
  | "hull"
  | "cockpit"
  | "heatstroke"
  | "hypothermia"
  | "removed"
  | "scuttled"
  | (string & {});

/** What a crew suffers from in a cockpit that is too hot or too cold. */
export type Exposure =
  | "heatstroke"
  | "hypothermia"
  | (string & {});

/** Where two sides are as their fight begins. */
export type FightStart =
  | "one_gate"
  | "two_gates"
  | "station"
  | (string & {});

/** How a system came to change its owner. */
export type Takeover =
  | "settlement"
  | "siege"
  | "revolt"
  | (string & {});

/** The command that gave a player's order. */
export type OrderName =
  | "travel"
  | "dock"
  | "undock"
  | "buy"
  | "sell"
  | "repair"
  | "mine"
  | "survey"
  | "patrol"
  | "tow"
  | "ride_along"
  | (string & {});

/** Why something changed hands. */
export type TransferCause =
  | "toll"
  | "repair"
  | "gift"
  | "grant"
  | "taking"
  | "enrolment"
  | "reward"
  | "trade"
  | "device"
  | "salvage"
  | "transit_event"
  | "takeover"
  | "escrow"
  | "payout"
  | "offer"
  | "tax"
  | (string & {});

/** How an offer ended. */
export type OfferEnd =
  | "accepted"
  | "declined"
  | "withdrawn"
  | "lapsed"
  | (string & {});

/** Why no hauler brings a station what it lacks. Of several suppliers, the one that comes latest in this list gives the reason, since it is the nearest to helping. */
export type Starvation =
  | "no_maker"
  | "no_route"
  | "no_stock"
  | "no_margin"
  | "no_money"
  | "no_ship"
  | (string & {});

/** What a treasury gains credits by, or spends them on. */
export type LedgerAccount =
  | "upkeep"
  | "construction"
  | "dividends"
  | "investors"
  | "plunder"
  | "takings"
  | "rewards"
  | "trade_and_travel"
  | "ships"
  | (string & {});

export type Triggers =
  | boolean
  | number[];

/** What a pilot hands over. All of the things must be at one station. */
export interface Handover {
  credits?: number;
  /** The units of each good. */
  goods?: Record<string, number>;
  /** The ids of items. */
  items?: string[];
  /** The docked ship whose hold has the goods and the items. */
  from_ship?: string | null;
  /** The station whose hangar has them instead. */
  from_hangar?: string | null;
  /** Docked ships, with all that is in them. */
  ships?: string[];
}

/** How a journey picks its way. */
export interface Route {
  prefer?: Preference;
  at_blockade?: AtBlockade;
  /** The systems never to enter. There may be up to 64. */
  avoid?: string[];
}

/** The answer to `hello`. */
export interface Welcome {
  role: Role;
  subject: string;
  /** The sequence number of the client's last durable command, or 0. */
  last_sequence: number;
  tick_rate: number;
  /** The shard that holds this connection. */
  shard: number;
  /** The timeline changes when the galaxy goes back to an earlier state, as by a restore. */
  timeline?: number;
  /** The most steps by which a pilot's shot is judged against the past. */
  max_rewind?: number;
}

/** The command is durable. It takes effect once, whatever fails. */
export interface Ack {
  sequence: number;
  tick: number;
}

/** What came of a command. */
export interface Outcome {
  sequence: number;
  tick: number;
  accepted: boolean;
  /** Why the command was rejected, such as `no_credits`. A service gives reasons of its own. */
  reason?: Reason | null;
  /** The id of whatever the command made, such as a player, a ship, an item or a journey. */
  id?: string | null;
  /** The number of units that were traded or repaired. */
  units?: number | null;
  credits?: number | null;
  /** A service's answer to a call. */
  data?: unknown;
}

/** Why an entity has left a view. */
export interface Removal {
  id: string;
  reason: RemovalReason;
}

/** A thing in a view, as an id and some components. */
export interface Entity {
  id: string;
  /** The id of the entity that this one is part of. A parent comes before its children. */
  parent?: string | null;
  look?: Look | null;
  /** The position's x and y, the velocity's x and y, and the heading from the x axis. */
  motion?: [number, number, number, number, number] | null;
  /** The radius, period and phase. The entity is at the angle 2π (seconds / period + phase) from the origin. */
  orbit?: [number, number, number] | null;
  stance?: Stance | null;
  /** Whether a trigger is held. */
  firing?: boolean | null;
  health?: Health | null;
  /** The name of the player that owns the ship. */
  label?: string | null;
  well?: Well | null;
  /** A pilot is told the status only of its own ships. */
  status?: Status | null;
  /** This and the next three are sent only to the pilot, and only while its ship flies. */
  handling?: Handling | null;
  armament?: Weapon[] | null;
  /** The state of each weapon in `armament`. */
  weapons?: WeaponState[] | null;
  controls?: AppliedControls | null;
  scan?: Scan | null;
  hull?: Hull | null;
  /** The temperature of each of the hull's cells. */
  heat?: number[] | null;
  armour?: number[] | null;
  power?: Power | null;
  cargo?: Lot[] | null;
  sensors?: Sensors | null;
  actions?: Advert[] | null;
  fitting?: Fitting | null;
  account?: Account | null;
  holding?: Holding | null;
  stored?: Stored | null;
  offer?: Offer | null;
  /** What a service shows the client. */
  data?: unknown;
  job?: Job | null;
  faction?: Faction | null;
  system?: System | null;
  claim?: Claim | null;
  /** A pilot is told the traffic only of systems whose occupancy it may know. */
  traffic?: Traffic | null;
}

/** What to draw. */
export interface Look {
  /** One of `star`, `planet`, `asteroid`, `gate`, `station`, `ship`, `missile` and `cargo`. */
  kind: string;
  radius: number;
  faction?: string | null;
  design?: string | null;
  /** What `dock` calls a station. */
  station?: string | null;
  /** What `target_body` calls a body. */
  body?: number | null;
  /** Where a gate leads. */
  to?: string | null;
  /** The good or the kind of item that loose cargo is. */
  cargo?: string | null;
}

/** What anyone who sees a ship or a station can tell of its state. */
export interface Health {
  /** The share of the hull's hit points that is left, rounded up to a hundredth. */
  hull: number;
  /** Whether a shield is up. */
  shield: boolean;
}

/** A body's gravity. It is a dip of depth · (1 − (r / radius)²)^exponent in a height field. Ships accelerate down the slope of all wells together, by gravity · slope². */
export interface Well {
  radius: number;
  depth: number;
  exponent: number;
  gravity: number;
}

/** How a ship is faring. */
export interface Status {
  /** The share of the hull's hit points that is left. */
  hull: number;
  /** The temperature, like `charge`, is 0 while the ship is docked or its zone is off screen. */
  temperature: number;
  charge: number;
  target?: string | null;
  /** The station that the ship is docked at. `docked_in` names a ship that holds it instead. */
  docked_at?: string | null;
  docked_in?: string | null;
  /** Whether the ship is being flown for the player, to dock or to work. */
  under_orders: boolean;
}

/** How a ship answers its controls. It is sent again when a figure has changed by a hundredth. */
export interface Handling {
  thrusters: Thruster[];
  /** The velocity shrinks by a factor of e^(−drag) a second. */
  drag: number;
  top_speed?: number | null;
  /** The rate, per second, at which the velocity turns towards the nose. */
  keel: number;
  /** Whether the ship is in tow, so that its own thrust does nothing. */
  towed: boolean;
}

/** One source of thrust. */
export interface Thruster {
  /** How much the controls forward, left and turn each add to the throttle. */
  response: [number, number, number];
  /** At full throttle: the acceleration forward and to the left, and the rate of turn. */
  output: [number, number, number];
}

/** A weapon's figures. They are sent again when one has changed by a hundredth. */
export interface Weapon {
  /** The weapon's `number` in the ship view. */
  fitting: number;
  group: number;
  /** Where its shots begin: ahead of the ship's centre, and to the left. */
  offset: [number, number];
  /** The angle from the nose to the middle of its arc. */
  direction: number;
  /** How far it can turn to either side of `direction`. */
  arc: number;
  min_range: number;
  range: number;
  /** The speed of its shots. It is 0 if they arrive at once. */
  speed: number;
  /** The time between two bursts. */
  cooldown: number;
  /** The rounds in a full magazine. It is 0 if the weapon has no magazine. */
  magazine: number;
}

/** How near a weapon is to firing. */
export interface WeaponState {
  rounds: number;
  /** The zone's `seconds` at which it has cooled down and reloaded, or 0 if it has. */
  ready_at: number;
  /** From 0 to 1, as `lock` is. */
  charge: number;
  lock: number;
}

/** How a ship's controls stand. */
export interface AppliedControls {
  forward: number;
  left: number;
  turn: number;
  /** The weapon groups whose triggers are held. */
  fire: number[];
  /** The `tick` of the last controls that had one, and have been applied. */
  tick?: number | null;
  /** The first tick at which the zone could have applied those controls. If it is after `tick`, they came late. */
  arrived?: number | null;
  /** The number of steps by which the ship's shots are judged against the past. */
  rewind: number;
}

/** What a ship's sensors have found out about a contact. */
export interface Scan {
  /** From 0.1 to 1. */
  information: number;
  /** The column and row of each cell of the hull. It is known at an information over 0.2. */
  cells?: [number, number][] | null;
  /** The armour of each of `cells`. */
  armour?: number[] | null;
  /** The kind of each fitting. It is known at an information over 0.8. */
  fittings?: string[] | null;
}

/** A ship's shape and durability. */
export interface Hull {
  /** The column and row of each cell, with the nose at the top. */
  cells: [number, number][];
  hp: number;
  most_hp: number;
}

/** A ship's capacitors and reactors. */
export interface Power {
  charge: number;
  capacity: number;
  /** The power in watts that the reactors can give. `drawn` is the power that was drawn in the last step. */
  output: number;
  drawn: number;
}

/** An item, or a stack of a good. */
export interface Lot {
  kind: string;
  units: number;
  item?: string | null;
  /** The number by which `transfer` names this lot. It stays the same while the lot is in this hold. */
  number?: number;
}

/** What a ship detects. */
export interface Sensors {
  /** What this ship can target. */
  contacts: string[];
  /** The nearest of what drifts within 500 m. */
  loose: LooseLot[];
}

/** Cargo or a fitting that a wreck has dropped. */
export interface LooseLot {
  kind: string;
  position: [number, number];
}

/** An action that a ship offers. */
export interface Advert {
  id: string;
  /** The action, ready to send, with its present setting. */
  action: Action;
  /** The range of the action's number, if it takes one. */
  range?: [number, number] | null;
  available: boolean;
}

/** An item that is fitted to a hull. */
export interface Fitting {
  /** The number by which `enable`, `override` and `unfit` name this fitting. It stays the same until the fitting is removed. */
  number: number;
  kind: string;
  /** The cells that the fitting covers, as indices into the hull's `cells`. */
  cells: number[];
  facing: Facing;
  quality: number;
  hp: number;
  running: boolean;
}

/** Who a player is, and what it has to spend. */
export interface Account {
  name: string;
  faction: string;
  corporation?: string | null;
  credits: number;
  banned: boolean;
  /** One of `present`, `lingering` and `absent`. */
  presence: string;
  /** The standings that the player has of its own, by faction. */
  standings?: Record<string, string>;
}

/** One of a player's ships. It is in a system or on a journey. */
export interface Holding {
  ship: string;
  design: string;
  zone?: string | null;
  journey?: string | null;
  fleet?: string | null;
}

/** All the units of one good, or one item, in a player's hangar. */
export interface Stored {
  station: string;
  zone: string;
  /** The good, or the kind of the item. */
  good: string;
  units: number;
  item?: Item | null;
}

/** One piece of equipment, or one consumable. */
export interface Item {
  id: string;
  kind: string;
  /** From 0 to 1. */
  quality: number;
  /** The quality in words, such as `rare +2`. */
  rarity: string;
  durability_hp: number;
}

/** An open offer that the player has made or been made. */
export interface Offer {
  id: string;
  /** The id of the player who makes the offer. */
  giver: string;
  giver_name: string;
  receiver: string;
  /** The credits that the receiver pays. */
  price: number;
  /** The credits that the receiver gets. */
  credits: number;
  goods: Record<string, number>;
  items: Item[];
  ships: OfferedShip[];
  /** The station where the things are, and stay, if any are offered. */
  station?: string | null;
  /** The tick at which the offer lapses. */
  lapses: number;
}

/** A ship in an offer. */
export interface OfferedShip {
  id: string;
  design: string;
  /** This and `fittings` are null for a ship that is as new. */
  hull_hp?: number | null;
  /** The kind of each fitted item. */
  fittings?: string[] | null;
}

/** Work that a faction pays for. */
export interface Job {
  id: string;
  /** The kind of work: `haul`, `mine`, `survey`, `tow` or `patrol`. */
  trade: string;
  /** The system where the job is to be done, or its goods delivered. */
  zone: string;
  station?: string | null;
  /** For a haul, the good to carry. `origin` is the system that has it for sale. */
  good?: string | null;
  origin?: string | null;
  amount: number;
  done: number;
  priority: number;
  reward: number;
  /** The tick at which the job lapses, once it is taken. */
  deadline?: number | null;
}

/** A side, and its wars. */
export interface Faction {
  name: string;
  at_war_with: string[];
  corporations: string[];
}

/** Where a system is, and where its gates lead. */
export interface System {
  name: string;
  /** The system's position on the map. */
  position: [number, number];
  gates: string[];
  /** If the system has more gates than these, the `from` with which the `gates` query gives them. */
  next_gate?: string | null;
}

/** Who holds a system, and on what terms. */
export interface Claim {
  owner?: string | null;
  /** The credits that another faction's fleet pays to leave the system. */
  toll: number;
  blockade?: string | null;
  siege?: string | null;
  stations: string[];
}

/** How busy a system is. */
export interface Traffic {
  fleets: number;
  /** Pilots are not told `ships`, `live` or `shard`. */
  ships?: number | null;
  live?: boolean | null;
  shard?: number | null;
}

/** Something to draw or to play a sound for. */
export interface Effect {
  type: EffectKind;
  /** The tick during which it happened. */
  tick: number;
  position: [number, number];
  /** The ship that did it, or that it happened to. It is left out unless that ship is in view. */
  ship?: string | null;
  /** For a hit or a death, the shooter. It is left out unless that ship is in view. */
  by?: string | null;
  /** For a shot or a beam, the angle from the x axis. */
  direction?: number | null;
  /** For a shot, its speed. */
  speed?: number | null;
  /** How far a shot can fly, how long a beam is, or how far a ping spreads. */
  range?: number | null;
  /** For a hit, the deepest part of the ship that it harmed. */
  on?: Layer | null;
  /** For a hit, the hit points that it dealt. */
  damage?: number | null;
}

/** A snapshot, or what has changed since the last view. */
export interface View {
  /** The id of the subscription. */
  id: number;
  /** The first tick that has not run. The view shows the commands that were acknowledged for earlier ticks. */
  tick: number;
  /** Whether to forget all that the subscription has shown. */
  snapshot?: boolean;
  /** Whether the next view of this subscription is the rest of this one. */
  more?: boolean;
  zone?: string | null;
  /** The zone's own clock, for orbits. It stands still between steps. */
  seconds?: number | null;
  /** The zone steps on one tick in so many. */
  dilation: number;
  /** The sequence number of this client's last `act` that the zone has dealt with, or 0. */
  applied: number;
  /** The ids of the entities to remove. Apply these before `changed`. */
  removed?: string[];
  /** In a view of a zone, why each of `removed` is removed. */
  removals?: Removal[];
  /** A component that is left out has not changed. */
  changed?: Entity[];
  /** What has happened in the zone since the last view, oldest first. */
  effects?: Effect[];
}

/** The answer to `ping`. */
export interface Pong {
  id: number;
  /** The first tick that had not run when the ping came. */
  tick: number;
  /** The simulated seconds in a real second. It is 0 while the galaxy is paused. */
  speed: number;
}

/** A refusal. A command that gets one has not used up its sequence number, unless the code says so. */
export interface Problem {
  code: Code;
  message: string;
  /** The sequence number of the command that is refused. */
  sequence?: number | null;
  /** The id of the query or the subscription that this refusal ends. */
  id?: number | null;
  /** With `out_of_sequence`, the sequence number of the client's last durable command. */
  last_sequence?: number | null;
}

/** How far the galaxy has come, and how fast it goes. */
export interface GalaxyStatus {
  scenario: string;
  tick: number;
  tick_rate: number;
  paused: boolean;
  speed: number;
  /** Why no ticks are run, if none are. */
  waiting?: string | null;
  /** The ids of the live shards. The list is empty for a pilot. */
  shards: number[];
}

/** The names that commands may use. */
export interface Catalog {
  factions: Faction[];
  designs: string[];
  goods: string[];
  /** The kinds of item. */
  items?: string[];
  /** The names of the game's services. */
  services?: string[];
  /** If there is more, the `from` that gives it. */
  next?: string | null;
}

/** A page of the map. */
export interface Systems {
  systems: ChartedSystem[];
  /** If there are more, the `from` that gives them. */
  next?: string | null;
}

/** A system as the map shows it. */
export interface ChartedSystem {
  name: string;
  /** The system's position on the map. */
  position: [number, number];
  gates: string[];
  /** If the system has more gates than these, the `from` with which the `gates` query gives them. */
  next_gate?: string | null;
  owner?: string | null;
  /** The credits that another faction's fleet pays to leave the system. */
  toll: number;
  blockade?: string | null;
  siege?: string | null;
  stations: string[];
}

/** Who is in a system. */
export interface Occupancy {
  tick: number;
  /** The journeys that dwell there. */
  fleets: string[];
  /** A pilot is told only of its own, since others may be undetected. */
  ships: Occupant[];
  /** If there are more, the `from` that gives them. */
  next?: string | null;
}

/** A ship in a system. */
export interface Occupant {
  id: string;
  faction: string;
  /** The id of its owner, if that is a player. */
  player?: string | null;
}

/** A page of the systems that one system's gates lead to. */
export interface Gates {
  gates: string[];
  /** If there are more, the `from` that gives them. */
  next?: string | null;
}

/** What a system's stations trade. */
export interface Market {
  tick: number;
  /** A station with many goods may go on in the next page. */
  stations: Stall[];
  /** If there is more, the `from` that gives it. */
  next?: string | null;
}

/** One station's market. */
export interface Stall {
  station: string;
  kind: string;
  /** How many units of each good the station can hold. */
  capacity: number;
  wares: Ware[];
  /** The id of the player who keeps the station. */
  keeper?: string | null;
  /** The items on sale. */
  items?: ItemOnSale[];
  /** The ships that can be bought now. */
  ships?: ShipOnSale[];
}

/** A good at one station. */
export interface Ware {
  good: string;
  stock: number;
  /** What the next unit costs, if the station sells any. */
  ask?: number | null;
  /** What the next unit fetches before tax, if the station buys any. */
  offer?: number | null;
}

/** An item that a station sells. */
export interface ItemOnSale {
  id: string;
  kind: string;
  /** From 0 to 1. */
  quality: number;
  /** The quality in words, such as `rare +2`. */
  rarity: string;
  durability_hp: number;
  price: number;
}

/** A design that a shipyard sells. */
export interface ShipOnSale {
  design: string;
  price: number;
}

/** A fleet on its way. */
export interface Journey {
  tick: number;
  faction: string;
  ships: string[];
  zone: string;
  /** The systems still to enter. */
  route: string[];
  purse: number;
  /** The tick at which the fleet will arrive if nothing delays it. It is null while the fleet is halted. */
  eta?: number | null;
  /** Why the fleet is halted, if it is: `stranded`, `blockaded` or `choosing`. */
  halt?: string | null;
  /** The transit event that the fleet's owner must answer. */
  event?: string | null;
  choices: string[];
  /** If `route` or `ships` has more, the `from` that gives it. */
  next?: string | null;
}

/** A page of a faction's board. */
export interface Jobs {
  jobs: Job[];
  /** If there are more, the `from` that gives them. */
  next?: string | null;
}

/** A part of the event log, in order. */
export interface Events {
  /** Each event has a `tick`, an `actor`, an `n` and a `kind`, as in an events file. */
  events: Event[];
  /** The position just after these events, from which to go on reading. */
  cursor: string;
}

/** A page of the players' names. */
export interface Players {
  players: string[];
  /** If there are more, the `from` that gives them. */
  next?: string | null;
}

/** A player's account, and a page of its jobs, ships, offers and hangars. */
export interface Player {
  id: string;
  name: string;
  faction: string;
  corporation?: string | null;
  credits: number;
  banned: boolean;
  /** One of `present`, `lingering` and `absent`. */
  presence: string;
  /** The standings that the player has of its own, by faction. */
  standings?: Record<string, string>;
  ships: Holding[];
  jobs: Job[];
  stored?: Stored[];
  offers?: Offer[];
  /** If there is more, the `from` that gives it. */
  next?: string | null;
}

/** What a service shows the client. */
export interface ServiceView {
  tick: number;
  data: unknown;
}

/** What a backend has attached to an entity. */
export interface Metadata {
  /** The value is null if nothing is attached. */
  value: unknown;
}

/** The rest of what a `fight_flown` event tells. */
export interface FightDetails {
  start: FightStart;
  /** Whether ships joined the fight, or docked or travelled out of it, so that the forecast no longer applied. */
  is_disturbed: boolean;
  first: FightSide;
  second: FightSide;
}

/** One side of a fight that was flown. */
export interface FightSide {
  faction: string;
  /** This is false for both sides if the fight was not decided. */
  has_won: boolean;
  /** The ships with which the side began. */
  ships: number;
  /** How many of them the forecast expected it to lose. */
  expected_lost: number;
  /** The damage rate of its armed ships at the start, as a multiple of that of new ships of their designs. */
  damage: number;
  /** Their hull and armour, in the same way. */
  endurance: number;
}

/** A setting of a ship's controls. What is left out stays as it was. */
export interface Controls {
  ship: string;
  /** The thrust along the nose, from -1 to 1 in hundredths. `left` and `turn` have the same range. */
  forward?: number | null;
  left?: number | null;
  /** The turn to the left. */
  turn?: number | null;
  /** The offset from the ship to the point that its weapons aim at, along the zone's axes. */
  aim?: [number, number] | null;
  fire?: Triggers | null;
  /** The tick that the controls are for. The zone holds them for up to a second until that tick. If the tick has passed, it applies them at once. */
  tick?: number | null;
  /** The tick of the picture that the pilot aimed by. Shots are judged against that picture. The default is `tick`. */
  seen?: number | null;
}

/** A message from a client. The first must be `hello`. */
export type ClientMessage =
  | HelloClientMessage
  | RefreshClientMessage
  | CommandClientMessage
  | QueryClientMessage
  | SubscribeClientMessage
  | UnsubscribeClientMessage
  | ControlsClientMessage
  | PingClientMessage;

export interface HelloClientMessage {
  type: "hello";
  /** A WebSocket may bring the token in an Authorization header instead. */
  token?: string | null;
  /** Names one sequence of commands, and stays the same across reconnections. It may have up to 64 characters. */
  client: string;
  /** How the views of zones are sent. All other messages are JSON. */
  encoding?: Encoding;
  /** How the views that are JSON are compressed. */
  compression?: Compression | null;
}

/** Replaces the token with a later one, of the same subject and role. */
export interface RefreshClientMessage {
  type: "refresh";
  token: string;
}

/** The server answers with `ack` and `result`, or with `error`. */
export interface CommandClientMessage {
  type: "command";
  /** This must be one more than the client's last sequence number. */
  sequence: number;
  command: Command;
}

/** The server answers with `answer` or `error`. */
export interface QueryClientMessage {
  type: "query";
  id: number;
  query: Query;
}

/** The server sends `view` or `events` messages until the subscription ends, or else an `error`. */
export interface SubscribeClientMessage {
  type: "subscribe";
  id: number;
  topic: Topic;
  /** In a view of a zone, leaves out the ships that are farther away than this, except for the pilot's own and their contacts. */
  radius?: number | null;
  /** The point in the zone from which distances count. A pilot may leave it out, and they then count from its ship. */
  centre?: [number, number] | null;
  /** The bytes a second that views of a zone may take: at least 1,000, or 0 for no limit. The default is 32,000 for binary views, and no limit for JSON. */
  budget?: number | null;
}

export interface UnsubscribeClientMessage {
  type: "unsubscribe";
  id: number;
}

/** The server does not answer, unless with an `error`. */
export interface ControlsClientMessage {
  type: "controls";
  ship: string;
  /** The thrust along the nose, from -1 to 1 in hundredths. `left` and `turn` have the same range. */
  forward?: number | null;
  left?: number | null;
  /** The turn to the left. */
  turn?: number | null;
  /** The offset from the ship to the point that its weapons aim at, along the zone's axes. */
  aim?: [number, number] | null;
  fire?: Triggers | null;
  /** The tick that the controls are for. The zone holds them for up to a second until that tick. If the tick has passed, it applies them at once. */
  tick?: number | null;
  /** The tick of the picture that the pilot aimed by. Shots are judged against that picture. The default is `tick`. */
  seen?: number | null;
}

/** The server answers with `pong` or `error`. */
export interface PingClientMessage {
  type: "ping";
  id: number;
}

/** A pilot gives the commands from `act` to `set_docking`, an operator gives the rest, and both may give `noop` and `call`. An operator's `key` makes a command take effect once, whichever client repeats it within a day. */
export type Command =
  | NoopCommand
  | CallCommand
  | ActCommand
  | DockCommand
  | UndockCommand
  | RideAlongCommand
  | BuyCommand
  | SellCommand
  | RepairCommand
  | MineCommand
  | SurveyCommand
  | PatrolCommand
  | TowCommand
  | FormFleetCommand
  | SplitFleetCommand
  | DisbandFleetCommand
  | TravelCommand
  | CancelCommand
  | RerouteCommand
  | TopUpCommand
  | ChooseCommand
  | TakeJobCommand
  | AbandonJobCommand
  | JoinCorporationCommand
  | GiveCreditsCommand
  | GiveShipCommand
  | SetTollCommand
  | BuyItemCommand
  | SellItemCommand
  | BuyShipCommand
  | SellShipCommand
  | JettisonCommand
  | StoreCommand
  | RetrieveCommand
  | OfferCommand
  | AcceptOfferCommand
  | CancelOfferCommand
  | SetDockingCommand
  | CreatePlayerCommand
  | CreateGuestCommand
  | EnrolPlayerCommand
  | KickCommand
  | BanCommand
  | UnbanCommand
  | DeletePlayerCommand
  | SpawnShipCommand
  | RemoveShipCommand
  | GrantCreditsCommand
  | TakeCreditsCommand
  | GrantCargoCommand
  | TakeCargoCommand
  | GrantGatesCommand
  | SetMetadataCommand
  | SetFieldCommand
  | SetProgramCommand
  | GrantItemCommand
  | TakeItemCommand
  | GrantToHangarCommand
  | DeployShipCommand
  | MoveShipCommand
  | CreateSystemCommand
  | RemoveSystemCommand
  | PinSystemCommand
  | OpenGateCommand
  | CloseGateCommand
  | CreateStationCommand
  | GrantStationCommand
  | CreateFactionCommand
  | SetStandingCommand
  | SetWarCommand;

/** Only uses up its sequence number. */
export interface NoopCommand {
  type: "noop";
}

/** Calls one of the game's services. The result's `data` is its answer. */
export interface CallCommand {
  type: "call";
  /** The service's name, and for a service with keys `/` and the key. A pilot leaves out a key that is its own player. */
  service: string;
  call: unknown;
  /** One of the pilot's ships, which the call is about. */
  ship?: string | null;
  /** What the pilot hands to the service. It comes back if the call is refused. */
  give?: Handover | null;
  /** A W3C trace context, which the call's trace continues. */
  traceparent?: string | null;
  key?: string | null;
}

/** Works a ship's controls, in the next step. The player must have an open connection. */
export interface ActCommand {
  type: "act";
  ship: string;
  action: Action;
}

/** Flies to a station and docks. Like every order that takes time, it ends with an `order_ended` event. */
export interface DockCommand {
  type: "dock";
  ship: string;
  station: string;
}

export interface UndockCommand {
  type: "undock";
  ship: string;
}

/** Says whether a ship that is docked in another owner's ship goes along when that one travels. Without this, it is undocked and left behind. It holds until the ship undocks. */
export interface RideAlongCommand {
  type: "ride_along";
  ship: string;
  allowed: boolean;
}

/** Buys as many of `units` as stock, room, credits and the limit on one unit's price allow. */
export interface BuyCommand {
  type: "buy";
  ship: string;
  good: string;
  units: number;
  limit?: number | null;
}

export interface SellCommand {
  type: "sell";
  ship: string;
  good: string;
  units: number;
  limit?: number | null;
}

/** Mends a docked ship and makes up its stores, for a price. */
export interface RepairCommand {
  type: "repair";
  ship: string;
}

/** Mines until the hold is full. */
export interface MineCommand {
  type: "mine";
  ship: string;
}

export interface SurveyCommand {
  type: "survey";
  ship: string;
}

/** Patrols the system for one shift. */
export interface PatrolCommand {
  type: "patrol";
  ship: string;
}

/** Tows a station. The player must have taken a job to tow that station. */
export interface TowCommand {
  type: "tow";
  ship: string;
  station: string;
}

/** Puts ships into the fleet with this name, which may be new. */
export interface FormFleetCommand {
  type: "form_fleet";
  fleet: string;
  ships: string[];
}

/** Moves some of a fleet's ships into another. */
export interface SplitFleetCommand {
  type: "split_fleet";
  fleet: string;
  ships: string[];
  into: string;
}

export interface DisbandFleetCommand {
  type: "disband_fleet";
  fleet: string;
}

/** Sends one ship or one fleet to a system. The result's `id` is the journey's, which events call `fleet`. The ships stay in their zone, where they can be hit, until the first hop. */
export interface TravelCommand {
  type: "travel";
  ship?: string | null;
  fleet?: string | null;
  to: string;
  route?: Route | null;
  /** The credits to carry for tolls and mishaps. What is left comes back. Without a purse, the journey takes enough for the route's tolls. */
  purse?: number | null;
}

/** Cancels a journey. A jump that is already committed is completed first, as the `cancelled` event says. */
export interface CancelCommand {
  type: "cancel";
  journey: string;
}

export interface RerouteCommand {
  type: "reroute";
  journey: string;
  to: string;
}

export interface TopUpCommand {
  type: "top_up";
  journey: string;
  credits: number;
}

/** Answers the transit event that has halted a journey. */
export interface ChooseCommand {
  type: "choose";
  journey: string;
  choice: string;
}

/** Takes a job from the board of the player's faction. The player's own orders and sales then count towards it. */
export interface TakeJobCommand {
  type: "take_job";
  job: string;
}

/** Gives up a job. The work that was done is paid for. */
export interface AbandonJobCommand {
  type: "abandon_job";
  job: string;
}

/** Joins one of the faction's corporations, or leaves if none is named. A member is told the prices at all the faction's stations. */
export interface JoinCorporationCommand {
  type: "join_corporation";
  corporation?: string | null;
}

export interface GiveCreditsCommand {
  type: "give_credits";
  to: string;
  credits: number;
}

/** Gives a ship to another player. The ship must be docked at a station. */
export interface GiveShipCommand {
  type: "give_ship";
  to: string;
  ship: string;
}

/** Sets the toll at the gates of a system that the player was granted. Without `credits`, the faction's toll holds. */
export interface SetTollCommand {
  type: "set_toll";
  zone: string;
  credits?: number | null;
}

/** Buys an item that a station has on sale, by its id. At most `limit` credits are set aside for it. */
export interface BuyItemCommand {
  type: "buy_item";
  ship: string;
  item: string;
  limit?: number | null;
}

/** Sells an item from the hold, at a station that makes items or builds ships. */
export interface SellItemCommand {
  type: "sell_item";
  ship: string;
  item: string;
}

/** Buys a new ship, which is then docked at the shipyard. The result's `id` is the ship's. */
export interface BuyShipCommand {
  type: "buy_ship";
  station: string;
  design: string;
}

/** Sells a ship that is docked at a shipyard. Its cargo goes to the hangar there. */
export interface SellShipCommand {
  type: "sell_ship";
  ship: string;
}

/** Throws cargo away. In space it drifts for a while, and can be picked up. */
export interface JettisonCommand {
  type: "jettison";
  ship: string;
  goods?: Record<string, number>;
  items?: string[];
}

/** Moves cargo from a docked ship to the player's hangar at that station. */
export interface StoreCommand {
  type: "store";
  ship: string;
  goods?: Record<string, number>;
  items?: string[];
}

/** Moves cargo from a hangar to a ship that is docked there, if all of it fits. */
export interface RetrieveCommand {
  type: "retrieve";
  ship: string;
  station: string;
  goods?: Record<string, number>;
  items?: string[];
}

/** Offers something to another player, for a price in credits. It is set aside until the offer ends. The result's `id` is the offer's. */
export interface OfferCommand {
  type: "offer";
  to: string;
  give: Handover;
  price?: number;
}

export interface AcceptOfferCommand {
  type: "accept_offer";
  offer: string;
}

/** Declines an offer, or withdraws the player's own. */
export interface CancelOfferCommand {
  type: "cancel_offer";
  offer: string;
}

/** Says who may dock at a station that the player was granted. */
export interface SetDockingCommand {
  type: "set_docking";
  station: string;
  /** If this is given, only these players may dock, and no faction's ships. */
  guests?: string[] | null;
  barred?: string[];
}

export interface CreatePlayerCommand {
  type: "create_player";
  player: string;
  faction: string;
  key?: string | null;
}

/** Creates a player that is deleted once it has had no connection for an hour. */
export interface CreateGuestCommand {
  type: "create_guest";
  player: string;
  faction: string;
}

/** Creates a player and its first ship, as the scenario's `players.enrolment` says. The result's `id` is the ship's. */
export interface EnrolPlayerCommand {
  type: "enrol_player";
  player: string;
}

/** Closes the player's connections. */
export interface KickCommand {
  type: "kick";
  player: string;
}

export interface BanCommand {
  type: "ban";
  player: string;
}

export interface UnbanCommand {
  type: "unban";
  player: string;
}

/** Deletes a player, with its ships and credits. Its name is free again. */
export interface DeletePlayerCommand {
  type: "delete_player";
  player: string;
}

/** Creates a ship, for either a player or a faction. */
export interface SpawnShipCommand {
  type: "spawn_ship";
  zone: string;
  design: string;
  player?: string | null;
  faction?: string | null;
  key?: string | null;
}

export interface RemoveShipCommand {
  type: "remove_ship";
  zone: string;
  ship: string;
}

export interface GrantCreditsCommand {
  type: "grant_credits";
  player: string;
  credits: number;
  key: string;
}

/** Takes all of these credits, or none if the player has too few. */
export interface TakeCreditsCommand {
  type: "take_credits";
  player: string;
  credits: number;
  key: string;
}

export interface GrantCargoCommand {
  type: "grant_cargo";
  zone: string;
  ship: string;
  good: string;
  units: number;
  key: string;
}

export interface TakeCargoCommand {
  type: "take_cargo";
  zone: string;
  ship: string;
  good: string;
  units: number;
  key: string;
}

/** Gives a system's gates and their tolls to a player of the faction that owns it, or takes them back. */
export interface GrantGatesCommand {
  type: "grant_gates";
  zone: string;
  player?: string | null;
}

/** Keeps up to 4 KiB of JSON under an id or a name. Null removes it. */
export interface SetMetadataCommand {
  type: "set_metadata";
  entity: string;
  value?: unknown;
}

/** Writes a station device's field, such as `valve.Open`, at the next device tick. */
export interface SetFieldCommand {
  type: "set_field";
  field: string;
  value: number;
}

/** Replaces the IC10 program of the chip in a station's housing. */
export interface SetProgramCommand {
  type: "set_program";
  device: string;
  source: string;
}

/** Puts a new item of this kind into a ship's hold. The result's `id` is the item's. */
export interface GrantItemCommand {
  type: "grant_item";
  zone: string;
  ship: string;
  item: string;
  /** From 0 to 1. The default is 0.5. */
  quality?: number | null;
  key: string;
}

/** Takes an item out of a ship's hold, by its id, or else the first of that kind. */
export interface TakeItemCommand {
  type: "take_item";
  zone: string;
  ship: string;
  item: string;
  key: string;
}

/** Puts either `units` of a `good`, or a new `item`, into a player's hangar. */
export interface GrantToHangarCommand {
  type: "grant_to_hangar";
  player: string;
  station: string;
  good?: string | null;
  units?: number | null;
  item?: string | null;
  quality?: number | null;
  key: string;
}

/** Works as `spawn_ship` does, but puts the ship at a `position` or into a `station`, and may give it an order. */
export interface DeployShipCommand {
  type: "deploy_ship";
  zone: string;
  design: string;
  player?: string | null;
  faction?: string | null;
  position?: [number, number] | null;
  station?: string | null;
  order?: FirstOrder | null;
  key?: string | null;
}

/** Moves a ship to another system at once, whether or not gates lead there. */
export interface MoveShipCommand {
  type: "move_ship";
  zone: string;
  ship: string;
  to: string;
  position?: [number, number] | null;
}

/** Adds a system, with a gate both ways to each of `gates`. Without gates it is an instance. */
export interface CreateSystemCommand {
  type: "create_system";
  zone: string;
  gates?: string[];
  /** Where the map shows the system. By default that is near its neighbours. */
  position?: [number, number] | null;
  /** The faction that owns the system. */
  owner?: string | null;
  key?: string | null;
}

/** Removes a system that has no ships, fleets or stations, together with its gates. */
export interface RemoveSystemCommand {
  type: "remove_system";
  zone: string;
  /** Whether ships that belong to no player, corporation or navy are removed too. */
  discard_ships?: boolean;
}

/** Keeps a system live, with physics and combat, even while no pilot is there, or stops doing so. */
export interface PinSystemCommand {
  type: "pin_system";
  zone: string;
  live: boolean;
}

export interface OpenGateCommand {
  type: "open_gate";
  zone: string;
  to: string;
  one_way?: boolean;
}

export interface CloseGateCommand {
  type: "close_gate";
  zone: string;
  to: string;
  one_way?: boolean;
}

/** Creates a station, whose id is the result's. A system that nobody owns goes to the `faction`, or to the faction of the `player`, who keeps the station. */
export interface CreateStationCommand {
  type: "create_station";
  zone: string;
  kind: string;
  faction?: string | null;
  player?: string | null;
  key?: string | null;
}

/** Gives a station to a player of the faction that owns it, or takes it back. */
export interface GrantStationCommand {
  type: "grant_station";
  station: string;
  player?: string | null;
}

export interface CreateFactionCommand {
  type: "create_faction";
  faction: string;
  brain?: string | null;
  strategy?: string | null;
  key?: string | null;
}

/** Sets how a faction regards a `player`, or how it and an `other` faction regard each other. A player without a `standing` is regarded as its faction is. */
export interface SetStandingCommand {
  type: "set_standing";
  faction: string;
  player?: string | null;
  other?: string | null;
  standing?: Standing | null;
}

/** Begins a war that no government can end, or ends any war. */
export interface SetWarCommand {
  type: "set_war";
  between: [string, string];
  at_war: boolean;
}

/** What a ship advertises. A control holds until it is changed, or the player disconnects. */
export type Action =
  | MoveAction
  | TurnAction
  | AimAction
  | TargetAction
  | TargetBodyAction
  | FireAction
  | SwitchAction
  | PullAction
  | AnalogAction
  | EnableAction
  | OverrideAction
  | PingAction
  | ConsumeAction
  | DockAction
  | UndockAction
  | TowAction
  | TransferAction
  | FitAction
  | UnfitAction;

/** Sets the throttle, each part from -1 to 1. Like `turn`, it ends any order that the ship is under. */
export interface MoveAction {
  type: "move";
  forward: number;
  left: number;
}

/** Sets the rate of turn, from -1 to 1. Positive is counter-clockwise. */
export interface TurnAction {
  type: "turn";
  rate: number;
}

/** Aims at the point that is this far from the ship. Zero aims along the nose. */
export interface AimAction {
  type: "aim";
  x: number;
  y: number;
}

export interface TargetAction {
  type: "target";
  contact?: string | null;
}

/** Chooses the body to mine or scan, by its number. */
export interface TargetBodyAction {
  type: "target_body";
  body?: number | null;
}

export interface FireAction {
  type: "fire";
  group: number;
  held: boolean;
}

export interface SwitchAction {
  type: "switch";
  control: number;
  on: boolean;
}

export interface PullAction {
  type: "pull";
  control: number;
}

export interface AnalogAction {
  type: "analog";
  control: number;
  value: number;
}

export interface EnableAction {
  type: "enable";
  fitting: number;
  on: boolean;
}

/** Keeps a fitting online when it is too hot or too cold. */
export interface OverrideAction {
  type: "override";
  fitting: number;
  on: boolean;
}

export interface PingAction {
  type: "ping";
}

export interface ConsumeAction {
  type: "consume";
  item: string;
}

/** Docks in a station or a ship. */
export interface DockAction {
  type: "dock";
  host: string;
}

export interface UndockAction {
  type: "undock";
}

/** Takes one of the player's own ships in tow, or lets go if none is named. */
export interface TowAction {
  type: "tow";
  ship?: string | null;
}

/** Moves an item, or `units` of a stack, to another ship. `lot` is its `number` in `cargo`. */
export interface TransferAction {
  type: "transfer";
  lot: number;
  units: number;
  to: string;
}

/** Fits an item from the hold of a docked ship. `unfit` moves a fitting back into the hold. */
export interface FitAction {
  type: "fit";
  item: string;
  at: [number, number];
  facing: Facing;
}

export interface UnfitAction {
  type: "unfit";
  fitting: number;
}

/** The order that a new ship begins with. */
export type FirstOrder =
  | DockFirstOrder
  | MineFirstOrder
  | SurveyFirstOrder
  | PatrolFirstOrder
  | TravelFirstOrder;

export interface DockFirstOrder {
  type: "dock";
  station: string;
}

export interface MineFirstOrder {
  type: "mine";
}

export interface SurveyFirstOrder {
  type: "survey";
}

/** Patrols the system for one shift. */
export interface PatrolFirstOrder {
  type: "patrol";
}

export interface TravelFirstOrder {
  type: "travel";
  to: string;
}

/** Reads the galaxy, and changes nothing. */
export type Query =
  | StatusQuery
  | CatalogQuery
  | SystemsQuery
  | SystemQuery
  | MarketQuery
  | JourneyQuery
  | JobsQuery
  | EventsQuery
  | PlayersQuery
  | PlayerQuery
  | MetadataQuery
  | GatesQuery
  | ServiceQuery
  | PageQuery;

/** Gives a `GalaxyStatus`. */
export interface StatusQuery {
  type: "status";
}

/** Gives a `Catalog`. */
export interface CatalogQuery {
  type: "catalog";
}

/** Gives `Systems`. */
export interface SystemsQuery {
  type: "systems";
  from?: string | null;
}

/** Gives an `Occupancy`. */
export interface SystemQuery {
  type: "system";
  zone: string;
  from?: string | null;
}

/** Gives a `Market`. */
export interface MarketQuery {
  type: "market";
  zone: string;
}

/** Gives a `Journey`. */
export interface JourneyQuery {
  type: "journey";
  journey: string;
}

/** Gives `Jobs`. A pilot may leave out its own faction. */
export interface JobsQuery {
  type: "jobs";
  faction?: string | null;
  from?: string | null;
}

/** Gives `Events`. */
export interface EventsQuery {
  type: "events";
  cursor?: string | null;
}

/** Gives `Players`. */
export interface PlayersQuery {
  type: "players";
  from?: string | null;
}

/** Gives a `Player`. */
export interface PlayerQuery {
  type: "player";
  player: string;
  from?: string | null;
}

/** Gives `Metadata`. */
export interface MetadataQuery {
  type: "metadata";
  entity: string;
}

/** Gives `Gates`. */
export interface GatesQuery {
  type: "gates";
  zone: string;
}

/** Gives a `ServiceView`. */
export interface ServiceQuery {
  type: "service";
  service: string;
  query?: unknown;
}

/** Gives a later page of any query whose answer had a `next`. */
export interface PageQuery {
  type: "page";
  query: Query;
  from: string;
}

/** What answers each type of query. */
export interface Answers {
  status: GalaxyStatus;
  catalog: Catalog;
  systems: Systems;
  system: Occupancy;
  market: Market;
  journey: Journey;
  jobs: Jobs;
  events: Events;
  players: Players;
  player: Player;
  metadata: Metadata;
  gates: Gates;
  service: ServiceView;
  page: unknown;
}

/** What a subscription follows. */
export type Topic =
  | ZoneTopic
  | SurroundingsTopic
  | ShipTopic
  | ContactsTopic
  | AccountTopic
  | GalaxyTopic
  | ServiceTopic
  | EventsTopic;

/** What is in a system. A pilot sees what its own ships there know. */
export interface ZoneTopic {
  type: "zone";
  zone: string;
}

/** What is in whichever system holds one of the pilot's ships. It is empty while the ship travels. */
export interface SurroundingsTopic {
  type: "surroundings";
  ship: string;
}

/** A ship's heat, power, cargo, contacts and actions, with its fittings as children. It is sent up to five times a second. */
export interface ShipTopic {
  type: "ship";
  ship: string;
  /** The system that the ship is in. A pilot leaves this out, and the subscription follows the ship. */
  zone?: string | null;
}

/** What a ship's sensors have found out about each of its contacts. It is sent up to five times a second. */
export interface ContactsTopic {
  type: "contacts";
  ship: string;
  /** The system that the ship is in. A pilot leaves this out, and the subscription follows the ship. */
  zone?: string | null;
}

/** A player's credits, ships, jobs, hangars and offers. */
export interface AccountTopic {
  type: "account";
  /** A pilot leaves this out. */
  player?: string | null;
}

/** Every faction and system, with owners and traffic. It is sent up to once a second. */
export interface GalaxyTopic {
  type: "galaxy";
}

/** What a service shows the client, as the `data` of one entity. It is sent when it changes, up to five times a second. */
export interface ServiceTopic {
  type: "service";
  service: string;
  query?: unknown;
}

/** The event log. */
export interface EventsTopic {
  type: "events";
  /** The cursor at which to resume, or a tick to begin at. Without either, the subscription begins now. */
  cursor?: string | null;
}

/** A message from the server. Ignore types and fields that you do not know. */
export type ServerMessage =
  | WelcomeServerMessage
  | RefreshedServerMessage
  | AckServerMessage
  | ResultServerMessage
  | AnswerServerMessage
  | ViewServerMessage
  | EventsServerMessage
  | PongServerMessage
  | ErrorServerMessage;

export interface WelcomeServerMessage extends Welcome {
  type: "welcome";
}

export interface RefreshedServerMessage {
  type: "refreshed";
}

export interface AckServerMessage extends Ack {
  type: "ack";
}

export interface ResultServerMessage extends Outcome {
  type: "result";
}

export interface AnswerServerMessage {
  type: "answer";
  id: number;
  answer: unknown;
}

export interface ViewServerMessage extends View {
  type: "view";
}

/** A part of the event log, in order. */
export interface EventsServerMessage {
  type: "events";
  id: number;
  /** Each event has a `tick`, an `actor`, an `n` and a `kind`, as in an events file. */
  events: Event[];
  /** The position just after these events, from which to go on reading. */
  cursor: string;
}

export interface PongServerMessage extends Pong {
  type: "pong";
}

export interface ErrorServerMessage extends Problem {
  type: "error";
}

/** A line of the event log. Zones, factions and content go by name, so that it can be read alone. */
export type Event =
  | DepartedEvent
  | LeftEvent
  | EnteredEvent
  | ArrivedEvent
  | TollPaidEvent
  | StrandedEvent
  | BlockadedEvent
  | ReroutedEvent
  | CancelledEvent
  | ToppedUpEvent
  | SteeringRefusedEvent
  | InterceptedEvent
  | TransitEventEvent
  | ChoiceMadeEvent
  | WokenLateEvent
  | DockedEvent
  | UndockedEvent
  | LoadedEvent
  | DeliveredEvent
  | JettisonedEvent
  | TaskAssignedEvent
  | TaskCompletedEvent
  | TaskFailedEvent
  | SurveyedEvent
  | AsteroidDepletedEvent
  | StationTowedEvent
  | StockedOutEvent
  | RestockedEvent
  | ShipLaunchedEvent
  | AccountsEvent
  | DestroyedEvent
  | SevereRiskEvent
  | StationRebuiltEvent
  | BattleEvent
  | FightFlownEvent
  | SiegeBegunEvent
  | SiegeLiftedEvent
  | OwnerChangedEvent
  | StationFoundedEvent
  | WarDeclaredEvent
  | PeaceMadeEvent
  | BlockadeBegunEvent
  | BlockadeLiftedEvent
  | TollSetEvent
  | FactionFellEvent
  | OrderEndedEvent
  | JobEndedEvent
  | BackendCommandEvent
  | DilatedEvent
  | SignalEvent
  | DevicesHaltedEvent
  | CueEndedEvent
  | CreditsTransferredEvent
  | ShipTransferredEvent
  | CargoTransferredEvent
  | GatesTransferredEvent
  | SystemCreatedEvent
  | SystemRemovedEvent
  | GateOpenedEvent
  | GateClosedEvent
  | FactionCreatedEvent
  | StandingSetEvent
  | StationTransferredEvent
  | ShipMovedEvent
  | ItemMadeEvent
  | OfferMadeEvent
  | OfferEndedEvent
  | ServiceEventEvent
  | ServiceFailedEvent
  | CueAnsweredEvent
  | HauledEvent
  | StarvedEvent
  | StockTakenEvent
  | ShipRetiredEvent
  | PlunderedEvent
  | BookedEvent
  | BountyPostedEvent
  | BountyPaidEvent
  | StationResizedEvent
  | ChipFailedEvent;

/** Ships have formed a fleet and begun a journey. */
export interface DepartedEvent {
  kind: "departed";
  fleet: string;
  zone: string;
  to: string;
  ships: number;
  tick: number;
  actor: string;
  n: number;
}

/** A fleet has left a zone. `Entered` always follows, at the same tick. */
export interface LeftEvent {
  kind: "left";
  fleet: string;
  zone: string;
  tick: number;
  actor: string;
  n: number;
}

export interface EnteredEvent {
  kind: "entered";
  fleet: string;
  zone: string;
  tick: number;
  actor: string;
  n: number;
}

/** A journey has ended, and its ships are the zone's. */
export interface ArrivedEvent {
  kind: "arrived";
  fleet: string;
  zone: string;
  tick: number;
  actor: string;
  n: number;
}

export interface TollPaidEvent {
  kind: "toll_paid";
  fleet: string;
  zone: string;
  by: string;
  to: string;
  credits: number;
  tick: number;
  actor: string;
  n: number;
}

/** A fleet cannot pay a toll. `to` is where the gate leads. */
export interface StrandedEvent {
  kind: "stranded";
  fleet: string;
  zone: string;
  to: string;
  toll: number;
  purse: number;
  tick: number;
  actor: string;
  n: number;
}

export interface BlockadedEvent {
  kind: "blockaded";
  fleet: string;
  zone: string;
  to: string;
  tick: number;
  actor: string;
  n: number;
}

/** A fleet has a new route. `to` is the journey's end. */
export interface ReroutedEvent {
  kind: "rerouted";
  fleet: string;
  zone: string;
  to: string;
  tick: number;
  actor: string;
  n: number;
}

/** A journey was cancelled, and the fleet stops in `zone`. `after_jump` is true if it was too late to stay where it was. */
export interface CancelledEvent {
  kind: "cancelled";
  fleet: string;
  zone: string;
  after_jump: boolean;
  tick: number;
  actor: string;
  n: number;
}

export interface ToppedUpEvent {
  kind: "topped_up";
  fleet: string;
  credits: number;
  tick: number;
  actor: string;
  n: number;
}

export interface SteeringRefusedEvent {
  kind: "steering_refused";
  fleet: string;
  reason: Rejection;
  tick: number;
  actor: string;
  n: number;
}

export interface InterceptedEvent {
  kind: "intercepted";
  fleet: string;
  zone: string;
  by: string;
  tick: number;
  actor: string;
  n: number;
}

export interface TransitEventEvent {
  kind: "transit_event";
  fleet: string;
  zone: string;
  event: string;
  tick: number;
  actor: string;
  n: number;
}

export interface ChoiceMadeEvent {
  kind: "choice_made";
  fleet: string;
  event: string;
  choice: string;
  by_default: boolean;
  tick: number;
  actor: string;
  n: number;
}

/** The sweep has found a journey whose timer never came. */
export interface WokenLateEvent {
  kind: "woken_late";
  fleet: string;
  zone: string;
  tick: number;
  actor: string;
  n: number;
}

export interface DockedEvent {
  kind: "docked";
  ship: string;
  zone: string;
  tick: number;
  actor: string;
  n: number;
}

export interface UndockedEvent {
  kind: "undocked";
  ship: string;
  zone: string;
  tick: number;
  actor: string;
  n: number;
}

export interface LoadedEvent {
  kind: "loaded";
  ship: string;
  zone: string;
  good: string;
  units: number;
  credits: number;
  tick: number;
  actor: string;
  n: number;
}

export interface DeliveredEvent {
  kind: "delivered";
  ship: string;
  zone: string;
  good: string;
  units: number;
  credits: number;
  tick: number;
  actor: string;
  n: number;
}

export interface JettisonedEvent {
  kind: "jettisoned";
  ship: string;
  zone: string;
  units: number;
  tick: number;
  actor: string;
  n: number;
}

export interface TaskAssignedEvent {
  kind: "task_assigned";
  task: string;
  ship: string;
  trade: Trade;
  zone: string;
  reward: number;
  /** The armed ships that go with a hauler. */
  escorts?: number | null;
  tick: number;
  actor: string;
  n: number;
}

export interface TaskCompletedEvent {
  kind: "task_completed";
  task: string;
  trade: Trade;
  tick: number;
  actor: string;
  n: number;
}

export interface TaskFailedEvent {
  kind: "task_failed";
  task: string;
  trade: Trade;
  reason: Rejection;
  tick: number;
  actor: string;
  n: number;
}

export interface SurveyedEvent {
  kind: "surveyed";
  ship: string;
  zone: string;
  body: number;
  tick: number;
  actor: string;
  n: number;
}

export interface AsteroidDepletedEvent {
  kind: "asteroid_depleted";
  ship: string;
  zone: string;
  body: number;
  tick: number;
  actor: string;
  n: number;
}

export interface StationTowedEvent {
  kind: "station_towed";
  ship: string;
  zone: string;
  tick: number;
  actor: string;
  n: number;
}

/** A station has too little of a good for one more batch. */
export interface StockedOutEvent {
  kind: "stocked_out";
  zone: string;
  good: string;
  /** The station's id. Events that an earlier release stored lack it. */
  station?: string | null;
  tick: number;
  actor: string;
  n: number;
}

export interface RestockedEvent {
  kind: "restocked";
  zone: string;
  good: string;
  /** The station's id. Events that an earlier release stored lack it. */
  station?: string | null;
  tick: number;
  actor: string;
  n: number;
}

export interface ShipLaunchedEvent {
  kind: "ship_launched";
  ship: string;
  zone: string;
  faction: string;
  design: string;
  /** Present if the ship took none of the yard's stock. */
  is_imported?: boolean | null;
  tick: number;
  actor: string;
  n: number;
}

/** A government, or one of a faction's corporations, has done its accounts. */
export interface AccountsEvent {
  kind: "accounts";
  faction: string;
  is_government: boolean;
  ships: number;
  credits: number;
  /** The corporation's haulers and miners. A government has none. */
  workers?: number | null;
  /** Those of them that have no task. */
  idle?: number | null;
  tick: number;
  actor: string;
  n: number;
}

export interface DestroyedEvent {
  kind: "destroyed";
  ship: string;
  zone: string;
  faction: string;
  /** The ship that dealt the final blow. It is known only for a death by weapons in a live zone. */
  by: string | null;
  cause: Death;
  is_station: boolean;
  /** The design is absent only from the events of earlier releases. */
  design?: string | null;
  /** The player who owned the ship. */
  player?: string | null;
  /** The player who owned the ship `by`. */
  by_player?: string | null;
  /** The faction of the ship `by`, if that ship is still in space. */
  by_faction?: string | null;
  tick: number;
  actor: string;
  n: number;
}

/** A crew's exposure has risen past a quarter of what kills. */
export interface SevereRiskEvent {
  kind: "severe_risk";
  ship: string;
  zone: string;
  of: Exposure;
  tick: number;
  actor: string;
  n: number;
}

/** A destroyed station has a new hull. */
export interface StationRebuiltEvent {
  kind: "station_rebuilt";
  station: string;
  zone: string;
  tick: number;
  actor: string;
  n: number;
}

/** A fight has been won. */
export interface BattleEvent {
  kind: "battle";
  zone: string;
  winner: string;
  loser: string;
  ships: number;
  lost: number;
  /** This is left out if the fight was settled by prediction. */
  is_flown?: boolean | null;
  tick: number;
  actor: string;
  n: number;
}

/** A live fight between these designs is over. The predictor gave the first side `expected_percent`. */
export interface FightFlownEvent {
  kind: "fight_flown";
  zone: string;
  first: string[];
  second: string[];
  expected_percent: number;
  first_lost: number;
  second_lost: number;
  seconds: number;
  /** Events that an earlier release stored lack these. */
  details?: FightDetails | null;
  tick: number;
  actor: string;
  n: number;
}

export interface SiegeBegunEvent {
  kind: "siege_begun";
  zone: string;
  by: string;
  tick: number;
  actor: string;
  n: number;
}

export interface SiegeLiftedEvent {
  kind: "siege_lifted";
  zone: string;
  tick: number;
  actor: string;
  n: number;
}

export interface OwnerChangedEvent {
  kind: "owner_changed";
  zone: string;
  from: string | null;
  to: string;
  cause: Takeover;
  tick: number;
  actor: string;
  n: number;
}

export interface StationFoundedEvent {
  kind: "station_founded";
  zone: string;
  faction: string;
  station: string;
  tick: number;
  actor: string;
  n: number;
}

export interface WarDeclaredEvent {
  kind: "war_declared";
  by: string;
  on: string;
  is_coalition: boolean;
  tick: number;
  actor: string;
  n: number;
}

export interface PeaceMadeEvent {
  kind: "peace_made";
  by: string;
  with: string;
  tick: number;
  actor: string;
  n: number;
}

export interface BlockadeBegunEvent {
  kind: "blockade_begun";
  zone: string;
  by: string;
  tick: number;
  actor: string;
  n: number;
}

export interface BlockadeLiftedEvent {
  kind: "blockade_lifted";
  zone: string;
  tick: number;
  actor: string;
  n: number;
}

export interface TollSetEvent {
  kind: "toll_set";
  faction: string;
  credits: number;
  tick: number;
  actor: string;
  n: number;
}

/** A faction has lost its last system. */
export interface FactionFellEvent {
  kind: "faction_fell";
  faction: string;
  tick: number;
  actor: string;
  n: number;
}

/** A player's order that took time, or the jump of a ship that it flew into a gate, has ended. */
export interface OrderEndedEvent {
  kind: "order_ended";
  player: string;
  ship: string;
  order: OrderName;
  failure: Rejection | null;
  tick: number;
  actor: string;
  n: number;
}

/** A player's job has ended. `done` is the part of the job's amount that was done, and is paid for. */
export interface JobEndedEvent {
  kind: "job_ended";
  player: string;
  /** A job's number on its board. In JSON it is a string, as every id is. */
  job: string;
  done: number;
  failure: Rejection | null;
  tick: number;
  actor: string;
  n: number;
}

/** A backend's command has been settled. `command` is its JSON, and `refusal` is why it changed nothing. */
export interface BackendCommandEvent {
  kind: "backend_command";
  by: string;
  command: string;
  refusal: Rejection | null;
  tick: number;
  actor: string;
  n: number;
}

/** A live zone steps on one tick in `factor`. */
export interface DilatedEvent {
  kind: "dilated";
  zone: string;
  factor: number;
  tick: number;
  actor: string;
  n: number;
}

/** A driver or a device has emitted a signal. */
export interface SignalEvent {
  kind: "signal";
  zone: string;
  source: string;
  name: string;
  tick: number;
  actor: string;
  n: number;
}

export interface DevicesHaltedEvent {
  kind: "devices_halted";
  zone: string;
  network: string;
  why: string;
  tick: number;
  actor: string;
  n: number;
}

/** An order that the timeline gave to the fleet of this name has ended, for one ship or for all. */
export interface CueEndedEvent {
  kind: "cue_ended";
  name: string;
  order: string;
  failure: Rejection | null;
  tick: number;
  actor: string;
  n: number;
}

/** A player has gained or lost credits. `zone` is where a toll was paid or a trade was made. */
export interface CreditsTransferredEvent {
  kind: "credits_transferred";
  giver: string | null;
  receiver: string | null;
  cause: TransferCause;
  credits: number;
  zone: string | null;
  tick: number;
  actor: string;
  n: number;
}

/** A ship has a new owner, and so has all that is in it. */
export interface ShipTransferredEvent {
  kind: "ship_transferred";
  giver: string | null;
  receiver: string;
  cause: TransferCause;
  ship: string;
  design: string;
  zone: string;
  /** The ship's faction. Events that an earlier release stored lack it. */
  faction?: string | null;
  tick: number;
  actor: string;
  n: number;
}

/** Cargo has a new owner. */
export interface CargoTransferredEvent {
  kind: "cargo_transferred";
  giver: string | null;
  receiver: string | null;
  cause: TransferCause;
  /** The good, or the kind of the item. */
  good: string;
  units: number;
  /** The item's id, if the cargo is an item. */
  item: string | null;
  from_ship: string | null;
  to_ship: string | null;
  zone: string;
  tick: number;
  actor: string;
  n: number;
}

/** A system's gates have gone to a player, or from one. */
export interface GatesTransferredEvent {
  kind: "gates_transferred";
  giver: string | null;
  receiver: string | null;
  cause: TransferCause;
  zone: string;
  tick: number;
  actor: string;
  n: number;
}

/** A system has been added to the map, at this position. */
export interface SystemCreatedEvent {
  kind: "system_created";
  zone: string;
  x: number;
  y: number;
  tick: number;
  actor: string;
  n: number;
}

export interface SystemRemovedEvent {
  kind: "system_removed";
  zone: string;
  tick: number;
  actor: string;
  n: number;
}

/** A gate leads from `zone` to `to` from now on. A gate that runs both ways has two events. */
export interface GateOpenedEvent {
  kind: "gate_opened";
  zone: string;
  to: string;
  tick: number;
  actor: string;
  n: number;
}

export interface GateClosedEvent {
  kind: "gate_closed";
  zone: string;
  to: string;
  tick: number;
  actor: string;
  n: number;
}

export interface FactionCreatedEvent {
  kind: "faction_created";
  faction: string;
  tick: number;
  actor: string;
  n: number;
}

/** A game has set how a faction regards another faction or a player. Without a `standing`, the faction regards the player as it does the player's faction. */
export interface StandingSetEvent {
  kind: "standing_set";
  faction: string;
  other: string | null;
  player: string | null;
  standing: string | null;
  tick: number;
  actor: string;
  n: number;
}

/** A station has gone to a player, or from one. */
export interface StationTransferredEvent {
  kind: "station_transferred";
  giver: string | null;
  receiver: string | null;
  cause: TransferCause;
  station: string;
  zone: string;
  tick: number;
  actor: string;
  n: number;
}

/** A game has moved a ship to another system, without a journey. */
export interface ShipMovedEvent {
  kind: "ship_moved";
  ship: string;
  player: string | null;
  zone: string;
  to: string;
  tick: number;
  actor: string;
  n: number;
}

/** A station has made an item of the kind `good`, and put it on sale. */
export interface ItemMadeEvent {
  kind: "item_made";
  zone: string;
  good: string;
  item: string;
  quality: number;
  tick: number;
  actor: string;
  n: number;
}

export interface OfferMadeEvent {
  kind: "offer_made";
  offer: string;
  giver: string;
  receiver: string;
  price: number;
  tick: number;
  actor: string;
  n: number;
}

export interface OfferEndedEvent {
  kind: "offer_ended";
  offer: string;
  giver: string;
  receiver: string;
  end: OfferEnd;
  tick: number;
  actor: string;
  n: number;
}

/** A service's own event. Pilots may read it if it is public, if they are among `players`, or if they belong to `faction`. */
export interface ServiceEventEvent {
  kind: "service_event";
  service: string;
  name: string;
  /** Any data of the game's own. */
  data: unknown;
  is_public: boolean;
  players: string[];
  faction: string | null;
  tick: number;
  actor: string;
  n: number;
}

/** One of a service's handlers has failed and was undone, or something that the service asked for was refused. */
export interface ServiceFailedEvent {
  kind: "service_failed";
  service: string;
  handler: string;
  cause: string;
  tick: number;
  actor: string;
  n: number;
}

/** A command of the timeline, on this line of it, has been settled. `is_expected` is false if `refusal` is not the one that the line names. */
export interface CueAnsweredEvent {
  kind: "cue_answered";
  line: number;
  command: string;
  refusal: string | null;
  /** Any data of the game's own. */
  data: unknown;
  is_expected: boolean;
  tick: number;
  actor: string;
  n: number;
}

/** A corporation's ship has sold a load in `zone`. `tolls` are all that its journeys have cost since its last load. `profit` is the `takings` after tax, less the `cost` and the `tolls`. */
export interface HauledEvent {
  kind: "hauled";
  ship: string;
  faction: string;
  good: string;
  origin: string;
  zone: string;
  units: number;
  cost: number;
  tolls: number;
  takings: number;
  profit: number;
  is_loss: boolean;
  /** What the government pays besides. */
  subsidy: number;
  tick: number;
  actor: string;
  n: number;
}

/** A station is out of a good, and nothing is on its way. It is told again if `why` changes. */
export interface StarvedEvent {
  kind: "starved";
  zone: string;
  station: string;
  station_kind: string;
  good: string;
  why: Starvation;
  tick: number;
  actor: string;
  n: number;
}

/** A station has counted a store. `price` lies midway between what it asks and what it offers. */
export interface StockTakenEvent {
  kind: "stock_taken";
  zone: string;
  station: string;
  station_kind: string;
  good: string;
  stock: number;
  price: number;
  tick: number;
  actor: string;
  n: number;
}

/** A corporation has sold an idle ship for scrap. */
export interface ShipRetiredEvent {
  kind: "ship_retired";
  ship: string;
  zone: string;
  faction: string;
  design: string;
  credits: number;
  tick: number;
  actor: string;
  n: number;
}

/** The faction `by` has destroyed a ship, fenced its cargo for `fenced` credits, and claimed its purse. */
export interface PlunderedEvent {
  kind: "plundered";
  ship: string;
  zone: string;
  faction: string;
  by: string;
  units: number;
  fenced: number;
  purse: number;
  tick: number;
  actor: string;
  n: number;
}

/** What a government or a corporation has gained by one account since it last kept its accounts. */
export interface BookedEvent {
  kind: "booked";
  faction: string;
  is_government: boolean;
  account: LedgerAccount;
  credits: number;
  tick: number;
  actor: string;
  n: number;
}

/** A faction offers `credits` in all for the `ships` in this zone that have intercepted its workers. */
export interface BountyPostedEvent {
  kind: "bounty_posted";
  zone: string;
  faction: string;
  ships: number;
  credits: number;
  tick: number;
  actor: string;
  n: number;
}

/** A faction has paid `hunter` for destroying a raider. */
export interface BountyPaidEvent {
  kind: "bounty_paid";
  ship: string;
  zone: string;
  faction: string;
  hunter: string;
  credits: number;
  tick: number;
  actor: string;
  n: number;
}

/** A station has grown or shrunk. It makes its goods at `percent` of its recipes' own pace. */
export interface StationResizedEvent {
  kind: "station_resized";
  zone: string;
  station: string;
  station_kind: string;
  percent: number;
  tick: number;
  actor: string;
  n: number;
}

/** A chip has stopped in this line of its program, which is counted from 1. */
export interface ChipFailedEvent {
  kind: "chip_failed";
  zone: string;
  device: string;
  line: number;
  why: string;
  tick: number;
  actor: string;
  n: number;
}
