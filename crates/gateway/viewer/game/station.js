// The window of the station at which the ship is docked.

import { button, div, find, html, sentence, show, whole, words } from "../dom.js";
import { equipmentPage } from "./equipment.js";
import { jobsPage } from "./jobs.js";
import { credits, table } from "./parts.js";

/** @typedef {import("../dom.js").Child} Child */
/** @typedef {import("../../client/index.js").Stall} Stall */
/** @typedef {import("./game.js").Game} Game */
/** @typedef {(game: Game, stall: Stall) => Child[]} Page */

/** @type {Page} */
function marketPage({ player, news }, stall) {
  const { ship } = player;
  /** @type {(type: "buy" | "sell", good: string, units: number) => Promise<void>} */
  const trade = async (type, good, units) => {
    const outcome = await player.order({ type, ship, good, units });
    const deed = type === "buy" ? "Bought" : "Sold";
    news.tell(`${deed} ${outcome.units} ${words(good)} for ${whole(outcome.credits ?? 0)} credits`);
  };
  const rows = stall.wares.map(({ good, stock, ask, offer }) => {
    const held = player.unitsInHold(good);
    const jobs = player
      .owned("job")
      .filter((job) => job.good === good && job.origin === player.holding?.zone);
    const needed = jobs.reduce((sum, job) => sum + job.amount - job.done, 0) - held;
    const buttons = html(
      "span",
      ask != null &&
        needed > 0 &&
        button(`Buy ${needed} for the job`, () => trade("buy", good, needed), { className: "primary" }),
      ask != null && button("Buy 25", () => trade("buy", good, 25)),
      offer != null &&
        button("Sell all", () => trade("sell", good, held), {
          disabled: held === 0,
          className: held ? "primary" : "",
        }),
    );
    return [
      sentence(good),
      // Ammunition is sold without a stock.
      (stock > 0 || offer != null) && whole(stock),
      ask?.toFixed(1),
      offer?.toFixed(1),
      held > 0 && whole(held),
      buttons,
    ];
  });
  return [
    table(["Good", "Stock", "Sells at", "Buys at", "In hold", ""], rows, "This station trades no goods."),
  ];
}

/** @type {Page} */
function shipyardPage({ player, news }, { station, ships = [] }) {
  /** @param {string} design */
  const buy = async (design) => {
    const { id } = await player.order({ type: "buy_ship", station, design });
    news.tell(`Bought a ${words(design)}`);
    player.boardWhenOwned(id ?? "");
  };
  const funds = player.account?.credits ?? 0;
  const onSale = ships
    .toSorted((a, b) => a.price - b.price)
    .map(({ design, price }) => [
      sentence(design),
      credits(price),
      button("Buy", () => buy(design), { disabled: price > funds }),
    ]);
  const owned = player.owned("holding").map(({ ship, design, zone }) => {
    const isSpare = ship !== player.ship;
    const buttons = html(
      "span",
      isSpare && button("Board", () => player.board(ship)),
      isSpare &&
        zone === player.holding?.zone &&
        button("Sell", () => player.order({ type: "sell_ship", ship })),
    );
    return [sentence(design), isSpare ? (zone ?? "in transit") : "aboard", buttons];
  });
  return [
    table(["Your ships", "", ""], owned),
    table(["For sale", "Price", ""], onSale, "No ships are sold here."),
  ];
}

/** @type {Record<string, Page>} */
const PAGES = { Market: marketPage, Equipment: equipmentPage, Ships: shipyardPage, Jobs: jobsPage };

export class StationWindow {
  #tab = "Market";

  /** @param {Game} game */
  show(game) {
    const { player, news } = game;
    const { stall, ship } = player;
    if (!stall || game.chart.isOpen) return show(find("#station"));
    const repair = async () => {
      const outcome = await player.order({ type: "repair", ship });
      news.tell(`Repaired and rearmed for ${whole(outcome.credits ?? 0)} credits`);
    };
    const tabs = Object.keys(PAGES).map((name) => {
      const open = () => {
        this.#tab = name;
        player.refreshSoon();
        this.show(game);
      };
      return button(name, open, { role: "tab", ariaSelected: String(name === this.#tab) });
    });
    show(
      find("#station"),
      html(
        "header",
        html("h2", player.stationName(stall.station)),
        button("Repair", repair),
        button("Undock", () => game.dockOrUndock(), { className: "primary" }),
      ),
      Object.assign(html("nav", ...tabs), { role: "tablist" }),
      div("page", ...PAGES[this.#tab](game, stall)),
    );
  }
}
