// The ways in which a request can fail.
/** Every error of this package is one of this class's subclasses. */
export class OrreryError extends Error {
}
/** The server has refused a message, or has ended the connection for good. */
export class Refused extends OrreryError {
    name = "Refused";
    code;
    constructor(problem) {
        super(problem.message);
        this.code = problem.code;
    }
}
/** A command has run, and the game's rules have rejected it. */
export class Rejected extends OrreryError {
    name = "Rejected";
    reason;
    constructor(outcome) {
        super(`the command was rejected: ${outcome.reason}`);
        this.reason = outcome.reason ?? "";
    }
}
/** No shard could be reached in time, or the client has been closed. */
export class Unreachable extends OrreryError {
    name = "Unreachable";
}
/** A message from the server was cut short or garbled. */
export class Unreadable extends OrreryError {
    name = "Unreadable";
}
