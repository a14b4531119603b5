// Charts over time.

import { addTooltip, axis, brief, card, exact, html, legendEntry, svg, when } from "./elements.js";
import { exporter } from "./tables.js";

/** @typedef {{ title: string, note: string, of: "factions" | "goods" | "one", stacked: boolean, series: (number | null)[][] }} Chart */
/** @typedef {{ name: string, colour: string }} Key */

const PLOT = { width: 320, height: 170, left: 38, right: 312, top: 8, bottom: 150 };
const TIME_STEPS = [1, 5, 15, 60, 300, 900, 3600, 7200, 21600, 43200, 86400, 172800, 432000, 864000];

/** Chooses the times that the axis is labelled at. @type {(seconds: number) => number[]} */
function times(seconds) {
  const step = TIME_STEPS.find((it) => it * 6 >= seconds) ?? 86400 * axis(0, seconds / 86400)[1];
  return Array.from({ length: Math.floor(seconds / step) + 1 }, (_, n) => n * step);
}

/**
 * @param {Chart} chart
 * @param {Key[]} keys
 * @param {number} seconds
 * @returns {{ element: HTMLElement, show: (frame: number) => void }}
 */
export function timeChart({ title, note, stacked, series }, keys, seconds) {
  const { width, height, left, right, top, bottom } = PLOT;
  const frames = series[0].length - 1;
  /** @type {(number | null)[][]} */
  const tops = [];
  for (const values of series) {
    const below = stacked ? tops.at(-1) : undefined;
    tops.push(values.map((it, frame) => (it === null ? it : it + (below?.[frame] ?? 0))));
  }
  const marks = axis(0, Math.max(1, ...tops.map((values) => Math.max(...values.map(Number)))));
  /** @type {(frame: number) => number} */
  const x = (frame) => left + ((right - left) * frame) / frames;
  /** @type {(value: number) => number} */
  const y = (value) => bottom - ((bottom - top) * value) / marks[marks.length - 1];
  /** @type {(values: (number | null)[]) => string[]} */
  const points = (values) =>
    values.flatMap((it, frame) => (it === null ? [] : [`${x(frame).toFixed(1)},${y(it).toFixed(1)}`]));

  const plot = svg("svg", {
    viewBox: `0 0 ${width} ${height}`,
    role: "img",
    "aria-label": `${title}: ${note}`,
  });
  for (const mark of marks) {
    plot.append(svg("line", { class: "rule", x1: left, x2: right, y1: y(mark), y2: y(mark) }));
    plot.append(svg("text", { x: left - 5, y: y(mark) + 3.5, "text-anchor": "end" }, brief(mark)));
  }
  for (const time of times(seconds)) {
    const at = x((time / (seconds || 1)) * frames);
    plot.append(
      svg("text", { x: at, y: height - 5, "text-anchor": at > right - 12 ? "end" : "middle" }, when(time)),
    );
  }
  tops.forEach((values, n) => {
    const { colour } = keys[n];
    const floor = tops[n - 1] ?? values.map((it) => (it === null ? it : 0));
    const line = {
      points: points(values).join(" "),
      fill: "none",
      stroke: colour,
      "stroke-width": 1.6,
      "stroke-linejoin": "round",
    };
    const area = {
      points: [...points(values), ...points(floor).reverse()].join(" "),
      fill: colour,
      opacity: 0.8,
    };
    plot.append(stacked ? svg("polygon", area) : svg("polyline", line));
  });
  const cursor = plot.appendChild(svg("line", { class: "cursor", y1: top, y2: bottom }));

  addTooltip(plot, (pointer) => {
    const frame = Math.round(
      (((pointer / plot.getBoundingClientRect().width) * width - left) / (right - left)) * frames,
    );
    const lines = series.flatMap((values, n) =>
      values[frame] == null ? [] : [`${keys[n].name}: ${exact(values[frame])}`],
    );
    return lines.length ? [when((seconds * frame) / frames), ...lines.slice(0, 16)].join("\n") : "";
  });
  const rows = series[0].map((_, frame) => [
    (seconds * frame) / frames,
    ...series.map((values) => values[frame]),
  ]);
  const legend = html(
    "div",
    { class: "legend" },
    ...(keys.length > 1 ? keys.slice(0, 16) : []).map((key) => legendEntry(key.colour, key.name)),
  );
  return {
    element: card(
      title,
      note,
      [exporter(title, ["seconds", ...keys.map((key) => key.name)], rows)],
      plot,
      legend,
    ),
    show: (frame) => cursor.setAttribute("transform", `translate(${x(frame)})`),
  };
}
