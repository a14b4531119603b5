// The small things that the game's panels are made of.

import { div, html, span, whole } from "../dom.js";
import { CARGO_COLOUR, GATE_COLOUR } from "../space/scenery.js";

/** @typedef {import("../dom.js").Child} Child */

/** @type {Record<string, string>} */
const STANCE_COLOURS = { own: "#8fe3ff", ally: "#5fe0a0", hostile: "#ff5a5f", contact: "#e0c068" };

/** @type {(entity: import("../../client/index.js").Entity) => string} Friend and foe each have one colour. */
export function colourOf({ stance, look }) {
  if (look?.kind === "gate") return GATE_COLOUR;
  if (look?.kind === "cargo") return CARGO_COLOUR;
  return STANCE_COLOURS[stance ?? ""] ?? "#9fb0cc";
}

/** @type {(share: number, colour: string) => HTMLElement} */
export function bar(share, colour) {
  const filled = html("i");
  filled.style.width = `${Math.round(100 * Math.min(1, Math.max(0, share)))}%`;
  filled.style.color = colour;
  return div("bar", filled);
}

/** @type {(amount: number) => HTMLElement} */
export const credits = (amount) => span("credits", `${whole(amount)} cr`);

/** @type {(...children: Child[]) => HTMLElement} */
export const row = (...children) => div("row", ...children);

/** @type {(headings: string[], rows: Child[][], otherwise?: string) => Child} */
export function table(headings, rows, otherwise) {
  if (rows.length === 0) return otherwise && html("div", html("h3", headings[0]), div("faint", otherwise));
  const head = html("tr", ...headings.map((heading) => html("th", heading)));
  return html("table", head, ...rows.map((cells) => html("tr", ...cells.map((cell) => html("td", cell)))));
}
