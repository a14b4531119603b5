// A game's side of a served Orrery galaxy.
//
// A `Client` carries on through the loss of a shard. A `Scene` keeps a game's objects in step with
// what subscriptions show. A `Pilot` flies the player's own ship ahead of the server.
export { Client } from "./client.js";
export { Decoder } from "./decoder.js";
export { OrreryError, Refused, Rejected, Unreachable, Unreadable } from "./errors.js";
export { Pilot } from "./pilot.js";
export { Scene } from "./scene.js";
export { turnBetween } from "./track.js";
