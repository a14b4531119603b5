import { type OrreryError } from "./errors.ts";
import type { ClientMessage, ServerMessage, Welcome } from "./wire.ts";
export interface LinkListener {
    onWelcome(welcome: Welcome): void;
    onMessage(message: ServerMessage): void;
    /** This is called once, unless the link is closed first. */
    onBroken(error: OrreryError): void;
}
/** Turns the address of a shard, such as `https://play.example.com`, into that of its socket. */
export declare function socketUrl(address: string): string;
export declare class Link {
    #private;
    constructor(url: string, hello: ClientMessage, listener: LinkListener);
    send(message: ClientMessage): void;
    /** Frees what is kept to decode the views of a subscription that has ended. */
    forget(subscription: number): void;
    close(): void;
}
