
"use strict";
// Stored text only ever becomes text nodes, never markup.
const EXPORT = "bench-run export DIR --replies";
const UNPRINTABLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const dialog = document.querySelector("dialog");
let unpacked;

function stored() {
  return (unpacked ??= unpack(atob(document.getElementById("stored").textContent)));
}

function unpack(binary) {
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

function printable(text) {
  const spell = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return String(text).replaceAll("\r\n", "\n").replace(UNPRINTABLE, spell);
}

function make(tag, content, properties = {}) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of [content].flat(Infinity)) {
    if (child != null) element.append(child instanceof Node ? child : printable(child));
  }
  return element;
}

const hint = (text) => make("p", text, { className: "hint" });
const digits = (number) => number.toLocaleString("en", { maximumFractionDigits: 4 });
const headed = (title, text) => [make("h4", title), make("pre", text || "(empty)", { tabIndex: 0 })];

function facts(pairs) {
  const known = pairs.filter(([, value]) => value != null && value !== "");
  const shown = (value) =>
    typeof value === "number" ? digits(value) : typeof value === "object" ? JSON.stringify(value) : value;
  return make("dl", known.map(([name, value]) => make("div", [make("dt", name), make("dd", shown(value))])));
}

const fields = (record) => facts(Object.entries(record).map(([name, value]) => [name.replaceAll("_", " "), value]));

function place({ path, first, last }) {
  return first == null ? path : `${path}:${first}${last != null && last !== first ? `-${last}` : ""}`;
}

function expectation(expect) {
  const weighed = (each) => place(each) + ((each.relevance ?? 1) === 1 ? "" : ` (relevance ${each.relevance})`);
  const lists = {
    Files: expect.files, Locations: expect.locations?.map(weighed),
    Texts: expect.contains?.length ? expect.contains : null, Optional: expect.optional?.length ? expect.optional : null,
  };
  const given = Object.entries(lists).filter(([, items]) => items);
  return given.map(([name, items]) => `${name}:\n${found(items)}`).join("\n\n");
}

const found = (paths) => paths.join("\n") || "(none)";

function locations(named, title) {
  const fate = (each) => (each.hit ? "hit " : each.free ? "free" : "miss");
  const lines = named.map((each) => `${fate(each)}  ${place(each)}`);
  const hits = `${digits(named.filter((each) => each.hit).length)} of ${digits(named.length)} hit an expected location.`;
  const free = named.some((each) => each.free) ? " A free one is optional, or repeats a hit, and counts neither way." : "";
  return [headed(title, found(lines)), hint(hits + free)];
}

const deadPaths = ({ dead }) => (dead?.length ? headed("Files that it named and its copy lacked", found(dead)) : null);

function earlierCalls(calls) {
  return calls.map((call, at) => [
    headed(`Call ${at + 1}`, call.command),
    headed(`Reply to call ${at + 1}`, call.raw_reply),
    hint(call.is_answer ? "This reply is graded." : "This reply is counted, and not graded: it leads to the next call."),
    call.capped ? hint("It offered more values than the chain takes, so the answer is capped.") : null,
  ]);
}

function transcript(value, indent = "") {
  if (value === null || typeof value !== "object") return String(value).replaceAll("\n", `\n${indent}`);
  const lines = Object.entries(value).map(([key, item]) => {
    const label = Array.isArray(value) ? `#${Number(key) + 1}` : `${key}:`;
    return `\n${indent}${label} ${transcript(item, `${indent}  `)}`;
  });
  return lines.join("");
}

function checks(list) {
  return list.map((check) => [
    make("h4", `Check with ${check.task}: ${check.grade ?? check.status}, ${check.accepted ? "" : "not "}accepted`),
    check.waited_ms ? hint(`Asked after ${digits(check.waited_ms)} ms.`) : null,
    headed("Its command", check.command),
    check.expect && headed("It expected", expectation(check.expect)),
    headed("Paths that the grader found in its reply", found(check.repo_paths)),
    headed("Its reply", check.reply),
  ]);
}

// `draw` takes the text as JSON. A text that was cut short, or is not JSON, is shown as it is.
function text(data, id, title, draw) {
  if (id === null) return null;
  if (!data.texts[id]) return [make("h4", title), hint(`Left out to keep this page small. ${EXPORT} gives it.`)];
  const [body, cut] = data.texts[id];
  if (cut) return [headed(title, body), hint(`The last ${digits(cut)} bytes are left out. ${EXPORT} gives them.`)];
  try {
    return draw ? draw(JSON.parse(body), title) : headed(title, body);
  } catch {
    return headed(title, body);
  }
}

const worded = (write) => (value, title) => headed(title, write(value).trim());

function outcome(sample) {
  if (sample.status !== "ok") return sample.status;
  return [sample.grade ?? "ungraded", sample.capped && "capped", !sample.accepted && "not accepted"].filter(Boolean).join(", ");
}

