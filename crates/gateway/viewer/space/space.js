// The inside of one system, as the console and the game both draw it.

import { Scene } from "../../client/index.js";
import { along, direction } from "../camera.js";
import { drawHealth, drawShip, drawStation, sizeOf } from "./craft.js";
import { Effects } from "./effects.js";
import { SCENERY } from "./scenery.js";
import { drawStars, nebulaOf } from "./sky.js";

/** @typedef {import("../../client/index.js").Effect} Effect */
/** @typedef {import("../../client/index.js").Entity} Entity */
/** @typedef {import("../camera.js").Camera} Camera */
/**
 * @typedef {object} Thing Something in space, where it is in this frame.
 * @property {string} id
 * @property {Entity} entity
 * @property {import("../../client/index.js").Look} look
 * @property {import("../../client/index.js").Pose} pose
 * @property {number} sunward The angle on the screen from which it is lit.
 */
/**
 * @typedef {object} Style How ships and stations are told apart.
 * @property {(entity: Entity) => string} colourOf
 * @property {(entity: Entity) => string | null | undefined} labelOf
 */

const STAR = { x: 0, y: 0 };
/** At this speed, the flame of another's ship is drawn at its full length. */
const FULL_FLAME_M_S = 60;

export class Space {
  /** Its origin stays at the star, since a canvas is drawn from 64-bit numbers. */
  scene = new Scene({ onEffect: (effect) => this.#start(effect) });
  /** @type {Map<string, Thing>} */
  things = new Map();
  #effects = new Effects();
  #seconds = 0;
  #zone = "";
  #frameSeconds = 0;
  /** @type {Style} */
  #style;

  /**
   * @param {Camera} camera
   * @param {Style} style
   */
  constructor(camera, style) {
    this.camera = camera;
    this.#style = style;
  }

  /** @param {string} zone */
  enter(zone) {
    if (zone === this.#zone) return;
    this.#zone = zone;
    this.#effects.clear();
    this.camera.canvas.style.background = `url(${nebulaOf(zone)}) center / cover`;
  }

  /** @param {number} seconds */
  advance(seconds) {
    this.#seconds += seconds;
    this.#frameSeconds = seconds;
    this.scene.advance(seconds);
  }

  /** Takes this frame's poses from the scene. */
  locateThings() {
    this.things = new Map();
    for (const object of this.scene.objects()) {
      const { id, entity } = object;
      const pose = this.scene.pose(object);
      if (!entity.look || !pose) continue;
      this.things.set(id, { id, entity, look: entity.look, pose, sunward: -direction(pose, STAR) });
    }
  }

  /** @param {Effect} effect */
  #start(effect) {
    const ship = this.things.get(effect.ship ?? "");
    const [x, y] = effect.position;
    let position = { x, y };
    // The pilot's ship is drawn ahead of the tick that is shown, so its effects must come to it.
    if (ship?.entity.controls)
      position = along(ship.pose, effect.direction ?? 0, effect.range ? ship.look.radius : 0);
    this.#effects.start(effect, position, ship ? this.#style.colourOf(ship.entity) : "#ff9a4d");
  }

  /** @param {(thing: Thing) => number | undefined} [thrustOf] */
  draw(thrustOf) {
    const { camera } = this;
    camera.begin();
    drawStars(camera);
    const craft = [];
    for (const thing of this.things.values()) {
      const { kind, radius } = thing.look;
      const at = camera.project(thing.pose);
      if (kind === "planet")
        camera.ring(camera.project(STAR), Math.hypot(thing.pose.x, thing.pose.y) * camera.scale, "#8fb4ff14");
      if (!camera.shows(at, 100 + 5 * radius * camera.scale)) continue;
      if (kind === "station") craft.unshift(thing);
      else if (kind === "ship") craft.push(thing);
      else SCENERY.get(kind)?.(camera, thing, at, this.#seconds);
    }
    for (const thing of craft) this.#drawCraft(thing, thrustOf?.(thing) ?? guessThrust(thing));
    this.#effects.draw(camera, this.things, this.#frameSeconds);
  }

  /** @type {(thing: Thing, thrust: number) => void} */
  #drawCraft(thing, thrust) {
    const { camera } = this;
    const { entity, look, pose } = thing;
    const at = camera.project(pose);
    const colour = this.#style.colourOf(entity);
    if (look.kind === "station") drawStation(camera, thing, at, colour, this.#seconds);
    else drawShip(camera, thing, at, colour, thrust);
    if ((entity.health?.hull ?? 1) < 1) drawHealth(camera, thing, at, colour);
    const label = this.#style.labelOf(entity);
    if (label) camera.label(label, { x: at.x, y: at.y - 1.35 * sizeOf(camera, thing) - 8 }, colour);
  }
}

/** @type {(thing: Thing) => number} A view does not tell another ship's throttle. */
function guessThrust({ entity, pose }) {
  const [, , velocityX, velocityY] = entity.motion ?? [0, 0, 0, 0];
  const ahead = velocityX * Math.cos(pose.heading) + velocityY * Math.sin(pose.heading);
  return Math.min(1, ahead / FULL_FLAME_M_S);
}
