/** A token, or a function that gets a fresh one whenever it is called. */
export type TokenSource = string | (() => string | Promise<string>);
/** Gives up on a source that does not answer in time. */
export declare function askSource(source: () => string | Promise<string>, patienceMs: number): Promise<string>;
/** How long to wait before getting the next token: half of the time that this one has left. */
export declare function refreshDelayMs(token: string): number;
