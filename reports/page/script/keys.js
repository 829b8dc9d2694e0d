// The keyboard.

import { go, readAddress } from "./address.js";
import { byID } from "./dom.js";

/** @import { CaseList } from "./list.js" */

/** Closing a case never touches the filters. */
export function closeCase() {
  go({ ...readAddress(), case: "" });
  byID("list").focus();
}

function startSearch() {
  if (readAddress().view !== "cases") go({ view: "cases" });
  const search = /** @type {HTMLInputElement} */ (byID("search"));
  search.focus();
  search.select();
}

/** @type {(list: CaseList, rows: number) => void} */
function moveBy(list, rows) {
  const c = list.caseAfter(rows);
  if (c) go({ ...readAddress(), case: c.id }, "moving");
}

/** @type {(event: KeyboardEvent, list: CaseList) => (() => void) | undefined} */
function actionFor({ key, target }, list) {
  if (target instanceof HTMLSelectElement) return undefined;
  if (target === byID("search")) {
    if (key === "Escape") return () => list.element.focus();
    if (key !== "Enter" && key !== "ArrowDown") return undefined;
    return () => {
      moveBy(list, 0);
      list.element.focus();
    };
  }
  if (key === "/") return startSearch;
  if (key === "Escape") return readAddress().view === "cases" ? closeCase : undefined;
  if (target !== list.element) return undefined;
  if (key === "Enter") {
    return () => {
      moveBy(list, 0);
      byID("detail").focus();
    };
  }
  const page = list.rowsInSight;
  const move = {
    ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity,
  }[key];
  return move ? () => moveBy(list, move) : undefined;
}

/** @param {CaseList} list */
export function listenForKeys(list) {
  document.addEventListener("keydown", (event) => {
    const action = !event.ctrlKey && !event.metaKey && !event.altKey && !event.isComposing && actionFor(event, list);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
