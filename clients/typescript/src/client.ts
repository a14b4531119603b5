// Keeps a game's commands, queries and subscriptions going, from one connection to the next.

import { CommandQueue } from "./commands.ts";
import { type OrreryError, Refused, Rejected, Unreachable, Unreadable } from "./errors.ts";
import { Link, socketUrl } from "./link.ts";
import {
  pingRead,
  queryRead,
  type Read,
  type SubscribeOptions,
  type Subscription,
  subscriptionRead,
} from "./reads.ts";
import { askSource, refreshDelayMs, type TokenSource } from "./tokens.ts";
import type {
  Answers,
  ClientMessage,
  Command,
  Controls,
  Handover,
  Outcome,
  Problem,
  Query,
  ServerMessage,
  Topic,
  Welcome,
} from "./wire.ts";

const RETRY_AFTER_MS = 200;
const ASK_AGAIN_MS = 1000;
const MAX_MESSAGE_BYTES = 65_535;
/** Controls that are older than this are not sent again on a new connection. */
const CONTROLS_LAST_MS = 5000;
/** A request that is refused with one of these codes is sent again. */
const TEMPORARY = ["too_many", "out_of_sequence", "unavailable"];
/** A connection is of no more use after an error with one of these codes. */
const CLOSING = ["unauthorized", "kicked", "banned", "replaced"];

export interface ClientOptions {
  /** The address of a shard, such as `https://play.example.com`, or several to try in turn. */
  address: string | string[];
  /** Given a function, the client gets a new token before the last one expires. */
  token: TokenSource;
  /** Names this sequence of commands. No two clients of a subject may share it. The default is random. */
  name?: string;
  /** How many seconds to keep trying when no shard answers. The default is 60. */
  patience?: number;
  /** Is called at each connection, the first included. */
  onConnected?(welcome: Welcome): void;
  /** Is told why the connection was lost. The client connects again by itself. */
  onInterrupted?(error: OrreryError): void;
  /** Is told of a refusal that nothing awaits, such as of controls. The default is `console.error`. */
  onRefused?(error: Refused): void;
  /** Is told why the client has given up for good, unless the game has closed it. */
  onEnded?(error: OrreryError): void;
}

export interface ServerClock {
  roundTripSeconds: number;
  /** An estimate of the first tick that the server had not run when its answer came. */
  tick: number;
}

/** A connection to a galaxy that mends itself. */
export class Client {
  /** The server's answer to the latest connection. */
  welcome!: Welcome;
  readonly #options: ClientOptions;
  readonly #urls: string[];
  readonly #name: string;
  readonly #commands = new CommandQueue();
  readonly #reads = new Map<number, Read>();
  readonly #unsentReads = new Set<number>();
  /** The latest setting of each ship's controls, for when some of them may not have arrived. */
  readonly #settings = new Map<string, { controls: Controls; givenAt: number }>();
  #lastId = 0;
  #link?: Link;
  #isConnected = false;
  #dials = 0;
  /** When a shard was last known to be there. */
  #reachedAt = performance.now();
  #token = "";
  /** How far the latest token has come on its way to the server. */
  #refresh: "done" | "unsent" | "sent" = "done";
  #refreshTimer?: number;
  /** While this is set, nothing is sent, because the server has asked for a pause. */
  #pauseTimer?: number;
  #endReason?: OrreryError;

