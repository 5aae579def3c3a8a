// The dialog behind a figure: its cases, misses first, and one sample in full.
const EXPORT = "bench-run export DIR --replies";
const dialog = document.querySelector("dialog");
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
  const lines = named.map((each, at) => [at ? "\n" : "", make("span", fate(each).padEnd(4), { className: fate(each) }), `  ${place(each)}`]);
  const hits = `${digits(named.filter((each) => each.hit).length)} of ${digits(named.length)} hit an expected location.`;
  const free = named.some((each) => each.free) ? " A free one is optional, or repeats a hit, and counts neither way." : "";
  return [headed(title, lines.length ? lines : "(none)"), hint(hits + free)];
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

const MISSES = { extra: "named too much else", partial: "found only a part", wrong: "named wrong places", empty: "found nothing" };

function inBrief(sample) {
  if (sample.status !== "ok") return sample.status;
  if (sample.accepted) return sample.grade ? "right" : "ungraded";
  return sample.capped ? "cut off" : (MISSES[sample.grade] ?? "not accepted");
}

function json(data, id) {
  try {
    return JSON.parse(data.texts[id][0]);
  } catch {
    return null;
  }
}

// Where no lines were expected, the grader went by the files.
function graded(data, sample) {
  const [named, expect] = [json(data, sample.locations), json(data, sample.expect)];
  if (named || !expect?.files) return named ?? [];
  const files = [...(json(data, sample.paths) ?? []), ...(json(data, sample.question)?.dead ?? [])];
  return files.map((path) => ({ path, hit: expect.files.includes(path), free: expect.optional?.includes(path) }));
}

function unnamed(data, sample) {
  const [named, expect] = [graded(data, sample), json(data, sample.expect)];
  const meets = (hit, wanted) =>
    hit.hit && hit.path === wanted.path && (hit.first == null || wanted.first == null || (hit.first <= (wanted.last ?? wanted.first) && wanted.first <= (hit.last ?? hit.first)));
  const expected = expect?.locations?.filter((each) => each.relevance !== 0) ?? expect?.files?.map((path) => ({ path })) ?? [];
  const missing = expected.filter((wanted) => !named.some((hit) => meets(hit, wanted)));
  return missing.length > 0 && missing.length < expected.length && headed("Expected, and not named", found(missing.map(place)));
}

const holdsReplies = () => "replies" in main.dataset;
const askingAgain = ({ seq }) => hint(`A record keeps only a reply's digest. bench-run ask-again DIR ${seq} asks the tool again, and prints its reply.`);

function reply({ data, series }, sample, id, title) {
  const [body, cut] = data.texts[id] ?? [];
  if (body === undefined) return id !== null && !holdsReplies() ? make("h4", title) : text(data, id, title);
  return [
    make("h4", title),
    markedReply(body, graded(data, sample), sample.ignored ?? [], series.firstLine),
    cut > 0 && hint(`The last ${digits(cut)} bytes are left out. ${EXPORT} gives them.`),
  ];
}

