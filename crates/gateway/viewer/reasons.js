// Says why a command was rejected, in a player's words.

import { sentence } from "./dom.js";

/** @typedef {import("../client/index.js").Outcome} Outcome */

const REASONS = new Map([
  ["no_credits", "You cannot afford that"],
  ["no_room", "There is no room for that"],
  ["out_of_stock", "That is out of stock"],
  ["not_traded", "This station does not deal in that"],
  ["no_clearance", "You may not dock there"],
  ["no_berth", "The station has no free berth"],
  ["no_route", "No route leads there"],
  ["intercepted", "You cannot leave in the middle of a fight"],
  ["no_such_job", "Somebody else has taken that job"],
  ["not_present", "The ship is not answering yet. Try again"],
  ["does_not_fit", "That does not fit your hull"],
  ["disabled", "This game does not allow that"],
]);

/** @type {(reason: string) => string} */
export const explain = (reason) => REASONS.get(reason) ?? sentence(reason);

/** @type {(sent: Promise<Outcome>) => Promise<Outcome>} It fails if the command is rejected. */
export async function accepted(sent) {
  const outcome = await sent;
  if (!outcome.accepted) throw new Error(explain(outcome.reason ?? ""));
  return outcome;
}
