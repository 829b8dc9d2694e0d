// The conversation, and the form of it that each provider accepts.
import { createHash } from "node:crypto";

/** @import * as ai from "ai" */
/** @import * as kit from "turndrill" */

/**
 * @typedef {object} Entry
 * @property {ai.ModelMessage} message
 * @property {string} [backend] Who issued its call ids.
 * @property {string} [model] Whose reasoning it holds, while that may be sent back.
 */

/** @param {kit.Image} image */
export const imagePart = ({ media_type, data }) =>
  /** @type {const} */ ({ type: "file", mediaType: media_type, data: { type: "data", data } });

export class History {
  /** @type {ai.ModelMessage[]} All of it, for the user. */
  #stored = [];
  /** @type {Entry[]} What a request holds. A compaction replaces it. */
  entries = [];
  /** @type {Entry | undefined} The user's last message, which a compaction keeps word for word. */
  instruction;

  /** @param {ai.ModelMessage} message @param {kit.Provider} [provider] */
  add(message, provider) {
    this.#stored.push(message);
    this.entries.push({ message, backend: provider?.base_url, model: provider?.model.id });
  }

  /** @param {ai.UserModelMessage} message */
  instruct(message) {
    this.add(message);
    this.instruction = this.entries.at(-1);
  }

  /** @param {kit.Provider} provider @returns {ai.ModelMessage[]} */
  messagesFor(provider) {
    const messages = this.entries.map(({ message, backend, model }) => {
      const own = backend === provider.base_url;
      return own && model === provider.model.id ? message : portable(message, own ? String : portableId);
    });
    return provider.dialect === "openai-chat" ? messages.flatMap(withImagesApart) : messages;
  }

  /** @returns {kit.Message[]} */
  transcript() {
    return this.#stored.flatMap(plain);
  }
}

/**
 * Leaves out what only its issuer can read: reasoning, signatures and the ids of stored items.
 * @param {ai.ModelMessage} message
 * @param {(id: string) => string} idFor
 */
function portable(message, idFor) {
  if (message.role === "user" || typeof message.content === "string") return message;
  const content = message.content
    .filter(({ type }) => type === "text" || type === "tool-call" || type === "tool-result")
    .map((part) => ({
      ...part,
      ...("toolCallId" in part && { toolCallId: idFor(part.toolCallId) }),
      providerOptions: undefined,
    }));
  return /** @type {ai.ModelMessage} */ ({ role: message.role, content });
}

/** A hash keeps ids distinct and the same in each request, where cutting or cleaning them would not. */
const portableId = (/** @type {string} */ id) =>
  /^[\w-]{1,40}$/.test(id) ? id : `call_${createHash("sha256").update(id).digest("hex").slice(0, 24)}`;

/** On Chat a tool's result cannot hold an image. @param {ai.ModelMessage} message @returns {ai.ModelMessage[]} */
function withImagesApart(message) {
  if (message.role !== "tool") return [message];
  const files = message.content.flatMap((part) => (part.type === "tool-result" ? filesOf(part.output) : []));
  if (files.length === 0) return [message];
  const content = message.content.map((part) =>
    part.type === "tool-result" && part.output.type === "content"
      ? { ...part, output: /** @type {const} */ ({ type: "text", value: textOf(part.output) }) }
      : part,
  );
  return [
    { role: "tool", content },
    { role: "user", content: files },
  ];
}

/** @param {ai.ToolResultPart["output"]} output */
const filesOf = (output) => (output.type === "content" ? output.value.filter((part) => part.type === "file") : []);

/** @param {ai.ToolResultPart["output"]} output */
function textOf(output) {
  if (output.type === "content") return output.value.map((part) => (part.type === "text" ? part.text : "")).join("");
  return "value" in output ? String(output.value) : "";
}

/** @param {{mediaType: string, data: unknown}} file One that imagePart made. @returns {kit.Image} */
const imageOf = ({ mediaType, data }) => ({ media_type: mediaType, data: /** @type {{data: string}} */ (data).data });

/** A message in the words of no provider. @param {ai.ModelMessage} message @returns {kit.Message[]} */
export function plain({ role, content }) {
  if (role === "system") return [];
  if (typeof content === "string") return [{ role, text: content }];
  /** @type {Required<Omit<kit.Message, "call_id">>} */
  const said = { role, text: "", calls: [], images: [] };
  /** @type {kit.Message[]} */
  const results = [];
  for (const part of content) {
    if (part.type === "text" && part.providerOptions?.anthropic?.type !== "compaction") said.text += part.text;
    if (part.type === "file") said.images.push(imageOf(part));
    if (part.type === "tool-call") {
      said.calls.push({ id: part.toolCallId, name: part.toolName, arguments: Object(part.input) });
    }
    if (part.type === "tool-result") {
      results.push({
        role,
        call_id: part.toolCallId,
        text: textOf(part.output),
        images: filesOf(part.output).map(imageOf),
      });
    }
  }
  return role === "tool" ? results : [said];
}
