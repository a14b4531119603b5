// Flies a ship from the keyboard.

import { complain, find, html, notify } from "./dom.js";
import { bearing } from "./ship.js";

/** @typedef {import("./line.js").Json} Json */

const HELP = [
  "W S thrust",
  "A D turn",
  "Q E strafe",
  "Space fire",
  "T target",
  "F dock or undock",
  "Fly into a gate to jump",
];
/** @type {Record<string, string>} */
const ARROWS = { ArrowUp: "KeyW", ArrowDown: "KeyS", ArrowLeft: "KeyA", ArrowRight: "KeyD" };

export class Helm {
  /** @type {Set<string>} */
  #held = new Set();
  /** @type {Map<string, string>} What each control was last set to. */
  #sent = new Map();

  /**
   * @param {import("./line.js").Line} line
   * @param {import("./zone.js").ZoneView} zone
   * @param {import("./line.js").Feed} inside
   */
  constructor(line, zone, inside) {
    this.line = line;
    this.zone = zone;
    this.inside = inside;
    find("#keys").replaceChildren(...HELP.map((it) => html("span", it)));
    window.onkeydown = window.onkeyup = (event) => this.#press(event);
    window.onblur = () => {
      this.#held.clear();
      this.#steer();
    };
  }

  /** For when the server has let go of the controls. */
  takeHoldAgain() {
    this.#sent.clear();
    this.#steer();
  }

  get #ship() {
    return this.zone.feed.entities.get(this.zone.selected ?? "");
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const [key, isDown] = [ARROWS[event.code] ?? event.code, event.type === "keydown"];
    const isTyping = event.target instanceof HTMLInputElement && event.target.type === "search";
    if (!/^(Key[WSADQETF]|Space)$/.test(key) || (isDown && (isTyping || event.ctrlKey || event.metaKey)))
      return;
    event.preventDefault();
    if (isDown) this.#held.add(key);
    else this.#held.delete(key);
    if (isDown && !event.repeat && key === "KeyT") this.#targetNext();
    if (isDown && !event.repeat && key === "KeyF") this.#dockOrUndock();
    this.#steer();
  }

  /** @param {Json} action */
  #act(action) {
    this.line.command({ type: "act", ship: this.zone.selected, action }).catch(complain);
  }

  #steer() {
    if (!this.#ship?.motion) return;
    /** @type {(more: string, less: string) => number} */
    const axis = (more, less) => Number(this.#held.has(more)) - Number(this.#held.has(less));
    /** @type {Json[]} */
    const adverts = this.inside.having("actions")[0]?.actions ?? [];
    /** @type {Json[]} */
    const actions = [
      { type: "move", forward: axis("KeyW", "KeyS"), left: axis("KeyQ", "KeyE") },
      { type: "turn", rate: axis("KeyA", "KeyD") },
      ...adverts
        .filter((it) => it.action.type === "fire")
        .map((it) => ({ ...it.action, held: this.#held.has("Space") })),
    ];
    for (const action of actions) {
      const isAtRest = !(action.forward || action.left || action.rate || action.held);
      const [control, setting] = [`${action.type}${action.group}`, isAtRest ? "" : JSON.stringify(action)];
      if ((this.#sent.get(control) ?? "") !== setting) this.#act(action);
      this.#sent.set(control, setting);
    }
  }

  #targetNext() {
    /** @type {string[]} */
    const contacts = this.inside.having("sensors")[0]?.sensors.contacts ?? [];
    this.#act({ type: "target", contact: contacts[contacts.indexOf(this.#ship?.status.target) + 1] });
  }

  #dockOrUndock() {
    const [own, ship] = [this.#ship, this.zone.selected];
    if (!own) return;
    const stations = this.zone.feed.having("look").filter((it) => it.look.station);
    const [nearest] = stations.sort(
      (a, b) => bearing(this.zone, own, a).away - bearing(this.zone, own, b).away,
    );
    if (own.motion && !nearest) return notify("there is no station here");
    const order = own.motion
      ? { type: "dock", ship, station: nearest.look.station }
      : { type: "undock", ship };
    this.line.command(order).catch(complain);
  }
}
