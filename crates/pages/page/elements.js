// The elements and number formats that every page is made of. Text only ever becomes a text node.

/** @typedef {Record<string, string | number | boolean>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 * @returns {E}
 */
function populate(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[T]}
 */
export function html(tag, attributes = {}, ...children) {
  return populate(document.createElement(tag), attributes, children);
}

/** @type {(tag: string, attributes?: Attributes, ...children: (Node | string)[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  populate(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(label: string, onClick: (button: HTMLButtonElement) => void) => HTMLButtonElement} */
export function button(label, onClick) {
  const element = html("button", { type: "button" }, label);
  element.addEventListener("click", () => onClick(element));
  return element;
}

/** @type {(text: string) => HTMLElement} */
export const note = (text) => html("p", { class: "note" }, text);

/** @type {(title: string, about: string, tools: Node[], ...body: Node[]) => HTMLElement} */
export const card = (title, about, tools, ...body) =>
  html(
    "section",
    { class: "card" },
    html("header", {}, html("div", {}, html("h3", {}, title), note(about)), ...tools),
    ...body,
  );

/** Makes a legend's entry: a swatch of colour, and a name. @type {(colour: string, name: string) => HTMLElement} */
export const legendEntry = (colour, name) =>
  html("span", {}, html("i", { class: "swatch", style: `background: ${colour}` }), name);

const PALETTE = ["#5b9dff", "#f2c14e", "#f2636b", "#4fd1a1", "#b88cff", "#ff9a52", "#5fd4f0", "#f08fc8"];

/** @type {(index: number) => string} */
export const colourOf = (index) => PALETTE[index] ?? `hsl(${(index * 137.5) % 360} 65% 62%)`;

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const PLAIN = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

/** Formats a number to three figures, such as 1.25M. @type {(value: number) => string} */
export const brief = (value) => COMPACT.format(value);

/** @type {(value: number) => string} */
export const exact = (value) => PLAIN.format(value);

/** Formats a time in its two largest units, such as 3d 4h. @type {(seconds: number) => string} */
export function when(seconds) {
  const parts = [
    [seconds / 86400, "d"],
    [(seconds / 3600) % 24, "h"],
    [(seconds / 60) % 60, "m"],
    [seconds % 60, "s"],
  ];
  const first = parts.findIndex(([count]) => Number(count) >= 1);
  const shown = first < 0 ? [] : parts.slice(first, first + 2).filter(([count]) => Number(count) >= 1);
  return shown.map(([count, unit]) => `${Math.floor(Number(count))}${unit}`).join(" ") || "0";
}

/** Chooses an axis's marks: round values from at or below `low` to at or above `high`. @type {(low: number, high: number) => number[]} */
export function axis(low, high) {
  const span = high - low || Math.abs(high) || 1;
  const power = 10 ** Math.floor(Math.log10(span / 4));
  const step = power * ([1, 2, 5].find((it) => it * power * 4 >= span) ?? 10);
  const first = Math.floor(low / step);
  return Array.from(
    { length: Math.max(Math.ceil(high / step) - first, 1) + 1 },
    (_, n) => (first + n) * step,
  );
}

const tip = html("div", { class: "tip", hidden: true });

/** Shows what `describe` says of the place under the pointer. @type {(element: Element, describe: (x: number, y: number) => string) => void} */
export function addTooltip(element, describe) {
  element.addEventListener("pointerleave", () => (tip.hidden = true));
  element.addEventListener("pointermove", (event) => {
    const { clientX, clientY } = /** @type {PointerEvent} */ (event);
    const box = element.getBoundingClientRect();
    tip.textContent = describe(clientX - box.left, clientY - box.top);
    tip.hidden = !tip.textContent;
    document.body.append(tip);
    tip.style.left = `${Math.max(0, Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.min(clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
  });
}

/** @type {() => unknown} */
export const pageData = () => JSON.parse(document.getElementById("data")?.textContent ?? "null");

/** @type {(title: string, subtitle: string) => void} */
export function heading(title, subtitle) {
  document.title = `${title} · Orrery`;
  document.body.append(html("h1", {}, title), note(subtitle));
}
