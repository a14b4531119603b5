import { type Axes, type FlightModel, type ShipState } from "./flight.ts";
import { type Pose } from "./track.ts";
import type { AppliedControls } from "./wire.ts";
/** Runs ahead of the server's clock by just enough that controls come in time. */
declare class PilotClock {
    #private;
    /** The clock, less the time that has passed in the game. */
    offset: number;
    constructor(tick: number);
    get now(): number;
    /** The first report sets the clock, which until then was a guess. */
    noteNeeded(offset: number): void;
    advance(ticks: number): void;
}
export declare class Prediction {
    #private;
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
    constructor(tick: number, lead: number, state: ShipState, model: FlightModel);
    step(axes: Axes): void;
    /**
     * Flies the ship from where a view has it, with the controls that the view does not show yet.
     * Returns how many metres from the last prediction that ends.
     */
    flyAgain(tick: number, state: ShipState, applied: AppliedControls, nowSeconds: number): number;
    /** Where to show the ship: part of the way through the next tick, under the present input. */
    pose(axes: Axes, nowSeconds: number): Pose;
}
export {};
