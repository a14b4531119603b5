// An OpenID Connect provider for the tests: `node identity_provider.mjs CERTIFICATE KEY`.
//
// It prints its issuer, and then answers each line of JSON on its input with one line:
//   {"publish": [key ids]}                      sets the keys that it publishes
//   {"is_down": true}                           makes it answer every request with an error
//   {"key": id, "header": {}, "claims": {}}     gives a token. A key id begins with `rsa` or `ec`

import { createHmac, generateKeyPairSync, sign } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { createInterface } from "node:readline";

const state = { publish: [], is_down: false };
const pairs = new Map();

function pairOf(id) {
  const isRsa = id.startsWith("rsa");
  if (!pairs.has(id)) {
    pairs.set(id, generateKeyPairSync(isRsa ? "rsa" : "ec", { modulusLength: 2048, namedCurve: "P-256" }));
  }
  return pairs.get(id);
}

function makeToken({ key, header: more, claims }) {
  const header = { alg: key.startsWith("rsa") ? "RS256" : "ES256", kid: key, ...more };
  const text = [header, claims].map((it) => Buffer.from(JSON.stringify(it)).toString("base64url")).join(".");
  const { publicKey, privateKey } = pairOf(key);
  const signers = {
    none: () => Buffer.alloc(0),
    // Whoever knows the public key could make this, and hope that it is taken for a secret.
    HS256: () =>
      createHmac("sha256", publicKey.export({ type: "spki", format: "pem" }))
        .update(text)
        .digest(),
  };
  const usual = () => sign(`sha${header.alg.slice(2)}`, text, { key: privateKey, dsaEncoding: "ieee-p1363" });
  return `${text}.${(signers[header.alg] ?? usual)().toString("base64url")}`;
}

const [cert, key] = process.argv.slice(2).map((file) => readFileSync(file));
const server = createServer({ cert, key }, (request, response) => {
  const keys = state.publish.map((kid) => ({ kid, ...pairOf(kid).publicKey.export({ format: "jwk" }) }));
  const pages = {
    "/game/.well-known/openid-configuration": { issuer, jwks_uri: `${issuer}/keys` },
    "/game/keys": { keys: [{ kty: "unheard-of" }, ...keys] },
  };
  response.statusCode = state.is_down ? 503 : 200;
  response.end(JSON.stringify(pages[request.url]));
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
const issuer = `https://localhost:${server.address().port}/game`;
console.log(issuer);
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  if (!request.claims) Object.assign(state, request);
  console.log(request.claims ? makeToken(request) : "");
}
process.exit();
