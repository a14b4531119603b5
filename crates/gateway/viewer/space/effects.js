// Shots, beams, hits and explosions, each drawn for a moment after it has happened.

import { along, direction, distance } from "../camera.js";
import { sizeOf } from "./craft.js";

/** @typedef {import("../../client/index.js").Effect} Effect */
/** @typedef {import("../camera.js").Camera} Camera */
/** @typedef {import("../camera.js").Point} Point */
/** @typedef {import("./space.js").Thing} Thing */
/**
 * @typedef {object} Flash
 * @property {Effect} effect
 * @property {Point} position
 * @property {string} colour
 * @property {number} age
 * @property {number} lifetime
 * @property {{ angle: number, speed: number }[]} sparks
 */

/** @type {Record<string, number>} In seconds. A shot lasts until it has flown its range. */
const LIFETIMES = {
  beam: 0.07,
  hit: 0.35,
  death: 1.6,
  ping: 2,
  dock: 0.6,
  undock: 0.6,
  jump: 0.8,
  arrival: 0.8,
};
/** @type {Record<string, number>} */
const SPARK_COUNTS = { hit: 5, death: 36 };
/** A page that is hidden draws nothing, and keeps only this many. */
const MAX_FLASHES = 3000;
/** With more than this many, each is drawn more plainly. */
const MAX_DETAILED = 300;
const TRAIL_M = 26;

export class Effects {
  /** @type {Flash[]} */
  #flashes = [];

  clear() {
    this.#flashes = [];
  }

  /** @type {(effect: Effect, position: Point, colour: string) => void} */
  start(effect, position, colour) {
    if (this.#flashes.length >= MAX_FLASHES) return;
    const lifetime = effect.speed ? (effect.range ?? 0) / effect.speed : (LIFETIMES[effect.type] ?? 0);
    const spark = () => ({ angle: 2 * Math.PI * Math.random(), speed: 20 + 110 * Math.random() });
    const sparks = Array.from({ length: SPARK_COUNTS[effect.type] ?? 0 }, spark);
    this.#flashes.push({ effect, position, colour, age: 0, lifetime, sparks });
    if (effect.type === "hit") this.#stopShot(effect, position);
  }

  /** @type {(hit: Effect, position: Point) => void} Ends the shot that has most likely made a hit. */
  #stopShot(hit, position) {
    const isThere = (/** @type {Flash} */ flash) =>
      flash.effect.speed && flash.effect.ship === hit.by && distance(headOf(flash), position) < 2 * TRAIL_M;
    const shot = this.#flashes.length < MAX_DETAILED && this.#flashes.find(isThere);
    if (shot) shot.lifetime = 0;
  }

  /** @type {(camera: Camera, things: Map<string, Thing>, seconds: number) => void} */
  draw(camera, things, seconds) {
    const { pen } = camera;
    const isDetailed = this.#flashes.length < MAX_DETAILED;
    this.#flashes = this.#flashes.filter((flash) => flash.age < flash.lifetime);
    pen.globalCompositeOperation = "lighter";
    for (const flash of this.#flashes) {
      const { type, on, ship } = flash.effect;
      const share = flash.age / flash.lifetime;
      const victim = things.get(ship ?? "");
      pen.globalAlpha = type === "shot" || type === "beam" ? Math.min(1, 4 * (1 - share)) : 1 - share;
      if (type === "shot" || type === "beam") drawFire(camera, flash, isDetailed);
      else if (type === "hit" && on === "shield" && victim) drawShield(camera, flash, victim, things);
      else if (type === "hit" || type === "death") drawBurst(camera, flash, isDetailed);
      else drawRipple(camera, flash, share);
      flash.age += seconds;
    }
    pen.globalAlpha = 1;
    pen.globalCompositeOperation = "source-over";
  }
}

/** @param {Flash} shot */
const headOf = ({ effect, position, age }) =>
  along(position, effect.direction ?? 0, age * (effect.speed ?? 0));

/** @type {(camera: Camera, flash: Flash, isDetailed: boolean) => void} */
function drawFire(camera, flash, isDetailed) {
  const { effect, position, colour } = flash;
  const angle = effect.direction ?? 0;
  const head = effect.speed ? headOf(flash) : along(position, angle, effect.range ?? 0);
  const tail = effect.speed ? along(head, angle, -Math.min(TRAIL_M, distance(position, head))) : position;
  const from = camera.project(tail);
  const to = camera.project(head);
  if (isDetailed) {
    camera.pen.globalAlpha /= 2;
    camera.line(from, to, colour, 5);
    camera.pen.globalAlpha *= 2;
  }
  camera.line(from, to, isDetailed ? "#ffffff" : colour, 1.4);
}

/** @type {(camera: Camera, flash: Flash, victim: Thing, things: Map<string, Thing>) => void} */
function drawShield(camera, { effect, position }, victim, things) {
  const at = camera.project(victim.pose);
  const radius = 1.45 * sizeOf(camera, victim);
  const struck = direction(at, camera.project(things.get(effect.by ?? "")?.pose ?? position));
  camera.glow(at, 1.15 * radius, "transparent", "#4db8ff10", "#4db8ff30", "#7fd0ff60");
  camera.ring(at, radius, "#bfe8ff", 2.5, struck - 0.9, struck + 0.9);
}

/** @type {(camera: Camera, flash: Flash, isDetailed: boolean) => void} */
function drawBurst(camera, { effect, position, age, sparks }, isDetailed) {
  const at = camera.project(position);
  const scale = Math.max(0.25, camera.scale);
  const isDeath = effect.type === "death";
  const radius = scale * (isDeath ? 30 + 70 * Math.sqrt(age) : 12);
  if (!isDetailed) return camera.disc(at, radius / 3, "#ff9a4d");
  camera.glow(at, radius, "#ffffff", "#ffc46bcc", "#ff5a2f55");
  if (isDeath) camera.ring(at, scale * 190 * Math.sqrt(age), "#ffd9a866", 2);
  for (const { angle, speed } of sparks) {
    const flown = scale * speed * Math.sqrt(age);
    camera.line(along(at, angle, flown), along(at, angle, 1.15 * flown + 2), "#ffc46b", 1.3);
  }
}

/** @type {(camera: Camera, flash: Flash, share: number) => void} */
function drawRipple(camera, { effect, position }, share) {
  const radius = effect.range
    ? effect.range * Math.sqrt(share) * camera.scale
    : 8 + 60 * share * camera.scale;
  camera.ring(camera.project(position), radius, "#8fdcff", 2);
}
