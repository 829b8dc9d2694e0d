// Draws one case. Text enters the page only as text nodes; the content policy refuses anything else.

/**
 * @typedef {{requirement: string, harm: string, diff?: string}} Finding
 * @typedef {{at_ms: number, lane: string, actor?: string, text: string, here?: boolean}} Entry
 * @typedef {{tokens: number, trigger: number, window: number, break?: boolean}} Reading
 * @typedef {{id: string, group: string, dialect: string, verdict: string, requirements?: string[], title?: string,
 *   facts?: string[], scenario?: string[], findings?: Finding[], timeline?: Entry[], readings?: Reading[],
 *   stderr?: string, rerun?: string, traffic?: string}} Case
 * @typedef {Node | string | false | undefined} Child
 */

/** A runaway subject can log thousands of entries, which are drawn only on request. */
const FIRST_ENTRIES = 300;

/** @type {<E extends Element>(node: E, attributes: Record<string, string | number>, children: Child[]) => E} */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  for (const child of children) if (child) node.append(child);
  return node;
}

/** @type {(tag: string, attributes?: Record<string, string | number>, children?: Child[]) => HTMLElement} */
const html = (tag, attributes = {}, children = []) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Record<string, string | number>, children?: Child[]) => SVGElement} */
const svg = (tag, attributes, children = []) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(n: number) => string} */
const number = (n) => n.toLocaleString("en-US");

/** @type {(verdict: string) => string} */
const verdictLabel = (verdict) => verdict.replace("_", " ");

/** @type {(heading: string, body: Child) => HTMLElement} */
const section = (heading, body) => html("section", {}, [html("h3", {}, [heading]), body]);

/** @type {(c: Case) => Child[]} */
function drawCase(c) {
  return [
    html("p", { class: "identity" }, [html("span", { class: `verdict ${c.verdict}` }, [verdictLabel(c.verdict)]), html("code", {}, [c.id])]),
    html("h2", {}, [c.title ?? c.id]),
    html("p", { class: "facts" }, [
      ...(c.requirements ?? []).map((id) => html("span", { class: "tag" }, [id])),
      ...(c.facts ?? []).map((fact) => html("span", {}, [fact])),
      c.traffic && html("a", { href: c.traffic }, ["raw requests and frames"]),
    ]),
    ...(c.findings ?? []).map((finding) => drawFinding(finding, c.verdict)),
    c.scenario && section("Scenario", html("ol", { class: "scenario" }, c.scenario.map(drawStep))),
    c.readings && section("Input tokens by request", html("div", { class: "scrolls" }, [drawPlot(c.readings)])),
    c.timeline && section("Timeline", drawLanes(c.timeline, FIRST_ENTRIES)),
    c.stderr && section("End of stderr", html("pre", { class: "stderr" }, [c.stderr])),
    c.rerun && section("Run it again", drawRerun(c.rerun)),
  ];
}

/** @type {(finding: Finding, verdict: string) => HTMLElement} */
function drawFinding({ requirement, harm, diff }, verdict) {
  /** @type {(line: string) => HTMLElement} */
  const drawLine = (line) => html("span", { class: line.startsWith("-") ? "fail" : line.startsWith("+") ? "pass" : "" }, [line]);
  return html("div", { class: `finding ${verdict}` }, [
    html("p", {}, [requirement && html("b", {}, [requirement]), harm]),
    diff && html("pre", { class: "diff" }, diff.split("\n").map(drawLine)),
  ]);
}

/** @type {(step: string) => HTMLElement} */
function drawStep(step) {
  const gherkin = /^\s*(Given|When|Then|And|But|\*) (.*)$/.exec(step);
  if (!gherkin) return html("li", { class: "verbatim" }, [step || " "]);
  return html("li", {}, [html("b", {}, [gherkin[1]]), html("span", {}, [gherkin[2]])]);
}

/** @type {(command: string) => HTMLElement} */
function drawRerun(command) {
  const text = html("pre", {}, [command]);
  const copy = html("button", { class: "button", "aria-live": "polite" }, ["Copy"]);
  copy.addEventListener("click", async () => {
    getSelection()?.selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(command);
      copy.textContent = "Copied";
    } catch {
      // Pages served over plain HTTP have no clipboard.
      copy.textContent = "Selected";
    }
  });
  return html("div", { class: "rerun" }, [text, copy]);
}

/**
 * One column for each party. A line joins an entry to the subject, which takes part in everything but a fault.
 * @type {(entries: Entry[], limit: number) => HTMLElement}
 */
