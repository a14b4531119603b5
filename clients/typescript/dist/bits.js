// Reads the numbers and the text of a binary view, the highest bit of each byte first.
import { Unreadable } from "./errors.js";
/** A number with more binary digits than this would not be exact. */
const MAX_DIGITS = 53;
/** Four bytes hold at least this many bits after any position in the first. */
const WINDOW_BITS = 25;
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
export class BitReader {
    /** The pieces, followed by four bytes of zeros, so that a window can be read anywhere. */
    #bytes;
    #end;
    #position = 0;
    constructor(pieces) {
        const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
        this.#bytes = new Uint8Array(length + 4);
        this.#end = 8 * length;
        let offset = 0;
        for (const piece of pieces) {
            this.#bytes.set(piece, offset);
            offset += piece.length;
        }
    }
    #window() {
        const bytes = this.#bytes;
        const at = this.#position >>> 3;
        const word = (bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3];
        return word << (this.#position & 7);
    }
    #skip(count) {
        this.#position += count;
        if (this.#position > this.#end)
            throw new Unreadable("a binary view ends too early");
    }
    /** Reads from 1 to 25 bits. */
    bits(count) {
        const value = this.#window() >>> (32 - count);
        this.#skip(count);
        return value;
    }
    unsigned(order) {
        const length = 2 * Math.clz32(this.#window()) + order + 1;
        return length <= WINDOW_BITS ? this.bits(length) - (1 << order) : this.#longUnsigned(order);
    }
    #longUnsigned(order) {
        let digits = order;
        while (this.bits(1) === 0) {
            digits += 1;
            if (digits >= MAX_DIGITS)
                throw outOfRange();
        }
        let value = 1;
        for (let digit = 0; digit < digits; digit += 1)
            value = 2 * value + this.bits(1);
        return value - 2 ** order;
    }
    signed(order) {
        const code = this.unsigned(order);
        return code % 2 === 0 ? code / 2 : -(code + 1) / 2;
    }
    text() {
        const length = this.unsigned(0);
        const start = Math.ceil(this.#position / 8);
        this.#skip(8 * (start + length) - this.#position);
        try {
            return utf8.decode(this.#bytes.subarray(start, start + length));
        }
        catch (cause) {
            throw new Unreadable("a binary view has text that is not UTF-8", { cause });
        }
    }
}
export function outOfRange() {
    return new Unreadable("a binary view has a number that is out of range");
}
