// Opens the page's parts, and builds elements. A tool's text only ever becomes text nodes, never markup.
const main = document.querySelector("main");
const UNPRINTABLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const byId = (id) => document.getElementById(id);
const opened = new Map();
const awaited = new Map();
let packed;

function part(name) {
  if (!opened.has(name)) opened.set(name, "base" in main.dataset ? load(name) : unpack(name));
  return opened.get(name);
}

function unpack(name) {
  const binary = atob((packed ??= JSON.parse(byId("stored").textContent))[name]);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function load(name) {
  return new Promise((resolve, reject) => {
    const src = `${main.dataset.base}parts/${name}.js`;
    function onerror() {
      opened.delete(name);
      reject(new Error(`${src} could not be loaded. Keep the folder "parts" with this page, and reload`));
    }
    awaited.set(name, resolve);
    document.head.append(make("script", null, { src, onerror }));
  });
}

// Each file of a site's parts calls this.
window.receive = (name, content) => awaited.get(name)(content);

// Only for parts that the report's own templates wrote, and so escaped.
function markup(html) {
  const holder = document.createElement("template");
  holder.innerHTML = html;
  return holder.content;
}

function printable(text) {
  const spell = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return String(text).replaceAll("\r\n", "\n").replace(UNPRINTABLE, spell);
}

function make(tag, content, { dataset, ...properties } = {}) {
  const element = Object.assign(document.createElement(tag), properties);
  Object.assign(element.dataset, dataset);
  for (const child of [content].flat(Infinity)) {
    if (child != null && child !== false) element.append(child instanceof Node ? child : printable(child));
  }
  return element;
}

const hint = (text) => make("p", text, { className: "hint" });
const digits = (number) => number.toLocaleString("en", { maximumFractionDigits: 4 });
const counted = (number, noun) => `${digits(number)} ${noun}${number === 1 ? "" : "s"}`;
const link = (text, keys) => make("a", text, { href: `#${new URLSearchParams(keys)}` });
const scroller = (table, ariaLabel) => make("div", table, { className: "scroll", role: "group", ariaLabel, tabIndex: 0 });
