// The page of one run.

import { timeChart } from "./charts.js";
import {
  brief,
  button,
  card,
  colourOf,
  exact,
  heading,
  html,
  legendEntry,
  note,
  pageData,
  when,
} from "./elements.js";
import { GalaxyMap } from "./map.js";
import { exporter, tableCard } from "./tables.js";

/**
 * @typedef {object} Run
 * @property {string} title
 * @property {string} subtitle
 * @property {number} seconds
 * @property {number} frames
 * @property {[string, string | number][]} tiles
 * @property {string[]} factions
 * @property {string[]} goods
 * @property {import("./map.js").MapData} map
 * @property {import("./charts.js").Chart[]} charts
 * @property {[string, [string, number][]][]} money
 * @property {import("./tables.js").Table[]} tables The first table holds the highlights.
 */

const run = /** @type {Run} */ (pageData());
const GOODS = ["#c9d4f2", "#a8e06a", "#ff9f5a", "#6fe0f2", "#c9a27e", "#e08ff0"];
// The built-in factions are named for the first colours.
const LIVERIES = ["Azure", "Gilt", "Crimson", "Verdant"];
const isLiveried = run.factions.every((name) => LIVERIES.includes(name));
const keys = {
  factions: run.factions.map((name, n) => ({
    name,
    colour: colourOf(isLiveried ? LIVERIES.indexOf(name) : n),
  })),
  goods: run.goods.map((name, n) => ({ name, colour: GOODS[n] ?? colourOf(n + 8) })),
  one: [{ name: "fleets", colour: "#8fb4ff" }],
};
const galaxy = new GalaxyMap(run.map, keys.factions, keys.goods, run.seconds);
const charts = run.charts.map((chart) => timeChart(chart, keys[chart.of], run.seconds));
const slider = html("input", {
  type: "range",
  min: 0,
  max: run.frames,
  value: run.frames,
  "aria-label": "Time",
});
const clock = html("output");
const standings = html("tbody");
const news = html("div", { class: "news" });

function showFrame() {
  const frame = slider.valueAsNumber;
  const now = (run.seconds * frame) / run.frames;
  clock.value = when(now);
  galaxy.show(now);
  for (const chart of charts) chart.show(frame);
  const columns = ["Systems", "Ships", "Treasuries"].map((title) =>
    run.charts.find((chart) => chart.title === title),
  );
  standings.replaceChildren(
    ...keys.factions.map(({ colour, name }, n) => {
      const figures = columns.map((chart) =>
        html("td", { class: "number" }, brief(chart?.series[n][frame] ?? 0)),
      );
      return html("tr", {}, html("td", {}, legendEntry(colour, name)), ...figures);
    }),
  );
  const highlights = run.tables[0].rows.filter(
    ([seconds, kind]) => Number(seconds) < now && !["blockade", "siege", "toll"].includes(String(kind)),
  );
  news.replaceChildren(
    ...highlights
      .slice(-13)
      .reverse()
      .flatMap(([seconds, , what]) => [note(when(Number(seconds))), html("span", {}, String(what))]),
  );
  if (highlights.length === 0) news.append(note("No war, conquest or new station yet."));
}

/** @type {() => HTMLElement} */
function player() {
  /** @type {number | undefined} */
  let playing;
  const play = button("Play", () => {
    clearInterval(playing);
    if (slider.valueAsNumber === run.frames && !playing) slider.valueAsNumber = 0;
    playing = playing ? undefined : setInterval(advance, 100);
    play.textContent = playing ? "Pause" : "Play";
  });
  const advance = () => {
    slider.stepUp();
    showFrame();
    if (slider.valueAsNumber === run.frames) play.click();
  };
  slider.addEventListener("input", showFrame);
  return html("div", { class: "transport" }, play, slider, clock);
}

/** @type {() => HTMLElement} */
function layers() {
  const names = /** @type {(keyof typeof galaxy.layers)[]} */ (Object.keys(galaxy.layers));
  const toggles = names.map((name) => {
    const toggle = button(name, () => {
      galaxy.layers[name] = !galaxy.layers[name];
      toggle.ariaPressed = String(galaxy.layers[name]);
      galaxy.draw();
    });
    toggle.ariaPressed = String(galaxy.layers[name]);
    return toggle;
  });
  const views = [
    button("Whole map", () => galaxy.fit(galaxy.core)),
    button("−", () => galaxy.zoom(1 / 1.5)),
    button("+", () => galaxy.zoom(1.5)),
  ];
  if (galaxy.settled.length) views.unshift(button("Settled", () => galaxy.fit(galaxy.settled)));
  return html("div", { class: "layers" }, ...toggles, html("span", { class: "gap" }), ...views);
}

/** @type {() => HTMLElement} */
function sidebar() {
  const head = html(
    "tr",
    {},
    html("th", {}, "Faction"),
    ...["Systems", "Ships", "Credits"].map((name) => html("th", { class: "number" }, name)),
  );
  const goods = html(
    "div",
    { class: "legend" },
    ...keys.goods.map(({ colour, name }) => legendEntry(colour, name)),
  );
  const key = note(
    "Arcs are cargo, flares are ships lost, and squares are empty stores, over the last twentieth of the run.",
  );
  return html(
    "aside",
    { class: "card" },
    html("table", {}, html("thead", {}, head), standings),
    html("div", {}, key, goods),
    html("h3", {}, "Latest"),
    news,
  );
}

/** @type {(accounts: Run["money"][0]) => HTMLElement} */
function moneyCard([title, accounts]) {
  const most = Math.max(1, ...run.money.flatMap(([, all]) => all.map(([, credits]) => credits)));
  const bars = accounts
    .toSorted((a, b) => b[1] - a[1])
    .flatMap(([name, credits]) => [
      html("span", {}, name.replaceAll("_", " ")),
      html("i", { style: `width: ${(100 * credits) / most}%` }),
      html("span", { class: "number" }, exact(credits)),
    ]);
  const total = accounts.reduce((sum, [, credits]) => sum + credits, 0);
  return card(
    title,
    `${exact(total)} credits`,
    [exporter(title, ["name", "credits"], accounts)],
    html("div", { class: "bars" }, ...bars),
  );
}

/** @type {(tile: Run["tiles"][0]) => HTMLElement} */
const tile = ([label, value]) =>
  html(
    "div",
    { class: "card" },
    html("b", {}, typeof value === "string" ? value : (value < 1e5 ? exact : brief)(value)),
    note(label),
  );

heading(run.title, run.subtitle);
document.body.append(
  html("div", { class: "tiles" }, ...run.tiles.map(tile)),
  html(
    "div",
    { class: "stage" },
    html("div", { class: "card" }, galaxy.canvas, layers(), player()),
    sidebar(),
  ),
  html("div", { class: "grid" }, ...charts.map((chart) => chart.element)),
  html("h2", {}, "Money"),
  html("div", { class: "grid thirds" }, ...run.money.map(moneyCard)),
  html("h2", {}, "Records"),
  html("div", { class: "grid wide" }, ...run.tables.map(tableCard)),
);
galaxy.fit(
  galaxy.settled.length > 0 && galaxy.settled.length < galaxy.core.length / 2 ? galaxy.settled : galaxy.core,
);
showFrame();
