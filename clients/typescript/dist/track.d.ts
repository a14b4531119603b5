/** A position in metres, and a heading in radians from the x axis. */
export interface Pose {
    x: number;
    y: number;
    heading: number;
}
/** The turn from one heading to another, the short way. A positive turn is to the left. */
export declare function turnBetween(from: number, to: number): number;
export declare function clamp(value: number, least: number, most: number): number;
/** Where something in an orbit is, at a time on the zone's clock. */
export declare function orbitPose([radius, period, phase]: number[], seconds: number): Pose;
/** The difference between where an object is shown and where it is now known to be. It fades. */
export declare class Correction {
    #private;
    /** Hides that an object which was thought to be at `before` is at `after`. */
    add(before: Pose, after: Pose, now: number): void;
    apply({ x, y, heading }: Pose, now: number): Pose;
}
export declare class Track {
    #private;
    constructor(seconds: number, motion: number[]);
    /** `shown` is the time on the zone's clock that is shown, and `now` the game's time. */
    push(seconds: number, motion: number[], shown: number, now: number): void;
    at(shown: number, now: number): Pose;
}
