// The galaxy at one moment: owners, trade, traffic, battles and stock-outs.

import { cellsOf } from "./cells.js";
import { addTooltip, html } from "./elements.js";

/** @typedef {import("./cells.js").Point} Point */
/** @typedef {import("./charts.js").Key} Key */
/**
 * @typedef {object} MapData
 * @property {[name: string, x: number, y: number, owner: number | null, isCore: boolean, stations: string[] | null][]} systems
 * @property {[number, number][]} gates
 * @property {[seconds: number, system: number, owner: number][]} changes
 * @property {[units: number, from: number, to: number, good: number][][]} flows The cargo carried in each period.
 * @property {[hops: number, from: number, to: number][][]} traffic The hops through gates in each period.
 * @property {number[][]} droughts The systems that had a stock-out in each period.
 * @property {[seconds: number, system: number, lost: number][]} battles
 */

const CROWDED = 1500;
// A small galaxy is a diagram, and its names need the width.
const WIDENING = 1.7;
const SKY = "#080a12";
const FLARE = ["#fff6e0", "#ffa040cc", "#ff502055", "#ff502000"];

export class GalaxyMap {
  canvas = html("canvas", { role: "img", "aria-label": "The galaxy's map" });
  layers = { Trade: true, Traffic: false, Battles: true, "Stock-outs": true };
  /** The point at the middle of the canvas, and the number of pixels to one unit of the map. */
  view = { x: 0, y: 0, scale: 1 };
  now = 0;

  /**
   * @param {MapData} data
   * @param {Key[]} factions
   * @param {Key[]} goods
   * @param {number} seconds
   */
  constructor(data, factions, goods, seconds) {
    this.data = data;
    this.factions = factions;
    this.goods = goods;
    this.seconds = seconds;
    /** @type {Point[]} */
    this.points = data.systems.map(([, x, y]) => [x * (data.systems.length > CROWDED ? 1 : WIDENING), -y]);
    const lengths = data.gates.map(([a, b]) =>
      Math.hypot(this.points[a][0] - this.points[b][0], this.points[a][1] - this.points[b][1]),
    );
    this.spacing = lengths.sort((a, b) => a - b)[lengths.length >> 1] || 20_000;
    this.cell = cellsOf(this.points, this.spacing * (data.systems.length > CROWDED ? 1.6 : 0.85));
    const all = data.systems.map((_, n) => n);
    const changed = new Set(data.changes.map((change) => change[1]));
    this.core = all.filter((n) => data.systems[n][4]);
    this.settled = all.filter((n) => data.systems[n][3] !== null || changed.has(n));
    const gated = new Set([...data.gates.flat(), ...this.core, ...this.settled]);
    this.shown = all.filter((n) => gated.has(n));
    this.maxUnits = data.flows.reduce((most, flows) => Math.max(most, flows[0]?.[0] ?? 0), 1);
    this.maxHops = data.traffic.reduce((most, gates) => Math.max(most, gates.at(-1)?.[0] ?? 0), 1);
    this.layers.Traffic = data.flows.every((flows) => flows.length === 0);
    this.owners = data.systems.map((system) => system[3]);
    this.listen();
  }

