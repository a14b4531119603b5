// One ship from the inside: its heat grid, power, contacts and cargo.

import { distance } from "../camera.js";
import { find, html, show, whole, words } from "../dom.js";

/** @typedef {import("../../client/index.js").Entity} Entity */
/** @typedef {import("../space/space.js").Space} Space */
/** @typedef {[string, ...(Node | string)[]]} Fact */

const COLD_K = 260;
const HOT_K = 400;
const MAX_CONTACTS = 12;

/** @type {(title: string, facts: Fact[]) => Node[]} */
function list(title, facts) {
  const rows = facts.flatMap(([name, ...value]) => [html("dt", name), html("dd", ...value)]);
  return [html("h3", title), html("dl", ...(rows.length ? rows : [html("dt", "none")]))];
}

/** @type {(value: number, max: number) => Node} */
const meter = (value, max) => Object.assign(html("meter"), { max: Math.max(max, 1), value });

/** @type {(entity: Entity) => string} */
const nameOf = ({ label, look }) => `${label ?? look?.faction} ${words(look?.design ?? "")}`;

/**
 * A dot marks a fitting, and is white if it runs.
 * @type {(cells: number[][], heat: number[], fittings: import("../../client/index.js").Fitting[]) => Node}
 */
function heatGrid(cells, heat, fittings) {
  const [columns, rows] = [0, 1].map((axis) => 1 + Math.max(...cells.map((it) => it[axis])));
  const side = Math.min(22, Math.floor(260 / columns), Math.floor(200 / rows));
  const canvas = Object.assign(html("canvas"), { id: "heat", width: side * columns, height: side * rows });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  for (const [cell, [column, row]] of cells.entries()) {
    const warmth = Math.max(0, Math.min(1, (heat[cell] - COLD_K) / (HOT_K - COLD_K)));
    pen.fillStyle = `hsl(${225 + 170 * warmth} 75% ${32 + 30 * warmth}%)`;
    pen.fillRect(column * side, row * side, side - 1, side - 1);
  }
  for (const fitting of fittings) {
    pen.fillStyle = fitting.running ? "#ffffffcc" : "#000000aa";
    for (const cell of fitting.cells) {
      pen.fillRect((cells[cell][0] + 0.5) * side - 2, (cells[cell][1] + 0.5) * side - 2, 3, 3);
    }
  }
  return canvas;
}

/** @type {(ship: Entity) => Fact[]} */
function flows({ power, motion }) {
  if (!power) return [["power", motion ? "off screen" : "docked"]];
  return [
    ["speed", `${whole(Math.hypot(motion?.[2] ?? 0, motion?.[3] ?? 0))} m/s`],
    ["charge", `${whole(power.charge / 1000)} kJ`, meter(power.charge, power.capacity)],
    ["draw", `${whole(power.drawn / 1000)} kW`, meter(power.drawn, power.output)],
  ];
}

/** @type {(space: Space, ship: Entity) => Fact[]} */
function contacts({ things }, ship) {
  const from = things.get(ship.id)?.pose ?? { x: 0, y: 0 };
  return (ship.sensors?.contacts ?? [])
    .flatMap((id) => things.get(id) ?? [])
    .map(({ entity, pose }) => ({ entity, away: distance(from, pose) }))
    .sort((a, b) => a.away - b.away)
    .slice(0, MAX_CONTACTS)
    .map(({ entity, away }) => [
      `${entity.id === ship.status?.target ? "◎ " : ""}${nameOf(entity)}`,
      `${whole(away)} m`,
    ]);
}

/** @type {(space: Space, id: string) => void} */
export function showInside(space, id) {
  const object = space.scene.get(id);
  const { hull, heat, look, cargo } = object?.entity ?? {};
  if (!object || !hull || !heat || !look) {
    show(find("#ship-name"), "Ship");
    show(find("#ship-body"), "Click a ship or a station.");
    return;
  }
  const ship = object.entity;
  const fittings = space.scene.children(object).flatMap(({ entity }) => entity.fitting ?? []);
  /** @type {Map<string, number>} */
  const units = new Map();
  for (const lot of cargo ?? []) units.set(lot.kind, (units.get(lot.kind) ?? 0) + lot.units);
  show(find("#ship-name"), Object.assign(html("span", nameOf(ship)), { title: `id ${id}` }));
  show(
    find("#ship-body"),
    html("h3", `Heat, ${Math.min(...heat)} to ${Math.max(...heat)} K`),
    heatGrid(hull.cells, heat, fittings),
    ...list("Hull and power", [
      ["hull", `${whole(hull.hp)} hp`, meter(hull.hp, hull.most_hp)],
      ...flows(ship),
    ]),
    ...list(`Contacts: ${ship.sensors?.contacts.length}`, contacts(space, ship)),
    ...list(
      "Cargo",
      [...units].map(([kind, count]) => [words(kind), whole(count)]),
    ),
  );
}
