// Reads binary messages back into the views that JSON would have given. docs/binary-views.md
// specifies the format.

import { BitReader, outOfRange } from "./bits.ts";
import { Unreadable } from "./errors.ts";
import { parseComponents, parseObject } from "./json.ts";
import type { AppliedControls, Effect, Entity, Look, Removal, Status, View } from "./wire.ts";

const CONTINUES = 1;
const HAS_MORE = 2;
const TAG = { move: 0, change: 1, effect: 2, remove: 3, header: 4, end: 5 };
const FLAG = { new: 128, look: 64, stance: 32, motion: 16, condition: 8, vitals: 4, controls: 2, json: 1 };
const STANCES = ["own", "ally", "contact", "hostile", "charted"] as const;
const LAYERS = ["shield", "armour", "hull"] as const;
const REASONS = ["destroyed", "docked", "jumped", "lost", "out_of_range", "gone", "replaced"] as const;
const EFFECTS = ["shot", "beam", "hit", "death", "ping", "dock", "undock", "jump", "arrival"] as const;
const MAX_GAP_STEPS = 1000;

const wrap = (angle: number): number => ((angle + 2048) & 4095) - 2048;
const radians = (angle: number): number => (angle * 2 * Math.PI) / 4096;

/** What was last sent of one entity, in the format's own units. */
class Baseline {
  readonly id: string;
  readonly position = [0, 0];
  readonly velocity = [0, 0];
  readonly trend = [0, 0];
  heading = 0;
  headingTrend = 0;
  /** The zone's clock when the motion was sent. */
  clock = 0;
  hull = 0;
  vitals?: number[];
  controls?: number[];
  /** The last status that came as JSON. Its figures may have changed since. */
  status?: Status;

  constructor(id: string) {
    this.id = id;
  }
}

class SubscriptionState {
  tick = 0;
  clock = 0;
  header = { zone: "", dilation: 0, applied: 0 };
  readonly looks: Look[] = [];
  /** The entities, by handle. One that is removed stays until its handle is used again. */
  readonly entities: Baseline[] = [];
}

/** The client's end of all the binary subscriptions of one connection. */
export class Decoder {
  readonly #tickRate: number;
  readonly #subscriptions = new Map<number, SubscriptionState>();
  #pieces: Uint8Array[] = [];

  /** The tick rate is the one in the server's welcome. */
  constructor(tickRate: number) {
    this.#tickRate = Math.max(1, tickRate);
  }

