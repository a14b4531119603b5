// The game that a pilot's token opens.

import { Camera } from "../camera.js";
import { complain, eachFrame, find, html, show } from "../dom.js";
import { drawStars } from "../space/sky.js";
import { Space } from "../space/space.js";
import { showBanner } from "./banner.js";
import { Chart } from "./chart.js";
import { Helm } from "./helm.js";
import { showHud, showKeys, toolsOf, useTool } from "./hud.js";
import { showOwnJobs } from "./jobs.js";
import { drawMarkers } from "./markers.js";
import { News } from "./news.js";
import { colourOf } from "./parts.js";
import { Player } from "./player.js";
import { StationWindow } from "./station.js";

/** @typedef {import("../space/space.js").Thing} Thing */

const PANELS_EVERY_MS = 100;
/** A station within this range is offered for docking. A farther one can be docked at too. */
const DOCK_PROMPT_M = 400;
/** How fast the stars rush by on a journey. */
const WARP_M_S = 6000;

export class Game {
  news = new News();
  chart = new Chart(this);
  #station = new StationWindow();

  /** @param {import("../../client/index.js").Client} client */
  constructor(client) {
    const camera = Object.assign(new Camera(find("#space")), { span: 800, minSpan: 250, maxSpan: 8000 });
    /** @param {import("../../client/index.js").Entity} entity */
    const labelOf = (entity) =>
      (entity.label || entity.look?.station || camera.scale > 0.4) && entity.id !== this.player.ship
        ? this.player.nameOf(entity)
        : null;
    /** @type {Player} */
    this.player = new Player(client, new Space(camera, { colourOf, labelOf }));
    /** @type {Helm} */
    this.helm = new Helm(this.player, (code) => this.#press(code));
  }

  start() {
    const { player } = this;
    find("#game").hidden = false;
    showKeys();
    player.follow().catch(complain);
    this.chart.map.follow(player.client);
    this.news.follow(player.client);
    eachFrame((seconds) => this.#runFrame(seconds));
    setInterval(() => this.#showPanels(), PANELS_EVERY_MS);
  }

  /** @param {number} seconds */
  #runFrame(seconds) {
    const { player, helm } = this;
    const { space, entity } = player;
    const { camera } = space;
    space.advance(seconds);
    helm.fly(seconds);
    // A pilot whose ship is lost is told nothing more, so the last picture stays, and the explosion plays out.
    if (entity?.look || player.holding?.journey) space.locateThings();
    else space.things.delete(player.lastHolding?.ship ?? "");
    if (player.holding?.journey && !entity?.look) {
      camera.centre = { x: camera.centre.x + WARP_M_S * seconds, y: camera.centre.y };
      camera.begin();
      drawStars(camera, WARP_M_S / 15);
    } else {
      const isHost = (/** @type {Thing} */ { id, look }) =>
        (look.station ?? id) === (entity?.status?.docked_at ?? entity?.status?.docked_in);
      camera.centre =
        (space.things.get(player.ship) ?? [...space.things.values()].find(isHost))?.pose ?? camera.centre;
      const isSteered = (/** @type {Thing} */ thing) =>
        thing.id === player.ship && !entity?.status?.under_orders;
      space.draw((thing) => (isSteered(thing) ? helm.input.forward : undefined));
      drawMarkers(player, helm);
    }
    if (this.chart.isOpen) this.chart.draw();
  }

  #showPanels() {
    showHud(this);
    showOwnJobs(this);
    showBanner(this.player, this.chart.isOpen);
    show(find("#prompt"), ...this.#prompt());
    this.news.show();
    this.#station.show(this);
    if (this.chart.isOpen) this.chart.showRoute();
  }

  get #nearestStation() {
    return this.helm.nearby(({ look, entity }) => look.station && entity.stance !== "hostile").at(0);
  }

  #prompt() {
    const { entity, holding } = this.player;
    const station = this.#nearestStation;
    if (holding?.journey) return [];
    if (entity?.status?.under_orders) return ["The autopilot is flying. ", html("kbd", "W"), " takes over"];
    if (!entity?.motion || !station || station.away > DOCK_PROMPT_M) return [];
    return [html("kbd", "F"), ` Dock at ${this.player.nameOf(station.thing.entity)}`];
  }

  /** @param {string} code */
  #press(code) {
    const tool = code.startsWith("Digit") && toolsOf(this.player)[Number(code.at(-1)) - 1];
    if (tool) return useTool(this.player, tool);
    if (code === "KeyF") return this.dockOrUndock();
    if (code === "KeyT") this.helm.targetNext();
    if (code === "KeyM") this.chart.toggle();
    if (code === "Escape") this.chart.close();
  }

  /** @param {import("../../client/index.js").Command} order One that the ship carries out by itself. */
  async giveOrder(order) {
    this.helm.handOver();
    await this.player.order(order);
  }

  async dockOrUndock() {
    const { ship, entity } = this.player;
    const station = this.#nearestStation?.thing.look.station;
    if (!entity?.look) return;
    if (!entity.motion) await this.player.order({ type: "undock", ship });
    else if (station) await this.giveOrder({ type: "dock", ship, station });
    else throw new Error("There is no station here");
  }

  /** @param {string} to */
  async travel(to) {
    const { ship, holding } = this.player;
    const journey = holding?.journey;
    await this.player.order(journey ? { type: "reroute", journey, to } : { type: "travel", ship, to });
  }

  /** @param {Thing} thing One of the list of what is near. */
  async choose({ id, look }) {
    if (look.station) await this.giveOrder({ type: "dock", ship: this.player.ship, station: look.station });
    else if (look.to) await this.travel(look.to);
    else if (look.kind === "ship") this.helm.target = id;
  }
}
