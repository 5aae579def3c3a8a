// Sorts tables, and hides what the filters leave out.
const parsed = new WeakMap();

function namesOf(element) {
  if (!parsed.has(element)) parsed.set(element, JSON.parse(element.dataset.of ?? "{}"));
  return parsed.get(element);
}

const fits = (names, wanted) =>
  Object.entries(names).every(([dimension, own]) => !wanted[dimension] || own.some((name) => wanted[dimension].includes(name)));

// What is folded away is left until it opens, since a report can have thousands of rows.
function narrow(root, wanted) {
  for (const element of root.querySelectorAll("[data-of]:not(#filters *, .chapter > details:not([open]) *)")) {
    const isOut = !fits(namesOf(element), wanted);
    if (element.matches("svg *")) element.classList.toggle("faded", isOut);
    else if (element.hidden === isOut) continue;
    else if (element.tagName === "TH") for (const row of element.closest("table").rows) row.cells[element.cellIndex].hidden = isOut;
    else element.hidden = isOut;
  }
  for (const grid of root.querySelectorAll(".chapter > details[open] .grid")) {
    const has = (selector) => grid.querySelector(selector) !== null;
    grid.hidden = !fits(namesOf(grid), wanted) || !has("tbody tr:not([hidden]) td:not([hidden])");
  }
}

// Cells without a figure stay last in either direction, so that no failure sorts as the fastest.
function sortBy(heading, sign) {
  const table = heading.closest("table");
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const collator = new Intl.Collator("en", { numeric: true });
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    const lacking = cell.tagName === "TD" && !cell.classList.contains("value");
    return { row, lacking, value: Number(cell.dataset.value), text: cell.textContent };
  });
  const order = (a, b) => (Number.isNaN(a.value - b.value) ? collator.compare(a.text, b.text) : a.value - b.value);
  keyed.sort((a, b) => a.lacking - b.lacking || sign * order(a, b));
  for (const { row } of keyed) table.tBodies[0].append(row);
}

// As "section-2.0.3.up": the element that holds the table, the table's place in it, the column, and the direction.
function sortKey(heading) {
  const holder = heading.closest("[id]");
  const place = [...holder.querySelectorAll("table")].indexOf(heading.closest("table"));
  return [holder.id, place, heading.cellIndex, heading.ariaSort === "ascending" ? "down" : "up"].join(".");
}

async function sortAs(key) {
  const [id, place, column, direction] = key.split(".");
  await unfold(byId(id));
  const heading = byId(id)?.querySelectorAll("table")[place]?.rows[0].cells[column];
  const wanted = direction === "up" ? "ascending" : "descending";
  if (heading?.querySelector("button") && heading.ariaSort !== wanted) sortBy(heading, direction === "up" ? 1 : -1);
}

async function unfold(section) {
  const details = section?.matches("details") ? section : section?.querySelector(":scope.chapter > details");
  if (!details) return;
  details.open = true;
  if (!details.dataset.part) return;
  const html = await part(details.dataset.part);
  if (details.dataset.part) details.lastElementChild.replaceChildren(markup(html));
  delete details.dataset.part;
}
