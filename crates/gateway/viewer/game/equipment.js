// The station's page for items: buying and selling them, and fitting them to the ship.

import { button, html, sentence, whole, words } from "../dom.js";
import { credits, table } from "./parts.js";

/** @typedef {import("../dom.js").Child} Child */
/** @typedef {import("./game.js").Game} Game */

/** @type {import("./station.js").Page} */
export function equipmentPage(game, { station, items = [] }) {
  const { player, news } = game;
  const { ship } = player;
  const funds = player.account?.credits ?? 0;
  const onSale = items
    .toSorted((a, b) => a.kind.localeCompare(b.kind) || a.price - b.price)
    .map(({ id, kind, rarity, price }) => {
      const buy = async () => {
        await player.order({ type: "buy_item", ship, item: id, limit: price });
        news.tell(`Bought a ${words(kind)} for ${whole(price)} credits`);
      };
      return [sentence(kind), rarity, credits(price), button("Buy", buy, { disabled: price > funds })];
    });
  return [
    table(["In your hold", ""], inHold(game)),
    table(["In your hangar", ""], inHangar(game, station)),
    table(["For sale", "Quality", "Price", ""], onSale, "No equipment is sold here."),
    table(["Fitted", ""], fitted(game)),
  ];
}

/** @type {(game: Game) => Child[][]} */
function inHold({ player, news }) {
  const { ship, entity } = player;
  return (entity?.cargo ?? []).flatMap(({ kind, item }) => {
    if (!item) return [];
    const advert = entity?.actions?.find(({ action }) => action.type === "fit" && action.item === item);
    const sell = async () => {
      const outcome = await player.order({ type: "sell_item", ship, item });
      news.tell(`Sold a ${words(kind)} for ${whole(outcome.credits ?? 0)} credits`);
    };
    const look = advert?.available
      ? { className: "primary" }
      : { disabled: true, title: "Remove something first" };
    const fit =
      advert &&
      button("Fit", () => player.act(advert.action).then(() => news.tell(`Fitted a ${words(kind)}`)), look);
    return [[sentence(kind), html("span", fit, button("Sell", sell))]];
  });
}

/** @type {(game: Game, station: string) => Child[][]} */
function inHangar({ player }, station) {
  const { ship } = player;
  const here = player.owned("stored").filter((lot) => lot.station === station);
  return here.map(({ good, units, item }) => {
    const what = item ? { items: [item.id] } : { goods: { [good]: units } };
    const load = button("Load", () => player.order({ type: "retrieve", ship, station, ...what }));
    return [item ? sentence(good) : `${whole(units)} ${words(good)}`, load];
  });
}

/** @type {(game: Game) => Child[][]} */
function fitted({ player }) {
  const { scene } = player.space;
  const ship = scene.get(player.ship);
  const fittings = ship ? scene.children(ship).flatMap(({ entity }) => entity.fitting ?? []) : [];
  return fittings.toReversed().map(({ kind, number }) => {
    const isOffered = ship?.entity.actions?.some(
      ({ action, available }) => available && action.type === "unfit" && action.fitting === number,
    );
    const remove = () => player.act({ type: "unfit", fitting: number });
    return [sentence(kind), button("Remove", remove, { disabled: !isOffered })];
  });
}
