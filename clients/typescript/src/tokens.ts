// Where a client's tokens come from, and when to ask for the next.

import { Unreachable } from "./errors.ts";

/** A token, or a function that gets a fresh one whenever it is called. */
export type TokenSource = string | (() => string | Promise<string>);

const SOONEST_MS = 1000;
/** `setTimeout` takes no delay of more than 24 days. */
const LATEST_MS = 86_400_000;
/** This is for a token that seems to have expired, which means that this machine's clock is wrong. */
const FALLBACK_MS = 60_000;

/** Gives up on a source that does not answer in time. */
export async function askSource(source: () => string | Promise<string>, patienceMs: number): Promise<string> {
  let timer: number | undefined;
  const tooLate = new Promise<never>((_, reject) => {
    const giveUp = () => reject(new Unreachable("the token's function does not answer"));
    timer = setTimeout(giveUp, Math.min(patienceMs, LATEST_MS));
  });
  try {
    return await Promise.race([source(), tooLate]);
  } finally {
    clearTimeout(timer);
  }
}

/** How long to wait before getting the next token: half of the time that this one has left. */
export function refreshDelayMs(token: string): number {
  const leftMs = expiryMs(token) - Date.now();
  return leftMs > 0 ? Math.min(Math.max(leftMs / 2, SOONEST_MS), LATEST_MS) : FALLBACK_MS;
}

function expiryMs(token: string): number {
  try {
    const claims = token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/");
    return 1000 * JSON.parse(atob(claims)).exp;
  } catch {
    // The server will say what is wrong with the token.
    return 0;
  }
}
