// The list of cases. Its rows have one height, so that only those in sight need to exist.

import { byID, fill, html, verdictLabel } from "./dom.js";

/** @import { Case } from "./types.js" */

const ROW_HEIGHT = 54;
const SPARE_ROWS = 6;

export class CaseList {
  element = byID("list");
  /** @type {Case[]} */
  cases = [];
  /** The row that the keys move from. It stays when its case is closed. */
  cursor = -1;
  openID = "";

  /** @param {(c: Case) => void} onClick */
  constructor(onClick) {
    this.onClick = onClick;
    this.element.addEventListener("scroll", () => this.drawRows());
    addEventListener("resize", () => this.drawRows());
  }

  /**
   * @param {Case[]} cases
   * @param {string} openID
   */
  draw(cases, openID) {
    const cursorID = openID || this.cases[this.cursor]?.id;
    this.cases = cases;
    this.openID = openID;
    this.cursor = cases.findIndex((c) => c.id === cursorID);
    byID("rows").style.height = `${cases.length * ROW_HEIGHT}px`;
    const list = this.element;
    const top = Math.max(0, this.cursor) * ROW_HEIGHT;
    list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
    list.setAttribute("aria-activedescendant", this.cursor < 0 ? "" : `row-${this.cursor}`);
    this.drawRows();
  }

  get rowsInSight() {
    return Math.max(1, Math.floor(this.element.clientHeight / ROW_HEIGHT));
  }

  /**
   * The case that many rows below the cursor, or the one at the nearer end.
   * @param {number} rows
   * @returns {Case | undefined}
   */
  caseAfter(rows) {
    return this.cases[Math.max(0, Math.min(this.cursor + rows, this.cases.length - 1))];
  }

  drawRows() {
    const first = Math.max(0, Math.floor(this.element.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const inSight = this.cases.slice(first, first + this.rowsInSight + 2 * SPARE_ROWS);
    fill(byID("rows"), inSight.map((c, offset) => this.drawRow(c, first + offset)));
  }

  /**
   * @param {Case} c
   * @param {number} at
   */
  drawRow(c, at) {
    const worst = c.findings?.[0];
    const row = html("div", {
      id: `row-${at}`, class: `row ${c.verdict} ${at === this.cursor ? "cursor" : ""}`, role: "option",
      "aria-selected": String(c.id === this.openID), "aria-posinset": at + 1, "aria-setsize": this.cases.length,
    }, [
      html("span", { class: "spoken" }, [verdictLabel(c.verdict)]),
      html("div", { title: c.id }, [c.id]),
      html("div", { class: "gist" }, [
        worst?.severity && html("b", { class: worst.severity }, [`${worst.severity} `]),
        worst?.harm ?? c.message ?? c.title,
      ]),
    ]);
    row.style.top = `${at * ROW_HEIGHT}px`;
    row.style.height = `${ROW_HEIGHT}px`;
    row.addEventListener("click", () => this.onClick(c));
    return row;
  }
}
