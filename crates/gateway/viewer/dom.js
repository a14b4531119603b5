// What the page is made of. Text only ever becomes a text node.

/** @type {(selector: string) => any} */
export const find = (selector) => document.querySelector(selector);

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[T]}
 */
export function html(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/** @type {(label: string, onClick: () => unknown) => HTMLButtonElement} */
export function button(label, onClick) {
  const element = html("button", label);
  element.addEventListener("click", () => {
    // Or else the space bar would press it again.
    element.blur();
    Promise.resolve(onClick()).catch(complain);
  });
  return element;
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

/** @type {(name: string) => string} */
export const words = (name) => name.replaceAll("_", " ");

/** @type {(value: number) => string} */
export const whole = (value) => Math.round(value).toLocaleString("en");

/** @type {(seconds: number) => string} */
export function clock(seconds) {
  const days = Math.floor(seconds / 86400);
  return (days > 0 ? `${days}d ` : "") + new Date(seconds * 1000).toISOString().slice(11, 19);
}

const HUES = [216, 44, 356, 158, 266, 24, 190, 322];

/** @type {(index: number) => string} */
export const colourOf = (index) => `hsl(${HUES[index] ?? (index * 137.5) % 360} 82% 66%)`;

/** @type {(colour: string, name: string) => HTMLElement} */
export function keyed(colour, name) {
  const swatch = Object.assign(html("i"), { className: "swatch" });
  swatch.style.background = colour;
  return html("span", swatch, name);
}
