// Flies the ship from the keyboard and the mouse, ahead of the server.

import { Pilot, turnBetween } from "../../client/index.js";
import { direction, distance } from "../camera.js";
import { complain } from "../dom.js";

/** @typedef {import("../camera.js").Point} Point */
/** @typedef {import("../space/space.js").Thing} Thing */
/** @typedef {import("./player.js").Player} Player */

/** @type {Record<string, string>} */
const ALIASES = { ArrowUp: "KeyW", ArrowDown: "KeyS" };
const FLIGHT_KEYS = /^(Key[WSAD]|Arrow(Left|Right)|Space)$/;
/** The ship tries to face the mouse within this time. */
const TURN_RESPONSE_S = 0.12;
/** A hostile ship within this range is targeted, if no other is. */
const AUTO_TARGET_M = 800;
/** A tractor is on while loose cargo is within this range. */
const TRACTOR_M = 150;
/** The target and the tractor are put right at most this often. */
const UPKEEP_S = 0.5;

export class Helm {
  /** @type {import("../../client/index.js").PilotInput} */
  input = {};
  /** The id of the ship that is marked, which the server may not have heard of yet. */
  target = "";
  /** @type {Set<string>} */
  #held = new Set();
  /** @type {Set<string>} What was pressed since the last frame, so that no tap is lost. */
  #tapped = new Set();
  /** @type {Point | undefined} The mouse, while it is over space and steers. */
  #mouse;
  /** Turning would end an order, so the mouse does not steer from when one is given until a key is pressed. */
  #isHandsOff = false;
  /** @type {Pilot | undefined} */
  #pilot;
  #sinceUpkeep = 0;
  /** Whether an action of the upkeep has no result yet, so that none pile up while the galaxy is paused. */
  #isActing = false;
  /** @type {Player} */
  #player;

  /**
   * @param {Player} player
   * @param {(code: string) => unknown} onKey It is given each key that does not fly the ship.
   */
  constructor(player, onKey) {
    this.#player = player;
    const { canvas } = player.space.camera;
    canvas.onpointermove = ({ offsetX, offsetY }) => {
      this.#mouse = { x: offsetX, y: offsetY };
    };
    canvas.onpointerleave = () => {
      this.#mouse = undefined;
    };
    canvas.onpointerdown = ({ button }) => button === 0 && this.#press("Space");
    canvas.oncontextmenu = () => false;
    window.onpointerup = () => this.#held.delete("Space");
    window.onkeyup = ({ code }) => this.#held.delete(ALIASES[code] ?? code);
    window.onblur = () => this.#letGo();
    window.onkeydown = (event) => {
      const code = ALIASES[event.code] ?? event.code;
      if (event.target instanceof HTMLInputElement && code !== "Escape") return;
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (FLIGHT_KEYS.test(code) && !(code === "Space" && event.target instanceof HTMLButtonElement)) {
        event.preventDefault();
        this.#press(code);
      } else if (!event.repeat) {
        Promise.resolve(onKey(code)).catch(complain);
      }
    };
  }

