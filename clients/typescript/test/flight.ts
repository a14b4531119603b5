// The scripted flight of clients/conformance/README.md.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { Client, Pilot, Scene, Unreadable } from "../src/index.ts";

const [tokenFile, ...address] = process.argv.slice(2);
const report = { type: "report", steered: 0, shots: 0, connections: 0, unreadable: 0 };
const refusals = [];
const client = await Client.connect({
  address,
  token: () => readFile(tokenFile, "utf8"),
  onConnected: () => report.connections++,
  onInterrupted: (error) => error instanceof Unreadable && report.unreadable++,
  onRefused: ({ code }) => refusals.push(code),
  onEnded: assert.ifError,
});

let pilot: Pilot | undefined;
const scene = new Scene({
  onCreated({ id, entity }) {
    if (!entity.holding) return;
    scene.watch(client, { type: "surroundings", ship: id });
    pilot = new Pilot(id, client.welcome);
  },
  onEffect: ({ type }) => type === "shot" && report.shots++,
});
scene.watch(client, { type: "account" });

let lastFrame = performance.now();
let steeredTick: number | undefined;
const frames = setInterval(() => {
  const seconds = (performance.now() - lastFrame) / 1000;
  lastFrame = performance.now();
  scene.advance(seconds);
  for (const controls of pilot?.fly(scene, { forward: 0.3, turn: 0.5, fire: true }, seconds) ?? []) {
    client.controls(controls);
  }
  const tick = scene.get(pilot?.ship)?.entity.controls?.tick;
  if (tick !== steeredTick) report.steered++;
  steeredTick = tick;
}, 16);

await assert.rejects(client.send({ type: "give_credits", to: "", credits: 1 }), { code: "malformed" });
assert.equal((await client.query({ type: "status" })).tick_rate, 30);
assert.ok((await client.ping()).roundTripSeconds > 0);
await assert.rejects(Client.connect({ address, token: "no token" }), { code: "unauthorized" });
await assert.rejects(
  Client.connect({ address, token: () => new Promise(() => {}), patience: 0.1 }),
  /answer/,
);
await assert.rejects(Client.connect({ address, token: undefined }), /no token/);
await assert.rejects(Client.connect({ address: "ftp://127.0.0.1:1", token: "any" }));
client.controls({ ship: "no ship" });
await assert.rejects(client.call("log", { half: "😀"[0] }), { code: "malformed" });
assert.deepEqual(refusals, ["not_found"]);

// A source that fails is asked again.
const tokens = ["no token", undefined, await readFile(tokenFile, "utf8")];
(await Client.connect({ address, token: () => tokens.shift() ?? assert.fail() })).close();

const answers = [];
let refusal: Error | undefined;
while (!refusal) {
  const keep = (error) => {
    refusal = error;
  };
  answers.push(client.call("log", report).catch(keep));
  await new Promise((resolve) => setTimeout(resolve, 50));
}
assert.equal(refusal.reason, "land");
const answered = (await Promise.all(answers)).filter(Boolean);
assert.deepEqual(
  answered,
  answered.map((_, place) => place + 1),
);
console.log(`answered ${answered.length}`);
clearInterval(frames);
client.close();
