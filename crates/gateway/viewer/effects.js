// Shots, beams, hits and the like, each drawn for a moment after it has happened.

/** @typedef {import("./line.js").Json} Json */
/** @typedef {import("./camera.js").Camera} Camera */

/** @type {Record<string, string>} */
const HIT_COLOURS = { shield: "#7fd0ff", armour: "#ffd479", hull: "#ff5a5f" };
/** @type {Record<string, number>} In seconds. A shot lasts until it has flown its range. */
const LIFETIMES = {
  beam: 0.08,
  hit: 0.25,
  death: 1,
  ping: 2,
  dock: 0.6,
  undock: 0.6,
  jump: 0.6,
  arrival: 0.6,
};
/** A page that is hidden draws nothing, and keeps only this many. */
const MAX_EFFECTS = 5000;
const TRAIL_S = 0.03;

export class Effects {
  /** @type {{ effect: Json, began: number }[]} `began` is on the zone's clock. */
  #shown = [];

  /** @type {(view: Json, tickRate: number) => void} */
  take = (view, tickRate) => {
    if (view.snapshot) this.#shown = [];
    for (const effect of view.effects ?? []) {
      this.#shown.push({
        effect,
        began: view.seconds - (view.tick - effect.tick) / tickRate / view.dilation,
      });
    }
    this.#shown.splice(0, this.#shown.length - MAX_EFFECTS);
  };

  /** @type {(camera: Camera, seconds: number) => void} */
  draw = (camera, seconds) => {
    /** @param {Json} effect */
    const lifetime = (effect) => (effect.speed ? effect.range / effect.speed : (LIFETIMES[effect.type] ?? 0));
    this.#shown = this.#shown.filter((it) => seconds - it.began < lifetime(it.effect));
    for (const { effect, began } of this.#shown) {
      const age = Math.max(0, seconds - began);
      camera.pen.globalAlpha = 1 - age / lifetime(effect);
      drawEffect(camera, effect, age);
    }
    camera.pen.globalAlpha = 1;
  };
}

/** @type {(camera: Camera, effect: Json, age: number) => void} */
function drawEffect(camera, { type, position, direction, speed, range, on }, age) {
  const at = camera.project(position);
  /** @param {number} metres */
  const along = (metres) =>
    camera.project([position[0] + metres * Math.cos(direction), position[1] + metres * Math.sin(direction)]);
  if (type === "shot") camera.line(along(Math.max(0, age - TRAIL_S) * speed), along(age * speed), "#fff3c4");
  else if (type === "beam") camera.line(at, along(range), "#8affc1");
  else if (type === "hit") camera.disc(at, 2.5, HIT_COLOURS[on] ?? "#fff");
  else if (type === "death") camera.disc(at, 4 + 40 * age * Math.max(0.4, camera.scale), "#ff9a4d");
  else if (type === "ping") camera.disc(at, range * Math.sqrt(age / 2) * camera.scale, "#5fd4f0", true);
  else camera.disc(at, 4 + 20 * age, "#5fd4f0", true);
}
