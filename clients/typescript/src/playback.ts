// Chooses which moment of the zone to show.
//
// That moment trails the latest view by just enough that the next view has nearly always come
// before it is needed. So the delay follows the network's jitter.

import { clamp } from "./track.ts";

/** The delay follows this many of the last views. */
const WINDOW = 128;
/** This share of the views may come too late. */
const LATE_SHARE = 0.05;
/** The shown time runs at most this share too fast or too slow, to reach its delay. */
const MAX_SLEW = 0.1;
/** From further off than this, the shown time jumps. */
const MAX_DRIFT_S = 0.25;
/** The shown time runs at most this far beyond the latest view. */
const MAX_EXTRAPOLATION_S = 0.25;
/** After this long without a view, the zone has paused, and its latest view is shown as it is. */
const PAUSE_S = 1;
/** The zone's rate is measured over at least this time. */
const MIN_SPAN_S = 1;
/** A smaller difference of rate is more likely jitter than a change of the galaxy's speed. */
const NOTABLE_SHARE = 0.15;

export interface Arrival {
  /** The game's time when the view came. */
  at: number;
  /** The zone's clock. */
  seconds: number;
  tick: number;
  dilation: number;
}

export class Playback {
  /** The game's time. Until it first passes, the latest view is shown as it is. */
  now = 0;
  /** The time on the zone's clock that is shown. */
  shown = 0;
  /** The shown time is kept from falling behind this tick. */
  earliestTick?: number;
  /** The last views, oldest first. */
  #arrivals: Arrival[] = [];

  get latest(): Arrival | undefined {
    return this.#arrivals.at(-1);
  }

  noteView(seconds: number, tick: number, dilation: number, isSnapshot: boolean): void {
    const last = isSnapshot ? undefined : this.latest;
    // Another subscription to the zone may have brought this view, or a later one, already.
    if (last && last.tick > tick) return;
    const followsOn =
      last && this.now > 0 && last.seconds <= seconds && last.dilation === dilation && !this.#isStale(last);
    if (!followsOn) {
      this.#arrivals = [];
      this.shown = seconds;
    } else if (last.seconds === seconds) {
      return;
    }
    if (this.#arrivals.length === WINDOW) this.#arrivals.shift();
    this.#arrivals.push({ at: this.now, seconds, tick, dilation });
  }

  #isStale(arrival: Arrival): boolean {
    return this.now - arrival.at >= PAUSE_S;
  }

  /** The zone's seconds in one of the game's. */
  get rate(): number {
    const last = this.latest;
    if (!last) return 1;
    const first = this.#arrivals[0];
    const usual = 1 / last.dilation;
    if (last.at - first.at < MIN_SPAN_S) return usual;
    const measured = (last.seconds - first.seconds) / (last.at - first.at);
    return Math.abs(measured / usual - 1) > NOTABLE_SHARE ? measured : usual;
  }

  get shownTick(): number {
    const last = this.latest;
    return last ? last.tick + (this.shown - last.seconds) * this.#ticksPerZoneSecond(last) : 0;
  }

  /** Returns 0 while that is unknown. */
  #ticksPerZoneSecond(last: Arrival): number {
    const first = this.#arrivals[0];
    return last.tick > first.tick ? (last.tick - first.tick) / (last.seconds - first.seconds) : 0;
  }

  advance(frameSeconds: number): void {
    this.now += frameSeconds;
    const last = this.latest;
    if (!last) return;
    if (this.#arrivals.length < 2 || this.#isStale(last)) {
      this.shown = last.seconds;
      return;
    }
    const { rate } = this;
    const step = frameSeconds * rate;
    const drift = this.#wanted(last, rate) - (this.shown + step);
    const isFarOff = Math.abs(drift) > MAX_DRIFT_S * rate;
    this.shown += step + (isFarOff ? drift : clamp(drift, -MAX_SLEW * step, MAX_SLEW * step));
    this.shown = Math.min(this.shown, last.seconds + MAX_EXTRAPOLATION_S * rate);
  }

  /** The latest time to show at which few of the last views would have come too late. */
  #wanted(last: Arrival, rate: number): number {
    const arrivals = this.#arrivals;
    // A view is needed once the shown time has reached the view before it.
    const limits = new Float64Array(arrivals.length - 1).map(
      (_, place) => arrivals[place].seconds + (this.now - arrivals[place + 1].at) * rate,
    );
    const buffered = limits.sort()[Math.floor(limits.length * LATE_SHARE)];
    const ticksPerSecond = this.#ticksPerZoneSecond(last);
    if (this.earliestTick === undefined || ticksPerSecond === 0) return buffered;
    return Math.max(buffered, last.seconds + (this.earliestTick - last.tick) / ticksPerSecond);
  }
}