  listen() {
    const { canvas, view } = this;
    canvas.addEventListener("pointermove", (event) => {
      if (!event.buttons) return;
      view.x -= event.movementX / view.scale;
      view.y -= event.movementY / view.scale;
      this.draw();
    });
    canvas.addEventListener("dblclick", (event) => this.zoom(2, event.offsetX, event.offsetY));
    // A plain wheel scrolls the page.
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 1.2 : 1 / 1.2, event.offsetX, event.offsetY);
    });
    addEventListener("resize", () => this.draw());
    addTooltip(canvas, (x, y) => this.describe(x, y));
  }

  /** @type {(factor: number, x?: number, y?: number) => void} */
  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const { view, canvas } = this;
    view.x += ((x - canvas.clientWidth / 2) * (1 - 1 / factor)) / view.scale;
    view.y += ((y - canvas.clientHeight / 2) * (1 - 1 / factor)) / view.scale;
    view.scale *= factor;
    this.draw();
  }

  /** @type {(systems: number[]) => void} */
  fit(systems) {
    const [across, down] = [0, 1].map((way) => systems.map((n) => this.points[n][way]).sort((a, b) => a - b));
    const [width, height] = [across, down].map((it) => it[it.length - 1] - it[0] + 2 * this.spacing);
    const [x, y] = [across, down].map((it) => (it[0] + it[it.length - 1]) / 2);
    const scale = Math.min((this.canvas.clientWidth - 20) / width, (this.canvas.clientHeight - 50) / height);
    Object.assign(this.view, { x, y: y - 15 / scale, scale });
    this.draw();
  }

  /** @type {(seconds: number) => void} */
  show(seconds) {
    this.now = seconds;
    this.owners = this.data.systems.map((system) => system[3]);
    for (const [time, system, owner] of this.data.changes) if (time < seconds) this.owners[system] = owner;
    this.draw();
  }

  /** @type {(x: number, y: number) => string} */
  describe(x, y) {
    const project = this.projection();
    /** @type {(system: number) => number} */
    const away = (system) =>
      Math.hypot(project(this.points[system])[0] - x, project(this.points[system])[1] - y);
    const nearest = this.shown.reduce((best, n) => (away(n) < away(best) ? n : best));
    const [name, , , , , stations] = this.data.systems[nearest];
    const owner = this.owners[nearest];
    const about = owner === null ? ["wild"] : [this.factions[owner].name, ...(stations ?? [])];
    return away(nearest) > 20 ? "" : `${name}\n${about.join(" · ")}`;
  }

  /** @type {() => (point: Point) => Point} */
  projection() {
    const { x, y, scale } = this.view;
    const { clientWidth, clientHeight } = this.canvas;
    return (point) => [(point[0] - x) * scale + clientWidth / 2, (point[1] - y) * scale + clientHeight / 2];
  }

  draw() {
    const { canvas, data, layers } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    const project = this.projection();
    const at = this.points.map(project);
    // Marks shrink as systems crowd together.
    const size = Math.min(1.3, Math.max(0.3, (this.spacing * this.view.scale) / 45));
    const periods = data.flows.length;
    const period = Math.max(0, Math.ceil((this.now / (this.seconds || 1)) * periods - 1e-9) - 1);

    this.drawTerritory(pen, project);
    Object.assign(pen, { lineCap: "round", strokeStyle: "#aab6dd" });
    strokeLinks(pen, at, data.gates, 0.8 * Math.sqrt(size), 0.28);
    for (const [hops, from, to] of layers.Traffic ? data.traffic[period] : []) {
      const share = Math.sqrt(hops / this.maxHops);
      pen.strokeStyle = "#dfe8ff";
      strokeLinks(pen, at, [[from, to]], 0.4 + 7 * share * Math.sqrt(size), 0.15 + 0.6 * share);
    }
    for (const [units, from, to, good] of layers.Trade ? data.flows[period].toReversed() : []) {
      const share = units / this.maxUnits;
      Object.assign(pen, {
        strokeStyle: this.goods[good].colour,
        lineWidth: (0.5 + 4 * share) * size,
        globalAlpha: Math.min(0.85, 0.08 + 1.5 * share),
      });
      strokeArc(pen, at[from], at[to]);
    }
    this.drawSystems(pen, at, size);
    Object.assign(pen, { globalAlpha: 0.9, strokeStyle: "#ffffff", lineWidth: Math.sqrt(size) });
    for (const system of layers["Stock-outs"] ? data.droughts[period] : []) {
      pen.strokeRect(at[system][0] - 6 * size, at[system][1] - 6 * size, 12 * size, 12 * size);
    }
    if (layers.Battles) this.drawBattles(pen, at, Math.sqrt(size), this.seconds / periods);
    this.drawNames(pen, at, size);
  }

  /** @type {(pen: CanvasRenderingContext2D, project: (point: Point) => Point) => void} */
  drawTerritory(pen, project) {
    const lands = this.factions.map(() => new Path2D());
    for (const system of this.settled) {
      const land = lands[this.owners[system] ?? -1];
      for (const [n, corner] of this.cell(system).entries())
        land?.[n ? "lineTo" : "moveTo"](...project(corner));
    }
    pen.globalAlpha = 0.27;
    lands.forEach((land, faction) => {
      pen.fillStyle = this.factions[faction].colour;
      pen.fill(land);
    });
  }

  /** @type {(pen: CanvasRenderingContext2D, at: Point[], size: number) => void} */
  drawSystems(pen, at, size) {
    pen.globalAlpha = 1;
    for (const system of this.shown) {
      const owner = this.owners[system];
      pen.fillStyle = owner === null ? "#66708f" : this.factions[owner].colour;
      pen.beginPath();
      pen.arc(...at[system], (owner === null ? 2.4 : 3.6) * size, 0, 2 * Math.PI);
      pen.fill();
    }
  }

  /** Draws the battles of the last `span` seconds, each as large as its losses. @type {(pen: CanvasRenderingContext2D, at: Point[], size: number, span: number) => void} */
  drawBattles(pen, at, size, span) {
    /** @type {Map<number, number>} */
    const losses = new Map();
    for (const [time, system, lost] of this.data.battles) {
      if (time < this.now && time >= this.now - span) losses.set(system, lost + (losses.get(system) ?? 0));
    }
    for (const [system, lost] of losses) {
      const radius = Math.min(45, 7 + 2.6 * Math.sqrt(lost)) * size;
      const glow = pen.createRadialGradient(...at[system], 0, ...at[system], radius);
      for (const [n, colour] of FLARE.entries()) glow.addColorStop(n / 3, colour);
      Object.assign(pen, { fillStyle: glow, globalAlpha: 1 });
      pen.fillRect(at[system][0] - radius, at[system][1] - radius, 2 * radius, 2 * radius);
    }
  }

  /** Draws as many systems' names as fit without overlapping. @type {(pen: CanvasRenderingContext2D, at: Point[], size: number) => void} */
  drawNames(pen, at, size) {
    if (size < 0.9) return;
    Object.assign(pen, {
      font: "10.5px Inter, system-ui, sans-serif",
      textAlign: "center",
      fillStyle: "#d5dbee",
      strokeStyle: SKY,
      lineWidth: 2.5,
      lineJoin: "round",
      globalAlpha: 0.85,
    });
    /** @type {number[][]} */
    const taken = [];
    for (const system of this.shown) {
      const [x, y] = at[system];
      const [name] = this.data.systems[system];
      if (x < 0 || y < 0 || x > this.canvas.clientWidth || y > this.canvas.clientHeight) continue;
      const half = pen.measureText(name).width / 2 + 3;
      if (taken.some(([a, b, other]) => Math.abs(a - x) < half + other && Math.abs(b - y) < 14)) continue;
      taken.push([x, y, half]);
      pen.strokeText(name, x, y + 16);
      pen.fillText(name, x, y + 16);
    }
  }
}

/** @type {(pen: CanvasRenderingContext2D, at: Point[], links: [number, number][], lineWidth: number, globalAlpha: number) => void} */
function strokeLinks(pen, at, links, lineWidth, globalAlpha) {
  Object.assign(pen, { lineWidth, globalAlpha });
  pen.beginPath();
  for (const [from, to] of links) {
    pen.moveTo(...at[from]);
    pen.lineTo(...at[to]);
  }
  pen.stroke();
}

/** Draws an arc that bends to its right, so that opposite flows lie apart. @type {(pen: CanvasRenderingContext2D, from: Point, to: Point) => void} */
function strokeArc(pen, [x1, y1], [x2, y2]) {
  pen.beginPath();
  pen.moveTo(x1, y1);
  pen.quadraticCurveTo((x1 + x2) / 2 - (y2 - y1) / 5, (y1 + y2) / 2 + (x2 - x1) / 5, x2, y2);
  pen.stroke();
}