  /** @param {string} code */
  #press(code) {
    this.#held.add(code);
    this.#tapped.add(code);
    if (code !== "Space") this.#isHandsOff = false;
    if (code.startsWith("Arrow")) this.#mouse = undefined;
  }

  /** A hidden page has no frames, so nothing else would stop the ship. */
  #letGo() {
    this.#held.clear();
    this.#mouse = undefined;
    const { client, ship } = this.#player;
    if (ship) client.controls({ ship, forward: 0, left: 0, turn: 0, fire: false });
  }

  /** Leaves the ship to an order. */
  handOver() {
    this.#isHandsOff = true;
  }

  /** @param {number} seconds */
  fly(seconds) {
    const { client, ship, space, entity } = this.#player;
    if (!ship) return;
    if (this.#pilot?.ship !== ship) this.#pilot = new Pilot(ship, client.welcome);
    if (entity?.status?.docked_at) this.#isHandsOff = false;
    this.input = this.#readInput(space.things.get(ship));
    this.#tapped.clear();
    for (const controls of this.#pilot.fly(space.scene, this.input, seconds)) client.controls(controls);
    this.#sinceUpkeep += seconds;
    if (this.#sinceUpkeep > UPKEEP_S && entity?.motion) {
      this.#sinceUpkeep = 0;
      this.#keepTarget();
      this.#workTractor();
    }
  }

  /** @type {(own: Thing | undefined) => import("../../client/index.js").PilotInput} */
  #readInput(own) {
    /** @param {string} code */
    const isOn = (code) => this.#held.has(code) || this.#tapped.has(code);
    /** @type {(more: string, less: string) => number} */
    const axis = (more, less) => Number(isOn(more)) - Number(isOn(less));
    const input = {
      forward: axis("KeyW", "KeyS"),
      left: axis("KeyA", "KeyD"),
      turn: axis("ArrowLeft", "ArrowRight"),
      fire: isOn("Space"),
    };
    if (!own) return input;
    const { x, y, heading } = own.pose;
    // Without the mouse, the guns point along the nose.
    if (!this.#mouse)
      return { ...input, aim: { x: x + 400 * Math.cos(heading), y: y + 400 * Math.sin(heading) } };
    const aim = this.#player.space.camera.unproject(this.#mouse);
    if (!this.#isHandsOff && !own.entity.status?.under_orders) {
      const thrusters = own.entity.handling?.thrusters ?? [];
      const fullRate = thrusters.reduce((sum, it) => sum + Math.max(0, it.response[2]) * it.output[2], 0);
      input.turn = turnBetween(heading, direction(own.pose, aim)) / (TURN_RESPONSE_S * fullRate);
    }
    return { ...input, aim };
  }

  /** @type {(isWanted: (thing: Thing) => unknown) => { thing: Thing, away: number }[]} Nearest first. */
  nearby(isWanted) {
    const { things, camera } = this.#player.space;
    const from = things.get(this.#player.ship)?.pose ?? camera.centre;
    const wanted = [...things.values()].filter((thing) => thing.id !== this.#player.ship && isWanted(thing));
    return wanted
      .map((thing) => ({ thing, away: distance(from, thing.pose) }))
      .sort((a, b) => a.away - b.away);
  }

  /** Marks the next contact. Hostile ones come first. */
  targetNext() {
    const withStance = (/** @type {string} */ stance) =>
      this.nearby(({ entity }) => entity.stance === stance);
    const ids = [...withStance("hostile"), ...withStance("contact")].map(({ thing }) => thing.id);
    this.target = ids[(ids.indexOf(this.target) + 1) % ids.length] ?? "";
  }

  #keepTarget() {
    const { space, entity } = this.#player;
    if (!space.things.has(this.target)) {
      const nearest = this.nearby((thing) => thing.entity.stance === "hostile").at(0);
      this.target = nearest && nearest.away < AUTO_TARGET_M ? nearest.thing.id : "";
    }
    if (entity?.status?.target !== this.target && entity?.sensors?.contacts.includes(this.target)) {
      this.#tryTo({ type: "target", contact: this.target });
    }
  }

  #workTractor() {
    const isWanted = (this.nearby(({ look }) => look.kind === "cargo").at(0)?.away ?? Infinity) < TRACTOR_M;
    for (const { id, action } of this.#player.entity?.actions ?? []) {
      if (action.type === "switch" && id.includes("tractor") && action.on !== isWanted) {
        this.#tryTo({ ...action, on: isWanted });
      }
    }
  }

  /** @param {import("../../client/index.js").Action} action One that fails is tried again at the next upkeep. */
  #tryTo(action) {
    if (!this.#isActing) {
      this.#isActing = true;
      const done = () => {
        this.#isActing = false;
      };
      this.#player.act(action).then(done, done);
    }
  }
}