function details(source, sample) {
  const { data, series } = source;
  const { reason, precision, recall, wall_ms, reply_bytes, cpu_ms, peak_rss_bytes, artifact_bytes } = sample;
  const isRaw = (sample.reply ?? sample.raw_reply) === sample.raw_reply && !sample.agent;
  return [
    reason && make("p", reason, { className: "failed" }),
    text(data, sample.earlier_calls, "Earlier calls", earlierCalls),
    text(data, sample.command, sample.agent ? "Prompt" : "Command"),
    text(data, sample.expect, "Expected", worded(expectation)),
    unnamed(data, sample),
    reply(source, sample, isRaw ? sample.raw_reply : sample.reply, isRaw ? "Raw reply" : "Reply, as counted"),
    !holdsReplies() && !sample.agent && askingAgain(sample),
    sample.status === "ok" && sample.reply === null && sample.raw_reply === null && hint("These results hold no text of this reply."),
    text(data, sample.locations, "Locations that the grader read", locations),
    text(data, sample.question, "Question", deadPaths),
    sample.locations === null && text(data, sample.paths, "Paths that the grader found", worded(found)),
    !isRaw && (sample.agent ? text(data, sample.raw_reply, "Transcript", worded(transcript)) : text(data, sample.raw_reply, "Raw reply")),
    text(data, sample.stderr, "Standard error"),
    text(data, sample.checks, "Checks", checks),
    sample.agent && [make("h4", "Agent"), fields(sample.agent)],
    sample.judgement && [make("h4", "Judgement"), fields(sample.judgement)],
    make("h4", `Sample ${sample.seq}`),
    facts([
      ["Precision", precision], ["Recall", recall], ["Time, ms", wall_ms], ["Reply, bytes", reply_bytes], ["CPU, ms", cpu_ms],
      ["Memory, bytes", peak_rss_bytes], ["Index, bytes", artifact_bytes], ["Self-reported", sample.metrics],
    ]),
    text(data, sample.scores, "Scores", fields),
    make("h4", series.title),
    facts(series.facts),
  ];
}

// One case of one series. Its samples start with those that were not accepted, and end with the warm-ups.
function casesOf(source) {
  const { data, series, picks, uncounted } = source;
  const [questions, leftOut] = [new Map(series.questions), new Set(uncounted)];
  const chosen = picks && new Set(picks.map((at) => series.questions[at][0]));
  const samples = series.samples
    .map((values) => Object.fromEntries(data.fields.map((name, at) => [name, values[at]])))
    .filter((sample) => !chosen || chosen.has(sample.case))
    .sort((a, b) => a.warmup - b.warmup);
  return [...Map.groupBy(samples, (sample) => sample.case)].map(([id, own]) => ({
    source, id, samples: own, asked: questions.get(id), isMiss: !own[0].accepted,
    isCounted: (sample) => !leftOut.has(sample.seq),
  }));
}

function caseView(row, seq, hasFigure, onchoose) {
  const pane = make("div", null);
  function label(sample) {
    const counts = hasFigure && !row.isCounted(sample) ? ", not in this figure" : "";
    const time = sample.wall_ms === null ? "" : `, ${sample.wall_ms.toLocaleString("en", { maximumSignificantDigits: 3 })} ms`;
    return `Session ${sample.session}, ${sample.warmup ? "warm-up" : "run"} ${sample.run}: ${outcome(sample)}${time}${counts}`;
  }
  function show(at) {
    pane.replaceChildren(make("div", details(row.source, row.samples[at])));
    onchoose(row.samples[at].seq);
  }
  const first = Math.max(row.samples.findIndex((sample) => sample.seq === seq), 0);
  const options = row.samples.map((sample, at) => make("option", label(sample), { selected: at === first }));
  show(first);
  return [
    make("h3", [row.id ?? row.source.series.title, " ", make("small", row.asked)]),
    options.length > 1 ? make("select", options, { ariaLabel: "The run to show", onchange: ({ target }) => show(target.selectedIndex) }) : hint(label(row.samples[0])),
    pane,
  ];
}

