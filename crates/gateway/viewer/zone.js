// The inside of one system.

import { Camera } from "./camera.js";
import { find, whole } from "./dom.js";
import { Effects } from "./effects.js";
import { Feed } from "./line.js";

/** @typedef {import("./line.js").Json} Json */
/** @typedef {import("./camera.js").Point} Point */

/** @type {Record<string, string>} */
const BODIES = { star: "#ffd98a", planet: "#6f8fc9", asteroid: "#8a8272" };
/** @type {Record<string, string>} */
const DRIFTERS = { missile: "#ff9a4d", cargo: "#b9a77a" };
const GATE = "#5fd4f0";
/** How far ahead of its last view a ship is drawn, at most. */
const GUESS_S = 0.1;

export class ZoneView {
  effects = new Effects();
  tickRate = 30;
  feed = new Feed(undefined, (part) => this.effects.take(part, this.tickRate));
  /** @type {string | undefined} */
  selected;
  /** Whether the camera keeps to the selected ship. */
  follows = false;

  /**
   * @param {(faction: string) => string} colourOf
   * @param {(craft: Json) => void} onPick
   */
  constructor(colourOf, onPick) {
    this.colourOf = colourOf;
    this.camera = new Camera(find("#zone canvas"), (x, y) => {
      const craft = this.feed.having("firing").filter((it) => it.motion || it.orbit);
      const picked = this.camera.nearest(craft, this.placeOf, [x, y]);
      if (picked) onPick(picked);
    });
    this.camera.span = 5600;
  }

  /** How far the zone's clock has gone on since the last view. */
  get #ahead() {
    return Math.min(GUESS_S, (performance.now() - this.feed.arrived) / 1000 / this.feed.view.dilation);
  }

  /** @type {(entity: Json) => Point} */
  placeOf = ({ motion, orbit, status }) => {
    const { seconds } = this.feed.view;
    const ahead = this.#ahead;
    if (motion) return [motion[0] + motion[2] * ahead, motion[1] + motion[3] * ahead];
    if (!orbit) {
      const isHost = (/** @type {Json} */ it) =>
        status?.docked_in
          ? it.id === status.docked_in
          : it.look.station && it.look.station === status?.docked_at;
      const host = this.feed.having("look").find(isHost);
      return host ? this.placeOf(host) : [0, 0];
    }
    const angle = 2 * Math.PI * ((seconds + ahead) / orbit[1] + orbit[2]);
    return [orbit[0] * Math.cos(angle), orbit[0] * Math.sin(angle)];
  };

  draw() {
    const { camera, feed } = this;
    const followed = this.follows && feed.entities.get(this.selected ?? "");
    if (followed) camera.centre = this.placeOf(followed);
    camera.begin();
    const all = feed.having("look");
    for (const { orbit } of all)
      if (orbit) camera.disc(camera.project([0, 0]), orbit[0] * camera.scale, "#182034", true);
    for (const it of all.filter((it) => it.motion || it.orbit)) {
      const [at, { kind, radius }] = [camera.project(this.placeOf(it)), it.look];
      if (kind in BODIES) camera.disc(at, Math.max(2, radius * camera.scale), BODIES[kind]);
      else if (kind in DRIFTERS) camera.disc(at, 1.5, DRIFTERS[kind]);
      else if (kind === "gate") this.#drawGate(it, at);
      else this.#drawCraft(it, at);
    }
    this.effects.draw(camera, feed.view.seconds + this.#ahead);
    const ships = all.filter((it) => it.look.kind === "ship");
    const facts = [
      `${whole(ships.length)} ship${ships.length === 1 ? "" : "s"}`,
      feed.view.dilation > 1 && `time runs at 1/${feed.view.dilation}`,
      `${whole(camera.width / camera.scale)} m across`,
    ];
    find("#zone-facts").textContent = feed.view.zone ? facts.filter(Boolean).join(" · ") : "";
  }

  /** @type {(gate: Json, at: Point) => void} One that is out of sight is marked at the edge. */
  #drawGate = ({ look }, at) => {
    const { camera } = this;
    const [halfX, halfY] = [camera.width / 2, camera.height / 2];
    const beyond = Math.max(
      1,
      Math.abs(at[0] - halfX) / (halfX - 36),
      Math.abs(at[1] - halfY) / (halfY - 24),
    );
    /** @type {Point} */
    const mark = [halfX + (at[0] - halfX) / beyond, halfY + (at[1] - halfY) / beyond];
    const radius = beyond > 1 ? 2 : Math.max(4, look.radius * camera.scale);
    camera.disc(mark, radius, GATE, beyond === 1);
    camera.label(look.to, [mark[0], mark[1] - radius - 5], GATE);
  };

  /** @type {(craft: Json, at: Point) => void} */
  #drawCraft = ({ id, look, motion, health, label, stance }, at) => {
    const { camera } = this;
    const [size, pen] = [Math.max(id === this.selected ? 7 : 4.5, look.radius * camera.scale), camera.pen];
    pen.save();
    pen.translate(...at);
    pen.rotate(-(motion?.[4] ?? Math.PI / 4));
    pen.globalAlpha = stance === "charted" ? 0.5 : 1;
    pen.fillStyle = this.colourOf(look.faction);
    pen.beginPath();
    if (look.kind === "station") pen.rect(-size, -size, 2 * size, 2 * size);
    else
      for (const [x, y] of [
        [1.2, 0],
        [-0.8, 0.7],
        [-0.4, 0],
        [-0.8, -0.7],
      ])
        pen.lineTo(x * size, y * size);
    pen.fill();
    pen.restore();
    if (health?.hull < 1) {
      const [left, y] = [at[0] - 7, at[1] + size + 6];
      camera.line([left, y], [left + 14, y], "#4a2326");
      camera.line([left, y], [left + 14 * health.hull, y], "#7ddf8a");
    }
    if (label) camera.label(label, [at[0], at[1] - size - 10], "#c9d3ea");
    if (stance === "hostile") camera.disc(at, size + 4, "#ff5a5f", true);
    if (id === this.selected) camera.disc(at, size + 7, "#ffd479", true);
  };
}
