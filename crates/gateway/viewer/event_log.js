// The latest events, newest first.

import { clock, find, html, words } from "./dom.js";

/** @typedef {import("./line.js").Json} Json */

const SHOWN = 100;
const ROUTINE =
  /^(left|entered|departed|arrived|toll_paid|(un)?docked|loaded|delivered|jettisoned|task_.*|surveyed|asteroid_depleted|stocked_out|restocked|accounts)$/;

/** @type {(event: Json, tickRate: number) => HTMLElement} */
function line({ tick, actor: _actor, n: _n, kind, zone, ...rest }, tickRate) {
  const details = Object.entries(rest)
    .filter(([, value]) => value !== null && value !== false)
    .map(([name, value]) => (value === true ? words(name) : `${words(name)} ${value}`));
  return html(
    "li",
    html("time", clock(tick / tickRate)),
    html("b", words(kind)),
    `${zone ? ` in ${zone}` : ""}: ${details.join(", ")}`,
  );
}

export class EventLog {
  /** @type {Json[]} */
  #all = [];
  /** @type {Json[]} */
  #notable = [];

  /** @type {number} */
  #tickRate;

  /** @param {number} tickRate */
  constructor(tickRate) {
    this.#tickRate = tickRate;
    find("#routine").onchange = () => this.#show();
  }

  /** @param {Json} page */
  take({ events }) {
    this.#all = [...this.#all, ...events].slice(-SHOWN);
    this.#notable = [
      ...this.#notable,
      ...events.filter((/** @type {Json} */ it) => !ROUTINE.test(it.kind)),
    ].slice(-SHOWN);
    this.#show();
  }

  clear() {
    this.#all = [];
    this.#notable = [];
    this.#show();
  }

  #show() {
    const events = find("#routine").checked ? this.#all : this.#notable;
    const lines = events.map((it) => line(it, this.#tickRate)).reverse();
    find("#events ol").replaceChildren(
      ...(lines.length ? lines : [html("li", "Nothing has happened lately.")]),
    );
  }
}
