// Decides which cases an address selects.

/** @import { Address } from "./address.js" */
/** @import { Case, Data } from "./types.js" */

/** @type {(c: Case) => string[]} */
export const brokenBy = (c) => (c.findings ?? []).flatMap((f) => f.requirement ?? []);

/** @type {(address: Address) => string[]} */
export const chosenVerdicts = (address) => address.verdict.split(",").filter(Boolean);

export class Filter {
  /** @param {Data} data */
  constructor({ cases, rules }) {
    this.cases = cases;
    this.texts = cases.map((c) => [
      c.id, c.title, c.message, ...(c.requirements ?? []), ...(c.scenario ?? []),
      ...(c.findings ?? []).flatMap((f) => [f.kind, f.severity, f.title, f.requirement, f.harm]),
    ].join("\n").toLowerCase());
    const ids = [...Object.keys(rules), ...cases.flatMap((c) => [...(c.requirements ?? []), ...brokenBy(c)])];
    this.requirements = new Map(ids.map((id) => [id.toLowerCase(), id]));
  }

  /**
   * Splits the search into plain words and requirements. An id stands for its requirement alone,
   * so that VALVE-1 does not find VALVE-10.
   * @param {Address} address
   */
  terms({ q, requirement }) {
    const words = q.toLowerCase().split(/\s+/).filter(Boolean);
    const typed = words.flatMap((word) => this.requirements.get(word) ?? []);
    return {
      words: words.filter((word) => !this.requirements.has(word)),
      broken: [...new Set([requirement, ...typed].filter(Boolean))],
    };
  }

  /**
   * `anyVerdict` are the cases that pass every filter but the verdict's.
   * @param {Address} address
   */
  select(address) {
    const { words, broken } = this.terms(address);
    /** @type {(wanted: string, values?: string[]) => boolean} */
    const among = (wanted, values = []) => !wanted || values.includes(wanted);
    const anyVerdict = this.cases.filter((c, i) =>
      among(address.profile, [c.group]) && among(address.dialect, [c.dialect]) && among(address.finding, c.causes) &&
      among(address.unjudged, c.unjudged) && among(address.checks, c.requirements) &&
      broken.every((id) => brokenBy(c).includes(id)) && words.every((word) => this.texts[i].includes(word)));
    const verdicts = chosenVerdicts(address);
    return { anyVerdict, shown: anyVerdict.filter((c) => verdicts.length === 0 || verdicts.includes(c.verdict)) };
  }
}
