// What is drawn over space for the pilot: the target, where to aim at it, and what lies out of sight.

import { along, direction, distance } from "../camera.js";
import { drawHealth, sizeOf } from "../space/craft.js";
import { colourOf } from "./parts.js";

/** @typedef {import("../camera.js").Camera} Camera */
/** @typedef {import("../space/space.js").Thing} Thing */

const MAX_POINTERS = 14;

/** @type {(player: import("./player.js").Player, helm: import("./helm.js").Helm) => void} */
export function drawMarkers(player, helm) {
  const { camera, things } = player.space;
  const own = things.get(player.ship);
  if (!own) return;
  const isNotable = (/** @type {Thing} */ { entity, look }) =>
    entity.stance === "hostile" || ["station", "gate", "cargo"].includes(look.kind);
  for (const { thing } of helm.nearby(isNotable).slice(0, MAX_POINTERS)) {
    if (!camera.shows(camera.project(thing.pose), 0)) drawPointer(camera, thing, player.nameOf(thing.entity));
  }
  const target = things.get(helm.target);
  if (target) {
    drawBrackets(camera, target);
    drawLead(camera, own, target);
  }
}

/** @type {(camera: Camera, thing: Thing, name: string) => void} An arrow, on a circle around the ship. */
function drawPointer(camera, thing, name) {
  const middle = { x: camera.width / 2, y: camera.height / 2 };
  const angle = direction(middle, camera.project(thing.pose));
  const tip = along(middle, angle, 0.3 * Math.min(camera.width, camera.height));
  const colour = colourOf(thing.entity);
  const isLandmark = thing.look.kind === "station" || thing.look.kind === "gate";
  camera.pen.globalAlpha = isLandmark ? 0.55 : 0.9;
  for (const side of [-1, 1]) camera.line(tip, along(tip, angle + side * 2.5, 9), colour, 2);
  if (isLandmark) {
    const { x, y } = along(tip, angle, 16);
    camera.pen.textAlign =
      Math.abs(Math.cos(angle)) < 0.4 ? "center" : Math.cos(angle) > 0 ? "left" : "right";
    camera.label(thing.look.to ?? name, { x, y: y + 4 }, colour);
    camera.pen.textAlign = "center";
  }
  camera.pen.globalAlpha = 1;
}

/** @type {(camera: Camera, target: Thing) => void} */
function drawBrackets(camera, target) {
  const at = camera.project(target.pose);
  const colour = colourOf(target.entity);
  const half = 1.2 * sizeOf(camera, target) + 2;
  for (const across of [-1, 1]) {
    for (const down of [-1, 1]) {
      const corner = { x: at.x + across * half, y: at.y + down * half };
      camera.line(corner, { x: corner.x - 8 * across, y: corner.y }, colour, 2);
      camera.line(corner, { x: corner.x, y: corner.y - 8 * down }, colour, 2);
    }
  }
  drawHealth(camera, target, at, colour);
}

/** @type {(camera: Camera, own: Thing, target: Thing) => void} Marks where a shot would meet the target. */
function drawLead(camera, own, { entity, pose }) {
  const gun = own.entity.armament?.find((weapon) => weapon.speed > 0);
  const away = distance(own.pose, pose);
  if (!gun || !entity.motion || away > gun.range) return;
  const [, , velocityX, velocityY] = entity.motion;
  const seconds = away / gun.speed;
  const at = camera.project({ x: pose.x + velocityX * seconds, y: pose.y + velocityY * seconds });
  camera.ring(at, 5, "#ffffffcc", 1.5);
}
