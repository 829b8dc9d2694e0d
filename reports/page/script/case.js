// One case: its findings, and then the evidence.

import { linkTo } from "./address.js";
import { button, html, section, verdictLabel } from "./dom.js";
import { drawFindings } from "./finding.js";
import { closeCase } from "./keys.js";
import { drawPlot } from "./plot.js";
import { drawRerun } from "./rerun.js";
import { drawTimeline } from "./timeline.js";
import { drawExchanges } from "./traffic.js";

/** @import { Case, Child } from "./types.js" */

/** @type {(c: Case, rules: Record<string, string>) => Child[]} */
export function drawCase(c, rules) {
  return [
    html("p", { class: "identity" }, [
      html("span", { class: `verdict ${c.verdict}` }, [verdictLabel(c.verdict)]),
      html("code", {}, [c.id]),
      button("Close", { id: "close", class: "link", "aria-keyshortcuts": "Escape" }, closeCase),
    ]),
    html("h2", {}, [c.title ?? c.id]),
    html("p", { class: "facts" }, [
      ...(c.requirements ?? []).map((id) =>
        html("a", { class: "tag", href: linkTo({ checks: id }), title: rules[id] ?? "" }, [id])),
      ...(c.facts ?? []).map((fact) => html("span", {}, [fact])),
    ]),
    c.message && html("div", { class: `finding ${c.verdict}` }, [html("p", { class: "harm" }, [c.message])]),
    ...drawFindings(c.findings ?? [], rules),
    c.rerun && section("Run it again", drawRerun(c.rerun)),
    c.scenario && section("Scenario", html("ol", { class: "scenario" }, c.scenario.map(drawStep))),
    c.readings && section("Input tokens by request", drawPlot(c.readings)),
    c.timeline && section("Timeline", drawTimeline(c)),
    c.exchanges && section("Requests", ...drawExchanges(c.exchanges),
      c.traffic_file && html("a", { class: "raw", href: c.traffic_file }, ["The same as a text file, unformatted"])),
    c.not_judged && section("Not judged",
      html("p", { class: "quiet" }, ["These defects were not looked for, as their evidence could not be observed."]),
      html("ul", { class: "not-judged" }, c.not_judged.map((title) => html("li", {}, [title])))),
    (c.stderr || c.shared_stderr) && section("Stderr",
      c.stderr && html("pre", { class: "stderr" }, [c.stderr]),
      c.shared_stderr && drawSharedStderr(c.shared_stderr)),
  ];
}

/** @type {(step: string) => HTMLElement} */
function drawStep(step) {
  const gherkin = /^\s*(Given|When|Then|And|But|\*) (.*)$/.exec(step);
  if (!gherkin) return html("li", { class: "verbatim" }, [step || " "]);
  return html("li", {}, [html("b", {}, [gherkin[1]]), html("span", {}, [gherkin[2]])]);
}

/** @type {(log: string) => HTMLElement} */
function drawSharedStderr(log) {
  return html("details", { class: "shared" }, [
    html("summary", {}, [
      "Other cases ran in the same process, so these lines may be theirs. Run this case alone to see only its own.",
    ]),
    html("pre", {}, [log]),
  ]);
}
