// What the page is made of. Text only ever becomes a text node.

/** @typedef {Node | string | false | null | undefined} Child What is neither a node nor text is left out. */

/** @type {(selector: string) => any} */
export const find = (selector) => document.querySelector(selector);

/** @type {(children: Child[]) => (Node | string)[]} */
const present = (children) => children.flatMap((child) => (child ? [child] : []));

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[T]}
 */
export function html(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...present(children));
  return element;
}

/** @type {(className: string, ...children: Child[]) => HTMLElement} */
export const span = (className, ...children) => Object.assign(html("span", ...children), { className });

/** @type {(className: string, ...children: Child[]) => HTMLElement} */
export const div = (className, ...children) => Object.assign(html("div", ...children), { className });

/** @type {(label: Child, onClick: () => unknown, more?: Partial<HTMLButtonElement>) => HTMLButtonElement} */
export function button(label, onClick, more = {}) {
  const element = Object.assign(html("button", label), more);
  element.onclick = (event) => {
    // Or else the space bar would press it again. A key's click has no count.
    if (event.detail > 0 && event.currentTarget instanceof HTMLElement) event.currentTarget.blur();
    Promise.resolve(onClick()).catch(complain);
  };
  return element;
}

/**
 * Gives an element these children. It keeps the nodes that it can, so that a click or a scroll
 * survives a redrawing.
 * @type {(parent: Node, ...children: Child[]) => void}
 */
export function show(parent, ...children) {
  const fresh = present(children).map((child) => (typeof child === "string" ? new Text(child) : child));
  while (parent.childNodes.length > fresh.length) parent.lastChild?.remove();
  for (const [place, node] of fresh.entries()) {
    const old = parent.childNodes[place];
    if (!old) parent.appendChild(node);
    else if (old.nodeName !== node.nodeName || node instanceof HTMLCanvasElement) old.replaceWith(node);
    else if (old instanceof HTMLElement && node instanceof HTMLElement) makeAlike(old, node);
    else if (old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
  }
}

/** @type {(old: HTMLElement, fresh: HTMLElement) => void} */
function makeAlike(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (value === old.getAttribute(name)) continue;
    // The page's policy forbids setting a style as an attribute.
    if (name === "style") old.style.cssText = fresh.style.cssText;
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  old.onclick = fresh.onclick;
  show(old, ...fresh.childNodes);
}

let noticeTimer = 0;

/** @type {(text: string, lasts?: boolean) => void} */
export function notify(text, lasts = false) {
  clearTimeout(noticeTimer);
  find("#notice").textContent = text;
  if (!lasts) noticeTimer = setTimeout(() => notify("", true), 5000);
}

/** @type {(error: { message: string }) => void} */
export const complain = (error) => notify(error.message);

/** @type {(frame: (seconds: number) => void) => void} */
export function eachFrame(frame) {
  let last = performance.now();
  /** @param {number} now */
  const run = (now) => {
    requestAnimationFrame(run);
    frame(Math.max(0, now - last) / 1000);
    last = now;
  };
  requestAnimationFrame(run);
}

/** @type {(seconds: number, work: () => Promise<unknown>) => Promise<void>} A round waits for the last. */
export async function repeat(seconds, work) {
  for (;;) {
    // A round that fails leaves what is shown as it was, until one succeeds.
    await Promise.allSettled([work(), new Promise((resolve) => setTimeout(resolve, 1000 * seconds))]);
  }
}

/** @type {(name: string) => string} */
export const words = (name) => name.replaceAll("_", " ");

/** @type {(name: string) => string} */
export const sentence = (name) => words(name).replace(/^./u, (first) => first.toUpperCase());

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @type {(value: number) => string} */
export const whole = (value) => WHOLE.format(value);

/** @type {(seconds: number) => string} */
export function clock(seconds) {
  const days = Math.floor(seconds / 86400);
  return (days > 0 ? `${days}d ` : "") + new Date(seconds * 1000).toISOString().slice(11, 19);
}