  /** Connects to the first shard that answers. */
  static connect(options: ClientOptions): Promise<Client> {
    return new Promise((resolve, reject) => {
      const client: Client = new Client({
        ...options,
        onConnected(welcome) {
          resolve(client);
          options.onConnected?.(welcome);
        },
        onEnded: (error) => (client.welcome ? options.onEnded?.(error) : reject(error)),
      });
      client
        .#getToken()
        .then(() => client.#dial())
        .catch(reject);
    });
  }

  private constructor(options: ClientOptions) {
    this.#options = options;
    if (!options.address?.length) throw new Unreachable("no address is given");
    if (!options.token) throw new Refused({ code: "unauthorized", message: "no token is given" });
    this.#urls = [options.address].flat().map(socketUrl);
    this.#name = options.name ?? crypto.getRandomValues(new Uint32Array(3)).join("-");
  }

  /** Sends a command. Commands run in the order of these calls, awaited or not. */
  async send(command: Command): Promise<Outcome> {
    this.#checkCanSend(command);
    // The copy keeps a resent command the same, whatever the game does with its own object.
    const outcome = this.#commands.add(structuredClone(command));
    this.#sendWhatIsDue();
    return outcome;
  }

  /**
   * Calls one of the game's services, and returns its answer.
   * @throws {Rejected} With the service's own reason.
   */
  async call<Answer = unknown>(
    service: string,
    call: object,
    options: { ship?: string; give?: Handover } = {},
  ): Promise<Answer> {
    const outcome = await this.send({ type: "call", service, call, ...options });
    if (!outcome.accepted) throw new Rejected(outcome);
    return outcome.data as Answer;
  }

  query<Q extends Query>(query: Q): Promise<Answers[Q["type"]]> {
    return new Promise((resolve, reject) => {
      this.#checkCanSend(query);
      this.#addRead(queryRead(query, (answer) => resolve(answer as Answers[Q["type"]]), reject));
    });
  }

  /** Measures the round trip to the server, and reads its clock. */
  ping(): Promise<ServerClock> {
    return new Promise((resolve, reject) => {
      this.#checkCanSend({});
      const read = pingRead(({ tick, speed }, roundTripMs) => {
        const roundTripSeconds = roundTripMs / 1000;
        resolve({ roundTripSeconds, tick: tick + (roundTripSeconds / 2) * speed * this.welcome.tick_rate });
      }, reject);
      this.#addRead(read);
    });
  }

  /** Follows a topic, through reconnections, until the subscription is closed. */
  subscribe(topic: Topic, options: SubscribeOptions): Subscription {
    this.#checkCanSend(topic);
    const fail = options.onError ?? ((error) => error === this.#endReason || console.error(error));
    const id = this.#addRead(subscriptionRead(topic, options, fail));
    const close = () => {
      if (this.#removeRead(id) && this.#isConnected) this.#link?.send({ type: "unsubscribe", id });
    };
    return { id, close };
  }

  /** Sets a ship's controls. If the connection breaks, their latest setting is sent again. */
  controls(controls: Controls): void {
    const { tick: _tick, seen: _seen, ...setting } = controls;
    const before = this.#settings.get(controls.ship)?.controls;
    this.#settings.set(controls.ship, { controls: { ...before, ...setting }, givenAt: performance.now() });
    if (this.#isConnected) this.#link?.send({ type: "controls", ...controls });
  }

  /** Replaces the token before it expires. The new one must have the same subject and role. */
  refresh(token: string): void {
    this.#token = token;
    this.#refresh = "unsent";
    this.#sendWhatIsDue();
  }

  /** Disconnects for good. Whatever awaits an answer fails. */
  close(): void {
    for (const [id, read] of this.#reads) {
      if (read.request(id).type === "subscribe") this.#reads.delete(id);
    }
    this.#stop(new Unreachable("the client has been closed"));
  }

  get #patienceMs(): number {
    return 1000 * (this.#options.patience ?? 60);
  }

  get #hasPatience(): boolean {
    return performance.now() - this.#reachedAt < this.#patienceMs;
  }

  #checkCanSend(request: object): void {
    if (this.#endReason) throw this.#endReason;
    // The server hangs up on a message that is far too large, which would then be resent for ever.
    if (new TextEncoder().encode(JSON.stringify(request)).length > MAX_MESSAGE_BYTES) {
      throw new Refused({ code: "too_large", message: `a message may have ${MAX_MESSAGE_BYTES} bytes` });
    }
  }

  #addRead(read: Read): number {
    this.#lastId += 1;
    this.#reads.set(this.#lastId, read);
    this.#unsentReads.add(this.#lastId);
    this.#sendWhatIsDue();
    return this.#lastId;
  }

  #removeRead(id: number): Read | undefined {
    const read = this.#reads.get(id);
    this.#reads.delete(id);
    this.#link?.forget(id);
    return read;
  }

  #sendWhatIsDue(): void {
    if (!this.#isConnected || this.#pauseTimer !== undefined) return;
    const due: ClientMessage[] = this.#commands.takeUnsent();
    for (const id of this.#unsentReads) {
      const read = this.#reads.get(id);
      if (read) due.push(read.request(id));
    }
    this.#unsentReads.clear();
    if (this.#refresh === "unsent") {
      this.#refresh = "sent";
      due.push({ type: "refresh", token: this.#token });
    }
    for (const message of due) this.#link?.send(message);
  }

  /** Asks the source for a token. Returns whether that is a new one. */
  async #getToken(): Promise<boolean> {
    const source = this.#options.token;
    const token =
      typeof source === "string" ? this.#token || source : await askSource(source, this.#patienceMs);
    const isNew = token !== this.#token;
    if (isNew) this.refresh(token);
    return isNew;
  }

  #scheduleRefresh(): void {
    clearTimeout(this.#refreshTimer);
    if (typeof this.#options.token === "string" || this.#endReason) return;
    // A source that fails is asked again, sooner each time, until the token has expired.
    const again = () => this.#scheduleRefresh();
    this.#refreshTimer = setTimeout(() => this.#getToken().then(again, again), refreshDelayMs(this.#token));
  }

  #dial(): void {
    if (this.#endReason) return;
    const url = this.#urls[this.#dials % this.#urls.length];
    this.#dials += 1;
    this.#refresh = "done";
    const hello: ClientMessage = {
      type: "hello",
      token: this.#token,
      client: this.#name,
      encoding: "binary",
    };
    this.#link = new Link(url, hello, {
      onWelcome: (welcome) => this.#resume(welcome),
      onMessage: (message) => this.#handle(message),
      onBroken: (error) => this.#recover(error),
    });
  }

  #resume(welcome: Welcome): void {
    this.welcome = welcome;
    this.#isConnected = true;
    this.#commands.restart(welcome.last_sequence);
    for (const id of this.#reads.keys()) this.#unsentReads.add(id);
    this.#sendWhatIsDue();
    for (const [ship, { controls, givenAt }] of this.#settings) {
      if (performance.now() - givenAt < CONTROLS_LAST_MS) this.#link?.send({ type: "controls", ...controls });
      else this.#settings.delete(ship);
    }
    this.#scheduleRefresh();
    this.#options.onConnected?.(welcome);
  }

  /** Drops the link, and dials the next shard if that can help. */
  #recover(error: OrreryError): void {
    const wasConnected = this.#isConnected;
    this.#isConnected = false;
    this.#link?.close();
    const code = error instanceof Refused ? error.code : undefined;
    // A shard that answers `unavailable` is there, and the galaxy has only paused.
    if (wasConnected || (code === "unavailable" && this.welcome)) this.#reachedAt = performance.now();
    if (this.#hasPatience && code === "unauthorized") {
      this.#replaceToken(error);
    } else if (this.#hasPatience && (code === undefined || TEMPORARY.includes(code))) {
      setTimeout(() => this.#dial(), RETRY_AFTER_MS);
    } else {
      this.#end(error);
      return;
    }
    if (wasConnected || error instanceof Unreadable) this.#options.onInterrupted?.(error);
  }

  /** Dials again if the source has another token. A source that fails is asked again. */
  #replaceToken(refusal: OrreryError): void {
    if (this.#endReason) return;
    this.#getToken().then(
      (isNew) => (isNew ? setTimeout(() => this.#dial(), RETRY_AFTER_MS) : this.#end(refusal)),
      (cause) => {
        if (this.#hasPatience) setTimeout(() => this.#replaceToken(refusal), ASK_AGAIN_MS);
        else this.#end(new Unreachable(`no token can be had: ${cause}`));
      },
    );
  }

  #end(error: OrreryError): void {
    if (this.#endReason) return;
    this.#stop(error);
    this.#options.onEnded?.(error);
  }

  #stop(error: OrreryError): void {
    this.#endReason ??= error;
    this.#isConnected = false;
    this.#link?.close();
    clearTimeout(this.#refreshTimer);
    clearTimeout(this.#pauseTimer);
    this.#commands.abandon(error);
    for (const id of this.#reads.keys()) this.#removeRead(id)?.fail(error);
  }

  #handle(message: ServerMessage): void {
    if (message.type === "result") {
      this.#commands.settle(message);
    } else if (message.type === "error") {
      this.#handleProblem(message);
    } else if (message.type === "refreshed") {
      if (this.#refresh === "sent") this.#refresh = "done";
    } else if ("id" in message) {
      const read = this.#reads.get(message.id);
      if (!read || read.take(message)) this.#removeRead(message.id);
    }
    this.#sendWhatIsDue();
  }

  #handleProblem(problem: Problem): void {
    const { sequence, id } = problem;
    if (this.#commands.revealsGap(problem)) {
      // A new connection leaves no answer on its way that could be taken for another command's.
      this.#recover(new Refused(problem));
    } else if (TEMPORARY.includes(problem.code)) {
      this.#pause();
      if (sequence != null) this.#commands.retry(sequence);
      else if (id != null) this.#unsentReads.add(id);
      else if (this.#refresh === "sent") this.#refresh = "unsent";
    } else if (sequence != null) {
      this.#commands.refuse(sequence, problem);
    } else if (id != null) {
      this.#removeRead(id)?.fail(new Refused(problem));
    } else if (CLOSING.includes(problem.code)) {
      this.#recover(new Refused(problem));
    } else {
      (this.#options.onRefused ?? console.error)(new Refused(problem));
    }
  }

  #pause(): void {
    this.#pauseTimer ??= setTimeout(() => {
      this.#pauseTimer = undefined;
      this.#sendWhatIsDue();
    }, RETRY_AFTER_MS);
  }
}
