import type { Client } from "./client.ts";
import type { SubscribeOptions, Subscription } from "./reads.ts";
import { type Pose } from "./track.ts";
import type { Effect, Entity, RemovalReason, Topic, View } from "./wire.ts";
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
/**
 * Merges any number of one client's subscriptions, so that a ship from one has its fittings from
 * another. A scene follows one zone's clock.
 */
export declare class Scene {
    #private;
    /** The position in the zone from which poses count. It moves only in `advance`. */
    origin: {
        x: number;
        y: number;
    };
    /** The origin is kept near this object. */
    followed?: SceneObject;
    constructor(callbacks?: SceneCallbacks);
    /** Subscribes to a topic, and applies its views. Its objects are removed when it ends. */
    watch(client: Client, topic: Topic, options?: SubscribeOptions): Subscription;
    /** The object that has this id, while it is in the scene. */
    get(id: string | null | undefined): SceneObject | undefined;
    /** Lists the objects, oldest first. */
    objects(): SceneObject[];
    /** Lists the parts of an object, such as the fittings of a ship. */
    children(parent: SceneObject): SceneObject[];
    /** Takes a whole view, and then makes the callbacks for it. */
    apply(view: View): void;
    /** Removes what only this subscription has shown. Call it when the subscription has ended. */
    forget(subscription: number): void;
    /** Lets a frame's time pass, and makes the callbacks for the effects that it reaches. */
    advance(seconds: number): void;
    /** The tick that the poses show, with its fraction. It trails the latest view. */
    get shownTick(): number;
    /**
     * Where an object is at the shown tick, or where its `Pilot` predicts it, counted from the origin.
     * Returns nothing for an object that is not in space.
     */
    pose(object: SceneObject): Pose | undefined;
}
