// The commands that have no result yet.
//
// A command keeps its sequence number through every reconnection, so it takes effect once at most,
// and once exactly if it has an outcome.
import { Refused } from "./errors.js";
/** The server takes this many commands that await a result. */
const MAX_UNSETTLED = 32;
/** After one of these refusals, the command's sequence number is still unused. */
const LEAVES_A_GAP = ["malformed", "too_large"];
export class CommandQueue {
    /** The commands, in the order of their sequence numbers. */
    #pending = new Map();
    #lastSequence = 0;
    add(command) {
        return new Promise((resolve, reject) => {
            this.#lastSequence += 1;
            this.#pending.set(this.#lastSequence, { command, isSent: false, resolve, reject });
        });
    }
    /** Returns the messages that have to be sent, and counts them as sent. */
    takeUnsent() {
        const messages = [];
        let count = 0;
        for (const [sequence, pending] of this.#pending) {
            if (count === MAX_UNSETTLED)
                break;
            count += 1;
            if (!pending.isSent)
                messages.push({ type: "command", sequence, command: pending.command });
            pending.isSent = true;
        }
        return messages;
    }
    /**
     * Prepares to send everything again, on a new link. The commands that the galaxy lacks are
     * numbered to follow its last. Their numbers change only if it has gone back, or has forgotten
     * this client.
     */
    restart(lastDurable) {
        const before = this.#pending;
        this.#pending = new Map();
        this.#lastSequence = lastDurable;
        for (const [sequence, pending] of before) {
            pending.isSent = false;
            if (sequence > lastDurable)
                this.#lastSequence += 1;
            this.#pending.set(sequence > lastDurable ? this.#lastSequence : sequence, pending);
        }
    }
    settle(outcome) {
        this.#pending.get(outcome.sequence)?.resolve(outcome);
        this.#pending.delete(outcome.sequence);
    }
    /** Whether the galaxy waits for a command that this client is done with. */
    revealsGap({ sequence, last_sequence }) {
        return this.#pending.has(sequence ?? 0) && last_sequence != null && !this.#pending.has(last_sequence + 1);
    }
    retry(sequence) {
        const pending = this.#pending.get(sequence);
        if (pending)
            pending.isSent = false;
    }
    refuse(sequence, problem) {
        const pending = this.#pending.get(sequence);
        if (!pending)
            return;
        pending.reject(new Refused(problem));
        // Later commands may be on their way, so an unused number must still be used up.
        pending.command = { type: "noop" };
        pending.isSent = false;
        if (!LEAVES_A_GAP.includes(problem.code))
            this.#pending.delete(sequence);
    }
    abandon(error) {
        for (const pending of this.#pending.values())
            pending.reject(error);
        this.#pending.clear();
    }
}
