// The page of a match: the field, with a slider, and each ship's hull and heat.

import { button, colourOf, heading, html, legendEntry, note, pageData } from "./elements.js";

/** @typedef {{ id: string, side: number, design: string, radius: number }} Role */
/** @typedef {{ seconds: number, ships: number[][], shots: number[][], bodies: number[][] }} Frame */
/** @typedef {{ winner: number | null, ending: string, seconds: number, digest: string }} Outcome */
/** @typedef {{ scenario: string, seed: number, sides: string[], outcome: Outcome, cast: Role[], frames: Frame[] }} Film */

const film = /** @type {Film} */ (pageData());
const { cast, frames, outcome, sides } = film;
const TRAIL_S = 4;
const WRECK_S = 2;
const MAX_LISTED = 60;
const last = frames.length - 1;

/** @type {(side: number) => string} */
const sideColour = (side) => colourOf([0, 2][side] ?? side + 1);

/** For each ship of the cast, its last frame and its state in that frame. @type {{ frame: number, ship: number[] }[]} */
const ends = [];
frames.forEach(({ ships }, frame) => {
  for (const ship of ships) ends[ship[0]] = { frame, ship };
});

/** For each frame, the box that holds all the ships, as left, bottom, right and top. */
const extents = frames.map(({ ships }) =>
  ships.reduce(
    ([left, low, right, high], [, x, y]) => [
      Math.min(left, x),
      Math.min(low, y),
      Math.max(right, x),
      Math.max(high, y),
    ],
    [Infinity, Infinity, -Infinity, -Infinity],
  ),
);

/** Averages the boxes of nearby frames, so that a death does not jolt the camera. @type {(frame: number) => number[]} */
function extentAt(frame) {
  const near = extents.slice(Math.max(0, frame - 20), frame + 6).filter(([left]) => Number.isFinite(left));
  return [0, 1, 2, 3].map((edge) => near.reduce((sum, it) => sum + it[edge] / near.length, 0));
}

const canvas = html("canvas", { role: "img", "aria-label": "The field", class: "fixed" });
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @type {(colour: string, width: number, alpha: number, points: number[][]) => void} */
function stroke(colour, width, alpha, points) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha });
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
}

