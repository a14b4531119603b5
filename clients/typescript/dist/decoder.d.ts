import type { View } from "./wire.ts";
/** The client's end of all the binary subscriptions of one connection. */
export declare class Decoder {
    #private;
    /** The tick rate is the one in the server's welcome. */
    constructor(tickRate: number);
    /**
     * Takes a binary message. Returns nothing if the view goes on in a later message, or is of a
     * subscription that has been forgotten.
     * @throws {Unreadable} Later views of this connection cannot be read either.
     */
    read(message: Uint8Array): View | undefined;
    /** Frees what is kept for a subscription that has ended. */
    forget(subscription: number): void;
}
