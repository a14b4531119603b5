// Flies a player's own ship ahead of the server: prediction, reconciliation and smoothing.

import type { Axes, FlightModel } from "./flight.ts";
import { Prediction } from "./prediction.ts";
import type { Scene } from "./scene.ts";
import { clamp } from "./track.ts";
import type { Controls, Entity, Triggers, Welcome } from "./wire.ts";

/** The clock begins this many ticks ahead of the first view. */
const FIRST_LEAD = 3;
/** With no view for this long, the galaxy has paused, and the ship waits for it. */
const MAX_AHEAD_S = 1.5;

/** What the player does with the controls during one frame. What is left out is at rest. */
export interface PilotInput {
  /** The thrust along the nose, from -1 to 1. */
  forward?: number;
  /** The thrust to the left, from -1 to 1. */
  left?: number;
  /** The turn to the left, from -1 to 1. */
  turn?: number;
  /** The point to aim at, counted from the scene's origin as a pose is. */
  aim?: { x: number; y: number };
  /** Whether all triggers are held, or the weapon groups whose triggers are. */
  fire?: Triggers;
}

/** Rounds as the server does. What is not a number counts as 0. */
function inHundredths(value: number): number {
  return (Math.sign(value) * Math.round(Math.abs(value) * 100)) / 100 || 0;
}

/**
 * Turns a player's input into controls, and shows the ship where those controls will take it.
 *
 * The ship's pose in the scene answers the input in the same frame. When a view shows the ship
 * somewhere else, the pilot flies it again from there, and fades the difference out.
 */
export class Pilot {
  readonly ship: string;
  /** If a view came before the last frame, how many metres it moved the predicted ship. */
  correction?: number;
  readonly #tickRate: number;
  readonly #maxRewind: number;
  /** There is none while the ship is not flying. */
  #prediction?: Prediction;
  /** The triggers that were held since the last controls, so that no tap is lost. */
  #tapped: Triggers = false;

  /** The scene must be given the views of the ship's surroundings. */
  constructor(ship: string, welcome: Welcome) {
    this.ship = ship;
    this.#tickRate = Math.max(1, welcome.tick_rate);
    this.#maxRewind = welcome.max_rewind ?? 0;
  }

  /** The tick at which the ship is shown, with its fraction, if the ship is flying. */
  get tick(): number | undefined {
    return this.#prediction?.clock.now;
  }

  /**
   * Runs one frame, `seconds` after the last, and returns the controls to give to `Client.controls`.
   * Call it after `Scene.advance`.
   */
  fly(scene: Scene, input: PilotInput, seconds: number): Controls[] {
    const object = scene.get(this.ship);
    const axis = (value = 0) => inHundredths(clamp(value, -1, 1));
    const axes: Axes = [axis(input.forward), axis(input.left), axis(input.turn)];
    this.correction = undefined;
    this.#reconcile(scene, object?.entity);
    const controls = this.#advance(scene, input, axes, seconds);
    const prediction = this.#prediction;
    // The server judges a shot against no older a picture than this.
    scene.playback.earliestTick = prediction && prediction.clock.now - this.#maxRewind;
    if (object) {
      const isFree = !object.entity.status?.under_orders && !object.entity.handling?.towed;
      if (prediction && isFree) scene.predicted.set(object, prediction.pose(axes, scene.playback.now));
      else scene.predicted.delete(object);
    }
    return controls;
  }

  #isWaiting(prediction: Prediction): boolean {
    return prediction.clock.now > prediction.seen + MAX_AHEAD_S * this.#tickRate;
  }

  /** Takes on the latest view, if it is new. */
  #reconcile(scene: Scene, ship: Entity | undefined): void {
    const view = scene.playback.latest;
    if (!view || !ship?.motion || !ship.handling || !ship.controls) {
      this.#prediction = undefined;
      return;
    }
    const last = this.#prediction;
    if (last?.seen === view.tick) return;
    const wells: FlightModel["wells"] = [];
    for (const { entity } of scene.objects()) {
      if (entity.well && entity.orbit) wells.push({ orbit: entity.orbit, well: entity.well });
    }
    const model = { handling: ship.handling, wells, stepSeconds: 1 / this.#tickRate / view.dilation };
    const [x, y, velocityX, velocityY, heading] = ship.motion;
    const state = { x, y, velocityX, velocityY, heading, seconds: view.seconds };
    if (last && last.seen <= view.tick && view.tick <= last.nextTick && !this.#isWaiting(last)) {
      last.model = model;
      this.correction = last.flyAgain(view.tick, state, ship.controls, scene.playback.now);
    } else {
      this.#prediction = new Prediction(view.tick, Math.max(last?.lead ?? 0, FIRST_LEAD), state, model);
    }
  }

  /** Moves the clock on, and makes the controls of each tick that has ended on it. */
  #advance(scene: Scene, input: PilotInput, axes: Axes, seconds: number): Controls[] {
    const prediction = this.#prediction;
    if (!prediction || this.#isWaiting(prediction)) {
      this.#tapped = false;
      return [];
    }
    const held = (Array.isArray(input.fire) && input.fire.length === 0 ? false : input.fire) ?? false;
    this.#tapped = held || this.#tapped;
    const ticks = (seconds * scene.playback.rate) / prediction.model.stepSeconds;
    prediction.clock.advance(Math.min(ticks, MAX_AHEAD_S * this.#tickRate));
    // A garbled report of lateness could put the clock years ahead.
    if (prediction.clock.now - prediction.nextTick > 10 * MAX_AHEAD_S * this.#tickRate) {
      this.#prediction = undefined;
      return [];
    }
    const [forward, left, turn] = axes;
    const seen = Math.max(0, Math.round(scene.shownTick));
    const all: Controls[] = [];
    while (prediction.nextTick + 1 <= prediction.clock.now) {
      const fire = this.#tapped || held;
      const controls: Controls = {
        ship: this.ship,
        forward,
        left,
        turn,
        fire,
        tick: prediction.nextTick,
        seen,
      };
      if (input.aim) {
        const x = input.aim.x + scene.origin.x - prediction.state.x;
        const y = input.aim.y + scene.origin.y - prediction.state.y;
        if (Number.isFinite(x + y)) controls.aim = [inHundredths(x), inHundredths(y)];
      }
      all.push(controls);
      this.#tapped = false;
      prediction.step(axes);
    }
    // At a high speed, or after a long frame, the first and the last say all that matters.
    all.splice(1, all.length - 2);
    return all;
  }
}