/** @type {(colour: string, alpha: number, centre: number[], radius: number) => void} */
function disc(colour, alpha, [x, y], radius) {
  Object.assign(pen, { fillStyle: colour, globalAlpha: alpha });
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/** @type {(index: number) => void} */
function draw(index) {
  const width = canvas.clientWidth;
  const height = canvas.clientHeight;
  const frame = frames[index];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  pen.scale(devicePixelRatio, devicePixelRatio);
  const [left, low, right, high] = extentAt(index);
  const scale = 0.8 * Math.min(width / (right - left + 200), height / (high - low + 200));
  /** @type {(x: number, y: number) => number[]} */
  const at = (x, y) => [
    width / 2 + (x - (left + right) / 2) * scale,
    height / 2 - (y - (low + high) / 2) * scale,
  ];

  const cell = 10 ** Math.ceil(Math.log10(40 / scale));
  const [originX, originY] = at(0, 0);
  const gap = cell * scale;
  for (let x = originX % gap; x < width; x += gap)
    stroke("#1a2033", 1, 1, [
      [x, 0],
      [x, height],
    ]);
  for (let y = originY % gap; y < height; y += gap)
    stroke("#1a2033", 1, 1, [
      [0, y],
      [width, y],
    ]);
  Object.assign(pen, { fillStyle: "#98a1ba", font: "12px system-ui" }).fillText(
    `A square is ${cell} m`,
    12,
    height - 12,
  );
  for (const [x, y, radius] of frame.bodies) disc("#39415a", 1, at(x, y), Math.max(2, radius * scale));

  const trails = cast.map(() => /** @type {number[][]} */ ([]));
  for (let past = index; past >= 0 && frames[past].seconds > frame.seconds - TRAIL_S; past--) {
    for (const [role, x, y] of frames[past].ships) trails[role].push(at(x, y));
  }
  trails.forEach((points, role) => void stroke(sideColour(cast[role].side), 1.5, 0.25, points));
  ends.forEach(({ frame: end, ship: [, x, y] }) => {
    if (end >= index) return;
    const age = (frame.seconds - frames[end].seconds) / WRECK_S;
    if (age < 1) disc("#ffb35c", 0.7 * (1 - age), at(x, y), 8 + 30 * age);
    disc("#5a627a", 1, at(x, y), 2.5);
  });
  for (const [side, x, y, vx, vy] of frame.shots) {
    stroke(sideColour(side), 1.5, 0.9, [at(x, y), at(x - vx / 50, y - vy / 50)]);
  }
  for (const [role, x, y, degrees, , , beamX, beamY] of frame.ships) {
    const colour = sideColour(cast[role].side);
    const size = Math.max(cast[role].radius * scale, cast[role].radius * 0.8);
    if (beamX || beamY) stroke(colour, 2, 0.7, [at(x, y), at(x + beamX, y + beamY)]);
    const outline = [
      [0, 1.2],
      [140, 1],
      [180, 0.4],
      [220, 1],
    ].map(([turn, reach]) => {
      const angle = ((degrees + turn) * Math.PI) / 180;
      return at(x + (Math.cos(angle) * reach * size) / scale, y + (Math.sin(angle) * reach * size) / scale);
    });
    stroke(colour, 1, 1, outline);
    Object.assign(pen, { fillStyle: colour }).fill();
  }
}

const rows = cast.slice(0, MAX_LISTED).map(({ id, design, side }) => ({
  side,
  name: html("span", { title: id }, design),
  hull: html("i", { style: `background: ${sideColour(side)}` }),
  heat: html("span", { class: "number note" }),
}));
const counts = sides.map(() => note(""));
const slider = html("input", { type: "range", min: 0, max: last, value: 0, "aria-label": "Time" });
const clock = html("output");

/** @type {(index: number) => void} */
function show(index) {
  const { seconds, ships } = frames[index];
  slider.value = String(index);
  clock.value = `${seconds.toFixed(1)} s`;
  rows.forEach(({ hull, heat }, role) => {
    const ship = ships.find((it) => it[0] === role);
    hull.style.width = `${(ship?.[4] ?? 0) / 10}%`;
    heat.textContent = ship ? `${ship[5]} K` : "lost";
  });
  counts.forEach((count, side) => {
    const left = ships.filter(([role]) => cast[role].side === side).length;
    count.textContent = `${left} of ${cast.filter((it) => it.side === side).length} left. Hull, and cabin temperature:`;
  });
  draw(index);
}

let speed = 1;
let isPlaying = false;
const play = button("Play", () => setPlaying(!isPlaying));

/** @type {(wanted: boolean) => void} */
function setPlaying(wanted) {
  isPlaying = wanted;
  play.textContent = wanted ? "Pause" : "Play";
  let index = slider.valueAsNumber === last ? 0 : slider.valueAsNumber;
  let seconds = frames[index].seconds;
  let before = performance.now();
  const advance = () => {
    if (!isPlaying) return;
    seconds += (speed * (performance.now() - before)) / 1000;
    before = performance.now();
    while (index < last && frames[index + 1].seconds <= seconds) index++;
    show(index);
    if (index < last) requestAnimationFrame(advance);
    else setPlaying(false);
  };
  advance();
}

const pace = button("1×", (element) => {
  speed = speed < 8 ? speed * 2 : 0.5;
  element.textContent = `${speed}×`;
});
slider.addEventListener("input", () => {
  setPlaying(false);
  show(slider.valueAsNumber);
});
addEventListener("resize", () => draw(slider.valueAsNumber));

const verdict = outcome.winner === null ? "A draw" : `${sides[outcome.winner]} wins`;
const ending = outcome.ending === "time" ? "as the time runs out" : `after ${outcome.seconds.toFixed(1)} s`;
heading(
  `${sides[0]} against ${sides[1]}`,
  `${film.scenario}, seed ${film.seed}. ${verdict} ${ending}. Digest ${outcome.digest}`,
);
const lists = sides.map((name, side) => {
  const own = rows
    .filter((it) => it.side === side)
    .flatMap((it) => [it.name, html("span", {}, it.hull), it.heat]);
  return html(
    "div",
    { class: "card" },
    html("h3", {}, legendEntry(sideColour(side), name)),
    counts[side],
    html("div", { class: "bars roster" }, ...own),
  );
});
const transport = html("div", { class: "transport" }, play, pace, slider, clock);
document.body.append(
  html(
    "div",
    { class: "stage" },
    html("div", { class: "card" }, canvas, transport),
    html("aside", {}, ...lists),
  ),
);
show(0);
