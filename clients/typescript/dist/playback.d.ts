export interface Arrival {
    /** The game's time when the view came. */
    at: number;
    /** The zone's clock. */
    seconds: number;
    tick: number;
    dilation: number;
}
export declare class Playback {
    #private;
    /** The game's time. Until it first passes, the latest view is shown as it is. */
    now: number;
    /** The time on the zone's clock that is shown. */
    shown: number;
    /** The shown time is kept from falling behind this tick. */
    earliestTick?: number;
    get latest(): Arrival | undefined;
    noteView(seconds: number, tick: number, dilation: number, isSnapshot: boolean): void;
    /** The zone's seconds in one of the game's. */
    get rate(): number;
    get shownTick(): number;
    advance(frameSeconds: number): void;
}
