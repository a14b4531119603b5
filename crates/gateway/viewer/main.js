// Puts the viewer together, for whichever role the token has.

import { button, clock, complain, find, html, notify, whole, words } from "./dom.js";
import { EventLog } from "./event_log.js";
import { GalaxyMap } from "./galaxy.js";
import { Helm } from "./helm.js";
import { Feed, Line } from "./line.js";
import { showShip } from "./ship.js";
import { ZoneView } from "./zone.js";

/** @typedef {import("./line.js").Json} Json */

/** How far back the event log begins. */
const RECENT_S = 600;

/** @type {(name: string, token?: string) => void} */
function signIn(name, token) {
  if (token) sessionStorage.setItem(name, token);
  else sessionStorage.removeItem(name);
  location.reload();
}

class Viewer {
  map = new GalaxyMap((name) => this.player || this.#watchZone(name));
  zone = new ZoneView(this.map.colourOf, (craft) => this.#pickShip(craft));
  inside = new Feed(() => this.#showShip());
  /** @type {Feed | undefined} Of a pilot. */
  player;
  /** @type {Helm | undefined} */
  helm;
  /** @type {Record<string, () => void>} What ends each pane's subscription. */
  #ends = {};

  /** @type {Line} */
  line;

  /** @param {Line} line */
  constructor(line) {
    this.line = line;
  }

  /** @type {(pane: string, topic: Json, taker: { take: (it: Json) => void }) => void} */
  #subscribe = (pane, topic, taker) => {
    this.#ends[pane]?.();
    this.#ends[pane] = this.line.subscribe(topic, taker, complain);
  };

  /** @param {Json} welcome */
  async start({ role, tick_rate }) {
    find("main").hidden = false;
    this.zone.tickRate = tick_rate;
    if (role === "pilot") this.#board();
    this.#subscribe("galaxy", { type: "galaxy" }, this.map.feed);
    this.#showShip();
    this.#draw();
    const eventLog = new EventLog(tick_rate);
    const cursor = String(Math.max(0, (await this.#showStatus()).tick - RECENT_S * tick_rate));
    /** @type {(topic: Json) => void} The store may keep less than that, and the galaxy may go back. */
    const follow = (topic) => {
      this.line.subscribe(topic, eventLog, (problem) => {
        if (problem.code === "went_back") eventLog.clear();
        if (["pruned", "went_back"].includes(problem.code)) follow({ type: "events" });
        else complain(problem);
      });
    };
    follow({ type: "events", cursor });
    if (role === "operator") await this.#offerTools();
    for (;;) await Promise.all([this.#showStatus(), new Promise((resolve) => setTimeout(resolve, 1000))]);
  }

  #draw() {
    this.map.draw();
    this.zone.draw();
    requestAnimationFrame(() => this.#draw());
  }

  async #showStatus() {
    const status = await this.line.query({ type: "status" });
    const [own] = this.player?.having("account") ?? [];
    const facts = [
      status.scenario,
      clock(status.tick / status.tick_rate),
      status.waiting ?? (status.speed !== 1 && `${status.speed}× speed`),
      status.shards.length > 0 && `${status.shards.length} shard${status.shards.length > 1 ? "s" : ""}`,
      own && `${own.account.name}, ${whole(own.account.credits)} credits`,
    ];
    find("#status").textContent = facts.filter(Boolean).join(" · ");
    return status;
  }

  #showShip() {
    const isTravelling = this.player?.entities.get(this.zone.selected ?? "")?.holding.journey;
    const otherwise = this.player
      ? isTravelling
        ? "In transit."
        : "You have no ship."
      : "Click a ship or a station.";
    showShip(this.inside, this.zone, otherwise);
  }

  /** @param {string} name */
  #watchZone(name) {
    this.map.selected = find("#zone-name").textContent = name;
    this.#subscribe("zone", { type: "zone", zone: name }, this.zone.feed);
    this.#ends.ship?.();
    this.inside.take({ snapshot: true });
  }

  /** @param {Json} craft */
  #pickShip({ id, stance }) {
    if (this.player && stance !== "own") return;
    if (this.player) return this.#fly(id);
    this.zone.selected = id;
    this.#subscribe("ship", { type: "ship", ship: id, zone: this.map.selected }, this.inside);
  }

  /** @param {string} ship */
  #fly(ship) {
    this.zone.selected = ship;
    this.#subscribe("zone", { type: "surroundings", ship }, this.zone.feed);
    this.#subscribe("ship", { type: "ship", ship }, this.inside);
  }

  #board() {
    const player = new Feed(() => {
      const [first] = player.having("holding");
      if (first && !player.entities.has(this.zone.selected ?? "")) this.#fly(first.id);
      this.map.selected = player.entities.get(this.zone.selected ?? "")?.holding.zone ?? undefined;
      find("#zone-name").textContent = this.map.selected ?? (first ? "In transit" : "No ship");
      this.#showShip();
    });
    [this.player, this.helm] = [player, new Helm(this.line, this.zone, this.inside)];
    [this.zone.follows, this.zone.camera.span, find("#routine").checked] = [true, 1600, true];
    find("#colouring").hidden = true;
    this.#subscribe("account", { type: "account" }, player);
    if (sessionStorage.pilot) find("#tools").append(button("Stop flying", () => signIn("pilot")));
  }

  async #offerTools() {
    const { designs, factions } = await this.line.query({ type: "catalog" });
    const design = html(
      "select",
      ...designs.map((/** @type {string} */ it) => new Option(words(it), it, false, it === "interceptor")),
    );
    design.ariaLabel = "Design";
    /** @type {(label: string, ...changes: Json[]) => HTMLElement} */
    const pace = (label, ...changes) =>
      button(label, async () => {
        for (const change of changes) await this.line.post("clock", change);
        await this.#showStatus();
      });
    const speeds = [1, 10, 100].map((factor) =>
      pace(`${factor}×`, { type: "speed", factor }, { type: "resume" }),
    );
    const launch = async () => {
      const [player, zone] = [`guest-${Math.random().toString(36).slice(2, 8)}`, this.map.selected ?? ""];
      await this.line.command({
        type: "create_guest",
        player,
        faction: this.map.named(zone)?.claim.owner ?? factions[0].name,
      });
      await this.line.command({ type: "spawn_ship", player, zone, design: design.value });
      signIn(
        "pilot",
        (await this.line.post("tokens", { role: "pilot", subject: player, seconds: 86400 })).token,
      );
    };
    find("#tools").append(
      pace("Pause", { type: "pause" }),
      pace("Step", { type: "step", ticks: 1 }),
      ...speeds,
      design,
      button("Fly here", launch),
    );
  }
}

