// The tab's tokens. It keeps the one that it was opened with as `token`, and a guest's as `pilot`.

import { Client } from "../client/index.js";
import { accepted } from "./reasons.js";

/** @type {(name: "token" | "pilot", token?: string) => void} */
export function signIn(name, token) {
  if (token) sessionStorage.setItem(name, token);
  else sessionStorage.removeItem(name);
  location.reload();
}

/** Whether the pilot is a guest, whom the console has made. */
export const isGuest = () => Boolean(sessionStorage.pilot);

/** @type {(player: string, zone: string, design: string) => Promise<void>} */
export async function spawnForGuest(player, zone, design) {
  const address = new URL(".", location.href).href;
  const operator = await Client.connect({ address, token: sessionStorage.token });
  await accepted(operator.send({ type: "spawn_ship", player, zone, design })).finally(() => operator.close());
}
