// One ship from the inside: its heat grid, power, contacts and cargo, and the way to each gate.

import { find, html, whole, words } from "./dom.js";

/** @typedef {import("./line.js").Json} Json */
/** @typedef {import("./zone.js").ZoneView} ZoneView */
/** @typedef {[string, ...(Node | string)[]]} Fact */

const [COLD_K, HOT_K] = [260, 400];
const MOST_CONTACTS = 12;

/** @type {(id: string, title: string, facts: Fact[]) => Node[]} */
function list(id, title, facts) {
  const rows = facts.flatMap(([name, ...value]) => [html("dt", name), html("dd", ...value)]);
  return [
    html("h3", title),
    Object.assign(html("dl", ...(rows.length ? rows : [html("dt", "none")])), { id }),
  ];
}

/** @type {(value: number, max: number) => Node} */
const meter = (value, max) => Object.assign(html("meter"), { max: Math.max(max, 1), value });

/** @type {(ship: Json, fittings: Json[]) => Node} A dot marks a fitting: white if it runs. */
function heatGrid({ hull, heat }, fittings) {
  /** @type {number[][]} */
  const cells = hull.cells;
  const [columns, rows] = [0, 1].map((axis) => 1 + Math.max(...cells.map((it) => it[axis])));
  const side = Math.min(22, Math.floor(260 / columns), Math.floor(200 / rows));
  const canvas = Object.assign(html("canvas"), { id: "heat", width: side * columns, height: side * rows });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  cells.forEach(([column, row], cell) => {
    const warmth = Math.max(0, Math.min(1, (heat[cell] - COLD_K) / (HOT_K - COLD_K)));
    pen.fillStyle = `hsl(${225 + 170 * warmth} 75% ${32 + 30 * warmth}%)`;
    pen.fillRect(column * side, row * side, side - 1, side - 1);
  });
  for (const { fitting } of fittings) {
    pen.fillStyle = fitting.running ? "#ffffffcc" : "#000000aa";
    for (const cell of fitting.cells)
      pen.fillRect((cells[cell][0] + 0.5) * side - 2, (cells[cell][1] + 0.5) * side - 2, 3, 3);
  }
  return canvas;
}

/** @type {(zone: ZoneView, from: Json, to: Json) => { away: number, text: string }} */
export function bearing(zone, from, to) {
  const [[x, y], [toX, toY]] = [zone.placeOf(from), zone.placeOf(to)];
  const [away, turn] = [Math.hypot(toX - x, toY - y), Math.atan2(toY - y, toX - x) - (from.motion?.[4] ?? 0)];
  const degrees = Math.round((Math.atan2(Math.sin(turn), Math.cos(turn)) * 180) / Math.PI);
  return { away, text: `${whole(away)} m, ${Math.abs(degrees)}° ${degrees < 0 ? "right" : "left"}` };
}

/** @type {(inside: import("./line.js").Feed, zone: ZoneView, otherwise: string) => void} */
export function showShip(inside, zone, otherwise) {
  const [ship] = inside.having("hull");
  const outside = ship && zone.feed.entities.get(ship.id);
  find("#ship-name").textContent = outside
    ? `${outside.look.faction} ${words(outside.look.design)} ${ship.id}`
    : "Ship";
  if (!outside) return find("#ship-body").replaceChildren(otherwise);
  const { hull, heat, power } = ship;
  /** @type {(things: Json[], name: (it: Json) => string) => Fact[]} */
  const byDistance = (things, name) =>
    things
      .map((it) => ({ name: name(it), ...bearing(zone, outside, it) }))
      .sort((a, b) => a.away - b.away)
      .map((it) => [it.name, it.text]);
  const contacts = ship.sensors.contacts.flatMap(
    (/** @type {string} */ id) => zone.feed.entities.get(id) ?? [],
  );
  const gates = zone.feed.having("look").filter((it) => it.look.to);
  const cargo = new Map();
  for (const { kind, units } of ship.cargo) cargo.set(words(kind), (cargo.get(words(kind)) ?? 0) + units);
  /** @type {Fact[]} */
  const flows = power
    ? [
        ["speed", `${whole(Math.hypot(outside.motion?.[2] ?? 0, outside.motion?.[3] ?? 0))} m/s`],
        ["charge", `${whole(power.charge / 1000)} kJ`, meter(power.charge, power.capacity)],
        ["draw", `${whole(power.drawn / 1000)} kW`, meter(power.drawn, power.output)],
      ]
    : [["power", outside.motion ? "off screen" : "docked"]];
  find("#ship-body").replaceChildren(
    html("h3", `Heat, ${Math.min(...heat)} to ${Math.max(...heat)} K`),
    heatGrid(ship, inside.having("fitting")),
    ...list("power", "Hull and power", [
      ["hull", `${whole(hull.hp)} hp`, meter(hull.hp, hull.most_hp)],
      ...flows,
    ]),
    ...list(
      "contacts",
      `Contacts: ${contacts.length}`,
      byDistance(
        contacts,
        (it) => `${it.id === outside.status?.target ? "◎ " : ""}${it.look.faction} ${words(it.look.design)}`,
      ).slice(0, MOST_CONTACTS),
    ),
    ...list(
      "gates",
      "Gates",
      byDistance(gates, (it) => it.look.to),
    ),
    ...list(
      "cargo",
      "Cargo",
      [...cargo].map(([kind, units]) => [kind, whole(units)]),
    ),
  );
}
