// The map of the galaxy: owners, gates, and the fleets that dwell in each system.

import { Scene } from "../client/index.js";
import { Camera } from "./camera.js";
import { complain, find } from "./dom.js";

/** @typedef {import("../client/index.js").Entity} Entity */
/** @typedef {import("./camera.js").Point} Point */
/**
 * @typedef {object} Star
 * @property {string} name
 * @property {Point} position
 * @property {string[]} gates
 * @property {import("../client/index.js").Claim} claim
 * @property {Entity["traffic"]} traffic
 */

const UNOWNED = "#56627b";
const HUES = [208, 356, 44, 158, 266, 24, 190, 322];
/** With more systems than this in sight, their names would hide them. */
const MAX_NAMED = 60;

/** @type {(index: number) => string} */
export const nthColour = (index) => `hsl(${HUES[index] ?? (index * 137.5) % 360} 82% 66%)`;

export class GalaxyMap {
  /** @type {Map<string, Star>} */
  stars = new Map();
  /** @type {import("../client/index.js").Faction[]} */
  factions = [];
  /** @type {string | undefined} */
  selected;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {HTMLInputElement} search
   * @param {(name: string) => void} onPick
   */
  constructor(canvas, search, onPick) {
    this.camera = new Camera(canvas, (click) => {
      const picked = this.camera.nearest([...this.stars.values()], (star) => star.position, click);
      if (picked) onPick(picked.name);
    });
    search.onchange = () => this.stars.has(search.value) && onPick(search.value);
  }

  /** @type {(client: import("../client/index.js").Client, onUpdate?: () => void) => void} */
  follow(client, onUpdate) {
    const scene = new Scene();
    const onView = () => {
      this.#update(scene.objects().map((object) => object.entity));
      onUpdate?.();
    };
    scene.watch(client, { type: "galaxy" }, { onView, onError: complain });
  }

  /** @type {(faction: string | null | undefined) => string} */
  colourOf = (faction) =>
    faction ? nthColour(this.factions.findIndex((it) => it.name === faction)) : UNOWNED;

  /** @param {Entity[]} entities */
  #update(entities) {
    const before = [...this.stars.keys()].join("\n");
    this.factions = entities.flatMap((entity) => entity.faction ?? []);
    this.stars = new Map();
    for (const { system, claim, traffic } of entities) {
      if (!system || !claim) continue;
      const [x, y] = system.position;
      this.stars.set(system.name, {
        name: system.name,
        position: { x, y },
        gates: system.gates,
        claim,
        traffic,
      });
    }
    const names = [...this.stars.keys()];
    if (before === "") this.#fitAll();
    if (before === names.join("\n")) return;
    const options = new DocumentFragment();
    for (const name of names) options.append(new Option(name, name));

    find("#systems").replaceChildren(options);
  }

  #fitAll() {
    /** @param {"x" | "y"} axis */
    const extent = (axis) => {
      const sorted = Float64Array.from(this.stars.values(), (star) => star.position[axis]).sort();
      return {
        middle: (sorted[0] + sorted[sorted.length - 1]) / 2,
        size: sorted[sorted.length - 1] - sorted[0],
      };
    };
    const across = extent("x");
    const up = extent("y");
    this.camera.centre = { x: across.middle, y: up.middle };
    this.camera.span = 1.2 * Math.max(across.size, up.size) || 1;
  }

  /** @param {(star: Star) => string} paint */
  draw(paint = (star) => this.colourOf(star.claim.owner)) {
    const { camera } = this;
    const pen = camera.begin();
    pen.beginPath();
    for (const star of this.stars.values()) {
      const from = camera.project(star.position);
      for (const gate of star.gates) {
        const to = camera.project(this.stars.get(gate)?.position ?? star.position);
        pen.moveTo(from.x, from.y);
        pen.lineTo(to.x, to.y);
      }
    }
    pen.strokeStyle = "#26324d";
    pen.stroke();
    const inSight = [...this.stars.values()].filter((star) =>
      camera.shows(camera.project(star.position), 10),
    );
    const radius = Math.max(1.2, Math.min(7, 50 / Math.sqrt(inSight.length)));
    for (const star of inSight) {
      const at = camera.project(star.position);
      pen.globalAlpha = 0.25;
      if (star.traffic?.fleets)
        camera.disc(at, radius * (1 + 0.6 * Math.sqrt(star.traffic.fleets)), paint(star));
      pen.globalAlpha = 1;
      camera.disc(at, radius, paint(star));
      if (star.traffic?.live) camera.ring(at, radius + 3, "#ffffff");
      if (star.claim.siege || star.claim.blockade) camera.label("×", { x: at.x + 8, y: at.y - 4 }, "#ff8a80");
      const isSelected = star.name === this.selected;
      if (isSelected) camera.ring(at, radius + 7, "#ffd479", 1.5);
      if (isSelected || inSight.length <= MAX_NAMED) {
        camera.label(star.name, { x: at.x, y: at.y - radius - 12 }, isSelected ? "#ffd479" : "#aab6cc");
      }
    }
  }
}
