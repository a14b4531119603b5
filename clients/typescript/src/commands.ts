// The commands that have no result yet.
//
// A command keeps its sequence number through every reconnection, so it takes effect once at most,
// and once exactly if it has an outcome.

import { type OrreryError, Refused } from "./errors.ts";
import type { ClientMessage, Command, Outcome, Problem } from "./wire.ts";

/** The server takes this many commands that await a result. */
const MAX_UNSETTLED = 32;
/** After one of these refusals, the command's sequence number is still unused. */
const LEAVES_A_GAP = ["malformed", "too_large"];

interface PendingCommand {
  command: Command;
  isSent: boolean;
  resolve(outcome: Outcome): void;
  reject(error: OrreryError): void;
}

export class CommandQueue {
  /** The commands, in the order of their sequence numbers. */
  #pending = new Map<number, PendingCommand>();
  #lastSequence = 0;

  add(command: Command): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      this.#lastSequence += 1;
      this.#pending.set(this.#lastSequence, { command, isSent: false, resolve, reject });
    });
  }

  /** Returns the messages that have to be sent, and counts them as sent. */
  takeUnsent(): ClientMessage[] {
    const messages: ClientMessage[] = [];
    let count = 0;
    for (const [sequence, pending] of this.#pending) {
      if (count === MAX_UNSETTLED) break;
      count += 1;
      if (!pending.isSent) messages.push({ type: "command", sequence, command: pending.command });
      pending.isSent = true;
    }
    return messages;
  }

  /**
   * Prepares to send everything again, on a new link. The commands that the galaxy lacks are
   * numbered to follow its last. Their numbers change only if it has gone back, or has forgotten
   * this client.
   */
  restart(lastDurable: number): void {
    const before = this.#pending;
    this.#pending = new Map();
    this.#lastSequence = lastDurable;
    for (const [sequence, pending] of before) {
      pending.isSent = false;
      if (sequence > lastDurable) this.#lastSequence += 1;
      this.#pending.set(sequence > lastDurable ? this.#lastSequence : sequence, pending);
    }
  }

  settle(outcome: Outcome): void {
    this.#pending.get(outcome.sequence)?.resolve(outcome);
    this.#pending.delete(outcome.sequence);
  }

  /** Whether the galaxy waits for a command that this client is done with. */
  revealsGap({ sequence, last_sequence }: Problem): boolean {
    return this.#pending.has(sequence ?? 0) && last_sequence != null && !this.#pending.has(last_sequence + 1);
  }

  retry(sequence: number): void {
    const pending = this.#pending.get(sequence);
    if (pending) pending.isSent = false;
  }

  refuse(sequence: number, problem: Problem): void {
    const pending = this.#pending.get(sequence);
    if (!pending) return;
    pending.reject(new Refused(problem));
    // Later commands may be on their way, so an unused number must still be used up.
    pending.command = { type: "noop" };
    pending.isSent = false;
    if (!LEAVES_A_GAP.includes(problem.code)) this.#pending.delete(sequence);
  }

  abandon(error: OrreryError): void {
    for (const pending of this.#pending.values()) pending.reject(error);
    this.#pending.clear();
  }
}
