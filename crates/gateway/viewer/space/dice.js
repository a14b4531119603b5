// Numbers that look random, and are the same whenever a thing is drawn.

/** @type {(name: string) => () => number} Returns a source of numbers from 0 up to 1. */
export function diceOf(name) {
  let state = 1;
  for (const character of name) state = Math.imul(state ^ character.charCodeAt(0), 0x9e3779b1);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32;
  };
}
