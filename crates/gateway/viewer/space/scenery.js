// Draws all that is not a ship or a station: stars, planets, asteroids, gates, missiles and cargo.

import { along, direction } from "../camera.js";
import { diceOf } from "./dice.js";

/** @typedef {import("../camera.js").Camera} Camera */
/** @typedef {import("../camera.js").Point} Point */
/** @typedef {import("./space.js").Thing} Thing */
/** @typedef {(camera: Camera, thing: Thing, at: Point, seconds: number) => void} Painter */

export const GATE_COLOUR = "#b79bff";
export const CARGO_COLOUR = "#ffd479";

/** @type {(camera: Camera, thing: Thing) => number} */
const radiusOf = (camera, { look }) => Math.max(2, look.radius * camera.scale);

/** @type {Painter} */
function drawStar(camera, thing, at) {
  const radius = radiusOf(camera, thing);
  camera.glow(at, 3.2 * radius, "#ffb44d", "#ff9a3d88", "#ff7a2f2c", "#ff5a1f0c");
  camera.glow(at, 1.25 * radius, "#ffffff", "#fffbe8", "#fff3c4", "#ffe9a0", "#ffd37a");
}

/** @type {Painter} */
function drawPlanet(camera, thing, at) {
  const { pen } = camera;
  const radius = radiusOf(camera, thing);
  const roll = diceOf(`${thing.id} ${thing.entity.orbit}`);
  const hue = 360 * roll();
  camera.glow(at, 1.35 * radius, ...Array(3).fill(`hsl(${hue} 70% 65% / 0.4)`));
  camera.disc(at, radius, `hsl(${hue} 45% 50%)`);
  pen.save();
  pen.clip();
  for (let band = 0; band < 9; band += 1) {
    pen.fillStyle = `hsl(${hue + 60 * (roll() - 0.5)} 50% ${35 + 40 * roll()}% / 0.45)`;
    pen.fillRect(at.x - radius, at.y + radius * (2 * roll() - 1), 2 * radius, radius * 0.3 * roll());
  }
  pen.restore();
  const day = along(at, thing.sunward, radius);
  const night = along(at, thing.sunward, -0.6 * radius);
  const shade = pen.createLinearGradient(day.x, day.y, night.x, night.y);
  shade.addColorStop(0, "#ffffff22");
  shade.addColorStop(1, "#03050cf0");
  camera.disc(at, radius + 0.5, shade);
}

/** @type {Painter} */
function drawAsteroid(camera, thing, at, seconds) {
  const { pen } = camera;
  const radius = radiusOf(camera, thing);
  const roll = diceOf(thing.id);
  const spin = (roll() - 0.5) * 0.4 * seconds;
  pen.beginPath();
  for (let corner = 0; corner < 10; corner += 1) {
    const { x, y } = along(at, spin + (corner * Math.PI) / 5, radius * (0.8 + 0.35 * roll()));
    pen.lineTo(x, y);
  }
  const lit = along(at, thing.sunward, radius);
  const shade = pen.createLinearGradient(lit.x, lit.y, 2 * at.x - lit.x, 2 * at.y - lit.y);
  shade.addColorStop(0, "#a89c88");
  shade.addColorStop(1, "#23211f");
  pen.fillStyle = shade;
  pen.fill();
}

/** @type {Painter} */
function drawGate(camera, thing, at, seconds) {
  const radius = Math.max(5, radiusOf(camera, thing));
  camera.glow(at, radius, "#b79bff77", "#6d4dff33", "#6d4dff22");
  for (let arc = 0; arc < 3; arc += 1) {
    const from = 0.5 * seconds + (arc * 2 * Math.PI) / 3;
    camera.ring(at, radius, GATE_COLOUR, 2.5, from, from + 1.6);
    camera.ring(at, 0.7 * radius, "#b79bff88", 1, -1.7 * from, -1.7 * from + 1.1);
  }
  camera.label(`Gate to ${thing.look.to}`, { x: at.x, y: at.y - radius - 8 }, GATE_COLOUR);
}

/** @type {Painter} */
function drawMissile(camera, { entity }, at) {
  const [, , velocityX, velocityY] = entity.motion ?? [0, 0, 0, 0];
  const backwards = direction({ x: velocityX, y: -velocityY }, { x: 0, y: 0 });
  camera.line(at, along(at, backwards, 34), "#ff9a4d33", 4);
  camera.glow(along(at, backwards, 9), 8, "#fff3c4", "#ff9a4d99");
  camera.line(at, along(at, backwards, 7), "#f2f2f2", 3);
}

/** @type {Painter} */
function drawCargo(camera, { id }, at, seconds) {
  const { pen } = camera;
  camera.glow(at, 13 + 2 * Math.sin(4 * seconds), "#ffd47966");
  pen.save();
  pen.translate(at.x, at.y);
  pen.rotate(seconds + 6 * diceOf(id)());
  pen.fillStyle = CARGO_COLOUR;
  pen.fillRect(-3.5, -3.5, 7, 7);
  pen.restore();
}

/** @type {Map<string, Painter>} */
export const SCENERY = new Map([
  ["star", drawStar],
  ["planet", drawPlanet],
  ["asteroid", drawAsteroid],
  ["gate", drawGate],
  ["missile", drawMissile],
  ["cargo", drawCargo],
]);
