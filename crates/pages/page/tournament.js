// The page of a tournament: ratings with their intervals, and how each pairing went.

import { axis, card, colourOf, exact, heading, html, pageData, svg } from "./elements.js";
import { exporter, tableCard } from "./tables.js";

/** @typedef {{ name: string, brain: string, elo?: number, margin?: number, wins: number, draws: number, losses: number }} Standing */
/** @typedef {{ scenario: string, seed: number, sides: string[] }} Match */
/** @typedef {Match & { winner: number | null, ending: string, seconds: number, digest: string }} Result */
/** @typedef {{ hypotheses: number[], seeds: number, accepted: number | null }} SprtResult */
/** @typedef {{ scenarios: string[], ratings: Standing[], is_padded: boolean, sprt: SprtResult | null, results: Result[], failed: (Match & { why: string })[] }} Standings */

const { scenarios, ratings, is_padded, sprt, results, failed } = /** @type {Standings} */ (pageData());
const names = ratings.map((it) => it.name);

function ratingsCard() {
  const width = 560;
  const left = 20;
  const right = 540;
  const lane = 40;
  const reach = ratings.flatMap(({ elo = 0, margin = 0 }) => [elo - margin, elo + margin]);
  const marks = axis(Math.min(...reach), Math.max(...reach));
  const bottom = ratings.length * lane;
  /** @type {(elo: number) => number} */
  const x = (elo) => left + ((right - left) * (elo - marks[0])) / (marks[marks.length - 1] - marks[0]);
  const plot = svg("svg", { viewBox: `0 0 ${width} ${bottom + 18}`, role: "img", "aria-label": "Ratings" });
  for (const mark of marks) {
    plot.append(svg("line", { class: "rule", x1: x(mark), x2: x(mark), y1: 0, y2: bottom }));
    plot.append(svg("text", { x: x(mark), y: bottom + 13, "text-anchor": "middle" }, exact(mark)));
  }
  ratings.forEach(({ name, elo, margin = 0 }, n) => {
    const y = n * lane + 26;
    const fill = colourOf(n);
    const at = x(elo ?? 0);
    const label =
      elo === undefined ? `${name}: no result` : `${name}  ${Math.round(elo) || 0} ± ${Math.round(margin)}`;
    const anchor = at < 130 ? "start" : at > width - 130 ? "end" : "middle";
    plot.append(svg("text", { class: "label", x: at, y: y - 10, "text-anchor": anchor }, label));
    if (elo === undefined) return;
    const band = { x: x(elo - margin), width: x(elo + margin) - x(elo - margin), y: y - 4, height: 8, rx: 4 };
    plot.append(
      svg("rect", { ...band, fill, opacity: 0.35 }),
      svg("circle", { cx: at, cy: y, r: 4.5, fill }),
    );
  });
  const rows = ratings.map((it) => [
    it.name,
    it.brain,
    it.elo ?? null,
    it.margin ?? null,
    it.wins,
    it.draws,
    it.losses,
  ]);
  const padding = is_padded
    ? " Some never lost to the rest, so each pairing is rated with one draw more."
    : "";
  const tools = [exporter("Ratings", ["name", "brain", "elo", "margin", "won", "drawn", "lost"], rows)];
  return card("Ratings", `Elo points, with 95% intervals.${padding}`, tools, plot);
}

/** @type {(title: string, played: Result[]) => HTMLElement} */
function pairingsCard(title, played) {
  /** For each row and column, the matches that the row's brain won, drew and lost. */
  const tallies = names.map(() => names.map(() => [0, 0, 0]));
  for (const { sides, winner } of played) {
    const players = sides.map((it) => names.indexOf(it));
    for (const side of [0, 1])
      tallies[players[side]][players[1 - side]][winner === null ? 1 : winner === side ? 0 : 2]++;
  }
  /** @type {(tally: number[]) => HTMLElement} */
  const cell = ([won, drawn, lost]) => {
    if (won + drawn + lost === 0) return html("td");
    const share = (won + drawn / 2) / (won + drawn + lost);
    const style = `background: rgb(${share < 0.5 ? "242 99 107" : "79 209 161"} / ${Math.abs(share - 0.5)})`;
    return html(
      "td",
      { style },
      html("b", {}, `${Math.round(share * 100)}%`),
      html("br"),
      `${won}–${drawn}–${lost}`,
    );
  };
  const table = html(
    "table",
    { class: "matrix" },
    html("tr", {}, html("th"), ...names.map((name) => html("th", {}, name))),
    ...names.map((name, row) => html("tr", {}, html("th", {}, name), ...tallies[row].map(cell))),
  );
  const rows = names.flatMap((name, row) =>
    names.flatMap((other, column) => (row === column ? [] : [[name, other, ...tallies[row][column]]])),
  );
  const tools = [exporter(title, ["name", "against", "won", "drawn", "lost"], rows)];
  const about = "Each row's score against each column, and its wins, draws and losses.";
  return card(title, about, tools, html("div", { class: "scroll" }, table));
}

const test = sprt
  ? ` After ${sprt.seeds} seeds, the test of a lead of ${sprt.hypotheses.join(" against ")} ${sprt.accepted === null ? "is not settled" : `accepts ${sprt.accepted}`}.`
  : "";
heading(
  `${scenarios.join(", ")}: a tournament`,
  `${exact(results.length)} matches between ${names.length} brains.${test}`,
);
if (failed.length) {
  document.body.append(
    html("p", { class: "warning" }, `${exact(failed.length)} more failed, and count in no figure.`),
  );
}
document.body.append(html("div", { class: "grid wide" }, ratingsCard(), pairingsCard("Pairings", results)));
if (scenarios.length > 1) {
  const cards = scenarios.map((name) =>
    pairingsCard(
      `Pairings in ${name}`,
      results.filter((it) => it.scenario === name),
    ),
  );
  document.body.append(html("h2", {}, "By scenario"), html("div", { class: "grid wide" }, ...cards));
}
const records = [
  tableCard({
    title: "Matches",
    note: "Each has a replay in the tournament's folder.",
    columns: ["scenario", "seed", "first", "second", "winner", "ending", "seconds"],
    rows: results.map((it) => [
      it.scenario,
      it.seed,
      ...it.sides,
      it.winner === null ? null : it.sides[it.winner],
      it.ending,
      it.seconds,
    ]),
  }),
];
if (failed.length) {
  const rows = failed.map((it) => [it.scenario, it.seed, ...it.sides, it.why]);
  const columns = ["scenario", "seed", "first", "second", "why"];
  records.push(
    tableCard({ title: "Failures", note: "They are tried again when the tournament is.", columns, rows }),
  );
}
document.body.append(html("h2", {}, "Records"), html("div", { class: "grid wide" }, ...records));
