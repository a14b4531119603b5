// The map: owners or shards, live zones, and the fleets that dwell in each system.

import { Camera } from "./camera.js";
import { colourOf, find, html, keyed } from "./dom.js";
import { Feed } from "./line.js";

/** @typedef {import("./line.js").Json} Json */

const UNOWNED = "#46526b";

export class GalaxyMap {
  feed = new Feed(() => this.#update());
  /** @type {Json[]} */
  systems = [];
  /** @type {string | undefined} */
  selected;
  /** @type {string[]} */
  #factions = [];

  /** @param {(name: string) => void} onPick */
  constructor(onPick) {
    this.onPick = onPick;
    this.camera = new Camera(find("#galaxy canvas"), (x, y) => {
      const picked = this.camera.nearest(this.systems, (it) => it.system.position, [x, y]);
      if (picked) onPick(picked.system.name);
    });
    find("#find").onchange = () => this.named(find("#find").value) && onPick(find("#find").value);
    find("#colouring").onchange = () => this.#update();
  }

  /** @type {(name: string) => Json | undefined} */
  named = (name) => this.feed.entities.get(`system:${name}`);

  /** @type {(faction: string | undefined) => string} */
  colourOf = (faction) => (faction ? colourOf(this.#factions.indexOf(faction)) : UNOWNED);

  /** @type {(system: Json) => string} */
  #paint = ({ claim, traffic }) =>
    find("#colouring").value === "shard" ? colourOf(traffic?.shard ?? 0) : this.colourOf(claim.owner);

  #update() {
    const isFirst = this.systems.length === 0;
    this.systems = this.feed.having("system");
    this.#factions = this.feed.having("faction").map((it) => it.faction.name);
    if (isFirst) this.#introduce();
    const offered = find("#systems").options;
    const isOffered = (/** @type {Json} */ it, /** @type {number} */ place) =>
      offered[place]?.value === it.system.name;
    if (offered.length !== this.systems.length || !this.systems.every(isOffered)) {
      find("#systems").replaceChildren(
        ...this.systems.map((it) => new Option(it.system.name, it.system.name)),
      );
    }
    const byShard = find("#colouring").value === "shard";
    const groups = new Map();
    for (const it of this.systems) {
      const name = byShard ? `shard ${it.traffic?.shard}` : (it.claim.owner ?? "nobody");
      groups.set(name, [this.#paint(it), (groups.get(name)?.[1] ?? 0) + 1]);
    }
    const fleets = this.systems.reduce((sum, it) => sum + (it.traffic?.fleets ?? 0), 0);
    find("#legend").replaceChildren(
      ...[...groups].sort().map(([name, [colour, count]]) => keyed(colour, `${name} ${count}`)),
      html("span", `halos: ${fleets} fleets`),
      html("span", "ring: live"),
    );
  }

  #introduce() {
    const [xs, ys] = [0, 1].map((axis) =>
      this.systems.map((it) => it.system.position[axis]).sort((a, b) => a - b),
    );
    const [left, right, bottom, top] = [xs[0], xs[xs.length - 1], ys[0], ys[ys.length - 1]];
    this.camera.centre = [(left + right) / 2, (bottom + top) / 2];
    this.camera.span = 1.1 * Math.max(right - left, top - bottom) || 1;
    const busiest = this.systems.find((it) => it.traffic?.live) ?? this.systems.find((it) => it.claim.owner);
    if (!this.selected) this.onPick((busiest ?? this.systems[0]).system.name);
  }

  draw() {
    const { camera } = this;
    const pen = camera.begin();
    pen.beginPath();
    for (const { system } of this.systems) {
      for (const other of system.gates) {
        pen.moveTo(...camera.project(system.position));
        pen.lineTo(...camera.project(this.named(other)?.system.position ?? system.position));
      }
    }
    pen.strokeStyle = "#202a40";
    pen.stroke();
    const radius = Math.max(1.2, Math.min(4, 50 / Math.sqrt(this.systems.length)));
    for (const it of this.systems) {
      const [at, colour] = [camera.project(it.system.position), this.#paint(it)];
      pen.globalAlpha = 0.25;
      if (it.traffic?.fleets) camera.disc(at, radius * (1 + 0.6 * Math.sqrt(it.traffic.fleets)), colour);
      pen.globalAlpha = 1;
      camera.disc(at, radius, colour);
      if (it.traffic?.live) camera.disc(at, radius + 3, "#ffffff", true);
      if (it.claim.siege || it.claim.blockade) camera.label("×", [at[0] + 8, at[1] - 4], "#ff8a80");
    }
    const selected = this.named(this.selected ?? "");
    if (!selected) return;
    const at = camera.project(selected.system.position);
    camera.disc(at, radius + 7, "#ffd479", true);
    camera.label(selected.system.name, [at[0], at[1] - radius - 12], "#ffd479");
  }
}
