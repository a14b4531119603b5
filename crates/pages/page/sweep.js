// The page of a sweep: each figure's distribution, for the variants side by side.

import { axis, brief, card, colourOf, heading, html, legendEntry, note, pageData, svg } from "./elements.js";
import { exporter, tableCard } from "./tables.js";

/** @typedef {{ mean: number, margin: number | null }} Interval */
/** @typedef {Partial<Interval> & { values: (number | null)[], change: Interval | null }} Cell */
/** @typedef {{ of: string, name?: string, figure: string, meaning: string, variants: Cell[] }} Row */
/** @typedef {{ name: string, elo?: number, margin?: number, success: Interval | null, character: Interval | null }} Standing */
/** @typedef {{ ratings?: Standing[], scenario: string, seeds: number[], variants: string[], rows: Row[], failed: { variant: string, seed: number, why: string }[] }} Sweep */

const sweep = /** @type {Sweep} */ (pageData());
const LANE = { width: 320, left: 14, right: 306, height: 30 };

/** @type {(row: Row) => string} */
const subjectOf = ({ of, name }) =>
  ({ galaxy: "The galaxy", scenario: "The scenario's measures", strategy: `Strategy ${name}` })[of] ??
  String(name);

/** @type {(interval: Partial<Interval>) => string} */
const formatInterval = ({ mean, margin }) =>
  mean === undefined ? "no value" : `${brief(mean)}${margin == null ? "" : ` ± ${brief(margin)}`}`;

/** @type {(cell: Cell) => boolean} */
const differs = ({ change }) => change?.margin != null && Math.abs(change.mean) > change.margin;

/** Draws a dot for each seed, and a bar for the mean's interval. @type {(row: Row) => SVGElement} */
function strips({ figure, variants }) {
  const { width, left, right, height } = LANE;
  /** @type {(cell: Cell) => number[]} */
  const reach = ({ mean, margin }) =>
    mean === undefined ? [] : [Math.max(0, mean - (margin ?? 0)), mean + (margin ?? 0)];
  const sorted = variants
    .flatMap((cell) => [...cell.values.filter((it) => it !== null), ...reach(cell)])
    .sort((a, b) => a - b);
  const marks = axis(sorted[0], sorted[sorted.length - 1]);
  const bottom = variants.length * height;
  /** @type {(value: number) => number} */
  const x = (value) =>
    left +
    (right - left) * Math.min(1, Math.max(0, (value - marks[0]) / (marks[marks.length - 1] - marks[0])));
  const label = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 5 });
  const plot = svg("svg", { viewBox: `0 0 ${width} ${bottom + 18}`, role: "img", "aria-label": figure });
  for (const mark of marks) {
    plot.append(svg("line", { class: "rule", x1: x(mark), x2: x(mark), y1: 0, y2: bottom }));
    plot.append(svg("text", { x: x(mark), y: bottom + 13, "text-anchor": "middle" }, label.format(mark)));
  }
  variants.forEach(({ values, mean, margin }, n) => {
    if (mean === undefined) return;
    const fill = colourOf(n);
    const y = n * height;
    const low = x(mean - (margin ?? 0));
    plot.append(
      svg("rect", {
        x: low,
        width: x(mean + (margin ?? 0)) - low,
        y: y + 3,
        height: height - 6,
        rx: 3,
        fill,
        opacity: 0.22,
      }),
    );
    values.forEach((value, seed) => {
      const about = svg("title", {}, `Seed ${sweep.seeds[seed]}: ${value}`);
      if (value !== null)
        plot.append(
          svg(
            "circle",
            { cx: x(value), cy: y + 8 + ((seed * 0.618) % 1) * (height - 16), r: 2.6, fill, opacity: 0.8 },
            about,
          ),
        );
    });
    plot.append(
      svg("line", {
        x1: x(mean),
        x2: x(mean),
        y1: y + 2,
        y2: y + height - 2,
        stroke: "#fff",
        "stroke-width": 1.6,
      }),
    );
  });
  return plot;
}

