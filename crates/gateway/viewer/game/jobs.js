// The faction's job board, and the jobs that the player has taken.

import { button, div, find, html, sentence, show, span, whole, words } from "../dom.js";
import { bar, credits, row, table } from "./parts.js";

/** @typedef {import("../../client/index.js").Job} Job */
/** @typedef {import("./game.js").Game} Game */

const MAX_LISTED = 30;

/** @type {(job: Job) => string} */
function describe({ trade, amount, good, origin, zone }) {
  if (trade === "haul") return `Haul ${whole(amount)} ${words(good ?? "")} from ${origin} to ${zone}`;
  if (trade === "mine") return `Mine ${whole(amount)} units of ore for ${zone}`;
  if (trade === "tow") return `Tow a new station into place in ${zone}`;
  return `${sentence(trade)} ${zone}`;
}

/** @type {import("./station.js").Page} */
export function jobsPage({ player, chart }) {
  const here = player.holding?.zone ?? "";
  /** @type {(job: Job) => number} */
  const jumps = ({ origin, zone }) =>
    (chart.route(here, origin ?? here)?.length ?? Infinity) +
    (chart.route(origin ?? here, zone)?.length ?? Infinity);
  const rows = player.openJobs
    .map((job) => ({ job, jumps: jumps(job) }))
    .sort((a, b) => a.jumps - b.jumps)
    .slice(0, MAX_LISTED)
    .map(({ job, jumps }) => {
      const take = () => player.order({ type: "take_job", job: job.id });
      return [
        describe(job),
        Number.isFinite(jumps) && String(jumps),
        credits(job.reward),
        button("Take", take),
      ];
    });
  return [table(["Job", "Jumps", "Reward", ""], rows, "There is no work at the moment.")];
}

/** @type {(game: Game, job: Job) => import("../dom.js").Child} The button for what the job needs next. */
function nextStep(game, job) {
  const { player } = game;
  const { ship } = player;
  const here = player.holding?.zone;
  const isLoaded = job.trade !== "haul" || player.unitsInHold(job.good ?? "") > 0;
  const zone = (isLoaded ? job.zone : job.origin) ?? "";
  if (!here) return false;
  if (zone !== here) return button(`Plot to ${zone}`, () => game.chart.plot(zone));
  const { trade, station } = job;
  if (trade === "tow" && station)
    return button("Tow it", () => game.giveOrder({ type: "tow", ship, station }));
  if (trade === "mine" || trade === "survey" || trade === "patrol") {
    return button(sentence(trade), () => game.giveOrder({ type: trade, ship }));
  }
  return span(
    "faint",
    `${isLoaded ? "Sell" : "Buy"} at ${isLoaded ? player.stationName(station) : "a station here"}. `,
  );
}

/** @param {Game} game */
export function showOwnJobs(game) {
  const { player } = game;
  const cards = player.owned("job").map((job) => {
    const abandon = button("Abandon", () => player.order({ type: "abandon_job", job: job.id }));
    return div(
      "job",
      row(html("p", describe(job)), credits(job.reward)),
      bar(job.done / job.amount, "#5fe0a0"),
      nextStep(game, job),
      abandon,
    );
  });
  show(find("#own-jobs"), cards.length > 0 && html("h3", "Jobs"), ...cards);
}
