// The timeline of one case, with a column for each party.

import { button, html, number } from "./dom.js";
import { drawNumber } from "./finding.js";
import { showExchange } from "./traffic.js";

/** @import { Case, Entry } from "./types.js" */

/** A runaway subject can log thousands of entries, which are drawn only on request. */
const FIRST_ENTRIES = 300;
const SUBJECT_LANE = 1;

/** @type {(e: Entry) => string} */
const providerOf = (e) => (e.lane === "provider" ? e.actor || "provider" : (e.lane === "fault" && e.actor) || "");

/** @type {(e: Entry, lanes: string[]) => number} */
function laneOf(e, lanes) {
  if (providerOf(e)) return lanes.indexOf(providerOf(e), SUBJECT_LANE + 1);
  return e.lane === "user" ? 0 : e.lane === "tool" ? lanes.length - 1 : SUBJECT_LANE;
}

/** @type {(c: Case, limit?: number) => HTMLElement} */
export function drawTimeline(c, limit = FIRST_ENTRIES) {
  const entries = c.timeline ?? [];
  const lanes = ["user", "subject", ...new Set(entries.map(providerOf).filter(Boolean)), "tools"];
  const harms = (c.findings ?? []).map((f) => f.at);
  // The part that is drawn first lies around the first finding, and every other finding's entry is added to it.
  const start = Math.max(0, Math.min((harms[0] ?? 0) - Math.floor(limit / 2), entries.length - limit));
  const body = html("tbody");
  let [drawn, skipped] = [0, 0];
  entries.forEach((entry, at) => {
    skipped += entry.skipped ?? 0;
    if ((at < start || at >= start + limit) && !harms.includes(at)) {
      skipped++;
      return;
    }
    if (skipped > 0) body.append(drawGap(skipped, lanes));
    body.append(drawEntry(c, entry, at, lanes));
    [drawn, skipped] = [drawn + 1, 0];
  });
  const heads = html("tr", {}, [
    html("th", { class: "at" }, ["ms"]),
    ...lanes.map((name) => html("th", { class: "party", title: name }, [name])),
    html("th", { class: "what" }, ["what happened"]),
  ]);
  const timeline = html("div", { class: "timeline" }, [
    drawn < entries.length && button(`Show all ${number(entries.length)} entries`, { class: "button" }, () => {
      timeline.replaceWith(drawTimeline(c, entries.length));
    }),
    html("table", { class: "lanes" }, [html("thead", {}, [heads]), body]),
  ]);
  return timeline;
}

/** @type {(skipped: number, lanes: string[]) => HTMLElement} */
function drawGap(skipped, lanes) {
  return html("tr", { class: "gap" }, [
    html("td"), ...lanes.map(() => html("td", { class: "lane" })),
    html("td", { class: "what" }, [`… ${number(skipped)} left out`]),
  ]);
}

/**
 * A line joins an entry to the subject, which takes part in everything but a fault.
 * @type {(c: Case, entry: Entry, at: number, lanes: string[]) => HTMLElement}
 */
function drawEntry(c, entry, at, lanes) {
  const own = laneOf(entry, lanes);
  const fault = entry.lane === "fault";
  const [from, to] = fault ? [own, own] : [Math.min(own, SUBJECT_LANE), Math.max(own, SUBJECT_LANE)];
  const cells = lanes.map((_, i) => {
    const cell = html("td", { class: "lane" });
    cell.classList.toggle("mark", i === own);
    cell.classList.toggle("left", from < i && i <= to);
    cell.classList.toggle("right", from <= i && i < to);
    return cell;
  });
  const findings = (c.findings ?? []).filter((f) => f.at === at);
  const exchange = c.exchanges?.find((x) => x.number === entry.request);
  return html("tr", { class: `${fault ? "fault" : ""} ${findings.length > 0 ? "here" : ""}` }, [
    html("td", { class: "at" }, [number(entry.at_ms)]),
    ...cells,
    html("td", { class: "what" }, [
      html("span", { class: "who" }, [lanes[own]]),
      ...findings.map(drawNumber),
      fault && html("b", { class: "flag" }, ["fault"]),
      html("span", { class: "text" }, [entry.text]),
      exchange && button("view", { class: "link", "aria-label": `View request ${exchange.number}` }, () => {
        showExchange(exchange.number);
      }),
    ]),
  ]);
}
