// The list of cases, with its filters and keys. It follows case.js in one module.

/** Rows have one height, so that only those in sight need to exist. */
const ROW_HEIGHT = 54;
const SPARE_ROWS = 6;

/** @type {(id: string) => HTMLElement} */
const byID = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const [list, rows, detail] = ["list", "rows", "detail"].map(byID);
const [search, group, dialect] = /** @type {HTMLInputElement[]} */ (["search", "group", "dialect"].map(byID));

/** @type {Case[]} */
const cases = JSON.parse(byID("data").textContent ?? "");
const searchText = cases.map((c) =>
  [c.id, c.title, ...(c.requirements ?? []), ...(c.scenario ?? []), ...(c.findings ?? []).flatMap((f) => [f.requirement, f.harm])].join("\n").toLowerCase());
/** @type {Map<string, HTMLElement>} */
const chips = new Map();
let shown = cases;
let position = 0;

function drawRows() {
  const first = Math.max(0, Math.floor(list.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const count = Math.ceil(list.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
  rows.replaceChildren(...shown.slice(first, first + count).map((c, offset) => drawRow(c, first + offset)));
}

/** @type {(c: Case, at: number) => HTMLElement} */
function drawRow(c, at) {
  const row = html("div", {
    id: `row-${at}`, class: `row ${c.verdict}`, role: "option",
    "aria-selected": String(at === position), "aria-posinset": at + 1, "aria-setsize": shown.length,
  }, [
    html("span", { class: "spoken" }, [verdictLabel(c.verdict)]),
    html("div", { title: c.id }, [c.id]),
    html("div", { class: "gist" }, [c.findings?.[0].harm ?? c.title]),
  ]);
  row.style.top = `${at * ROW_HEIGHT}px`;
  row.style.height = `${ROW_HEIGHT}px`;
  row.addEventListener("click", () => choose(at));
  return row;
}

/** @type {(at: number) => void} */
function select(at) {
  position = Math.max(0, Math.min(at, shown.length - 1));
  const top = position * ROW_HEIGHT;
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
  drawRows();
  const c = shown[position];
  list.setAttribute("aria-activedescendant", c ? `row-${position}` : "");
  detail.replaceChildren();
  fill(detail, {}, c ? drawCase(c) : [html("p", { class: "empty" }, [cases.length ? "No case matches." : "This run has no cases."])]);
}

/**
 * Selects on the reader's behalf, which makes the address a link to the case.
 * @type {(at: number) => void}
 */
function choose(at) {
  select(at);
  if (detail.getBoundingClientRect().top < 0) detail.scrollIntoView();
  if (shown[position]) history.replaceState(null, "", `#case=${encodeURIComponent(shown[position].id).replaceAll("%2F", "/")}`);
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const verdicts = [...chips].filter(([, chip]) => chip.ariaPressed === "true").map(([verdict]) => verdict);
  const matching = cases.filter((c, i) =>
    (!group.value || c.group === group.value) && (!dialect.value || c.dialect === dialect.value) && words.every((word) => searchText[i].includes(word)));
  for (const [verdict, chip] of chips) {
    chip.textContent = `${number(matching.filter((c) => c.verdict === verdict).length)} ${verdictLabel(verdict)}`;
  }
  shown = matching.filter((c) => verdicts.length === 0 || verdicts.includes(c.verdict));
  const total = `${number(cases.length)} ${cases.length === 1 ? "case" : "cases"}`;
  byID("count").textContent = shown.length === cases.length ? `${total}, worst first` : `${number(shown.length)} of ${total}`;
  byID("clear").hidden = !(words.length || verdicts.length || group.value || dialect.value);
  rows.style.height = `${shown.length * ROW_HEIGHT}px`;
  select(0);
}

/** @type {(only?: DOMStringMap) => void} */
function resetFilters(only = {}) {
  search.value = "";
  group.value = only.group ?? "";
  dialect.value = only.dialect ?? "";
  for (const chip of chips.values()) chip.ariaPressed = "false";
  filter();
}

function followLink() {
  const id = new URLSearchParams(location.hash.slice(1)).get("case");
  const at = cases.findIndex((c) => c.id === id);
  if (at < 0) return;
  resetFilters();
  select(at);
  focusList();
}

function focusList() {
  byID("cases").scrollIntoView();
  list.focus({ preventScroll: true });
}

/** @type {(event: KeyboardEvent) => (() => void) | undefined} */
function actionFor({ key, target }) {
  if (target === search) return key === "Enter" || key === "ArrowDown" ? focusList : undefined;
  if (target instanceof HTMLSelectElement) return undefined;
  if (key === "/") return () => { search.focus(); search.select(); };
  if (key === "Escape") return target === list ? () => resetFilters() : focusList;
  if (target !== list) return undefined;
  if (key === "Enter") return () => detail.focus();
  const page = Math.floor(list.clientHeight / ROW_HEIGHT);
  const move = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[key];
  return move ? () => choose(position + move) : undefined;
}

for (const verdict of new Set(cases.map((c) => c.verdict))) {
  const chip = html("button", { class: `chip ${verdict}`, "aria-pressed": "false" });
  chip.addEventListener("click", () => {
    chip.ariaPressed = String(chip.ariaPressed !== "true");
    filter();
  });
  chips.set(verdict, chip);
  byID("verdicts").append(chip);
}
for (const name of new Set(cases.map((c) => c.group).sort())) group.append(new Option(name, name));
for (const name of new Set(cases.map((c) => c.dialect).sort())) dialect.append(new Option(name, name));
for (const control of [search, group, dialect]) control.addEventListener("input", filter);
for (const cell of byID("certificate").parentElement?.querySelectorAll("button") ?? []) {
  cell.addEventListener("click", () => {
    resetFilters(cell.dataset);
    focusList();
  });
}
byID("clear").addEventListener("click", () => {
  resetFilters();
  search.focus();
});
document.addEventListener("keydown", (event) => {
  const action = !event.ctrlKey && !event.metaKey && !event.altKey && !event.isComposing && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
list.addEventListener("scroll", drawRows);
addEventListener("resize", drawRows);
addEventListener("hashchange", followLink);
filter();
followLink();
