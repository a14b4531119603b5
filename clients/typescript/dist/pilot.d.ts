import type { Scene } from "./scene.ts";
import type { Controls, Triggers, Welcome } from "./wire.ts";
/** What the player does with the controls during one frame. What is left out is at rest. */
export interface PilotInput {
    /** The thrust along the nose, from -1 to 1. */
    forward?: number;
    /** The thrust to the left, from -1 to 1. */
    left?: number;
    /** The turn to the left, from -1 to 1. */
    turn?: number;
    /** The point to aim at, counted from the scene's origin as a pose is. */
    aim?: {
        x: number;
        y: number;
    };
    /** Whether all triggers are held, or the weapon groups whose triggers are. */
    fire?: Triggers;
}
/**
 * Turns a player's input into controls, and shows the ship where those controls will take it.
 *
 * The ship's pose in the scene answers the input in the same frame. When a view shows the ship
 * somewhere else, the pilot flies it again from there, and fades the difference out.
 */
export declare class Pilot {
    #private;
    readonly ship: string;
    /** If a view came before the last frame, how many metres it moved the predicted ship. */
    correction?: number;
    /** The scene must be given the views of the ship's surroundings. */
    constructor(ship: string, welcome: Welcome);
    /** The tick at which the ship is shown, with its fraction, if the ship is flying. */
    get tick(): number | undefined;
    /**
     * Runs one frame, `seconds` after the last, and returns the controls to give to `Client.controls`.
     * Call it after `Scene.advance`.
     */
    fly(scene: Scene, input: PilotInput, seconds: number): Controls[];
}
