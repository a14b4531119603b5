// A game's picture of what its subscriptions show.

import type { Client } from "./client.ts";
import { Playback } from "./playback.ts";
import type { SubscribeOptions, Subscription } from "./reads.ts";
import { orbitPose, type Pose, Track } from "./track.ts";
import type { Effect, Entity, RemovalReason, Topic, View } from "./wire.ts";

/** A game that never advances its scene keeps this many effects. */
const MAX_WAITING_EFFECTS = 65_536;
/** The origin moves once the followed object is this far from it, so that poses fit 32-bit floats. */
const RECENTRE_M = 4096;

/** An entity, for as long as it is in the scene. It can be the key of a `Map` of the game's own. */
export interface SceneObject {
  readonly id: string;
  /** The entity with all its components, as it was last shown. */
  readonly entity: Readonly<Entity>;
}

export interface SceneCallbacks {
  /** An object has come into view. A parent comes before its children. */
  onCreated?(object: SceneObject): void;
  /** A view has changed an object's components. */
  onChanged?(object: SceneObject): void;
  /** An object has left the view. Only a view of a zone gives a reason. */
  onRemoved?(object: SceneObject, reason?: RemovalReason): void;
  /** A shot, a hit or the like has happened at the tick that is now shown. */
  onEffect?(effect: Effect): void;
}

class ObjectState implements SceneObject {
  readonly id: string;
  /** Objects are numbered in the order of their creation. */
  readonly number: number;
  entity: Entity;
  /** What each subscription shows of the entity, by ascending subscription. */
  parts: { subscription: number; entity: Entity }[] = [];
  track?: Track;
  isNew = true;
  isTouched = false;

  constructor(id: string, number: number) {
    this.id = id;
    this.number = number;
    this.entity = { id };
  }

  update(subscription: number, change: Entity): void {
    for (const part of this.parts) {
      if (part.subscription === subscription) {
        Object.assign(part.entity, change);
        return;
      }
    }
    this.parts.push({ subscription, entity: { ...change } });
    this.parts.sort((first, second) => first.subscription - second.subscription);
  }

  mergeParts(): void {
    const { parts } = this;
    this.entity = parts.length === 1 ? parts[0].entity : Object.assign({}, ...parts.map((it) => it.entity));
    if (!this.entity.motion) this.track = undefined;
  }
}

/**
 * Merges any number of one client's subscriptions, so that a ship from one has its fittings from
 * another. A scene follows one zone's clock.
 */
export class Scene {
  /** The position in the zone from which poses count. It moves only in `advance`. */
  origin = { x: 0, y: 0 };
  /** The origin is kept near this object. */
  followed?: SceneObject;
  /** @internal */
  readonly playback = new Playback();
  /** @internal Where the objects are that a pilot predicts. */
  readonly predicted = new WeakMap<SceneObject, Pose>();
  readonly #callbacks: SceneCallbacks;
  readonly #objects = new Map<string, ObjectState>();
  #objectsMade = 0;
  /** The effects whose tick is not shown yet, oldest first. */
  readonly #waitingEffects: Effect[] = [];
  /** The first tick whose effects have not come. */
  #effectsUntil = 0;

  constructor(callbacks: SceneCallbacks = {}) {
    this.#callbacks = callbacks;
  }

  /** Subscribes to a topic, and applies its views. Its objects are removed when it ends. */
  watch(client: Client, topic: Topic, options: SubscribeOptions = {}): Subscription {
    const { id, close } = client.subscribe(topic, {
      ...options,
      onView: (view) => {
        this.apply(view);
        options.onView?.(view);
      },
      onError: (error) => {
        this.forget(id);
        (options.onError ?? console.error)(error);
      },
    });
    const closeAndForget = () => {
      close();
      this.forget(id);
    };
    return { id, close: closeAndForget };
  }

  /** The object that has this id, while it is in the scene. */
  get(id: string | null | undefined): SceneObject | undefined {
    return this.#objects.get(id ?? "");
  }

