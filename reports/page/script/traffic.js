// The requests of one case and their responses, with what was refused or faulted marked.

import { byID, html, plural } from "./dom.js";

/** @import { Exchange } from "./types.js" */

/** @type {(exchanges: Exchange[]) => HTMLElement[]} The first refused request starts open. */
export function drawExchanges(exchanges) {
  const refused = exchanges.find((x) => x.refusal);
  return exchanges.map((x) => {
    const details = html("details", { class: "exchange", id: `request-${x.number}` }, [
      html("summary", {}, [
        html("b", {}, [`request ${x.number}`]),
        ` to ${x.provider}: ${x.status || "no response"}`,
        x.refusal && html("b", { class: "flag refused" }, ["refused"]),
        x.fault && html("b", { class: "flag fault" }, ["fault"]),
      ]),
      ...(x.omitted ? [html("p", {}, ["The page has no room for this one. The link below has it."])] : drawExchange(x)),
    ]);
    details.addEventListener("toggle", () => scrollToMarks(details));
    details.toggleAttribute("open", x === refused);
    return details;
  });
}

/** @param {number} number */
export function showExchange(number) {
  const details = byID(`request-${number}`);
  details.toggleAttribute("open", true);
  details.querySelector("summary")?.focus({ preventScroll: true });
  details.scrollIntoView();
}

/** @param {HTMLElement} details */
function scrollToMarks(details) {
  for (const text of details.querySelectorAll("pre")) {
    const mark = text.querySelector("mark");
    if (mark) text.scrollTop = mark.offsetTop - text.clientHeight / 4;
  }
}

/** @type {(x: Exchange) => HTMLElement[]} */
function drawExchange(x) {
  const [line, ...headers] = (x.head ?? "").split("\n");
  const frames = (x.frames ?? []).map((frame) => html("span", { class: "frame" }, [frame]));
  const count = plural(frames.length, "frame");
  if (x.fault) frames.splice(x.frames_before_fault ?? 0, 0, html("mark", { class: "fault" }, [x.fault]));
  return [
    ...(x.refusal ? [html("p", { class: "refusal" }, [x.refusal])] : []),
    html("details", { class: "headers" }, [html("summary", {}, [line]), html("pre", {}, [headers.join("\n")])]),
    ...(x.body ? [html("pre", { class: "body" }, markLines(x.body, x.marked ?? []))] : []),
    html("h4", {}, [`Response: ${x.status || "no status"}, ${count}`]),
    ...(frames.length > 0 ? [html("pre", { class: "frames" }, frames)] : []),
  ];
}

/** @type {(text: string, marked: number[]) => (HTMLElement | string)[]} */
function markLines(text, marked) {
  const wanted = new Set(marked);
  if (wanted.size === 0) return [text];
  return text.split("\n").map((line, i) => (wanted.has(i) ? html("mark", { class: "refused" }, [line]) : `${line}\n`));
}
