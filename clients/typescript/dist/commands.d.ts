import { type OrreryError } from "./errors.ts";
import type { ClientMessage, Command, Outcome, Problem } from "./wire.ts";
export declare class CommandQueue {
    #private;
    add(command: Command): Promise<Outcome>;
    /** Returns the messages that have to be sent, and counts them as sent. */
    takeUnsent(): ClientMessage[];
    /**
     * Prepares to send everything again, on a new link. The commands that the galaxy lacks are
     * numbered to follow its last. Their numbers change only if it has gone back, or has forgotten
     * this client.
     */
    restart(lastDurable: number): void;
    settle(outcome: Outcome): void;
    /** Whether the galaxy waits for a command that this client is done with. */
    revealsGap({ sequence, last_sequence }: Problem): boolean;
    retry(sequence: number): void;
    refuse(sequence: number, problem: Problem): void;
    abandon(error: OrreryError): void;
}
