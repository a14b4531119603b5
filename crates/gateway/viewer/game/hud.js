// The cards around the edge of the screen: the pilot, the quest, the gauges, the target and what is near.

import { direction } from "../camera.js";
import { button, div, find, html, sentence, show, span, whole, words } from "../dom.js";
import { isGuest, signIn } from "../session.js";
import { bar, colourOf, credits, row } from "./parts.js";

/** @typedef {import("../dom.js").Child} Child */
/** @typedef {import("../../client/index.js").Advert} Advert */
/** @typedef {import("./game.js").Game} Game */
/** @typedef {import("./player.js").Player} Player */

const KEYS = [
  ["Steer and aim", "Mouse"],
  ["Fire", "Click", "Space"],
  ["Thrust, brake", "W", "S"],
  ["Strafe", "A", "D"],
  ["Next target", "T"],
  ["Dock, undock", "F"],
  ["Map", "M"],
];
const MAX_NEARBY = 10;
const MAX_TOOLS = 6;
/** The heat gauge goes from the first to the second. A crew suffers from 330 K. */
const COOL_K = 280;
const HOT_K = 360;

export function showKeys() {
  const line = (/** @type {string[]} */ [what, ...keys]) =>
    row(what, html("span", ...keys.flatMap((key) => [" ", html("kbd", key)])));
  show(find("#keys"), ...KEYS.map(line));
}

/** @param {Game} game */
export function showHud(game) {
  showPilot(game);
  show(find("#quest"), ...questCard(game.player));
  show(find("#gauges"), ...gauges(game.player));
  show(find("#nearby"), ...nearby(game));
  show(find("#target"), ...targetCard(game));
}

/** @param {Game} game */
function showPilot({ player, chart }) {
  const { account, holding } = player;
  if (!account) return;
  const owner = chart.map.stars.get(holding?.zone ?? "")?.claim.owner;
  const place = holding?.zone ?? (holding ? "In transit" : "No ship");
  show(
    find("#pilot"),
    row(html("h1", account.name), credits(account.credits)),
    div("faint", account.faction, holding && ` · ${words(holding.design)}`),
    row(
      html("p", Object.assign(html("b", place), { id: "place" }), owner && span("faint", ` · ${owner}`)),
      button("Map", () => chart.toggle()),
    ),
    isGuest() && button("Back to the console", () => signIn("pilot")),
  );
}

/** @type {(player: Player) => Child[]} docs/viewer.md says what the service's view may have. */
function questCard(player) {
  const { title, text, progress, goal, reward, button: label, call } = Object(player.quest);
  if (typeof title !== "string") return [];
  const tally = goal > 1 && `${Math.min(progress, goal)} of ${goal}`;
  return [
    html("h3", "Quest"),
    html("h2", title),
    html("p", String(text ?? "")),
    tally && bar(progress / goal, "#ffd479"),
    row(span("faint", tally), reward > 0 && credits(reward)),
    label && button(String(label), () => player.order({ type: "call", service: "quest", call })),
  ];
}

/** @type {(player: Player) => Advert[]} What the number keys work. The tractor looks after itself. */
export function toolsOf({ entity }) {
  const isTool = (/** @type {Advert} */ { id, action }) =>
    ["switch", "pull", "consume", "ping"].includes(action.type) && !id.includes("tractor");
  return entity?.motion ? (entity.actions ?? []).filter(isTool).slice(0, MAX_TOOLS) : [];
}

/** @type {(player: Player, tool: Advert) => Promise<unknown>} */
export const useTool = (player, { action }) =>
  player.act(action.type === "switch" ? { ...action, on: !action.on } : action);

/** @type {(player: Player, tool: Advert, place: number) => HTMLElement} */
function toolButton(player, tool, place) {
  const name = sentence(tool.id.split(".")[1] ?? tool.id).replace(/.*\b(cockpit|bridge)$/i, "Lights");
  const className = tool.action.type === "switch" && tool.action.on ? "primary" : "";
  return button(`${place + 1} ${name}`, () => useTool(player, tool), {
    className,
    disabled: !tool.available,
  });
}

/** @type {(player: Player) => Child[]} */
function gauges(player) {
  const { status, motion, power, handling, cargo, health } = player.entity ?? {};
  if (!status) return [];
  /** @type {(name: string, value: string, share: number, colour: string) => HTMLElement} */
  const dial = (name, value, share, colour) =>
    html("div", row(span("faint", name), value), bar(share, colour));
  const speed = Math.hypot(motion?.[2] ?? 0, motion?.[3] ?? 0);
  const charge = power ? status.charge / Math.max(1, power.capacity) : 0;
  const warmth = (status.temperature - COOL_K) / (HOT_K - COOL_K);
  const kinds = [...new Set(cargo?.map((lot) => lot.kind))];
  const load = kinds.map((kind) => `${player.unitsInHold(kind) || ""} ${words(kind)}`).join(", ");
  const dials = [
    dial("Hull", `${whole(100 * status.hull)}%`, status.hull, status.hull < 0.35 ? "#ff5a5f" : "#5fe0a0"),
    dial(health?.shield ? "Shield" : "Charge", `${whole(100 * charge)}%`, charge, "#6fd3ff"),
    dial("Heat", `${whole(status.temperature)} K`, warmth, warmth > 0.6 ? "#ff5a5f" : "#ffb86b"),
    dial("Speed", `${whole(speed)} m/s`, speed / (handling?.top_speed ?? 150), "#b79bff"),
  ];
  return [
    // A docked ship is switched off.
    div("dials", ...(motion ? dials : dials.slice(0, 1))),
    div("faint", `Hold: ${load || "empty"}`),
    html("nav", ...toolsOf(player).map((tool, place) => toolButton(player, tool, place))),
  ];
}

/** @type {(game: Game) => Child[]} */
function nearby(game) {
  const { player, helm } = game;
  const own = player.space.things.get(player.ship);
  if (!own) return [];
  const landmarks = helm.nearby(({ look }) => look.station || look.to).slice(0, MAX_NEARBY / 2);
  const moving = helm.nearby(({ look }) => look.kind === "ship" || look.kind === "cargo");
  const lines = [...moving.slice(0, MAX_NEARBY - landmarks.length), ...landmarks].map(({ thing, away }) => {
    const { entity, look } = thing;
    const arrow = Object.assign(html("i", "➤"), { className: "arrow" });
    arrow.style.rotate = `${(-direction(own.pose, thing.pose)).toFixed(3)}rad`;
    const title = look.station
      ? "Dock"
      : look.to
        ? "Travel"
        : look.kind === "ship"
          ? "Target"
          : "Fly over it";
    const more = {
      title,
      className: `${look.kind} ${entity.stance ?? ""}`,
      ariaPressed: String(thing.id === helm.target),
    };
    const line = button(arrow, () => game.choose(thing), more);
    line.append(span("name", player.nameOf(entity)), span("faint", `${whole(away)} m`));
    line.style.color = colourOf(entity);
    return line;
  });
  return [html("h3", "Nearby"), ...lines];
}

/** @type {(game: Game) => Child[]} */
function targetCard({ player, helm }) {
  const [found] = helm.nearby((thing) => thing.id === helm.target);
  if (!found || !player.entity?.motion) return [];
  const { entity, look } = found.thing;
  const hull = entity.health?.hull ?? 1;
  return [
    html("h3", "Target"),
    row(html("h2", player.nameOf(entity)), `${whole(100 * hull)}%`),
    bar(hull, colourOf(entity)),
    div("faint", `${look.faction} · ${entity.stance}`, entity.health?.shield && " · shielded"),
  ];
}
