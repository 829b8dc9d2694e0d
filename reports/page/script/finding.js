// The findings of one case, each cause with its consequences under it.

import { linkTo } from "./address.js";
import { html } from "./dom.js";

/** @import { Finding } from "./types.js" */

/** @type {(finding: Finding) => HTMLElement} The number by which the timeline refers to a finding. */
export const drawNumber = ({ number, severity = "" }) =>
  html("b", { class: `number ${severity}`, "aria-label": `finding ${number}` }, [String(number)]);

/** @type {(findings: Finding[], rules: Record<string, string>) => HTMLElement[]} */
export function drawFindings(findings, rules) {
  return findings.filter((f) => !f.follows).map((cause) =>
    html("div", { class: `finding ${cause.severity ?? ""}` }, [
      html("p", { class: "headline" }, [
        drawNumber(cause),
        cause.severity && html("span", { class: "severity" }, [cause.severity]),
        cause.title && html("strong", {}, [cause.title]),
        cause.kind && html("code", {}, [cause.kind]),
      ]),
      html("p", { class: "harm" }, [cause.harm]),
      cause.diff && drawDiff(cause.diff),
      cause.fix && html("p", { class: "aside" }, [html("b", {}, ["Usual fix"]), cause.fix]),
      cause.requirement &&
        html("p", { class: "aside" }, [drawRequirement(cause.requirement), rules[cause.requirement]]),
      ...findings.filter((f) => f.follows === cause.number).map(drawConsequence),
    ]));
}

/** @type {(finding: Finding) => HTMLElement} */
function drawConsequence(finding) {
  return html("div", { class: "consequence" }, [
    html("p", { class: "headline" }, [
      drawNumber(finding),
      html("span", { class: "follows" }, [`Follows from ${finding.follows}`]),
      finding.title && html("strong", {}, [finding.title]),
      finding.severity && html("b", { class: `flag ${finding.severity}` }, [finding.severity]),
      finding.requirement && drawRequirement(finding.requirement),
    ]),
    html("p", { class: "harm" }, [finding.harm]),
    finding.diff && drawDiff(finding.diff),
  ]);
}

/** @type {(id: string) => HTMLElement} */
const drawRequirement = (id) => html("a", { class: "tag", href: linkTo({ requirement: id }) }, [id]);

/**
 * A line with + is what the subject did, and one with - is what it should have done.
 * @type {(diff: string) => HTMLElement}
 */
function drawDiff(diff) {
  /** @type {Record<string, string>} */
  const sides = { "+": "observed", "-": "expected" };
  const lines = diff.split("\n").map((line) => html("span", { class: sides[line[0]] ?? "" }, [line]));
  return html("pre", { class: "diff" }, lines);
}
