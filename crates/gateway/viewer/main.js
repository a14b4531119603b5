// Signs in, and starts the game for a pilot, or the console for anybody else.

import { Client } from "../client/index.js";
import { Console } from "./console/console.js";
import { find, notify } from "./dom.js";
import { Game } from "./game/game.js";
import { signIn } from "./session.js";

/** @param {Error} error */
function askForToken(error) {
  notify(error.message, true);
  sessionStorage.removeItem("pilot");
  find("#console").hidden = true;
  find("#game").hidden = true;
  find("#sign-in").hidden = false;
}

/** @param {string} token */
async function start(token) {
  const client = await Client.connect({
    address: new URL(".", location.href).href,
    token,
    patience: Infinity,
    onConnected: () => notify(""),
    onInterrupted: () => notify("Reconnecting…", true),
    onEnded: askForToken,
  });
  if (client.welcome.role === "pilot") new Game(client).start();
  else await new Console(client, token).start();
}

// The token is kept out of the address bar, and so out of history and screenshots.
const linked = new URLSearchParams(location.hash.slice(1)).get("token");
if (linked) {
  sessionStorage.token = linked;
  sessionStorage.removeItem("pilot");
  history.replaceState(null, "", location.pathname);
}
window.onhashchange = () => location.reload();
find("#sign-in").onsubmit = (/** @type {Event} */ event) => {
  event.preventDefault();
  signIn("token", find("#sign-in input").value.trim());
};
const token = sessionStorage.pilot ?? sessionStorage.token;
if (token) start(token).catch(askForToken);
else find("#sign-in").hidden = false;
