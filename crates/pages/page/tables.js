// Tables, and their export as CSV.

import { button, card, exact, html, note, when } from "./elements.js";

/** @typedef {string | number | null} Value */
/** @typedef {{ title: string, note: string, columns: string[], rows: Value[][] }} Table */

const MAX_SHOWN = 300;

/** @type {(value: Value) => string} */
function csvCell(value) {
  if (typeof value !== "string") return String(value ?? "");
  // A spreadsheet would run text that starts like a formula.
  const text = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}

/** @type {(title: string, columns: string[], rows: Value[][]) => HTMLElement} */
export function exporter(title, columns, rows) {
  const element = button("CSV", () => {
    const lines = [columns, ...rows].map((row) => `${row.map(csvCell).join(",")}\r\n`);
    // The byte order mark tells Excel that the file is UTF-8.
    const href = URL.createObjectURL(new Blob([`\ufeff${lines.join("")}`], { type: "text/csv" }));
    html("a", { href, download: `${title.toLowerCase().replaceAll(" ", "-")}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
  element.setAttribute("aria-label", `Export ${title} as CSV`);
  return element;
}

/** @type {(table: Table) => HTMLElement} */
export function tableCard({ title, note: about, columns, rows }) {
  /** @type {(column: number) => Record<string, string>} */
  const style = (column) => (typeof rows[0]?.[column] === "number" ? { class: "number" } : {});
  /** @type {(value: Value, column: number) => string} */
  const text = (value, column) => {
    if (typeof value !== "number") return value ?? "";
    return columns[column] === "seconds" ? when(value) : exact(value);
  };
  const head = html(
    "tr",
    {},
    ...columns.map((name, column) => html("th", style(column), name === "seconds" ? "time" : name)),
  );
  const body = html("tbody");
  const more = note("");
  const filter = html("input", { type: "search", placeholder: "Filter", "aria-label": `Filter ${title}` });
  const fill = () => {
    const wanted = filter.value.toLowerCase();
    const found = rows.filter((row) => row.some((value) => String(value).toLowerCase().includes(wanted)));
    const shown = found.slice(0, MAX_SHOWN);
    body.replaceChildren(
      ...shown.map((row) =>
        html("tr", {}, ...row.map((value, column) => html("td", style(column), text(value, column)))),
      ),
    );
    more.textContent =
      found.length > shown.length
        ? `${exact(found.length - shown.length)} more: filter them, or export them all.`
        : "";
    if (found.length === 0) more.textContent = "None.";
  };
  filter.addEventListener("input", fill);
  fill();
  const table = html("div", { class: "scroll" }, html("table", {}, html("thead", {}, head), body), more);
  return card(title, about, [filter, exporter(title, columns, rows)], table);
}