/** @param {string} token */
function connect(token) {
  /** @type {Viewer | undefined} */
  let viewer;
  const line = new Line(token, {
    welcome(welcome) {
      notify("");
      // The zone must hear that the player is back, before it takes an action.
      if (viewer) setTimeout(() => viewer?.helm?.takeHoldAgain(), 1000);
      else {
        viewer = new Viewer(line);
        viewer.start(welcome).catch(complain);
      }
    },
    lost: () => notify("reconnecting", true),
    end(problem) {
      notify(problem.message, true);
      sessionStorage.removeItem("pilot");
      [find("main").hidden, find("#sign-in").hidden] = [true, false];
    },
  });
}

// The token is kept out of the address bar, and so out of history and screenshots.
const linked = new URLSearchParams(location.hash.slice(1)).get("token");
if (linked) {
  sessionStorage.token = linked;
  sessionStorage.removeItem("pilot");
  history.replaceState(null, "", location.pathname);
}
window.onhashchange = () => location.reload();
find("#sign-in").onsubmit = (/** @type {Event} */ event) => {
  event.preventDefault();
  signIn("token", find("#sign-in input").value.trim());
};
const token = sessionStorage.pilot ?? sessionStorage.token;
if (token) connect(token);
else find("#sign-in").hidden = false;
