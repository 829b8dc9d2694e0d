// The address holds all that the reader has chosen. Controls only change it, and the page is drawn
// from it, so a shared link, a reload and Back all give the same view.

const FIELDS = /** @type {const} */ ([
  "view", "finding", "unjudged", "requirement", "checks", "profile", "dialect", "verdict", "q", "case",
]);

/** @typedef {Record<typeof FIELDS[number], string>} Address A field that is not in the address is empty. */

/** @returns {Address} */
export function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const address = /** @type {Address} */ (Object.fromEntries(FIELDS.map((name) => [name, given.get(name) ?? ""])));
  address.view ||= FIELDS.some((name) => address[name]) ? "cases" : "findings";
  return address;
}

/** @type {(address: Partial<Address>) => string} */
export function linkTo(address) {
  const fields = new URLSearchParams();
  for (const name of FIELDS) if (address[name]) fields.set(name, address[name]);
  if (fields.size > 1) fields.delete("view");
  return `#${String(fields).replaceAll("%2F", "/").replaceAll("%2C", ",")}`;
}

/** Names the run of small steps that the last change was part of. */
let lastRun = "";

/**
 * Changes the address, and so the page.
 * @param {Partial<Address>} address
 * @param {string} run Steps of one run, such as the letters of a search, take one press of Back together.
 */
export function go(address, run = "") {
  const link = linkTo(address);
  if (link === location.hash) return;
  if (run && run === lastRun) history.replaceState(null, "", link);
  else history.pushState(null, "", link);
  lastRun = run;
  dispatchEvent(new Event("addresschange"));
}

/** @param {(arrived: boolean) => void} draw `arrived` is true after a load, a link, Back or Forward. */
export function followAddress(draw) {
  addEventListener("addresschange", () => draw(false));
  addEventListener("hashchange", () => {
    lastRun = "";
    draw(true);
  });
  draw(true);
}
