// The address holds the view: each change goes into it, and the page is then drawn from it.
const FILTERS = ["language", "repo", "job", "backend"];
const IN_DIALOG = ["figure", "samples", "case", "sample"];
const [scopes, backends] = [main.dataset.scopes, main.dataset.backends].map((text) => JSON.parse(text));
const slots = [...document.querySelectorAll(".scoped")];
const drawnScopes = new Map([[0, slots.map((slot) => [...slot.childNodes])]]);
const pageTitle = document.title;
let [shownScope, wanted, drawing, before] = [0, {}, Promise.resolve(), new URLSearchParams()];

// A bare "#name" is a place on the page.
const keysOf = (hash) => new URLSearchParams(/^#[^=]+$/.test(hash) ? { at: hash.slice(1) } : hash.slice(1));

function go(changes, { replace = false, isDrawn = false } = {}) {
  const keys = keysOf(location.hash);
  for (const [key, value] of Object.entries(changes)) {
    keys.delete(key);
    for (const each of [value].flat()) if (each || each === 0) keys.append(key, each);
  }
  const address = `#${keys}`.replaceAll("%2F", "/").replaceAll("%40", "@");
  if (replace) history.replaceState(history.state, "", address);
  else history.pushState({ isOurs: true }, "", address);
  if (!isDrawn) redraw();
}

const without = (keys) => Object.fromEntries(keys.map((key) => [key, null]));

// Drawings wait for each other, so that a slow part cannot put an older view over a newer one.
function redraw() {
  main.ariaBusy = "true";
  const mine = (drawing = drawing.then(async () => {
    if (mine !== drawing) return;
    byId("trouble").textContent = "";
    await draw(keysOf(location.hash)).catch((error) => {
      byId("trouble").textContent = `This view cannot be shown: ${error.message}.`;
      byId("trouble").scrollIntoView({ block: "nearest" });
    });
    if (mine === drawing) main.ariaBusy = null;
  }));
}

function readFilters(keys) {
  wanted = {};
  for (const select of document.querySelectorAll("#filters select")) {
    select.value = keys.get(select.name) ?? "";
    if (select.selectedIndex < 0) select.value = "";
    select.classList.toggle("set", select.value !== "");
    Object.assign(wanted, namesOf(select.selectedOptions[0]));
  }
  main.classList.toggle("by-repo", "repo" in wanted);
  main.classList.toggle("by-backend", "backend" in wanted);
  byId("clear")?.toggleAttribute("hidden", !Object.keys(wanted).length);
}

async function drawDecision(keys) {
  const scope = Math.max(scopes.findIndex((repos) => String(repos) === String(wanted.repo)), 0);
  if (!drawnScopes.has(scope)) drawnScopes.set(scope, (await part(`scope-${scope}`)).map((html) => [...markup(html).childNodes]));
  if (scope !== shownScope) slots.forEach((slot, at) => slot.replaceChildren(...drawnScopes.get(scope)[at]));
  shownScope = scope;

  const [toggle, own, against] = ["[name=against]", ".own", ".against"].map((selector) => byId("jobs").querySelector(selector));
  own.hidden = toggle !== null && (toggle.checked = keys.has("against"));
  against.hidden = !own.hidden;
  if (own.hidden && !against.children.length) against.append(markup(await part(`against-${scope}`)));
  for (const box of byId("jobs").querySelectorAll("[name=variants]")) box.checked = keys.getAll("variants").includes(box.value);

  const picker = byId("field").querySelector("select");
  const offered = [...picker.options].filter((option) => fits(namesOf(option), wanted));
  const option = offered.find((each) => each.value === keys.get("choice")) ?? offered[0];
  byId("field").hidden = !option;
  if (option) {
    option.selected = true;
    await fill(byId("choice"), option.dataset.part);
  }
  const standing = (card) => card.querySelector(".standing") ?? hint(`${keys.get("backend")} answered nothing in this run.`);
  await fill(byId("standing"), wanted.backend && `card-${backends.indexOf(keys.get("backend"))}`, standing);
}

async function fill(holder, name, pick = (content) => content) {
  if ((holder.dataset.shows ?? "") === (name || "")) return;
  holder.replaceChildren(...(name ? [pick(markup(await part(name)))] : []));
  holder.dataset.shows = name || "";
}

async function draw(keys) {
  const changed = (...names) => names.some((name) => keys.get(name) !== before.get(name));
  const [tool, ...pair] = ["tool", "a", "b"].map((key) => keys.get(key));
  const unknown = [tool, ...pair].find((name) => name !== null && !backends.includes(name));
  if (unknown !== undefined) throw new Error(`this report has no tool named "${unknown}"`);
  const isPair = tool === null && !pair.includes(null);
  readFilters(keys);
  await fill(byId("card"), tool !== null && `card-${backends.indexOf(tool)}`);
  if (isPair && changed("a", "b", "tool", ...FILTERS)) {
    byId("compare").querySelectorAll("select").forEach((select, at) => (select.value = pair[at]));
    byId("compared").replaceChildren(...(await headToHead(pair, wanted)));
  }
  byId("compare").hidden = !isPair;
  const wasApart = byId("overview").hidden;
  byId("view").hidden = !(byId("overview").hidden = isPair || tool !== null);
  document.title = [tool ?? (isPair && pair.join(" against ")), pageTitle].filter(Boolean).join(": ");
  if (slots.length && !byId("overview").hidden) await drawDecision(keys);
  const place = changed("at") || history.state?.scrolls ? byId(keys.get("at")) : null;
  await unfold(place);
  if (keys.has("sort")) await sortAs(keys.get("sort"));
  narrow(main, byId("overview").hidden ? { ...wanted, backend: undefined } : wanted);
  offerExports(main);
  if (byId("overview").hidden && (!wasApart || changed("tool"))) {
    byId("view").focus({ preventScroll: true });
    scrollTo(0, 0);
  } else if (history.state?.left !== undefined && wasApart && !byId("overview").hidden) {
    scrollTo(0, history.state.left);
  } else if (place) {
    Object.assign(place, { tabIndex: -1 }).focus({ preventScroll: true });
    place.scrollIntoView();
  }
  history.replaceState({ ...history.state, scrolls: false }, "");
  const isAnother = changed("figure", "samples", "case") || !dialog.open;
  before = keys;
  if (!keys.has("figure") && !keys.has("samples")) dialog.close();
  else if (isAnother) await showEvidence(keys, (sample) => go({ sample }, { replace: true, isDrawn: true }));
}

// A link keeps the filters. One that opens samples keeps the view behind them too.
function follow(hash) {
  const keys = Object.fromEntries(keysOf(hash));
  if (IN_DIALOG.some((key) => key in keys)) return go({ ...without(IN_DIALOG), ...keys });
  history.replaceState({ ...history.state, left: scrollY }, "");
  go({ ...without(["tool", "a", "b", "at", "sort", ...("repo" in keys ? ["language"] : [])]), ...keys });
  history.replaceState({ ...history.state, scrolls: true }, "");
}

function leaveEvidence() {
  if (dialog.open || !IN_DIALOG.some((key) => keysOf(location.hash).has(key))) return;
  if (history.state?.isOurs) history.back();
  else go(without(IN_DIALOG), { replace: true });
}

// A drag that selects text and ends outside the dialog is a click on it too.
let pressed, released;
document.addEventListener("pointerdown", ({ target }) => (pressed = target));
document.addEventListener("pointerup", ({ target }) => (released = target));

document.addEventListener("click", async (event) => {
  const { target } = event;
  const [opener, anchor] = [target.closest("[data-entry]"), target.closest('a[href^="#"]')];
  if (opener) follow(`#figure=${opener.dataset.entry}`);
  else if (anchor && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    follow(anchor.hash);
  } else if (target.matches("main thead button")) go({ sort: sortKey(target.parentElement) }, { replace: true });
  else if (target.dataset.file) save(`tables.${target.dataset.file}`, (await part("files"))[target.dataset.file]);
  else if (target.id === "clear") go(without(FILTERS));
  else if (target.id === "close" || [target, pressed, released].every((each) => each === dialog)) dialog.close();
});

main.addEventListener("change", ({ target }) => {
  const { name, value, checked } = target;
  const others = keysOf(location.hash).getAll("variants").filter((each) => each !== value);
  if (name === "variants") go({ variants: checked ? [...others, value] : others }, { replace: true });
  else if (name === "against") go({ against: checked && "baseline" });
  // A repo has one language, so each of these two filters replaces the other.
  else go({ ...(["repo", "language"].includes(name) && without(["repo", "language"])), [name]: value });
});

async function opening({ target }) {
  if (!target.open || !target.matches(".chapter > details")) return;
  await unfold(target).catch((error) => target.lastElementChild.replaceChildren(hint(`${error.message}.`)));
  narrow(target, wanted);
  offerExports(target);
}
main.addEventListener("toggle", opening, true);

dialog.addEventListener("close", leaveEvidence);
window.addEventListener("popstate", redraw);
redraw();
