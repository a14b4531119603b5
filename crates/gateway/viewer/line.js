// A WebSocket that mends itself. /schema.json describes its messages.

/** @typedef {Record<string, any>} Json */
/** @typedef {{ resolve: (value: Json) => void, reject: (problem: Json) => void }} Waiter */

const MOST_UNSETTLED = 32;
const MAY_PASS = ["too_many", "out_of_sequence", "unavailable"];

/** The entities of one subscription. */
export class Feed {
  /** @type {Map<string, Json>} */
  entities = new Map();
  /** @type {Json} The last whole view, and when it came. */
  view = {};
  arrived = 0;

  /**
   * @param {() => void} onChange
   * @param {(part: Json) => void} onPart Is given each message of a view.
   */
  constructor(onChange = () => {}, onPart = () => {}) {
    this.onChange = onChange;
    this.onPart = onPart;
  }

  /** @param {Json} view */
  take(view) {
    if (view.snapshot) this.entities.clear();
    for (const id of view.removed ?? []) this.entities.delete(id);
    for (const it of view.changed ?? []) this.entities.set(it.id, { ...this.entities.get(it.id), ...it });
    this.onPart(view);
    if (view.more) return;
    [this.view, this.arrived] = [view, performance.now()];
    this.onChange();
  }

  /** @type {(component: string) => Json[]} */
  having = (component) => [...this.entities.values()].filter((it) => component in it);
}

export class Line {
  /** @type {Map<number, { message: Json, isSent: boolean } & Waiter>} By sequence number. */
  #commands = new Map();
  /** @type {Map<number, { message: Json, take: (message: Json) => void, reject: Waiter["reject"] }>} */
  #asked = new Map();
  #lastId = 0;
  #lastSequence = -1;
  /** @type {WebSocket | undefined} Once it has been welcomed. */
  #socket;
  #hasEnded = false;

  /**
   * @param {string} token
   * @param {{ welcome: (it: Json) => void, lost: () => void, end: (problem: Json) => void }} on
   */
  constructor(token, on) {
    // A tab keeps its client through a reload, and so does not use up new ones.
    const client = sessionStorage.client ?? `viewer-${Math.random().toString(36).slice(2)}`;
    sessionStorage.client = client;
    this.hello = { type: "hello", token, client };
    this.on = on;
    this.#connect();
  }

  #connect() {
    const socket = new WebSocket(new URL("v1/socket", location.href.split("#")[0].replace(/^http/, "ws")));
    socket.onopen = () => socket.send(JSON.stringify(this.hello));
    socket.onmessage = ({ data }) => this.#hear(JSON.parse(data), socket);
    socket.onclose = () => {
      this.#socket = undefined;
      if (this.#hasEnded) return;
      this.on.lost();
      setTimeout(() => this.#connect(), 500);
    };
  }

  /** @type {(message: Json) => void} */
  #say = (message) => this.#socket?.send(JSON.stringify(message));

  #sendCommands() {
    for (const it of [...this.#commands.values()].slice(0, MOST_UNSETTLED).filter((it) => !it.isSent)) {
      it.isSent = this.#socket !== undefined;
      this.#say(it.message);
    }
  }

  /**
   * Has the commands that the galaxy lacks follow on from the last that it has, in case it has gone back.
   * @param {number} lastDurable
   */
  #renumber(lastDurable) {
    const commands = [...this.#commands.values()];
    this.#lastSequence = lastDurable;
    for (const it of commands) {
      if (it.message.sequence > lastDurable) it.message.sequence = ++this.#lastSequence;
    }
    this.#commands = new Map(commands.map((it) => [it.message.sequence, it]));
  }

  /** @type {(message: Json, socket: WebSocket) => void} */
  #hear = (message, socket) => {
    if (message.type === "welcome") {
      this.#socket = socket;
      this.#renumber(message.last_sequence);
      for (const it of this.#commands.values()) it.isSent = false;
      for (const it of this.#asked.values()) this.#say(it.message);
      this.on.welcome(message);
    } else if (message.type === "result") {
      this.#commands.get(message.sequence)?.resolve(message);
      this.#commands.delete(message.sequence);
    } else if (message.type === "error") {
      this.#face(message);
      return;
    } else {
      this.#asked.get(message.id)?.take(message);
    }
    this.#sendCommands();
  };

  /** @param {Json} problem */
  #face(problem) {
    const [command, asked] = [this.#commands.get(problem.sequence), this.#asked.get(problem.id)];
    if (command && problem.code === "out_of_sequence" && !this.#commands.has(problem.last_sequence + 1)) {
      // The galaxy waits for a command that is done with. The next welcome mends the numbers.
      this.#socket?.close();
    } else if (MAY_PASS.includes(problem.code)) {
      setTimeout(() => {
        if (command) command.isSent = false;
        if (this.#asked.has(problem.id) && asked) this.#say(asked.message);
        this.#sendCommands();
      }, 200);
    } else if (command || asked) {
      (command ?? asked)?.reject(problem);
      this.#commands.delete(problem.sequence);
      this.#asked.delete(problem.id);
    } else if (problem.id === undefined && problem.sequence === undefined) {
      this.#hasEnded = true;
      this.on.end(problem);
    }
  }

  /** @type {(command: Json) => Promise<Json>} It fails if the command is rejected. */
  async command(command) {
    const message = { type: "command", sequence: ++this.#lastSequence, command };
    const outcome = await new Promise((resolve, reject) => {
      this.#commands.set(message.sequence, { message, isSent: false, resolve, reject });
      this.#sendCommands();
    });
    if (!outcome.accepted) throw new Error(`${command.type}: ${outcome.reason}`.replaceAll("_", " "));
    return outcome;
  }

  /** @type {(query: Json) => Promise<Json>} */
  query(query) {
    const message = { type: "query", id: ++this.#lastId, query };
    return new Promise((resolve, reject) => {
      this.#asked.set(message.id, { message, reject, take: (it) => resolve(it.answer) });
      this.#say(message);
    }).finally(() => this.#asked.delete(message.id));
  }

  /** @type {(topic: Json, taker: { take: (it: Json) => void }, reject: (problem: any) => void) => () => void} */
  subscribe(topic, taker, reject) {
    const message = { type: "subscribe", id: ++this.#lastId, topic };
    /** @param {Json} it */
    const take = (it) => {
      if (it.cursor) message.topic = { ...topic, cursor: it.cursor };
      taker.take(it);
    };
    this.#asked.set(message.id, { message, take, reject });
    this.#say(message);
    return () => {
      this.#asked.delete(message.id);
      this.#say({ type: "unsubscribe", id: message.id });
    };
  }

  /** @type {(route: string, body: Json) => Promise<Json>} */
  async post(route, body) {
    const headers = { authorization: `Bearer ${this.hello.token}` };
    const response = await fetch(`v1/${route}`, { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) throw await response.json();
    return response.json();
  }
}
