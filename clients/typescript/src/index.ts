// A game's side of a served Orrery galaxy.
//
// A `Client` carries on through the loss of a shard. A `Scene` keeps a game's objects in step with
// what subscriptions show. A `Pilot` flies the player's own ship ahead of the server.

export { Client, type ClientOptions, type ServerClock } from "./client.ts";
export { Decoder } from "./decoder.ts";
export { OrreryError, Refused, Rejected, Unreachable, Unreadable } from "./errors.ts";
export { Pilot, type PilotInput } from "./pilot.ts";
export type { Interest, SubscribeOptions, Subscription } from "./reads.ts";
export { Scene, type SceneCallbacks, type SceneObject } from "./scene.ts";
export type { TokenSource } from "./tokens.ts";
export { type Pose, turnBetween } from "./track.ts";
export type * from "./wire.ts";
