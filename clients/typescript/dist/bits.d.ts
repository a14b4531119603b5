import { Unreadable } from "./errors.ts";
export declare class BitReader {
    #private;
    constructor(pieces: Uint8Array[]);
    /** Reads from 1 to 25 bits. */
    bits(count: number): number;
    unsigned(order: number): number;
    signed(order: number): number;
    text(): string;
}
export declare function outOfRange(): Unreadable;
