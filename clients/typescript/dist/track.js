// Where one object is at any moment, going by its last few motions.
/** A game that never advances its scene keeps this many motions of an object. */
const MAX_SAMPLES = 32;
/** An object flies on from its last motion for at most this long. */
const MAX_EXTRAPOLATION_S = 10;
/** A correction shrinks by a factor of e in this time. */
const SMOOTHING_S = 0.1;
/** A larger correction than this is a jump, and is not smoothed. */
const MAX_SMOOTHED_M = 100;
/** The turn from one heading to another, the short way. A positive turn is to the left. */
export function turnBetween(from, to) {
    const turn = (to - from + Math.PI) % (2 * Math.PI);
    return turn < 0 ? turn + Math.PI : turn - Math.PI;
}
export function clamp(value, least, most) {
    return Math.min(Math.max(value, least), most);
}
/** Where something in an orbit is, at a time on the zone's clock. */
export function orbitPose([radius, period, phase], seconds) {
    const angle = 2 * Math.PI * (seconds / period + phase);
    return { x: radius * Math.cos(angle), y: radius * Math.sin(angle), heading: 0 };
}
/** The difference between where an object is shown and where it is now known to be. It fades. */
export class Correction {
    #offset = { x: 0, y: 0, heading: 0 };
    #madeAt = 0;
    /** Hides that an object which was thought to be at `before` is at `after`. */
    add(before, after, now) {
        const shown = this.apply(before, now);
        const x = shown.x - after.x;
        const y = shown.y - after.y;
        const isJump = x * x + y * y > MAX_SMOOTHED_M * MAX_SMOOTHED_M;
        const heading = turnBetween(after.heading, shown.heading);
        this.#offset = isJump ? { x: 0, y: 0, heading: 0 } : { x, y, heading };
        this.#madeAt = now;
    }
    apply({ x, y, heading }, now) {
        const share = Math.exp((this.#madeAt - now) / SMOOTHING_S);
        const offset = this.#offset;
        return { x: x + offset.x * share, y: y + offset.y * share, heading: heading + offset.heading * share };
    }
}
export class Track {
    /** Each `motion` with its time on the zone's clock, oldest first. */
    #samples;
    #correction = new Correction();
    constructor(seconds, motion) {
        this.#samples = [{ seconds, motion }];
    }
    /** `shown` is the time on the zone's clock that is shown, and `now` the game's time. */
    push(seconds, motion, shown, now) {
        const samples = this.#samples;
        const lastSeconds = samples[samples.length - 1].seconds;
        // Usually the shown time lies among the earlier motions, so that this one moves nothing yet.
        const before = shown <= lastSeconds && lastSeconds < seconds ? undefined : this.#exactlyAt(shown);
        while (samples.length > 0 && samples[samples.length - 1].seconds >= seconds)
            samples.pop();
        samples.push({ seconds, motion });
        while (samples.length > MAX_SAMPLES || (samples.length > 1 && samples[1].seconds <= shown)) {
            samples.shift();
        }
        if (before)
            this.#correction.add(before, this.#exactlyAt(shown), now);
    }
    at(shown, now) {
        return this.#correction.apply(this.#exactlyAt(shown), now);
    }
    #exactlyAt(seconds) {
        const samples = this.#samples;
        let next = 0;
        while (next < samples.length && samples[next].seconds <= seconds)
            next += 1;
        const from = samples[Math.max(0, next - 1)];
        const x = from.motion[0];
        const y = from.motion[1];
        const heading = from.motion[4];
        if (next === 0 || next === samples.length) {
            const flown = clamp(seconds - from.seconds, -MAX_EXTRAPOLATION_S, MAX_EXTRAPOLATION_S);
            return { x: x + from.motion[2] * flown, y: y + from.motion[3] * flown, heading };
        }
        const to = samples[next];
        const share = (seconds - from.seconds) / (to.seconds - from.seconds);
        return {
            x: x + (to.motion[0] - x) * share,
            y: y + (to.motion[1] - y) * share,
            heading: heading + turnBetween(heading, to.motion[4]) * share,
        };
    }
}