function details(data, sample) {
  const { reason, precision, recall, cpu_ms, peak_rss_bytes, artifact_bytes } = sample;
  return [
    make("h4", `Sample ${sample.seq}${sample.case ? `, ${sample.case}` : ""}: ${outcome(sample)}`),
    facts([
      ["Reason", reason], ["Precision", precision], ["Recall", recall], ["CPU, ms", cpu_ms],
      ["Memory, bytes", peak_rss_bytes], ["Index, bytes", artifact_bytes], ["Self-reported", sample.metrics],
    ]),
    text(data, sample.scores, "Scores", fields),
    text(data, sample.earlier_calls, "Earlier calls", earlierCalls),
    text(data, sample.command, sample.agent ? "Prompt" : "Command"),
    text(data, sample.expect, "Expected", worded(expectation)),
    text(data, sample.locations, "Locations that the grader read", locations),
    text(data, sample.question, "Question", deadPaths),
    text(data, sample.paths, "Paths that the grader found", worded(found)),
    sample.agent ? text(data, sample.raw_reply, "Transcript", worded(transcript)) : text(data, sample.raw_reply, "Raw reply"),
    sample.reply !== sample.raw_reply ? text(data, sample.reply, "Reply, as graded and counted") : null,
    text(data, sample.stderr, "Standard error"),
    text(data, sample.checks, "Checks", checks),
    sample.agent && [make("h4", "Agent"), fields(sample.agent)],
    sample.judgement && [make("h4", "Judgement"), fields(sample.judgement)],
  ];
}

function sampleTable(data, samples, isCounted) {
  const pane = make("div", null);
  const headings = ["sample", "case", "session", "run", "outcome", "time, ms", "reply, bytes", isCounted && "in this figure"];
  const buttons = samples.map((sample) => make("button", make("b", sample.seq), { tabIndex: -1 }));
  let current = 0;
  function choose(at) {
    Object.assign(buttons[current], { tabIndex: -1, ariaCurrent: null });
    Object.assign(buttons[(current = at)], { tabIndex: 0, ariaCurrent: "true" });
    pane.replaceChildren(make("div", details(data, samples[at])));
    return buttons[at];
  }
  const rows = samples.map((sample, at) => {
    const run = sample.warmup ? `warm-up ${sample.run}` : sample.run;
    const numbers = [sample.wall_ms, sample.reply_bytes].map((number) => (number === null ? "" : digits(number)));
    const cells = [buttons[at], sample.case, sample.session, run, outcome(sample), ...numbers];
    if (isCounted) cells.push(isCounted(sample) ? "yes" : "no");
    const properties = { className: sample.accepted ? "" : "wrong", onclick: () => choose(at).focus() };
    return make("tr", cells.map((cell) => make("td", cell)), properties);
  });
  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }[event.key];
    if (!step) return;
    event.preventDefault();
    choose(Math.min(Math.max(current + step, 0), samples.length - 1)).focus();
  }
  choose(0);
  const head = make("thead", make("tr", headings.filter(Boolean).map((name) => make("th", name))));
  return [make("div", make("table", [head, make("tbody", rows, { onkeydown })]), { className: "scroll" }), pane];
}

function part(data, entry, { series: place, cases, total, uncounted }) {
  const series = data.series[place];
  const samples = series.samples
    .map((values) => Object.fromEntries(data.fields.map((name, at) => [name, values[at]])))
    .filter((sample) => !cases || cases.includes(sample.case));
  const leftOut = new Set(uncounted);
  const amount = samples.length < total
    ? `${digits(samples.length)} of ${digits(total)} samples, chosen to show every outcome. ${EXPORT} gives them all.`
    : ["No sample was taken.", "The only sample."][total] ?? `All ${digits(total)} samples.`;
  return make("section", [
    make("h3", series.title),
    facts(series.facts),
    hint(samples.length > 1 ? `${amount} Any that were not accepted come first. Click one, or use the arrow keys.` : amount),
    samples.length ? sampleTable(data, samples, entry.counted && ((sample) => !leftOut.has(sample.seq))) : null,
  ]);
}

async function showEvidence(number) {
  const data = await stored();
  const entry = data.entries[number];
  document.getElementById("evidence-title").textContent = printable(entry.title || entry.what);
  document.getElementById("evidence").replaceChildren(
    make("p", [`${entry.what}: `, make("b", entry.text), entry.counted ? ` (samples: ${digits(entry.counted)})` : null]),
    ...entry.meanings.map(hint),
    ...entry.parts.map((each) => part(data, entry, each)),
  );
  dialog.showModal();
  dialog.scrollTop = 0;
}

// Cells without a figure stay last in either direction, so that no failure sorts as the fastest.
function sortBy(heading) {
  const table = heading.closest("table");
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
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

async function download(kind) {
  const href = URL.createObjectURL(new Blob([(await stored()).files[kind]]));
  make("a", null, { href, download: `tables.${kind}` }).click();
}

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-entry]");
  if (opener) showEvidence(opener.dataset.entry);
  else if (target.matches("main thead button")) sortBy(target.parentElement);
  else if (target.dataset.file) download(target.dataset.file);
  else if (target === dialog || target.id === "close") dialog.close();
});
