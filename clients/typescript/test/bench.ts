// For clients/bench. `bench.ts FILE` times the decoding and applying of each view in a file.
// `bench.ts FILE ADDRESS TOKEN SUBSCRIPTION` records 300 views into that file.

import { readFileSync, writeFileSync } from "node:fs";
import { Decoder, Scene } from "../src/index.ts";
import { socketUrl } from "../src/link.ts";

const [file, address, token, subscription] = process.argv.slice(2);

function record() {
  const socket = new WebSocket(socketUrl(address));
  const lines = [];
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    socket.send(JSON.stringify({ type: "hello", token, client: "bench", encoding: "binary" }));
    socket.send(JSON.stringify({ type: "subscribe", id: 1, ...JSON.parse(subscription) }));
  };
  socket.onmessage = ({ data }) => {
    if (typeof data === "string" && JSON.parse(data).type === "error") throw new Error(data);
    if (typeof data !== "string" && lines.push(Buffer.from(data).toString("hex")) === 300) {
      writeFileSync(file, `${lines.join("\n")}\n`);
      socket.close();
    }
  };
}

function time() {
  const decoder = new Decoder(30);
  const scene = new Scene();
  const timesMs = [];
  const sizes = [];
  for (const hex of readFileSync(file, "utf8").trim().split("\n")) {
    const message = Buffer.from(hex, "hex");
    const began = performance.now();
    const view = decoder.read(message);
    if (!view) continue;
    scene.apply(view);
    timesMs.push(performance.now() - began);
    sizes.push(view.changed.length);
    scene.advance(1 / 30);
  }
  const at = (figures, share) => figures.sort((a, b) => a - b)[Math.floor(figures.length * share)];
  console.log(
    `${at(timesMs, 0.5).toFixed(2)} ms, and ${at(timesMs, 0.95).toFixed(2)} ms at the 95th percentile`,
  );
  console.log(`  (a view changes ${at(sizes, 0.5)} of the ${scene.objects().length} objects that are left)`);
}

if (address) record();
else time();
