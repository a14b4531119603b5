// The console, for operators and observers: the map, one system, one ship's inside, and the events.

import { Camera } from "../camera.js";
import { button, clock, complain, eachFrame, find, html, repeat, show, span, whole, words } from "../dom.js";
import { GalaxyMap, nthColour } from "../galaxy.js";
import { accepted } from "../reasons.js";
import { signIn } from "../session.js";
import { sizeOf } from "../space/craft.js";
import { Space } from "../space/space.js";
import { EventLog } from "./event_log.js";
import { showInside } from "./inside.js";

/** @typedef {import("../../client/index.js").Client} Client */
/** @typedef {import("../../client/index.js").Subscription} Subscription */
/** @typedef {import("../galaxy.js").Star} Star */

/** The bytes a second that the views of a zone may take. */
const BUDGET = 400_000;

export class Console {
  #map = new GalaxyMap(find("#galaxy canvas"), find("#find"), (name) => this.#watchZone(name));
  #space = new Space(new Camera(find("#zone canvas"), (click) => this.#pickCraft(click)), {
    colourOf: (entity) => this.#map.colourOf(entity.look?.faction),
    labelOf: (entity) => entity.label,
  });
  /** @type {Subscription | undefined} */
  #zone;
  /** @type {Subscription | undefined} */
  #inside;
  #selected = "";
  #dilation = 1;
  /** @type {Client} */
  #client;
  /** @type {string} */
  #token;

  /**
   * @param {Client} client
   * @param {string} token
   */
  constructor(client, token) {
    this.#client = client;
    this.#token = token;
    this.#space.camera.span = 5600;
  }

  async start() {
    find("#console").hidden = false;
    find("#colouring").onchange = () => this.#showLegend();
    this.#map.follow(this.#client, () => this.#takeGalaxy());
    showInside(this.#space, "");
    eachFrame((seconds) => this.#draw(seconds));
    new EventLog(this.#client, this.#space.scene).follow((await this.#showStatus()).tick);
    if (this.#client.welcome.role === "operator") await this.#offerTools();
    repeat(1, () => this.#showStatus());
  }

  /** @param {Star} star */
  #groupOf({ claim, traffic }) {
    if (find("#colouring").value === "shard") {
      return { name: `shard ${traffic?.shard}`, colour: nthColour(traffic?.shard ?? 0) };
    }
    return { name: claim.owner ?? "nobody", colour: this.#map.colourOf(claim.owner) };
  }

  /** @param {number} seconds */
  #draw(seconds) {
    const space = this.#space;
    const { camera } = space;
    this.#map.draw((star) => this.#groupOf(star).colour);
    space.advance(seconds);
    space.locateThings();
    space.draw();
    const selected = space.things.get(this.#selected);
    if (selected) camera.ring(camera.project(selected.pose), sizeOf(camera, selected) + 7, "#ffd479");
    const ships = space.scene.objects().filter(({ entity }) => entity.look?.kind === "ship").length;
    const facts = [
      `${whole(ships)} ship${ships === 1 ? "" : "s"}`,
      this.#dilation > 1 && `time runs at 1/${this.#dilation}`,
      `${whole(camera.width / camera.scale)} m across`,
    ];
    show(find("#zone-facts"), facts.filter(Boolean).join(" · "));
  }

  #takeGalaxy() {
    const stars = [...this.#map.stars.values()];
    const busiest = stars.find((star) => star.traffic?.live) ?? stars.find((star) => star.claim.owner);
    if (!this.#map.selected) this.#watchZone((busiest ?? stars[0]).name);
    this.#showLegend();
  }

  #showLegend() {
    /** @type {Map<string, { colour: string, count: number }>} */
    const groups = new Map();
    let fleets = 0;
    for (const star of this.#map.stars.values()) {
      const { name, colour } = this.#groupOf(star);
      groups.set(name, { colour, count: (groups.get(name)?.count ?? 0) + 1 });
      fleets += star.traffic?.fleets ?? 0;
    }
    const keys = [...groups].sort().map(([name, { colour, count }]) => {
      const swatch = span("swatch");
      swatch.style.background = colour;
      return html("span", swatch, `${name} ${count}`);
    });
    show(find("#legend"), ...keys, html("span", `halos: ${fleets} fleets`), html("span", "ring: live"));
  }

  async #showStatus() {
    const status = await this.#client.query({ type: "status" });
    const facts = [
      status.scenario,
      clock(status.tick / status.tick_rate),
      status.waiting ?? (status.speed !== 1 && `${status.speed}× speed`),
      `${status.shards.length} shard${status.shards.length === 1 ? "" : "s"}`,
    ];
    show(find("#status"), facts.filter(Boolean).join(" · "));
    return status;
  }

  /** @param {string} zone */
  #watchZone(zone) {
    this.#map.selected = zone;
    show(find("#zone-name"), zone);
    this.#zone?.close();
    this.#inside?.close();
    this.#selected = "";
    showInside(this.#space, "");
    this.#space.enter(zone);
    /** @param {import("../../client/index.js").View} view */
    const onView = (view) => {
      this.#dilation = view.dilation;
    };
    this.#zone = this.#space.scene.watch(
      this.#client,
      { type: "zone", zone },
      { budget: BUDGET, onView, onError: complain },
    );
  }

  /** @param {import("../camera.js").Point} click */
  #pickCraft(click) {
    const space = this.#space;
    const craft = [...space.things.values()].filter(({ entity }) => entity.health);
    const ship = space.camera.nearest(craft, (thing) => thing.pose, click)?.id;
    if (!ship) return;
    this.#selected = ship;
    this.#inside?.close();
    const options = { onView: () => showInside(space, ship), onError: complain };
    this.#inside = space.scene.watch(this.#client, { type: "ship", ship, zone: this.#map.selected }, options);
  }

  /** @type {(route: string, body: object) => Promise<any>} */
  async #post(route, body) {
    const headers = { authorization: `Bearer ${this.#token}` };
    const response = await fetch(`v1/${route}`, { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) throw await response.json();
    return response.json();
  }

  /** @param {string} design */
  async #flyHere(design) {
    const player = `guest-${Math.random().toString(36).slice(2, 8)}`;
    const zone = this.#map.selected ?? "";
    const faction = this.#map.stars.get(zone)?.claim.owner ?? this.#map.factions[0].name;
    await accepted(this.#client.send({ type: "create_guest", player, faction }));
    await accepted(this.#client.send({ type: "spawn_ship", player, zone, design }));
    const { token } = await this.#post("tokens", { role: "pilot", subject: player, seconds: 86400 });
    signIn("pilot", token);
  }

  async #offerTools() {
    const { designs } = await this.#client.query({ type: "catalog" });
    const design = html(
      "select",
      ...designs.map((it) => new Option(words(it), it, false, it === "interceptor")),
    );
    design.ariaLabel = "Design";
    /** @type {(label: string, ...changes: object[]) => HTMLElement} */
    const pace = (label, ...changes) =>
      button(label, async () => {
        for (const change of changes) await this.#post("clock", change);
        await this.#showStatus();
      });
    find("#tools").append(
      pace("Pause", { type: "pause" }),
      pace("Step", { type: "step", ticks: 1 }),
      ...[1, 10, 100].map((factor) => pace(`${factor}×`, { type: "speed", factor }, { type: "resume" })),
      design,
      button("Fly here", () => this.#flyHere(design.value)),
    );
  }
}
