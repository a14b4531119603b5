import { type OrreryError, Refused } from "./errors.ts";
import { type SubscribeOptions, type Subscription } from "./reads.ts";
import { type TokenSource } from "./tokens.ts";
import type { Answers, Command, Controls, Handover, Outcome, Query, Topic, Welcome } from "./wire.ts";
export interface ClientOptions {
    /** The address of a shard, such as `https://play.example.com`, or several to try in turn. */
    address: string | string[];
    /** Given a function, the client gets a new token before the last one expires. */
    token: TokenSource;
    /** Names this sequence of commands. No two clients of a subject may share it. The default is random. */
    name?: string;
    /** How many seconds to keep trying when no shard answers. The default is 60. */
    patience?: number;
    /** Is called at each connection, the first included. */
    onConnected?(welcome: Welcome): void;
    /** Is told why the connection was lost. The client connects again by itself. */
    onInterrupted?(error: OrreryError): void;
    /** Is told of a refusal that nothing awaits, such as of controls. The default is `console.error`. */
    onRefused?(error: Refused): void;
    /** Is told why the client has given up for good, unless the game has closed it. */
    onEnded?(error: OrreryError): void;
}
export interface ServerClock {
    roundTripSeconds: number;
    /** An estimate of the first tick that the server had not run when its answer came. */
    tick: number;
}
/** A connection to a galaxy that mends itself. */
export declare class Client {
    #private;
    /** The server's answer to the latest connection. */
    welcome: Welcome;
    /** Connects to the first shard that answers. */
    static connect(options: ClientOptions): Promise<Client>;
    private constructor();
    /** Sends a command. Commands run in the order of these calls, awaited or not. */
    send(command: Command): Promise<Outcome>;
    /**
     * Calls one of the game's services, and returns its answer.
     * @throws {Rejected} With the service's own reason.
     */
    call<Answer = unknown>(service: string, call: object, options?: {
        ship?: string;
        give?: Handover;
    }): Promise<Answer>;
    query<Q extends Query>(query: Q): Promise<Answers[Q["type"]]>;
    /** Measures the round trip to the server, and reads its clock. */
    ping(): Promise<ServerClock>;
    /** Follows a topic, through reconnections, until the subscription is closed. */
    subscribe(topic: Topic, options: SubscribeOptions): Subscription;
    /** Sets a ship's controls. If the connection breaks, their latest setting is sent again. */
    controls(controls: Controls): void;
    /** Replaces the token before it expires. The new one must have the same subject and role. */
    refresh(token: string): void;
    /** Disconnects for good. Whatever awaits an answer fails. */
    close(): void;
}
