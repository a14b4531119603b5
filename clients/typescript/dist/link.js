// One WebSocket, from its handshake until it is of no more use.
import { Decoder } from "./decoder.js";
import { Refused, Unreachable, Unreadable } from "./errors.js";
import { parseMessage } from "./json.js";
/** This is longer than a shard waits for the galaxy, so that the shard's refusal is heard. */
const ANSWER_TIMEOUT_MS = 20_000;
/** A link that has been silent for this long is pinged, since a dead peer may never close it. */
const PING_AFTER_MS = 5000;
/** No request of a game's has this id. */
const PING_ID = 0;
/** Turns the address of a shard, such as `https://play.example.com`, into that of its socket. */
export function socketUrl(address) {
    const hasScheme = address.includes("://");
    const url = new URL(hasScheme ? address.replace(/^http/, "ws") : `ws://${address}`);
    url.pathname = `${url.pathname.replace(/\/(v1\/socket)?$/, "")}/v1/socket`;
    url.hash = "";
    return url.href;
}
export class Link {
    #socket;
    #listener;
    #watchdog;
    /** There is none until the welcome has told the tick rate. */
    #decoder;
    #heardAt = performance.now();
    /** When the hello or a ping was sent, if nothing has come since. */
    #askedAt = performance.now();
    constructor(url, hello, listener) {
        this.#listener = listener;
        this.#socket = new WebSocket(url);
        this.#watchdog = setInterval(() => this.#checkForSilence(), 1000);
        this.#socket.binaryType = "arraybuffer";
        this.#socket.onopen = () => this.send(hello);
        this.#socket.onmessage = ({ data }) => this.#receive(data);
        this.#socket.onclose = () => this.#break(new Unreachable(`the connection to ${url} has closed`));
        this.#socket.onerror = () => this.#break(new Unreachable(`the connection to ${url} has failed`));
    }
    send(message) {
        if (this.#socket.readyState === WebSocket.OPEN)
            this.#socket.send(JSON.stringify(message));
    }
    /** Frees what is kept to decode the views of a subscription that has ended. */
    forget(subscription) {
        this.#decoder?.forget(subscription);
    }
    close() {
        clearInterval(this.#watchdog);
        this.#socket.onmessage = null;
        this.#socket.onclose = null;
        this.#socket.onerror = null;
        this.#socket.close();
    }
    #break(error) {
        this.close();
        this.#listener.onBroken(error);
    }
    #checkForSilence() {
        const now = performance.now();
        if (this.#askedAt !== undefined) {
            if (now - this.#askedAt > ANSWER_TIMEOUT_MS)
                this.#break(new Unreachable("the shard does not answer"));
        }
        else if (now - this.#heardAt > PING_AFTER_MS) {
            this.#askedAt = now;
            this.send({ type: "ping", id: PING_ID });
        }
    }
    #receive(data) {
        this.#heardAt = performance.now();
        this.#askedAt = undefined;
        let message;
        try {
            message = this.#read(data);
        }
        catch (error) {
            if (!(error instanceof Unreadable))
                throw error;
            this.#break(error);
            return;
        }
        if (this.#decoder) {
            if (message)
                this.#listener.onMessage(message);
        }
        else if (message?.type === "welcome") {
            this.#decoder = new Decoder(message.tick_rate);
            this.#listener.onWelcome(message);
        }
        else {
            this.#break(message?.type === "error" ? new Refused(message) : new Unreadable("no welcome has come"));
        }
    }
    #read(data) {
        if (typeof data === "string")
            return parseMessage(data);
        const view = this.#decoder?.read(new Uint8Array(data));
        return view && { ...view, type: "view" };
    }
}
