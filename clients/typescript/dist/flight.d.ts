import { type Pose } from "./track.ts";
import type { Handling, Well } from "./wire.ts";
/** The controls forward, left and turn. */
export type Axes = [number, number, number];
export interface ShipState extends Pose {
    velocityX: number;
    velocityY: number;
    /** The time on the zone's clock. */
    seconds: number;
}
/** What a ship's flight depends on, besides its controls. */
export interface FlightModel {
    handling: Handling;
    wells: {
        orbit: number[];
        well: Well;
    }[];
    /** The zone's time in one tick. */
    stepSeconds: number;
}
export declare function step(model: FlightModel, state: ShipState, axes: Axes): ShipState;
