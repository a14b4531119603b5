import type { Code, Outcome, Problem } from "./wire.ts";
/** Every error of this package is one of this class's subclasses. */
export declare class OrreryError extends Error {
}
/** The server has refused a message, or has ended the connection for good. */
export declare class Refused extends OrreryError {
    name: string;
    readonly code: Code;
    constructor(problem: Problem);
}
/** A command has run, and the game's rules have rejected it. */
export declare class Rejected extends OrreryError {
    name: string;
    readonly reason: string;
    constructor(outcome: Outcome);
}
/** No shard could be reached in time, or the client has been closed. */
export declare class Unreachable extends OrreryError {
    name: string;
}
/** A message from the server was cut short or garbled. */
export declare class Unreadable extends OrreryError {
    name: string;
}
