import type { Entity, ServerMessage } from "./wire.ts";
type Fields = Record<string, unknown>;
export declare function parseObject(text: string): Fields;
/** A message of a type that a later release has added is returned as it is. */
export declare function parseMessage(text: string): ServerMessage;
/** Reads an object that has an entity's components, but not its id. */
export declare function parseComponents(text: string, id: string): Entity;
export {};
