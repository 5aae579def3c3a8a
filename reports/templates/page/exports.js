// Takes a table or a chart elsewhere, as it is shown: filtered and sorted.
const SVG = "http://www.w3.org/2000/svg";
const DRAWN_BY = ["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-opacity", "opacity", "paint-order", "font-size", "font-weight"];

function save(name, content) {
  make("a", null, { href: URL.createObjectURL(new Blob([content])), download: name }).click();
}

const fileName = (title, ending) => `${title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-").slice(0, 80) ?? "table"}.${ending}`;

// A mark such as n/a¹ means nothing away from the page, so its reason goes along.
function cellText(cell) {
  const copy = cell.cloneNode(true);
  copy.querySelector("label")?.remove();
  for (const small of copy.querySelectorAll("small")) small.textContent = `(${small.textContent})`;
  const text = copy.textContent.replace(/\s+/g, " ").trim();
  return cell.title ? `n/a (${cell.title})` : text;
}

const shownCells = (table) => [...table.rows].filter((row) => !row.hidden).map((row) => [...row.cells].filter((cell) => !cell.hidden));

// Each column of figures comes twice: as shown, and as unrounded numbers.
function asCsv(table) {
  const rows = shownCells(table);
  const hasNumbers = rows[0].map((_, at) => rows.some((row) => row[at].dataset.value));
  const quoted = (text) => `"${(/^[=+\-@]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
  const line = (row, place) =>
    row.flatMap((cell, at) => {
      const number = place ? (cell.dataset.value ?? "") : quoted(`${cellText(cell)}, as a number`);
      return hasNumbers[at] ? [quoted(cellText(cell)), number] : [quoted(cellText(cell))];
    });
  // Without the byte order mark, a spreadsheet guesses another encoding.
  return `\ufeff${rows.map((row, place) => `${line(row, place).join(",")}\r\n`).join("")}`;
}

function asMarkdown(table) {
  const [head, ...rows] = shownCells(table);
  const plain = (cell) => cellText(cell).replace(/[\\`*_~$|<>&[\]]|:(?=\/\/)|(?<=\bwww)\./gi, "\\$&");
  const line = (row) => `| ${row.map(plain).join(" | ")} |\n`;
  const rule = `|${head.map((cell) => (cell.matches(".number") ? "--:" : "---")).join("|")}|\n`;
  return line(head) + rule + rows.map(line).join("");
}

function asSvg(figure) {
  const chart = figure.querySelector("svg");
  const copy = chart.cloneNode(true);
  const copies = [...copy.querySelectorAll("*")];
  chart.querySelectorAll("*").forEach((element, at) => {
    const style = getComputedStyle(element);
    if (style.display === "none" && element.tagName !== "title") return copies[at].remove();
    for (const name of ["class", "data-entry", "data-of"]) copies[at].removeAttribute(name);
    for (const name of DRAWN_BY) copies[at].setAttribute(name, style.getPropertyValue(name));
  });
  function add(parent, tag, attributes, text = "") {
    const element = parent.appendChild(document.createElementNS(SVG, tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return element;
  }
  const [box, outer] = [chart, figure].map((element) => element.getBoundingClientRect());
  const { color, backgroundColor } = getComputedStyle(document.body);
  const width = Math.ceil(outer.width) + 32;
  const lines = (elements) => elements.flatMap((text) => text.replace(/\s+/g, " ").match(new RegExp(`\\S.{0,${Math.floor(width / 8)}}(?= |$)|\\S+`, "g")) ?? []);
  const texts = (selector) => [...figure.querySelectorAll(selector)].map((element) => element.textContent);
  const [above, below] = [lines([figure.dataset.title, ...texts(".up")]), lines(texts("figcaption, .hint"))];
  const top = 40 + 17 * above.length;
  const height = top + box.height + 17 * below.length + 16;
  const root = add(new DocumentFragment(), "svg", { width, height, "font-family": "system-ui, sans-serif", "font-size": 13 });
  add(root, "title", {}, figure.dataset.title);
  add(root, "rect", { width, height, fill: backgroundColor });
  above.forEach((text, at) => add(root, "text", { x: 16, y: 24 + 17 * at, fill: color }, text));
  below.forEach((text, at) => add(root, "text", { x: "50%", y: top + box.height + 14 + 17 * at, fill: color, "text-anchor": "middle" }, text));
  add(root, "svg", { x: 16 + box.left - outer.left, y: top, width: box.width, height: box.height, overflow: "visible" }).append(...copy.childNodes);
  for (const dot of root.querySelectorAll("svg svg svg")) dot.setAttribute("overflow", "visible");
  return new XMLSerializer().serializeToString(root);
}

function offerExports(root) {
  for (const element of root.querySelectorAll("[data-take]:not(.chapter > details:not([open]) *)")) {
    delete element.dataset.take;
    const isChart = element.tagName === "FIGURE";
    const title = isChart ? element.dataset.title : element.parentElement.ariaLabel;
    const formats = isChart ? [["SVG", "svg", asSvg]] : [["CSV", "csv", asCsv], ["Markdown", "md", asMarkdown]];
    const buttons = formats.map(([name, ending, write]) =>
      make("button", name, { className: "link", ariaLabel: `Save as ${name}: ${title}`, onclick: () => save(fileName(title, ending), write(element)) }),
    );
    const offer = make("p", ["Save as", buttons], { className: "take" });
    if (isChart) element.append(offer);
    else element.parentElement.after(offer);
  }
}
