// Reads the server's JSON, and checks the parts of it that this package relies on.

import { Unreadable } from "./errors.ts";
import type { Entity, ServerMessage } from "./wire.ts";

type Fields = Record<string, unknown>;
type Check = (value: unknown) => boolean;

const isObject = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isNumber: Check = Number.isFinite;
const isString: Check = (value) => typeof value === "string";
const isBoolean: Check = (value) => typeof value === "boolean";

function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

function listOf(check: Check): Check {
  return (value) => Array.isArray(value) && value.every(check);
}

function numbers(count: number): Check {
  return (value) => Array.isArray(value) && value.length === count && value.every(isNumber);
}

function having(checks: Record<string, Check>): Check {
  const entries = Object.entries(checks);
  return (value) => isObject(value) && entries.every(([name, check]) => check(value[name]));
}

const isThruster = having({ response: numbers(3), output: numbers(3) });
const isEntity = having({
  id: isString,
  motion: optional(numbers(5)),
  orbit: optional(numbers(3)),
  well: optional(having({ radius: isNumber, depth: isNumber, exponent: isNumber, gravity: isNumber })),
  handling: optional(having({ thrusters: listOf(isThruster), drag: isNumber, keel: isNumber })),
});

const MESSAGE_CHECKS = new Map<unknown, Check>([
  ["welcome", having({ last_sequence: isNumber, tick_rate: isNumber })],
  ["result", having({ sequence: isNumber, accepted: isBoolean })],
  ["answer", having({ id: isNumber })],
  ["pong", having({ id: isNumber, tick: isNumber, speed: isNumber })],
  ["error", having({ code: isString, message: isString })],
  ["events", having({ id: isNumber, cursor: isString, events: listOf(isObject) })],
  [
    "view",
    having({
      id: isNumber,
      tick: isNumber,
      dilation: isNumber,
      seconds: optional(isNumber),
      removed: optional(listOf(isString)),
      removals: optional(listOf(isObject)),
      changed: optional(listOf(isEntity)),
      effects: optional(listOf(having({ tick: isNumber, position: numbers(2) }))),
    }),
  ],
]);

export function parseObject(text: string): Fields {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new Unreadable("the server has sent text that is not JSON", { cause });
  }
  if (!isObject(value)) throw new Unreadable("the server has sent JSON that is not an object");
  return value;
}

/** A message of a type that a later release has added is returned as it is. */
export function parseMessage(text: string): ServerMessage {
  const message = parseObject(text);
  if (!isString(message.type) || MESSAGE_CHECKS.get(message.type)?.(message) === false) {
    throw new Unreadable("the server has sent a message whose fields are wrong");
  }
  return message as unknown as ServerMessage;
}

/** Reads an object that has an entity's components, but not its id. */
export function parseComponents(text: string, id: string): Entity {
  const entity = { ...parseObject(text), id };
  if (!isEntity(entity)) throw new Unreadable("a binary view has a component whose fields are wrong");
  return entity;
}
