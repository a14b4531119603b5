// What the middle of the screen says while the pilot is not flying: on a journey, or without a ship.

import { button, div, find, html, sentence, show, whole, words } from "../dom.js";
import { isGuest, spawnForGuest } from "../session.js";

/** @typedef {import("../dom.js").Child} Child */
/** @typedef {import("./player.js").Player} Player */

const TOP_UP_CREDITS = 100;

/** @type {(player: Player) => Child[]} */
function journeyBanner(player) {
  const journey = player.holding?.journey;
  if (!journey || !player.journey) return [];
  const { zone, route, eta, tick, halt, event, choices } = player.journey;
  const seconds = eta == null ? 0 : (eta - tick) / player.client.welcome.tick_rate;
  const jumps = `${route.length} jump${route.length === 1 ? "" : "s"} left`;
  const topUp = () => player.order({ type: "top_up", journey, credits: TOP_UP_CREDITS });
  return [
    html("h2", `Travelling to ${route.at(-1) ?? zone}`),
    div("faint", halt ? `${sentence(event ?? halt)} in ${zone}` : `${jumps}, about ${whole(seconds)} s`),
    ...choices.map((choice) =>
      button(sentence(choice), () => player.order({ type: "choose", journey, choice })),
    ),
    halt === "stranded" && button(`Add ${TOP_UP_CREDITS} credits for tolls`, topUp),
    button("Stop", () => player.order({ type: "cancel", journey })),
  ];
}

/** @type {(player: Player) => Child[]} */
function shiplessBanner({ account, lastHolding }) {
  if (!account) return [];
  if (!lastHolding)
    return [html("h2", "You have no ship"), div("faint", "You will board the first that you get.")];
  const { design, zone } = lastHolding;
  return [
    html("h2", `Your ${words(design)} is lost`),
    isGuest() && zone
      ? button("Launch another", () => spawnForGuest(account.name, zone, design), { className: "primary" })
      : div("faint", "You will board the next ship that you get."),
  ];
}

/** @type {(player: Player, isCovered: boolean) => void} */
export function showBanner(player, isCovered) {
  const parts = player.holding ? journeyBanner(player) : shiplessBanner(player);
  show(find("#banner"), ...(isCovered ? [] : parts));
}
