// Draws the page that the address asks for.

import { followAddress, go, readAddress } from "./address.js";
import { drawCase } from "./case.js";
import { byID, fill, html, number, plural } from "./dom.js";
import { Filter } from "./filter.js";
import { listenForKeys } from "./keys.js";
import { CaseList } from "./list.js";
import { addCopyButton } from "./rerun.js";
import { Toolbar } from "./toolbar.js";

/** @import { Address } from "./address.js" */
/** @import { Case, Data } from "./types.js" */

/** @type {Data} */
const data = JSON.parse(byID("data").textContent);
const filter = new Filter(data);
const toolbar = new Toolbar(data, filter);
const detail = byID("detail");
const caseList = new CaseList((c) => {
  go({ ...readAddress(), case: c.id });
  revealDetail();
});
/** The case that the detail shows. It is not drawn again for a new filter, which would fold up its requests. */
let drawnCase = /** @type {Case | undefined} */ (undefined);

/** On a narrow screen the case is below the list, and on any screen the reader may have scrolled past its top. */
function revealDetail() {
  const { top } = detail.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) detail.scrollIntoView();
}

/** @type {(address: Address, shown: Case[]) => string} */
function whyNoCase(address, shown) {
  if (address.case) return `This report has no case "${address.case}".`;
  if (data.cases.length === 0) return "This run has no cases.";
  return shown.length === 0 ? "No case matches." : "Choose a case to see what happened in it.";
}

/** @param {Address} address */
function drawCases(address) {
  const { anyVerdict, shown } = filter.select(address);
  toolbar.draw(address, anyVerdict);
  const total = plural(data.cases.length, "case");
  byID("count").textContent =
    shown.length === data.cases.length ? `${total}, worst first` : `${number(shown.length)} of ${total}`;
  caseList.draw(shown, address.case);
  const open = data.cases.find((c) => c.id === address.case);
  if (!open) fill(detail, [html("p", { class: "quiet" }, [whyNoCase(address, shown)])]);
  else if (open !== drawnCase) fill(detail, drawCase(open, data.rules));
  drawnCase = open;
}

/** @param {boolean} arrived */
function drawPage(arrived) {
  const address = readAddress();
  const onCases = address.view === "cases";
  const leftOverview = onCases && byID("cases").hidden;
  byID("overview").hidden = onCases;
  byID("cases").hidden = !onCases;
  for (const tab of byID("tabs").querySelectorAll("a")) {
    tab.ariaCurrent = tab.hash === `#view=${address.view}` ? "page" : null;
  }
  if (address.view === "certificate") byID("certificate").scrollIntoView();
  if (!onCases) return;
  drawCases(address);
  if (leftOverview) scrollTo(0, 0);
  if (arrived) caseList.element.focus({ preventScroll: true });
  if (address.case && (arrived || detail.getBoundingClientRect().top < 0)) revealDetail();
}

for (const rerun of document.querySelectorAll(".rerun")) addCopyButton(rerun);
listenForKeys(caseList);
followAddress(drawPage);
