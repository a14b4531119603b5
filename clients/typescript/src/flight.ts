// One step of a ship in free flight, as the zone takes it. docs/netcode.md gives the rule.

import { orbitPose, type Pose } from "./track.ts";
import type { Handling, Well } from "./wire.ts";

/** A thruster whose throttle is no more than this stays off. */
const IDLE_THROTTLE = 0.01;

/** The controls forward, left and turn. */
export type Axes = [number, number, number];

export interface ShipState extends Pose {
  velocityX: number;
  velocityY: number;
  /** The time on the zone's clock. */
  seconds: number;
}

/** What a ship's flight depends on, besides its controls. */
export interface FlightModel {
  handling: Handling;
  wells: { orbit: number[]; well: Well }[];
  /** The zone's time in one tick. */
  stepSeconds: number;
}

export function step(model: FlightModel, state: ShipState, axes: Axes): ShipState {
  const { drag, top_speed: topSpeed, keel } = model.handling;
  const dt = model.stepSeconds;
  const sine = Math.sin(state.heading);
  const cosine = Math.cos(state.heading);
  const [ahead, leftward, spin] = thrust(model.handling, axes);
  const [gravityX, gravityY] = gravity(model, state);
  const speed = Math.hypot(state.velocityX, state.velocityY);
  const accelerate = (before: number, nose: number, acceleration: number): number => {
    const turned = before + (nose * speed - before) * (1 - Math.exp(-keel * dt));
    return (turned + acceleration * dt) * Math.exp(-drag * dt);
  };
  const freeX = accelerate(state.velocityX, cosine, ahead * cosine - leftward * sine + gravityX);
  const freeY = accelerate(state.velocityY, sine, ahead * sine + leftward * cosine + gravityY);
  const freeSpeed = Math.hypot(freeX, freeY);
  const share = topSpeed != null && freeSpeed > topSpeed ? topSpeed / freeSpeed : 1;
  return {
    x: state.x + freeX * share * dt,
    y: state.y + freeY * share * dt,
    heading: state.heading + spin * dt,
    velocityX: freeX * share,
    velocityY: freeY * share,
    seconds: state.seconds + dt,
  };
}

/** The acceleration forward and to the left, and the rate of turn. */
function thrust(handling: Handling, [forward, left, turn]: Axes): number[] {
  const total = [0, 0, 0];
  for (const { response, output } of handling.thrusters) {
    const demand = response[0] * forward + response[1] * left + response[2] * turn;
    if (demand <= IDLE_THROTTLE) continue;
    for (let axis = 0; axis < 3; axis += 1) total[axis] += output[axis] * Math.min(demand, 1);
  }
  return total;
}

function gravity(model: FlightModel, state: ShipState): [number, number] {
  let slopeX = 0;
  let slopeY = 0;
  let strength = 0;
  for (const { orbit, well } of model.wells) {
    const centre = orbitPose(orbit, state.seconds);
    const offsetX = state.x - centre.x;
    const offsetY = state.y - centre.y;
    const inside = 1 - (Math.hypot(offsetX, offsetY) / well.radius) ** 2;
    if (inside <= 0) continue;
    const steepness = (2 * well.depth * well.exponent * inside ** (well.exponent - 1)) / well.radius ** 2;
    slopeX += offsetX * steepness;
    slopeY += offsetY * steepness;
    strength = well.gravity;
  }
  const pull = -strength * Math.hypot(slopeX, slopeY);
  return [pull * slopeX, pull * slopeY];
}
