// Tells the pilot what has happened, in sentences.

import { find, html, sentence, show, whole, words } from "../dom.js";
import { explain } from "../reasons.js";

/** @typedef {import("../../client/index.js").Event} GalaxyEvent */

const MAX_SHOWN = 6;
const LASTS_MS = 20_000;
const SHOT_DOWN = ["hull", "cockpit"];
/** The pilot has brought these ends of an order about. */
const UNREMARKABLE = ["superseded", "cancelled", "destroyed"];

/** @type {(event: GalaxyEvent) => string | false | null | undefined} */
function describe(event) {
  switch (event.kind) {
    case "destroyed":
      return `${sentence(event.design ?? "ship")} destroyed${SHOT_DOWN.includes(event.cause) ? "" : ` by ${words(event.cause)}`}`;
    case "cargo_transferred":
      return (
        event.cause === "salvage" &&
        event.to_ship &&
        `Picked up ${event.item ? "a" : event.units} ${words(event.good)}`
      );
    case "credits_transferred":
      return event.cause === "reward" && `Earned ${whole(event.credits)} credits`;
    case "order_ended":
      return (
        event.failure &&
        !UNREMARKABLE.includes(event.failure) &&
        `${sentence(event.order)}: ${explain(event.failure)}`
      );
    case "job_ended":
      return event.failure ? `A job has ended: ${words(event.failure)}` : "A job is done";
    case "arrived":
      return `Arrived in ${event.zone}`;
    case "intercepted":
      return `Intercepted by ${event.by} in ${event.zone}`;
    case "toll_paid":
      return `A toll of ${whole(event.credits)} credits was paid in ${event.zone}`;
    case "severe_risk":
      return `Your crew is at risk of ${event.of}`;
    case "war_declared":
      return `${event.by} has declared war on ${event.on}`;
    case "peace_made":
      return `${event.by} has made peace with ${event.with}`;
    case "service_event":
      return typeof Object(event.data).text === "string" && Object(event.data).text;
  }
}

export class News {
  /** @type {{ text: string, at: number }[]} */
  #items = [];

  /** @param {import("../../client/index.js").Client} client */
  follow(client) {
    client.subscribe(
      { type: "events" },
      {
        onEvents: ({ events }) => {
          for (const text of events.map(describe)) if (text) this.tell(text);
        },
        // The galaxy has gone back, or the page has slept for longer than events are kept.
        onError: (error) => "code" in error && setTimeout(() => this.follow(client), 1000),
      },
    );
  }

  /** @param {string} text */
  tell(text) {
    this.#items = [...this.#items, { text, at: performance.now() }].slice(-MAX_SHOWN);
  }

  show() {
    const fresh = this.#items.filter(({ at }) => performance.now() - at < LASTS_MS);
    show(find("#news"), ...fresh.map(({ text }) => html("li", text)));
  }
}