  /**
   * Takes a binary message. Returns nothing if the view goes on in a later message, or is of a
   * subscription that has been forgotten.
   * @throws {Unreadable} Later views of this connection cannot be read either.
   */
  read(message: Uint8Array): View | undefined {
    if (message.length === 0 || message[0] > (CONTINUES | HAS_MORE)) {
      throw new Unreadable("a binary message is not a view");
    }
    if (!(message[0] & CONTINUES)) this.#pieces = [];
    this.#pieces.push(message.subarray(1));
    if (message[0] & HAS_MORE) return undefined;
    const bits = new BitReader(this.#pieces.splice(0));
    const id = bits.unsigned(0);
    const isSnapshot = bits.bits(1) === 1;
    if (isSnapshot) this.#subscriptions.set(id, new SubscriptionState());
    const state = this.#subscriptions.get(id);
    return state && new ViewReader(bits, state, this.#tickRate).read(id, isSnapshot);
  }

  /** Frees what is kept for a subscription that has ended. */
  forget(subscription: number): void {
    this.#subscriptions.delete(subscription);
  }
}

/** Reads the records of one view. */
class ViewReader {
  readonly #bits: BitReader;
  readonly #state: SubscriptionState;
  readonly #tickRate: number;
  #nextHandle = 0;
  /** These figures carry over from one effect to the next. */
  readonly #last = { kind: 0, age: 0, ship: 0, speed: 0, range: 0, damage: 0 };

  constructor(bits: BitReader, state: SubscriptionState, tickRate: number) {
    this.#bits = bits;
    this.#state = state;
    this.#tickRate = tickRate;
  }

  read(id: number, snapshot: boolean): View {
    const bits = this.#bits;
    const state = this.#state;
    state.tick += bits.signed(0);
    state.clock += bits.signed(0);
    const changed: Entity[] = [];
    const effects: Effect[] = [];
    const removals: Removal[] = [];
    for (let tag = bits.unsigned(0); tag !== TAG.end; tag = bits.unsigned(0)) {
      if (tag === TAG.move) {
        const baseline = this.#known(this.#handle());
        changed.push({ id: baseline.id, motion: this.#motion(baseline) });
      } else if (tag === TAG.change) {
        changed.push(this.#change(this.#handle(), bits.bits(8)));
      } else if (tag === TAG.effect) {
        effects.push(this.#effect());
      } else if (tag === TAG.remove) {
        removals.push({ id: this.#known(this.#handle()).id, reason: REASONS[bits.unsigned(0)] ?? "other" });
      } else if (tag === TAG.header) {
        this.#header();
      } else {
        throw outOfRange();
      }
    }
    const seconds = state.clock / this.#tickRate;
    const removed = removals.map((removal) => removal.id);
    return { ...state.header, id, tick: state.tick, snapshot, seconds, removed, removals, changed, effects };
  }

  #header(): void {
    const { zone, dilation, applied } = parseObject(this.#bits.text());
    if (typeof zone !== "string" || typeof dilation !== "number" || typeof applied !== "number") {
      throw new Unreadable("a binary view has a header whose fields are wrong");
    }
    this.#state.header = { zone, dilation, applied };
  }

  #handle(): number {
    const handle = this.#nextHandle + this.#bits.signed(0);
    this.#nextHandle = handle + 1;
    return handle;
  }

  #known(handle: number): Baseline {
    const baseline = this.#state.entities[handle];
    if (!baseline) throw outOfRange();
    return baseline;
  }

  /** Effects name an entity by one more than its handle, and no entity by 0. */
  #named(number: number): Baseline | undefined {
    return number === 0 ? undefined : this.#known(number - 1);
  }

  #change(handle: number, flags: number): Entity {
    const bits = this.#bits;
    if (flags & FLAG.new) {
      if (handle < 0 || handle > this.#state.entities.length) throw outOfRange();
      this.#state.entities[handle] = new Baseline(bits.text());
    }
    const baseline = this.#known(handle);
    let entity: Entity = { id: baseline.id };
    if (flags & FLAG.look) entity.look = this.#look();
    if (flags & FLAG.stance) entity.stance = STANCES[bits.unsigned(0)] ?? "other";
    if (flags & FLAG.motion) entity.motion = this.#motion(baseline);
    if (flags & FLAG.condition) {
      entity.firing = bits.bits(1) === 1;
      const shield = bits.bits(1) === 1;
      baseline.hull = (baseline.hull + bits.signed(0)) & 255;
      entity.health = { hull: baseline.hull / 100, shield };
    }
    if (flags & FLAG.vitals) baseline.vitals = this.#addDifferences(baseline.vitals ?? [0, 0, 0]);
    if (flags & FLAG.controls) {
      baseline.controls = this.#addDifferences(baseline.controls ?? [0, 0, 0, 0, 0, 0, 0]);
      entity.controls = appliedControls(baseline.controls);
    }
    if (flags & FLAG.json) {
      entity = { ...entity, ...parseComponents(bits.text(), baseline.id) };
      baseline.status = entity.status ?? baseline.status;
    }
    if (flags & FLAG.vitals && baseline.vitals && baseline.status) {
      const [hull, temperature, charge] = baseline.vitals;
      entity.status = { ...baseline.status, hull: hull / 1000, temperature, charge };
    }
    return entity;
  }

  #addDifferences(figures: number[]): number[] {
    return figures.map((figure) => figure + this.#bits.signed(0));
  }

  #look(): Look {
    const { looks } = this.#state;
    const number = this.#bits.unsigned(0);
    if (number > looks.length) throw outOfRange();
    if (number > 0) return looks[number - 1];
    const look = parseObject(this.#bits.text()) as unknown as Look;
    looks.push(look);
    return look;
  }

  #motion(baseline: Baseline): NonNullable<Entity["motion"]> {
    const bits = this.#bits;
    const { position, velocity, trend } = baseline;
    const gap = this.#state.clock - baseline.clock;
    const steps = Math.min(Math.max(gap, 0), MAX_GAP_STEPS);
    const order = steps > 1 ? 6 : 0;
    const followsOn = gap === 1;
    for (let axis = 0; axis < 2; axis += 1) {
      const before = velocity[axis];
      const after = before + (followsOn ? trend[axis] : 0) + bits.signed(order);
      const flown = ((before * (steps - 1) + after * (steps + 1)) * 5) / (2 * this.#tickRate);
      position[axis] += Math.trunc(flown) + bits.signed(order);
      trend[axis] = followsOn ? after - before : 0;
      velocity[axis] = after;
    }
    const heading = wrap(baseline.heading + (followsOn ? baseline.headingTrend : 0) + bits.signed(order));
    baseline.headingTrend = followsOn ? wrap(heading - baseline.heading) : 0;
    baseline.heading = heading;
    baseline.clock = this.#state.clock;
    return [position[0] / 100, position[1] / 100, velocity[0] / 20, velocity[1] / 20, radians(heading)];
  }

  #effect(): Effect {
    const bits = this.#bits;
    const last = this.#last;
    last.kind += bits.signed(0);
    last.age += bits.signed(0);
    last.ship += bits.signed(3);
    const type = EFFECTS[last.kind] ?? "other";
    const ship = this.#named(last.ship);
    const x = Math.trunc((ship?.position[0] ?? 0) / 10) + bits.signed(5);
    const y = Math.trunc((ship?.position[1] ?? 0) / 10) + bits.signed(5);
    const effect: Effect = { type, tick: this.#state.tick - last.age, position: [x / 10, y / 10] };
    if (ship) effect.ship = ship.id;
    if (type === "hit" || type === "death") {
      const shooter = this.#named(bits.unsigned(3));
      if (shooter) effect.by = shooter.id;
    }
    if (type === "shot" || type === "beam") {
      effect.direction = radians(wrap((ship?.heading ?? 0) + bits.signed(4)));
    }
    if (type === "shot") {
      last.speed += bits.signed(0);
      effect.speed = last.speed;
    }
    if (type === "shot" || type === "beam" || type === "ping") {
      last.range += bits.signed(0);
      effect.range = last.range;
    }
    if (type === "hit") {
      effect.on = LAYERS[bits.unsigned(0)] ?? "other";
      last.damage += bits.signed(0);
      effect.damage = last.damage / 10;
    }
    return effect;
  }
}

function appliedControls([forward, left, turn, triggers, tick, arrived, rewind]: number[]): AppliedControls {
  const fire = [0, 1, 2, 3, 4, 5, 6, 7].filter((group) => (triggers >> group) & 1);
  const controls: AppliedControls = {
    forward: forward / 100,
    left: left / 100,
    turn: turn / 100,
    fire,
    rewind,
  };
  if (tick > 0) controls.tick = tick - 1;
  if (arrived > 0) controls.arrived = arrived - 1;
  return controls;
}