/** @type {(row: Row, title?: string) => HTMLElement} */
function figureCard(row, title = row.figure.replaceAll("_", " ")) {
  const verdicts = row.variants.map((cell, n) => {
    const change =
      cell.change && differs(cell)
        ? `  ${cell.change.mean > 0 ? "▲" : "▼"} ${formatInterval({ ...cell.change, mean: Math.abs(cell.change.mean) })}`
        : "";
    return html(
      "p",
      { class: "verdict" },
      legendEntry(colourOf(n), formatInterval(cell)),
      html("b", {}, change),
    );
  });
  return card(title, row.meaning, [], strips(row), ...verdicts);
}

heading(
  `${sweep.scenario}: ${sweep.ratings ? "strategies" : "a sweep"}`,
  `${sweep.seeds.length} seeds. Each dot is one, and a band is the 95% interval of the mean. An arrow is a clear change from the first variant.`,
);
if (sweep.ratings) {
  const rows = sweep.ratings.map(({ name, elo, margin, success, character }) => [
    name,
    formatInterval({ mean: elo, margin }),
    formatInterval(success ?? {}),
    formatInterval(character ?? {}),
  ]);
  const about = "Each strategy has had every seat on each seed. The best comes first.";
  const ratings = {
    title: "Ratings",
    note: about,
    columns: ["strategy", "Elo", "success", "character"],
    rows,
  };
  document.body.append(html("div", { class: "grid wide" }, tableCard(ratings)));
}
const runs = sweep.variants.flatMap((variant, n) =>
  sweep.seeds.map((seed, index) => [
    variant,
    seed,
    ...sweep.rows.map((row) => row.variants[n].values[index]),
  ]),
);
const columns = ["variant", "seed", ...sweep.rows.map((row) => `${row.name ?? row.of}.${row.figure}`)];
const legend = html(
  "div",
  { class: "legend" },
  ...sweep.variants.map((name, n) => legendEntry(colourOf(n), name)),
);
document.body.append(
  html(
    "div",
    { class: "grid wide" },
    card("Variants", "The export has every figure of every run.", [exporter("Runs", columns, runs)], legend),
  ),
);
for (const { variant, seed, why } of sweep.failed) {
  document.body.append(
    html("p", { class: "warning" }, `Seed ${seed} of ${variant} failed, and counts in no figure: ${why}`),
  );
}
if (sweep.variants.length > 1) {
  const changed = sweep.rows.filter((row) => row.variants.some(differs));
  const cards = changed.map((row) =>
    figureCard(row, `${row.name ? `${row.name}: ` : ""}${row.figure.replaceAll("_", " ")}`),
  );
  const caution = changed.length
    ? "One figure in twenty shows here by chance alone."
    : "Nothing that these seeds can tell from chance.";
  document.body.append(
    html("h2", {}, "What changed"),
    note(caution),
    html("div", { class: "grid" }, ...cards),
  );
}
for (const subject of new Set(sweep.rows.map(subjectOf))) {
  const cards = sweep.rows.filter((row) => subjectOf(row) === subject).map((row) => figureCard(row));
  document.body.append(html("h2", {}, subject), html("div", { class: "grid" }, ...cards));
}
const means = sweep.rows.flatMap((row) =>
  row.variants.map((cell, n) => [
    row.name ?? row.of,
    row.figure,
    sweep.variants[n],
    cell.mean ?? null,
    cell.margin ?? null,
    cell.change?.mean ?? null,
    cell.change?.margin ?? null,
  ]),
);
const table = {
  title: "Means",
  note: "Margins are half the 95% interval.",
  columns: ["of", "figure", "variant", "mean", "margin", "change", "change margin"],
  rows: means,
};
document.body.append(html("h2", {}, "Records"), html("div", { class: "grid wide" }, tableCard(table)));
