// Draws ships and stations.

/** @typedef {import("../camera.js").Camera} Camera */
/** @typedef {import("../camera.js").Point} Point */
/** @typedef {import("./space.js").Thing} Thing */

/** The left half of each outline, with the nose at x = 1. */
const OUTLINES = {
  dart: "L.45 .2 L-.1 .3 L-.62 .85 L-.85 .85 L-.6 .28 L-.75 .16",
  barbed: "L.4 .2 L-.1 .28 L-.25 .55 L.4 .74 L-.5 .82 L-.8 .5 L-.55 .24 L-.72 .12",
  anvil: "L.95 .2 L.45 .28 L.7 .62 L-.1 .72 L-.35 .5 L-.85 .62 L-.8 .2",
  barge: "L.9 .28 L.55 .32 L.5 .58 L-.55 .58 L-.6 .36 L-.9 .4 L-.85 .12",
};
const SHAPES = new Map(Object.entries(OUTLINES).map(([name, half]) => [name, mirrored(half)]));
/** The built-in designs' shapes. Any other design's goes by its size. */
const SHAPE_OF_DESIGN = new Map([
  ["cadet", "dart"],
  ["fighter", "dart"],
  ["raider", "barbed"],
  ["interceptor", "barbed"],
  ["hauler", "barge"],
  ["miner", "barge"],
  ["carrier", "barge"],
]);
const MAX_DART_RADIUS_M = 8.5;
/** Ships and stations are drawn larger than they are, or else a fight would be one of specks. */
const SHIP_ENLARGEMENT = 2.4;
const STATION_ENLARGEMENT = 4.5;

/** @param {string} half */
function mirrored(half) {
  const side = new Path2D(`M1 0 ${half} L-.75 0`);
  const both = new Path2D(side);
  both.addPath(side, new DOMMatrix().scale(1, -1));
  return both;
}

/** @type {(camera: Camera, thing: Thing) => number} The radius in pixels at which it is drawn. */
export function sizeOf(camera, { look }) {
  const isStation = look.kind === "station";
  return Math.max(
    isStation ? 8 : 4,
    look.radius * camera.scale * (isStation ? STATION_ENLARGEMENT : SHIP_ENLARGEMENT),
  );
}

/** @type {(camera: Camera, thing: Thing, at: Point, colour: string, thrust: number) => void} */
export function drawShip(camera, thing, at, colour, thrust) {
  const { pen } = camera;
  const { design, radius } = thing.look;
  const size = sizeOf(camera, thing);
  const name = SHAPE_OF_DESIGN.get(design ?? "") ?? (radius <= MAX_DART_RADIUS_M ? "dart" : "anvil");
  const shape = /** @type {Path2D} */ (SHAPES.get(name));
  const isDetailed = size > 7;
  pen.save();
  pen.translate(at.x, at.y);
  pen.rotate(-thing.pose.heading);
  pen.scale(size, size);
  if (isDetailed && thrust > 0.05) drawFlame(pen, thrust);
  pen.fillStyle = isDetailed ? "#1b2436" : colour;
  pen.fill(shape);
  if (isDetailed) {
    pen.fillStyle = colour;
    pen.globalAlpha = 0.28;
    pen.fill(shape);
    pen.globalAlpha = 1;
    pen.strokeStyle = colour;
    pen.lineWidth = 1.4 / size;
    pen.stroke(shape);
    pen.beginPath();
    pen.ellipse(0.2, 0, 0.24, 0.09, 0, 0, 2 * Math.PI);
    pen.fill();
  }
  pen.restore();
}

/** @type {(pen: CanvasRenderingContext2D, thrust: number) => void} */
function drawFlame(pen, thrust) {
  const tip = -0.75 - thrust * (1.3 + 0.35 * Math.random());
  const gradient = pen.createLinearGradient(-0.7, 0, tip, 0);
  gradient.addColorStop(0, "#ffffff");
  gradient.addColorStop(0.3, "#6fc8ffcc");
  gradient.addColorStop(1, "#3a6bff00");
  pen.beginPath();
  pen.moveTo(-0.7, 0.17);
  pen.quadraticCurveTo(-1, 0.26, tip, 0);
  pen.quadraticCurveTo(-1, -0.26, -0.7, -0.17);
  pen.fillStyle = gradient;
  pen.fill();
}

/** @type {(camera: Camera, thing: Thing, at: Point, colour: string, seconds: number) => void} */
export function drawStation(camera, thing, at, colour, seconds) {
  const { pen } = camera;
  const size = sizeOf(camera, thing);
  const hub = { x: 0, y: 0 };
  pen.save();
  pen.translate(at.x, at.y);
  pen.rotate(0.08 * seconds);
  camera.glow(hub, 1.7 * size, "#6fd3ff30", "#6fd3ff14");
  camera.ring(hub, 0.85 * size, "#2a364f", 0.2 * size);
  camera.ring(hub, 0.95 * size, colour, 1.2);
  camera.ring(hub, 0.75 * size, "#5a6b8c");
  for (let spoke = 0; spoke < 6; spoke += 1) {
    pen.rotate(Math.PI / 3);
    camera.line(hub, { x: 0.8 * size, y: 0 }, "#465574", 0.06 * size);
    pen.fillStyle = spoke % 2 ? "#3c4b69" : "#274a7d";
    pen.fillRect(0.7 * size, -0.13 * size, (spoke % 2 ? 0.32 : 0.55) * size, 0.26 * size);
    const isLit = Math.floor(2 * seconds) % 6 === spoke;
    camera.disc({ x: 0.86 * size, y: 0 }, 0.035 * size, isLit ? "#ffffff" : "#ffd479");
  }
  camera.disc(hub, 0.3 * size, "#2a364f");
  camera.ring(hub, 0.3 * size, colour, 1.2);
  camera.glow(hub, 0.2 * size, "#ffffff", colour);
  pen.restore();
}

/** @type {(camera: Camera, thing: Thing, at: Point, colour: string) => void} */
export function drawHealth(camera, thing, at, colour) {
  const hull = thing.entity.health?.hull ?? 1;
  const size = sizeOf(camera, thing);
  const width = Math.min(44, 2.4 * size);
  const left = { x: at.x - width / 2, y: at.y + 1.35 * size + 6 };
  camera.line(left, { x: left.x + width, y: left.y }, "#ffffff2a", 3);
  camera.line(left, { x: left.x + width * hull, y: left.y }, colour, 3);
}
