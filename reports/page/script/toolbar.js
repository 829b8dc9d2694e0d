// The controls of the filters, and the text of the requirements that they name.

import { go, linkTo, readAddress } from "./address.js";
import { button, byID, fill, html, number, plural, verdictLabel } from "./dom.js";
import { brokenBy, chosenVerdicts } from "./filter.js";

/** @import { Address } from "./address.js" */
/** @import { Filter } from "./filter.js" */
/** @import { Case, Choice, Data } from "./types.js" */

/** @type {(values: string[]) => Choice[]} */
const asChoices = (values) =>
  [...new Set(values)].sort(new Intl.Collator("en", { numeric: true }).compare).map((key) => ({ key, label: key }));

export class Toolbar {
  search = /** @type {HTMLInputElement} */ (byID("search"));

  /**
   * @param {Data} data
   * @param {Filter} filter
   */
  constructor(data, filter) {
    const { cases } = data;
    this.data = data;
    this.filter = filter;
    this.search.addEventListener("input", () => this.change({ q: this.search.value }, "typing"));
    byID("clear").addEventListener("click", () => {
      go({ view: "cases", case: readAddress().case });
      this.search.focus();
    });
    this.menus = [
      this.menu("finding", data.findings),
      this.menu("requirement", asChoices(cases.flatMap((c) => [...(c.requirements ?? []), ...brokenBy(c)]))),
      this.menu("profile", asChoices(cases.map((c) => c.group))),
      this.menu("dialect", asChoices(cases.map((c) => c.dialect))),
      this.menu("unjudged", data.unjudged.map(({ key, label }) => ({ key, label: `Not judged: ${label}` }))),
      this.menu("checks", []),
    ];
    this.chips = [...new Set(cases.map((c) => c.verdict))].map((verdict) => ({
      verdict, chip: button("", { class: `chip ${verdict}` }, () => this.toggle(verdict)),
    }));
    fill(byID("verdicts"), this.chips.map(({ chip }) => chip));
  }

  /**
   * @param {keyof Address} field
   * @param {Choice[]} choices
   */
  menu(field, choices) {
    const select = /** @type {HTMLSelectElement} */ (byID(field));
    for (const { key, label } of choices) select.append(new Option(label, key));
    select.addEventListener("input", () => this.change({ [field]: select.value }));
    return { field, select };
  }

  /** @param {string} verdict */
  toggle(verdict) {
    const chosen = new Set(chosenVerdicts(readAddress()));
    if (!chosen.delete(verdict)) chosen.add(verdict);
    this.change({ verdict: [...chosen].join(",") });
  }

  /**
   * The open case closes if the new filters leave it out.
   * @param {Partial<Address>} fields
   * @param {string} [run]
   */
  change(fields, run) {
    const address = { ...readAddress(), ...fields };
    if (!this.filter.select(address).shown.some((c) => c.id === address.case)) address.case = "";
    go(address, run);
  }

  /**
   * @param {Address} address
   * @param {Case[]} anyVerdict
   */
  draw(address, anyVerdict) {
    if (this.search.value !== address.q) this.search.value = address.q;
    for (const { field, select } of this.menus) {
      const value = address[field];
      // A filter that is applied is shown, even one that came from a link to another report.
      if (![...select.options].some((option) => option.value === value)) {
        select.append(new Option(`${select.dataset.prefix ?? ""}${value}`, value));
      }
      select.value = value;
      select.classList.toggle("chosen", value !== "");
    }
    for (const { verdict, chip } of this.chips) {
      chip.textContent = `${number(anyVerdict.filter((c) => c.verdict === verdict).length)} ${verdictLabel(verdict)}`;
      chip.ariaPressed = String(chosenVerdicts(address).includes(verdict));
    }
    byID("clear").hidden = !(address.q || address.verdict || this.menus.some(({ field }) => address[field]));
    const named = new Set([...this.filter.terms(address).broken, address.checks].filter(Boolean));
    fill(byID("rules"), [...named].map((id) => this.drawRule(id)));
  }

  /** @param {string} id */
  drawRule(id) {
    const { cases, rules } = this.data;
    const broke = cases.filter((c) => brokenBy(c).includes(id)).length;
    const check = cases.filter((c) => c.requirements?.includes(id)).length;
    return html("p", { class: "rule" }, [
      html("b", {}, [id]),
      html("span", {}, [rules[id]]),
      html("a", { href: linkTo({ requirement: id }) }, [`Broken in ${plural(broke, "case")}`]),
      html("a", { href: linkTo({ checks: id }) }, [`Checked by ${plural(check, "case")}`]),
    ]);
  }
}
