// What lies behind a system: a nebula of its own, and stars that slide past as the camera moves.

import { diceOf } from "./dice.js";

/** @typedef {import("../camera.js").Camera} Camera */

const NEBULA_PIXELS = 256;
const TILE_PIXELS = 2000;
/** The nearer a layer of stars is, the more pixels it moves for a metre. */
const LAYERS = [
  { count: 900, pixelsPerMetre: 0.02, size: 1, colour: "#8d9cc0" },
  { count: 300, pixelsPerMetre: 0.08, size: 1.5, colour: "#c3d0f0" },
  { count: 160, pixelsPerMetre: 0.45, size: 1.5, colour: "#6f86b0" },
];

const dice = diceOf("stars");
const STARS = LAYERS.map(({ count }) =>
  Array.from({ length: count }, () => ({ x: dice() * TILE_PIXELS, y: dice() * TILE_PIXELS })),
);

/** @type {(zone: string) => string} Returns a picture's URL. */
export function nebulaOf(zone) {
  const canvas = Object.assign(document.createElement("canvas"), {
    width: NEBULA_PIXELS,
    height: NEBULA_PIXELS,
  });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const roll = diceOf(zone);
  const hue = 185 + 150 * roll();
  pen.fillStyle = "#04060d";
  pen.fillRect(0, 0, NEBULA_PIXELS, NEBULA_PIXELS);
  pen.globalCompositeOperation = "lighter";
  for (let cloud = 0; cloud < 26; cloud += 1) {
    // The clouds lie along a diagonal band.
    const x = roll() * NEBULA_PIXELS;
    const y = NEBULA_PIXELS - x * 0.7 - 40 + (roll() - 0.5) * 110;
    const gradient = pen.createRadialGradient(x, y, 0, x, y, 25 + 80 * roll());
    gradient.addColorStop(0, `hsl(${hue + 70 * (roll() - 0.5)} 75% 45% / 0.075)`);
    gradient.addColorStop(1, "transparent");
    pen.fillStyle = gradient;
    pen.fillRect(0, 0, NEBULA_PIXELS, NEBULA_PIXELS);
  }
  // A gradient is dithered, which would show as a pattern once the picture is enlarged.
  Object.assign(pen, { globalCompositeOperation: "source-over", filter: "blur(2px)" }).drawImage(
    canvas,
    0,
    0,
  );
  return canvas.toDataURL();
}

/** @type {(camera: Camera, streakMetres?: number) => void} With a streak, the stars rush by. */
export function drawStars({ pen, centre, width, height }, streakMetres = 0) {
  /** @type {(pixels: number) => number} */
  const wrap = (pixels) => pixels - TILE_PIXELS * Math.floor(pixels / TILE_PIXELS);
  for (const [layer, { pixelsPerMetre, size, colour }] of LAYERS.entries()) {
    pen.fillStyle = colour;
    for (const star of STARS[layer]) {
      for (let x = wrap(star.x - centre.x * pixelsPerMetre); x < width; x += TILE_PIXELS) {
        const y = wrap(star.y + centre.y * pixelsPerMetre);
        if (y < height) pen.fillRect(x, y, size + streakMetres * pixelsPerMetre, size);
      }
    }
  }
}
