// What the game knows of its player: the account, the ship that is flown, and what is near that ship.

import { Scene } from "../../client/index.js";
import { complain, repeat, sentence, words } from "../dom.js";
import { accepted } from "../reasons.js";

/** @typedef {import("../../client/index.js").Client} Client */
/** @typedef {import("../../client/index.js").Command} Command */
/** @typedef {import("../../client/index.js").Entity} Entity */
/** @typedef {import("../../client/index.js").Holding} Holding */
/** @typedef {import("../../client/index.js").Stall} Stall */
/** @typedef {import("../space/space.js").Space} Space */

export class Player {
  /** The id of the ship that is flown, or "". */
  ship = "";
  /** @type {Holding | undefined} The last that was known of that ship, even once it is lost. */
  lastHolding;
  /** @type {Stall[]} The markets of the ship's system. */
  stalls = [];
  /** @type {import("../../client/index.js").Job[]} The faction's open jobs, while the ship is docked. */
  openJobs = [];
  /** @type {import("../../client/index.js").Journey | undefined} */
  journey;
  /** @type {unknown} The view of the game's service `quest`, if it has one. */
  quest;
  #belongings = new Scene();
  /** A ship that was bought, and is not in the account yet. */
  #awaitedShip = "";
  /** @type {import("../../client/index.js").Subscription[]} */
  #shipSubscriptions = [];

  /**
   * @param {Client} client
   * @param {Space} space
   */
  constructor(client, space) {
    this.client = client;
    this.space = space;
  }

  async follow() {
    const onView = () => this.#takeAccount();
    this.#belongings.watch(this.client, { type: "account" }, { onView, onError: complain });
    repeat(2, () => this.refresh());
    const { services } = await this.client.query({ type: "catalog" });
    if (!services?.includes("quest")) return;
    /** @param {import("../../client/index.js").View} view */
    const takeQuest = (view) => {
      this.quest = view.changed?.[0]?.data ?? this.quest;
    };
    // A service of that name which shows nothing, or is not for one player, just has no card.
    this.client.subscribe({ type: "service", service: "quest" }, { onView: takeQuest, onError() {} });
  }

  /**
   * Lists one component of the entities of the account's view.
   * @template {keyof Entity} C
   * @param {C} component
   * @returns {NonNullable<Entity[C]>[]}
   */
  owned(component) {
    const values = this.#belongings.objects().map(({ entity }) => entity[component]);
    return values.filter((value) => value != null);
  }

  get account() {
    return this.owned("account").at(0);
  }

  get holding() {
    return this.owned("holding").find((holding) => holding.ship === this.ship);
  }

  /** The ship as its zone shows it, from outside and from inside. */
  get entity() {
    return this.space.scene.get(this.ship)?.entity;
  }

  /** The market of the station at which the ship is docked. */
  get stall() {
    return this.stalls.find((stall) => stall.station === this.entity?.status?.docked_at);
  }

  #takeAccount() {
    if (this.#belongings.get(this.#awaitedShip)) this.board(this.#awaitedShip);
    if (!this.holding) this.board(this.owned("holding").at(0)?.ship ?? "");
    const { holding, lastHolding } = this;
    if (!holding) return;
    this.lastHolding = { ...holding, zone: holding.zone ?? lastHolding?.zone };
    if (holding.zone) this.space.enter(holding.zone);
    const hasMoved = holding.zone !== lastHolding?.zone || holding.journey !== lastHolding?.journey;
    if (hasMoved) this.refreshSoon();
  }

  /** @param {string} ship */
  boardWhenOwned(ship) {
    this.#awaitedShip = ship;
    this.#takeAccount();
  }

  /** @param {string} ship */
  board(ship) {
    this.#awaitedShip = "";
    if (ship === this.ship) return;
    this.ship = ship;
    for (const subscription of this.#shipSubscriptions.splice(0)) subscription.close();
    if (!ship) return;
    for (const type of /** @type {const} */ (["surroundings", "ship"])) {
      // A subscription ends with its ship, which the account tells of too.
      this.#shipSubscriptions.push(this.space.scene.watch(this.client, { type, ship }, { onError() {} }));
    }
    this.#takeAccount();
  }

  /** A refresh that fails is made good by the next. */
  refreshSoon() {
    this.refresh().catch(() => {});
  }

  /** Asks for what has no subscription. */
  async refresh() {
    const { client } = this;
    const { zone, journey } = this.holding ?? {};
    const isDocked = Boolean(this.entity?.status?.docked_at);
    const [markets, boards, progress] = await Promise.all([
      zone ? this.#pages({ type: "market", zone }) : undefined,
      isDocked ? this.#pages({ type: "jobs" }) : [],
      journey ? client.query({ type: "journey", journey }) : undefined,
    ]);
    /** @type {Map<string, Stall>} A station with many goods goes on in the next page. */
    const stalls = new Map();
    for (const stall of markets?.flatMap((market) => market.stations) ?? []) {
      const first = stalls.get(stall.station);
      if (first) first.wares.push(...stall.wares);
      else stalls.set(stall.station, stall);
    }
    if (markets) this.stalls = [...stalls.values()];
    this.openJobs = boards.flatMap((board) => board.jobs);
    this.journey = progress;
  }

  /**
   * @template {import("../../client/index.js").MarketQuery | import("../../client/index.js").JobsQuery} Q
   * @param {Q} query
   */
  async #pages(query) {
    const pages = [await this.client.query(query)];
    for (let from = pages[0].next; from; from = pages[pages.length - 1].next) {
      pages.push(/** @type {(typeof pages)[0]} */ (await this.client.query({ type: "page", query, from })));
    }
    return pages;
  }

  /** @param {Command} command It fails, in a player's words, if it is rejected. */
  async order(command) {
    const outcome = await accepted(this.client.send(command));
    this.refreshSoon();
    return outcome;
  }

  /** @param {import("../../client/index.js").Action} action */
  act(action) {
    return accepted(this.client.send({ type: "act", ship: this.ship, action }));
  }

  /** @param {string} good */
  unitsInHold(good) {
    const lots = this.entity?.cargo?.filter((lot) => lot.kind === good && !lot.item) ?? [];
    return lots.reduce((sum, lot) => sum + lot.units, 0);
  }

  /** @type {(station: string | null | undefined, zone?: string | null) => string} */
  stationName(station, zone = this.lastHolding?.zone) {
    const kind = this.stalls.find((stall) => stall.station === station)?.kind ?? "station";
    return `${zone ?? ""} ${words(kind)}`;
  }

  /** @param {Entity} entity */
  nameOf({ label, look }) {
    if (look?.station) return this.stationName(look.station);
    if (look?.to) return `Gate to ${look.to}`;
    return label ?? sentence(look?.design ?? look?.cargo ?? look?.kind ?? "");
  }
}
