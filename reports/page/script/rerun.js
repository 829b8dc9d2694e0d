// Rerun commands, with a button that copies them.

import { button, html } from "./dom.js";

/** @type {(command: string) => HTMLElement} */
export const drawRerun = (command) => addCopyButton(html("div", { class: "rerun" }, [html("pre", {}, [command])]));

/**
 * @template {Element} E
 * @param {E} rerun Holds the command as its first element.
 */
export function addCopyButton(rerun) {
  const command = rerun.children[0];
  const copy = button("Copy", { class: "button", "aria-live": "polite" }, async () => {
    getSelection()?.selectAllChildren(command);
    try {
      await navigator.clipboard.writeText(command.textContent);
      copy.textContent = "Copied";
    } catch {
      // Pages served over plain HTTP have no clipboard.
      copy.textContent = "Selected";
    }
  });
  rerun.append(copy);
  return rerun;
}
