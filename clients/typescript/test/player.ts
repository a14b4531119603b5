// Plays the steps of a recording. clients/conformance/README.md has their format.

import { readFileSync } from "node:fs";
import { Decoder, Pilot, Scene, turnBetween } from "../src/index.ts";

const TOLERANCE = 0.002;

export function read(name) {
  const text = readFileSync(new URL(`../../conformance/${name}.jsonl`, import.meta.url), "utf8");
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

function isClose(actual, expected) {
  if (typeof expected === "number") return Math.abs(actual - expected) <= TOLERANCE;
  if (!(expected instanceof Object && actual instanceof Object))
    return (actual ?? null) === (expected ?? null);
  return Object.keys({ ...actual, ...expected }).every((name) => isClose(actual[name], expected[name]));
}

export class Player {
  #given;
  scene = new Scene({
    onCreated: ({ id }) => this.#given.created.push(id),
    onChanged: ({ id }) => this.#given.changed.push(id),
    onRemoved: ({ id }) => this.#given.removed.push(id),
    onEffect: (effect) => this.#given.effects.push(effect),
  });

  constructor({ welcome, ship }) {
    this.decoder = new Decoder(welcome.tick_rate);
    this.pilot = new Pilot(ship, welcome);
  }

  /** Returns the name of what the step gives wrongly, if anything. */
  play({ frame, input, json, binary = [], gives = {} }) {
    this.#given = { created: [], changed: [], removed: [], effects: [] };
    if (frame !== undefined) this.#runFrame(frame, input);
    if (json) this.scene.apply(json);
    for (const hex of binary) {
      const view = this.decoder.read(Buffer.from(hex, "hex"));
      if (view) this.scene.apply(view);
    }
    return Object.keys(gives).find((name) => !this.#isRight(name, gives[name]));
  }

  #runFrame(seconds, { aim, groups, ...input }) {
    this.scene.followed = this.scene.get(this.pilot.ship);
    this.scene.advance(seconds);
    const whole = { ...input, aim: aim && { x: aim[0], y: aim[1] }, fire: groups ?? input.fire };
    this.#given.controls = this.pilot.fly(this.scene, whole, seconds);
    this.#given.shown_tick = this.scene.shownTick;
  }

  #isRight(name, expected) {
    if (name === "changed") return expected.every((id) => this.#given.changed.includes(id));
    if (name === "entities")
      return isClose(
        this.scene.objects().map((it) => it.entity),
        expected,
      );
    if (name !== "poses") return isClose(this.#given[name], expected);
    return Object.entries(expected).every(([id, [x, y, heading]]) => {
      const pose = this.scene.pose(this.scene.get(id));
      return isClose([pose.x, pose.y, turnBetween(pose.heading, heading)], [x, y, 0]);
    });
  }
}
