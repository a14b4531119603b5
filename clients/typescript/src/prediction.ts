// One unbroken flight of the player's ship ahead of the server. All times here are in ticks.

import { type Axes, type FlightModel, type ShipState, step } from "./flight.ts";
import { Correction, clamp, type Pose } from "./track.ts";
import type { AppliedControls } from "./wire.ts";

/** The lead follows this many of the last controls that the zone has reported on. */
const WINDOW = 90;
/** This share of the controls may come late. */
const LATE_SHARE = 0.05;
/** The clock runs at most this share too fast or too slow, to reach the lead that it should have. */
const MAX_SLEW = 0.1;
/** Controls are remembered for this long after their tick, until the zone reports on them. */
const KEPT_TICKS = 256;

/** Runs ahead of the server's clock by just enough that controls come in time. */
class PilotClock {
  #elapsed = 0;
  /** The clock, less the time that has passed in the game. */
  offset: number;
  /** For each of the last controls, the offset with which they would have come just in time. */
  readonly #needed: number[] = [];

  constructor(tick: number) {
    this.offset = tick;
  }

  get now(): number {
    return this.#elapsed + this.offset;
  }

  /** The first report sets the clock, which until then was a guess. */
  noteNeeded(offset: number): void {
    if (this.#needed.length === 0) this.offset = Math.max(this.offset, offset);
    if (this.#needed.length === WINDOW) this.#needed.shift();
    this.#needed.push(offset);
  }

  advance(ticks: number): void {
    this.#elapsed += ticks;
    if (this.#needed.length === 0) return;
    const descending = this.#needed.toSorted((first, second) => second - first);
    const wanted = descending[Math.floor(descending.length * LATE_SHARE)];
    this.offset += clamp(wanted - this.offset, -MAX_SLEW * ticks, MAX_SLEW * ticks);
  }
}

export class Prediction {
  readonly clock: PilotClock;
  model: FlightModel;
  /** The tick of the last view. */
  seen: number;
  /** How far the clock was ahead of that view when it came. */
  lead: number;
  /** The first tick for which no controls have been sent. */
  nextTick: number;
  /** The ship as `nextTick` begins. */
  state: ShipState;
  /** The tick of the last controls that the zone has reported on. */
  #reported?: number;
  /** The controls that were sent for the last ticks, oldest first. */
  #sent: { tick: number; axes: Axes; clockOffset: number }[] = [];
  readonly #correction = new Correction();

  constructor(tick: number, lead: number, state: ShipState, model: FlightModel) {
    this.clock = new PilotClock(tick + lead);
    this.model = model;
    this.seen = tick;
    this.lead = lead;
    this.nextTick = tick;
    this.state = state;
  }

  step(axes: Axes): void {
    // Controls that only catch up with the clock count as sent by a clock that much slower.
    const backlog = Math.floor(this.clock.now - (this.nextTick + 1));
    this.#sent.push({ tick: this.nextTick, axes, clockOffset: this.clock.offset - backlog });
    this.state = step(this.model, this.state, axes);
    this.nextTick += 1;
  }

  /**
   * Flies the ship from where a view has it, with the controls that the view does not show yet.
   * Returns how many metres from the last prediction that ends.
   */
  flyAgain(tick: number, state: ShipState, applied: AppliedControls, nowSeconds: number): number {
    if (applied.tick != null && applied.arrived != null && applied.tick !== this.#reported) {
      this.#reported = applied.tick;
      const sent = this.#sent.find((it) => it.tick === applied.tick);
      if (sent) this.clock.noteNeeded(sent.clockOffset + (applied.arrived - applied.tick));
    }
    this.seen = tick;
    this.lead = this.clock.now - tick;
    this.#sent = this.#sent.filter((it) => it.tick + KEPT_TICKS >= tick);
    const before = this.state;
    this.state = state;
    for (const sent of this.#sent) {
      if (sent.tick >= tick) this.state = step(this.model, this.state, sent.axes);
    }
    this.#correction.add(before, this.state, nowSeconds);
    return Math.hypot(before.x - this.state.x, before.y - this.state.y);
  }

  /** Where to show the ship: part of the way through the next tick, under the present input. */
  pose(axes: Axes, nowSeconds: number): Pose {
    const share = clamp(this.clock.now - this.nextTick, 0, 1);
    const from = this.state;
    const to = step(this.model, from, axes);
    const between = {
      x: from.x + (to.x - from.x) * share,
      y: from.y + (to.y - from.y) * share,
      heading: from.heading + (to.heading - from.heading) * share,
    };
    return this.#correction.apply(between, nowSeconds);
  }
}
