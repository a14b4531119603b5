import assert from "node:assert/strict";
import { test } from "node:test";
import { Unreadable } from "../src/index.ts";
import { parseMessage } from "../src/json.ts";
import { socketUrl } from "../src/link.ts";
import { Player, read } from "./player.ts";

function firstMismatch(steps) {
  const player = new Player(steps[0]);
  for (let line = 1; line < steps.length; line += 1) {
    const wrong = player.play(steps[line]);
    if (wrong) return `line ${line + 1} has other ${wrong}`;
  }
}

for (const name of ["duel", "battle", "far"]) {
  test(`the recording ${name} gives what it says`, () => {
    const steps = read(name);
    assert.equal(firstMismatch(steps), undefined);
    const altered = read(name);
    altered.findLast((step) => step.frame).gives.shown_tick = -1;
    assert.match(firstMismatch(altered), /shown_tick/);
  });
}

test("a view that is cut short is an error, and one that is garbled does no harm", () => {
  const steps = read("duel");
  for (const [line, { binary }] of steps.slice(0, 150).entries()) {
    if (binary?.length !== 1) continue;
    const playAfterTheRest = (message) => {
      const player = new Player(steps[0]);
      for (const step of steps.slice(1, line)) player.play(structuredClone(step));
      player.play({ binary: [message.toString("hex")] });
      player.play({ frame: 0.1, input: { forward: 1 } });
    };
    const message = Buffer.from(binary[0], "hex");
    for (const length of [1, message.length >> 1, message.length - 1]) {
      assert.throws(() => playAfterTheRest(message.subarray(0, length)), Unreadable);
    }
    message[1 + ((line * 7) % (message.length - 1))] ^= 1 << (line % 8);
    try {
      playAfterTheRest(message);
    } catch (error) {
      assert.ok(error instanceof Unreadable, error);
    }
  }
});

test("garbled JSON is an error, and a later release's message is not", () => {
  const view = '"type": "view", "id": 1, "tick": 1, "dilation": 1';
  for (const text of [
    "",
    "[]",
    "{}",
    `{${view}, "changed": 5}`,
    `{${view}, "changed": [{"id": "a", "motion": [1]}]}`,
  ]) {
    assert.throws(() => parseMessage(text), Unreadable, text);
  }
  assert.equal(parseMessage('{"type": "rumour"}').type, "rumour");
});

test("an address may be written in any of the usual ways", () => {
  for (const address of [
    "localhost:7700",
    "http://localhost:7700/#token=a",
    "ws://localhost:7700/v1/socket",
  ]) {
    assert.equal(socketUrl(address), "ws://localhost:7700/v1/socket");
  }
  assert.equal(socketUrl("https://example.com/game/"), "wss://example.com/game/v1/socket");
});