function drawLanes(entries, limit) {
  const SUBJECT = 1;
  /** @type {(e: Entry) => string} */
  const providerOf = (e) => (e.lane === "provider" ? e.actor || "provider" : (e.lane === "fault" && e.actor) || "");
  const providers = [...new Set(entries.map(providerOf).filter(Boolean))];
  const lanes = ["user", "subject", ...providers, "tools"];
  /** @type {(e: Entry) => number} */
  const laneOf = (e) => {
    if (providerOf(e)) return SUBJECT + 1 + providers.indexOf(providerOf(e));
    return e.lane === "user" ? 0 : e.lane === "tool" ? lanes.length - 1 : SUBJECT;
  };
  /** @type {(e: Entry) => HTMLElement} */
  const drawEntry = (e) => {
    const own = laneOf(e);
    const fault = e.lane === "fault";
    const [from, to] = fault ? [own, own] : [Math.min(own, SUBJECT), Math.max(own, SUBJECT)];
    const cells = lanes.map((name, i) => {
      const cell = html("td", { class: "lane" }, [i === own && html("span", { class: "spoken" }, [name])]);
      cell.classList.toggle("mark", i === own);
      cell.classList.toggle("left", from < i && i <= to);
      cell.classList.toggle("right", from <= i && i < to);
      return cell;
    });
    const flags = [fault && html("b", { class: "flag" }, ["fault"]), e.here && html("b", { class: "flag" }, ["harm"])];
    return html("tr", { class: `${fault ? "fault" : ""} ${e.here ? "here" : ""}` }, [
      html("td", { class: "at" }, [number(e.at_ms)]), ...cells, html("td", { class: "what" }, [...flags, e.text]),
    ]);
  };
  // The part that is drawn first always holds the harm.
  const start = Math.max(0, Math.min(entries.findIndex((e) => e.here) - Math.floor(limit / 2), entries.length - limit));
  const shown = entries.slice(start, start + limit);
  const heads = [html("th", { class: "at" }, ["ms"]), ...lanes.map((name) => html("th", { title: name }, [name])), html("th", { class: "what" }, ["what happened"])];
  const diagram = html("div", { class: "scrolls" }, [
    html("table", { class: "lanes" }, [html("thead", {}, [html("tr", {}, heads)]), html("tbody", {}, shown.map(drawEntry))]),
  ]);
  if (shown.length < entries.length) {
    const more = html("button", { class: "button" }, [`Showing entries ${number(start + 1)} to ${number(start + limit)}. Show all ${number(entries.length)}`]);
    more.addEventListener("click", () => diagram.replaceWith(drawLanes(entries, entries.length)));
    diagram.prepend(more);
  }
  return diagram;
}

/**
 * A bar for each request, under step lines for the trigger and the window, which change with the model.
 * @type {(readings: Reading[]) => SVGElement}
 */
function drawPlot(readings) {
  const [width, height, left, right, top, bottom] = [780, 230, 64, 660, 22, 206];
  const highest = readings.reduce((most, r) => Math.max(most, r.tokens, r.trigger, r.window), 10);
  const magnitude = 10 ** Math.floor(Math.log10(highest / 5));
  const step = magnitude * ([1, 2, 5].find((n) => n * magnitude * 5 >= highest) ?? 10);
  const ceiling = Math.ceil(highest / step) * step;
  const slot = (right - left) / readings.length;
  /** @type {(request: number) => number} */
  const x = (request) => left + request * slot;
  /** @type {(tokens: number) => number} */
  const y = (tokens) => bottom - (Math.max(tokens, 0) / ceiling) * (bottom - top);

  const marks = [];
  for (let tokens = 0; tokens <= ceiling; tokens += step) {
    marks.push(svg("path", { class: "tick", d: `M${left} ${y(tokens)}H${right}` }));
    marks.push(svg("text", { x: left - 8, y: y(tokens) + 4, "text-anchor": "end" }, [number(tokens)]));
  }
  const bar = Math.min(slot * 0.7, 44);
  let lastBreakLabel = -Infinity;
  readings.forEach((r, i) => {
    const tip = svg("title", {}, [`Request ${i + 1}: ${number(r.tokens)} tokens`]);
    marks.push(svg("rect", { class: "bar", x: x(i + 0.5) - bar / 2, y: y(r.tokens), width: bar, height: bottom - y(r.tokens), rx: 2 }, [tip]));
    if (i % Math.ceil(readings.length / 20) === 0) marks.push(svg("text", { x: x(i + 0.5), y: bottom + 16, "text-anchor": "middle" }, [`${i + 1}`]));
    if (!r.break) return;
    marks.push(svg("path", { class: "limit break", d: `M${x(i + 1)} ${top - 6}V${bottom}` }));
    if (x(i + 1) - lastBreakLabel < 40) return;
    lastBreakLabel = x(i + 1);
    marks.push(svg("text", { class: "label break", x: x(i + 1), y: top - 10, "text-anchor": "middle" }, ["break"]));
  });
  let summary = `${readings.length} requests, the largest of ${number(readings.reduce((most, r) => Math.max(most, r.tokens), 0))} tokens`;
  let labelY = -Infinity;
  for (const limit of /** @type {const} */ (["window", "trigger"])) {
    const last = readings.findLast((r) => r[limit] > 0)?.[limit];
    if (!last) continue;
    const path = readings.map((r, i) => (r[limit] > 0 ? `${readings[i - 1]?.[limit] > 0 ? "L" : "M"}${x(i)} ${y(r[limit])}H${x(i + 1)}` : ""));
    labelY = Math.max(y(last) + 4, labelY + 13);
    marks.push(svg("path", { class: `limit ${limit}`, d: path.join("") }));
    marks.push(svg("text", { class: `label ${limit}`, x: right + 8, y: labelY }, [`${limit} ${number(last)}`]));
    summary += `; ${limit} ${number(last)}`;
  }
  summary += `; breaks after: ${readings.flatMap((r, i) => (r.break ? [i + 1] : [])).join(", ") || "none"}`;
  return svg("svg", { class: "plot", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": summary }, marks);
}

