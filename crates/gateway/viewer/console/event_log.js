// The latest events, newest first.

import { Refused } from "../../client/index.js";
import { clock, complain, find, html, show, words } from "../dom.js";

/** @typedef {import("../../client/index.js").Client} Client */
/** @typedef {import("../../client/index.js").Event} GalaxyEvent */
/** @typedef {import("../../client/index.js").Scene} Scene */

const SHOWN = 100;
/** How far back the log begins. */
const RECENT_S = 600;
const ROUTINE =
  /^(left|entered|departed|arrived|toll_paid|(un)?docked|loaded|delivered|jettisoned|task_.*|surveyed|asteroid_depleted|stocked_out|restocked|accounts|item_made|hauled|booked|stock_taken)$/;
const ID = /^\d+(\.\d+)*$/;

export class EventLog {
  /** @type {GalaxyEvent[]} */
  #all = [];
  /** @type {GalaxyEvent[]} */
  #notable = [];
  /** @type {Client} */
  #client;
  /** @type {Scene} */
  #scene;

  /**
   * @param {Client} client
   * @param {Scene} scene It names the ships that are in view.
   */
  constructor(client, scene) {
    this.#client = client;
    this.#scene = scene;
    find("#routine").onchange = () => this.#show();
  }

  /** @param {number} [tick] The present tick, if the log is to begin a little before it. */
  follow(tick) {
    const from =
      tick === undefined ? undefined : Math.max(0, tick - RECENT_S * this.#client.welcome.tick_rate);
    this.#client.subscribe(
      { type: "events", cursor: from?.toString() },
      { onEvents: ({ events }) => this.#take(events), onError: (error) => this.#recover(error) },
    );
  }

  /** @param {Error} error The store may keep less than was asked for, and the galaxy may go back. */
  #recover(error) {
    const code = error instanceof Refused && error.code;
    if (code === "went_back") {
      this.#all = [];
      this.#notable = [];
    }
    if (code === "went_back" || code === "pruned") this.follow();
    else complain(error);
  }

  /** @param {GalaxyEvent[]} events */
  #take(events) {
    this.#all = [...this.#all, ...events].slice(-SHOWN);
    this.#notable = [...this.#notable, ...events.filter((it) => !ROUTINE.test(it.kind))].slice(-SHOWN);
    this.#show();
  }

  #show() {
    const events = find("#routine").checked ? this.#all : this.#notable;
    const lines = events.map((event) => this.#line(event)).reverse();
    show(find("#events ol"), ...(lines.length ? lines : [html("li", "Nothing has happened lately.")]));
  }

  /** @param {GalaxyEvent} event An id that has no name is left to the line's tooltip. */
  #line(event) {
    const { tick, actor: _actor, n: _n, kind, ...fields } = event;
    const details = Object.entries(fields).flatMap(([name, value]) => {
      if (name === "zone" || value === null || value === false) return [];
      if (value === true) return [words(name)];
      const text = typeof value === "string" ? this.#nameOf(value) : JSON.stringify(value);
      return text ? [`${words(name)} ${text}`] : [];
    });
    const place = "zone" in event && event.zone ? ` in ${event.zone}` : "";
    const time = html("time", clock(tick / this.#client.welcome.tick_rate));
    const line = html(
      "li",
      time,
      html("b", words(kind)),
      place,
      details.length > 0 && `: ${details.join(", ")}`,
    );
    return Object.assign(line, { title: JSON.stringify(event) });
  }

  /** @param {string} text */
  #nameOf(text) {
    if (!ID.test(text)) return text;
    const { label, look } = this.#scene.get(text)?.entity ?? {};
    return label ?? (look && `${look.faction} ${words(look.design ?? "")}`);
  }
}
