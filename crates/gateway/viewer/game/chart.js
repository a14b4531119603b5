// The map's window, in which the pilot plots a journey.

import { button, find, html, show, span } from "../dom.js";
import { GalaxyMap } from "../galaxy.js";

/** @typedef {import("./game.js").Game} Game */

export class Chart {
  map = new GalaxyMap(find("#chart canvas"), find("#chart input"), (name) => this.plot(name));
  /** @type {Game} */
  #game;

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
    find("#chart header button").onclick = () => this.close();
  }

  get isOpen() {
    return !find("#chart").hidden;
  }

  toggle() {
    find("#chart").hidden = this.isOpen;
  }

  close() {
    find("#chart").hidden = true;
  }

  /** @param {string} destination */
  plot(destination) {
    this.map.selected = destination;
    // The keys fly the ship again, once the search has found its system.
    find("#chart input").blur();
    find("#chart").hidden = false;
    this.showRoute();
  }

  /**
   * The systems to enter on a route with the fewest jumps. The server chooses the route that is flown.
   * @type {(from: string, to: string) => string[] | undefined}
   */
  route(from, to) {
    const cameFrom = new Map([[from, from]]);
    // A map's keys are visited in the order of their insertion, so this searches breadth first.
    for (const zone of cameFrom.keys()) {
      if (zone === to) break;
      for (const next of this.map.stars.get(zone)?.gates ?? []) {
        if (!cameFrom.has(next)) cameFrom.set(next, zone);
      }
    }
    if (!cameFrom.has(to)) return undefined;
    const route = [];
    for (let zone = to; zone !== from; zone = cameFrom.get(zone) ?? from) route.unshift(zone);
    return route;
  }

  get #here() {
    const { journey, holding } = this.#game.player;
    return holding?.zone ?? journey?.zone ?? "";
  }

  get #plotted() {
    return this.route(this.#here, this.map.selected ?? this.#here);
  }

  showRoute() {
    const { player } = this.#game;
    const route = this.#plotted;
    const to = this.map.selected ?? "";
    const footer = find("#chart footer");
    if (!route) return show(footer, "No route leads there.");
    if (route.length === 0) return show(footer, "Click a system to plot a journey to it.");
    const enemies = this.map.factions.find(({ name }) => name === player.account?.faction)?.at_war_with ?? [];
    const isHostile = route.some((zone) => enemies.includes(this.map.stars.get(zone)?.claim.owner ?? ""));
    const travel = () => this.#game.travel(to).then(() => this.close());
    show(
      footer,
      html(
        "span",
        `${route.length} jump${route.length > 1 ? "s" : ""} to ${to}`,
        isHostile && span("credits", ", through enemy space"),
      ),
      button("Travel", travel, { className: "primary" }),
    );
  }

  draw() {
    const { camera, stars } = this.map;
    this.map.draw();
    const path = [this.#here, ...(this.#plotted ?? [])].flatMap((zone) => stars.get(zone) ?? []);
    const points = path.map((star) => camera.project(star.position));
    for (let leg = 1; leg < points.length; leg += 1) camera.line(points[leg - 1], points[leg], "#ffd479", 2);
    if (points.length === 0) return;
    camera.ring(points[0], 12, "#8fe3ff", 2);
    camera.label("You are here", { x: points[0].x, y: points[0].y + 28 }, "#8fe3ff");
  }
}