function caseTable(rows, hasFigure, start, onchoose) {
  const someAreOut = hasFigure && rows.some((row) => !row.samples.some(row.isCounted));
  const pane = make("div", null, { className: "sample" });
  // A series is named only by what tells it from the others.
  const differing = [0, 1, 2, 3].filter((at) => new Set(rows.map((row) => row.source.series.names[at])).size > 1);
  const buttons = rows.map((row) => make("button", make("b", row.id ?? "the whole repo"), { tabIndex: -1 }));
  let current = 0;
  function choose(at) {
    Object.assign(buttons[current], { tabIndex: -1, ariaCurrent: null });
    Object.assign(buttons[(current = at)], { tabIndex: 0, ariaCurrent: "true" });
    pane.replaceChildren(make("div", caseView(rows[at], start.seq, hasFigure, onchoose)));
    pane.scrollTop = 0;
    return buttons[at];
  }
  const lines = rows.map((row, at) => {
    const runs = row.samples.filter((sample) => !sample.warmup);
    const [missed, inside] = [runs.filter((sample) => !sample.accepted).length, row.samples.filter(row.isCounted).length];
    const result = inBrief(row.samples[0]) + (runs.length > 1 ? ` (${missed || runs.length} of ${counted(runs.length, "run")})` : "");
    const name = [buttons[at], differing.length > 0 && make("small", differing.map((place) => row.source.series.names[place]).join(", "))];
    const cells = [name, result, ...(someAreOut ? [inside ? "yes" : "no"] : [])];
    return make("tr", cells.map((cell) => make("td", cell)), { className: row.isMiss ? "wrong" : "", onclick: () => choose(at).focus() });
  });
  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }[event.key];
    if (!step) return;
    event.preventDefault();
    choose(Math.min(Math.max(current + step, 0), rows.length - 1)).focus();
  }
  choose(start.at);
  const head = make("thead", make("tr", ["case", "outcome", ...(someAreOut ? ["in this figure"] : [])].map((name) => make("th", name))));
  return make("div", [make("div", make("table", [head, make("tbody", lines, { onkeydown })]), { className: "scroll" }), pane], { className: "panes" });
}

async function subject(keys) {
  const listed = await part("series");
  if (keys.has("samples")) {
    const series = listed.findIndex(([key]) => key === keys.get("samples"));
    if (series < 0) throw new Error(`this report has no samples of ${keys.get("samples")}`);
    return { parts: [{ series }], meanings: [] };
  }
  const [number, size] = [Number(keys.get("figure")), Number(main.dataset.figures)];
  const figure = number < Number(main.dataset.lastFigure) && number >= 0 && (await part(`figures-${Math.floor(number / size)}`))[number % size];
  if (!figure) throw new Error(`this report has no figure ${keys.get("figure")}`);
  return figure;
}

async function showEvidence(keys, onchoose) {
  const [figure, listed] = [await subject(keys), await part("series")];
  const sources = await Promise.all(figure.parts.map(async (each) => {
    const data = await part(listed[each.series][1]);
    return { total: data.series[each.series].total, ...each, data, series: data.series[each.series] };
  }));
  const rows = sources.flatMap(casesOf).sort((a, b) => b.isMiss - a.isMiss);
  const [held, total] = [rows.reduce((sum, row) => sum + row.samples.length, 0), sources.reduce((sum, each) => sum + each.total, 0)];
  const seq = Number(keys.get("sample"));
  const byCase = rows.findIndex((row) => row.id === keys.get("case"));
  const at = [rows.findIndex((row) => row.samples.some((sample) => sample.seq === seq)), keys.has("case") ? byCase : 0, 0].find((place) => place >= 0);
  const misses = rows.filter((row) => row.isMiss).length;
  byId("evidence-title").textContent = printable(figure.title || figure.what || sources[0].series.title);
  byId("evidence").replaceChildren(make("div", [
    figure.text && make("p", [`${figure.what}: `, make("b", figure.text)]),
    hint([
      figure.meanings.map((meaning) => `${meaning} `),
      rows.length > 1 && `${counted(rows.length, "case")}${misses ? `, with the ${digits(misses)} missed first` : ""}. `,
      held < total && `This page holds ${digits(held)} of ${digits(total)} samples, chosen to show every outcome. ${EXPORT} gives them all.`,
    ]),
    keys.has("case") && byCase < 0 && make("p", `The case ${keys.get("case")} is not among those that this page holds.`, { className: "failed" }),
    rows.length > 0 && caseTable(rows, figure.counted > 0, { at, seq }, onchoose),
    sources.filter((each) => !each.total).map(({ series }) => [make("h3", series.title), facts(series.facts), hint("No sample was taken.")]),
  ]));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  dialog.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}
