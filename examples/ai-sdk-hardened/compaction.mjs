// Replaces the older history with a summary. Nothing changes unless the whole summary was written.
import { Failure } from "./failure.mjs";
import { plain } from "./history.mjs";

/** @import {Chain} from "./chain.mjs" */
/** @import {Entry, History} from "./history.mjs" */

const bytesInToken = 4;
const instructions = "Summarise this agent's work so far: the task, each step that is done, and what it found.";

/** A rough count, in which an image's data counts as 1,000 tokens. @param {unknown} value */
export const tokensIn = (value) =>
  Buffer.byteLength(JSON.stringify(value, (key, inner) => (key === "data" ? "....".repeat(1000) : inner))) /
  bytesInToken;

/** @param {History} history @param {Chain} chain @returns {Promise<boolean>} Whether there was anything to drop. */
export async function compact(history, chain) {
  const { entries, instruction } = history;
  // The last step stays if it is small. It is cut at a reply, so that its calls stay with their results.
  const lastStep = entries.slice(entries.findLastIndex(({ message }) => message.role === "assistant"));
  const inTask = !lastStep.some((entry) => entry === instruction);
  const recent = inTask && tokensIn(lastStep) < chain.session.trigger(chain.provider.model) / 4 ? lastStep : [];
  const older = entries.slice(0, entries.length - recent.length);
  if (!instruction || older.every((entry) => entry === instruction)) return false;

  const summary = await summarise(older.at(-1) === instruction ? older.slice(0, -1) : older, chain);
  history.entries = [
    { message: { role: "user", content: `A summary of the conversation so far:\n${summary}` } },
    instruction,
    // Signed reasoning is bound to the messages before it, which have now changed.
    ...recent.map((entry) => ({ ...entry, model: undefined })),
  ];
  return true;
}

/** The history may be larger than the window, so it is read a piece at a time. @param {Entry[]} older @param {Chain} chain */
async function summarise(older, chain) {
  let unread = older
    .flatMap(({ message }) => plain(message))
    .map(({ role, text, calls = [] }) => [`${role}: ${text}`, ...calls.map((call) => JSON.stringify(call))].join("\n"))
    .join("\n");
  let summary = "";
  let limit = Infinity;
  while (unread) {
    let piece = "";
    try {
      const reply = await chain.ask((provider) => {
        piece = firstLines(unread, Math.min(limit, (provider.model.window ?? Infinity) * 2));
        return { instructions, messages: [{ role: "user", content: `${summary}\n\n${piece}`.trim() }] };
      }, false);
      [summary, unread] = [reply.text, unread.slice(piece.length)];
    } catch (error) {
      if (!(error instanceof Failure) || error.class !== "overflow" || piece.length < 4000) throw error;
      limit = piece.length / 2; // the real window is smaller than we were told
    }
  }
  return summary;
}

/** At most `limit` characters, ending at a line's end if there is one. @param {string} text @param {number} limit */
function firstLines(text, limit) {
  if (text.length <= limit) return text;
  const piece = text.slice(0, text.lastIndexOf("\n", limit - 1) + 1 || limit);
  return piece.replace(/[\ud800-\udbff]$/, ""); // providers refuse half of an emoji
}