  /** Lists the objects, oldest first. */
  objects(): SceneObject[] {
    return [...this.#objects.values()];
  }

  /** Lists the parts of an object, such as the fittings of a ship. */
  children(parent: SceneObject): SceneObject[] {
    return this.objects().filter((object) => object.entity.parent === parent.id);
  }

  /** Takes a whole view, and then makes the callbacks for it. */
  apply(view: View): void {
    if (view.seconds != null) {
      this.playback.noteView(view.seconds, view.tick, Math.max(1, view.dilation), view.snapshot ?? false);
    }
    this.#queueEffects(view);
    const touched: ObjectState[] = [];
    const touch = (object: ObjectState) => {
      if (!object.isTouched) touched.push(object);
      object.isTouched = true;
    };
    for (const id of view.snapshot ? this.#objects.keys() : (view.removed ?? [])) {
      const object = this.#objects.get(id);
      if (!object?.parts.some((part) => part.subscription === view.id)) continue;
      object.parts = object.parts.filter((part) => part.subscription !== view.id);
      touch(object);
    }
    for (const change of view.changed ?? []) touch(this.#update(change, view));
    this.#announce(touched, view);
  }

  /** Removes what only this subscription has shown. Call it when the subscription has ended. */
  forget(subscription: number): void {
    this.apply({ id: subscription, snapshot: true, tick: 0, dilation: 1, applied: 0 });
  }

  #queueEffects(view: View): void {
    const waiting = this.#waitingEffects;
    for (const effect of view.effects ?? []) {
      // Two subscriptions to one zone bring the same effects.
      if (view.snapshot || effect.tick >= this.#effectsUntil) waiting.push(effect);
    }
    if (view.seconds != null && (view.snapshot || view.tick > this.#effectsUntil)) {
      this.#effectsUntil = view.tick;
    }
    waiting.splice(0, waiting.length - MAX_WAITING_EFFECTS);
  }

  #update(change: Entity, view: View): ObjectState {
    let object = this.#objects.get(change.id);
    if (!object) {
      this.#objectsMade += 1;
      object = new ObjectState(change.id, this.#objectsMade);
      this.#objects.set(change.id, object);
    }
    if (change.motion) {
      const { shown, now } = this.playback;
      const seconds = view.seconds ?? shown;
      if (object.track && now > 0 && !view.snapshot) object.track.push(seconds, change.motion, shown, now);
      else object.track = new Track(seconds, change.motion);
    }
    object.update(view.id, change);
    return object;
  }

  /** The scene is whole before the first callback, which may read it or apply another view. */
  #announce(touched: ObjectState[], view: View): void {
    const removed: ObjectState[] = [];
    const created: ObjectState[] = [];
    const changed: ObjectState[] = [];
    for (const object of touched) {
      if (object.parts.length === 0) {
        this.#objects.delete(object.id);
        removed.push(object);
      } else {
        object.mergeParts();
        (object.isNew ? created : changed).push(object);
      }
      object.isNew = false;
      object.isTouched = false;
    }
    const callbacks = this.#callbacks;
    const reasons = new Map(view.removals?.map((removal) => [removal.id, removal.reason]));
    removed.sort((first, second) => second.number - first.number);
    for (const object of removed) callbacks.onRemoved?.(object, reasons.get(object.id));
    for (const object of created) callbacks.onCreated?.(object);
    for (const object of changed) callbacks.onChanged?.(object);
  }

  /** Lets a frame's time pass, and makes the callbacks for the effects that it reaches. */
  advance(seconds: number): void {
    const { playback } = this;
    playback.advance(seconds);
    const followed = this.followed && this.#poseInZone(this.followed);
    if (followed && Math.hypot(followed.x - this.origin.x, followed.y - this.origin.y) > RECENTRE_M) {
      this.origin = { x: followed.x, y: followed.y };
    }
    // The effects of the latest view are due at the latest when that view is shown.
    const isStopped = !playback.latest || playback.latest.seconds <= playback.shown;
    const { shownTick } = playback;
    const firstLater = isStopped ? -1 : this.#waitingEffects.findIndex((it) => it.tick >= shownTick);
    const due = this.#waitingEffects.splice(0, firstLater < 0 ? Infinity : firstLater);
    for (const effect of due) this.#callbacks.onEffect?.(effect);
  }

  /** The tick that the poses show, with its fraction. It trails the latest view. */
  get shownTick(): number {
    return this.playback.shownTick;
  }

  /**
   * Where an object is at the shown tick, or where its `Pilot` predicts it, counted from the origin.
   * Returns nothing for an object that is not in space.
   */
  pose(object: SceneObject): Pose | undefined {
    const pose = this.#poseInZone(object);
    return pose && { x: pose.x - this.origin.x, y: pose.y - this.origin.y, heading: pose.heading };
  }

  #poseInZone(object: SceneObject): Pose | undefined {
    const state = this.#objects.get(object.id);
    if (state !== object) return undefined;
    const { shown, now } = this.playback;
    if (state.track) return this.predicted.get(object) ?? state.track.at(shown, now);
    return state.entity.orbit ? orbitPose(state.entity.orbit, shown) : undefined;
  }
}
