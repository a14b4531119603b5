import type { OrreryError } from "./errors.ts";
import type { ClientMessage, Events, Pong, Query, ServerMessage, Topic, View } from "./wire.ts";
/** Which part of a zone a subscription shows, and how many bytes it may take. */
export interface Interest {
    /** Leaves out the ships that are more metres away, except for the pilot's own and their contacts. */
    radius?: number;
    /** The point from which distances count, in place of the pilot's ship. */
    centre?: [number, number];
    /** In bytes a second. The default is 32,000, and 0 stands for no limit. */
    budget?: number;
}
export interface SubscribeOptions extends Interest {
    /** Gets each whole view. The first one after a reconnection is a snapshot. */
    onView?(view: View): void;
    /** Gets each page of the event log. None is missed or repeated through a reconnection. */
    onEvents?(page: Events): void;
    /** Is told why the subscription has ended, unless the game has closed it. */
    onError?(error: OrreryError): void;
}
export interface Subscription {
    readonly id: number;
    close(): void;
}
/** One query, ping or subscription. */
export interface Read {
    /** Makes the message that asks for it, on the first link or on a later one. */
    request(id: number): ClientMessage;
    /** Takes a message that has its id. Returns whether that was the last. */
    take(message: ServerMessage): boolean;
    fail(error: OrreryError): void;
}
export declare function queryRead(query: Query, resolve: (answer: unknown) => void, fail: Read["fail"]): Read;
export declare function pingRead(resolve: (pong: Pong, roundTripMs: number) => void, fail: Read["fail"]): Read;
export declare function subscriptionRead(firstTopic: Topic, options: SubscribeOptions, fail: Read["fail"]): Read;
