// The size of each request, as bars. What was sent and what the provider reported are two series,
// because a case may have the provider report any size that it likes.

import { html, number } from "./dom.js";

/** @import { Reading } from "./types.js" */
/** @typedef {{field: "sent" | "reported" | "tokens", name: string}} Series */

/** @type {Series[]} */
const SERIES = [{ field: "sent", name: "Really sent" }, { field: "reported", name: "Reported by the provider" }];
/** @type {Series} All that a report has if it does not keep the two apart. */
const MERGED = { field: "tokens", name: "Sent or reported, whichever is larger" };
const LIMITS = /** @type {const} */ (["trigger", "window"]);
/** A limit more than this many times the longest bar is left off the scale, where it would flatten the bars. */
const FARTHEST_LIMIT = 4;

/** @type {(readings: Reading[]) => HTMLElement} */
export function drawPlot(readings) {
  const present = SERIES.filter(({ field }) => readings.some((r) => r[field]));
  const series = present.length > 0 ? present : [MERGED];
  const scales = scalesOf(series, readings);
  const rows = readings.flatMap((r, i) => [
    html("tr", { class: "reading" }, [
      html("th", { scope: "row" }, [
        r.request ? `request ${r.request}` : `step ${i + 1}`,
        r.summary && html("small", {}, [" for a summary"]),
      ]),
      ...series.map((s, column) => drawBar(r, s, scales[column])),
    ]),
    r.break && html("tr", { class: "break" }, [
      html("td", { colspan: series.length + 1 }, ["break: the history was rebuilt"]),
    ]),
  ]);
  const heads = html("tr", {}, [html("td"), ...series.map(({ name }) => html("th", { scope: "col" }, [name]))]);
  return html("figure", { class: "plot" }, [
    html("table", {}, [html("thead", {}, [heads]), html("tbody", {}, rows)]),
    html("figcaption", { class: "legend" }, [
      ...series.map(({ field, name }) => html("span", { class: `key ${field}` }, [name])),
      ...LIMITS.map((limit) => drawLimitKey(limit, readings, Math.max(...scales))),
      new Set(scales).size > 1 && html("span", {}, ["Each column has its own scale."]),
    ]),
  ]);
}

/**
 * The tokens that fill each column. Columns share a scale unless that would flatten one of them.
 * @type {(series: Series[], readings: Reading[]) => number[]}
 */
function scalesOf(series, readings) {
  const scales = series.map(({ field }) => {
    const longest = Math.max(1, ...readings.map((r) => r[field] ?? 0));
    const limits = readings.flatMap((r) => [r.trigger, r.window]).filter((n) => n <= FARTHEST_LIMIT * longest);
    return Math.max(longest, ...limits);
  });
  const widest = Math.max(...scales);
  return scales.map((scale) => (scale * FARTHEST_LIMIT >= widest ? widest : scale));
}

/** @type {(reading: Reading, series: Series, scale: number) => HTMLElement} */
function drawBar(reading, { field }, scale) {
  /** @type {(name: string, tokens: number) => HTMLElement} */
  const reaching = (name, tokens) => {
    const mark = html("i", { class: name });
    mark.style.width = `${(100 * tokens) / scale}%`;
    return mark;
  };
  const tokens = reading[field] ?? 0;
  const limits = LIMITS.filter((limit) => reading[limit] > 0 && reading[limit] <= scale);
  return html("td", { class: field }, [
    html("span", { class: "value" }, [tokens ? number(tokens) : "none"]),
    html("span", { class: "track" }, [
      reaching("bar", tokens), ...limits.map((limit) => reaching(`limit ${limit}`, reading[limit])),
    ]),
  ]);
}

/**
 * A limit has several values if the case changes the model.
 * @type {(limit: typeof LIMITS[number], readings: Reading[], scale: number) => HTMLElement | false}
 */
function drawLimitKey(limit, readings, scale) {
  const values = [...new Set(readings.map((r) => r[limit]).filter((n) => n > 0))];
  const name = { trigger: "Trigger for a break", window: "Window" }[limit];
  const offScale = values.every((n) => n > scale) ? " (off the scale)" : "";
  return values.length > 0 &&
    html("span", { class: `key ${limit}` }, [`${name} ${values.map(number).join(", then ")}${offScale}`]);
}
