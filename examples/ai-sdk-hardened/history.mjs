// The conversation, and the form of it that each provider accepts.

/** @import * as ai from "ai" */
/** @import * as kit from "turndrill" */

/**
 * @typedef {object} Entry
 * @property {ai.ModelMessage} message
 * @property {string} [backend] Who issued its call ids.
 * @property {Map<string, string>} [ids] The ids that any other backend gets in their place.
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
  #usedIds = new Set();

  /** @param {ai.ModelMessage} message @param {kit.Provider} [provider] */
  add(message, provider) {
    this.#stored.push(message);
    const ids = message.role === "tool" ? this.entries.at(-1)?.ids : this.#portableIds(message);
    this.entries.push({ message, ids, backend: provider?.base_url, model: provider?.model.id });
  }

  /**
   * An id that is too long, has odd characters or was used before gets a numbered one. Cutting or cleaning ids could
   * make two the same.
   * @param {ai.ModelMessage} message
   */
  #portableIds(message) {
    const ids = new Map();
    for (const { id } of plain(message)[0].calls ?? []) {
      const fits = /^[\w-]{1,40}$/.test(id) && !this.#usedIds.has(id);
      ids.set(id, fits ? id : `call_renamed_${this.#usedIds.size}`);
      this.#usedIds.add(ids.get(id));
    }
    return ids;
  }

  /** @param {ai.UserModelMessage} message */
  instruct(message) {
    this.add(message);
    this.instruction = this.entries.at(-1);
  }

  /** @param {kit.Provider} provider @returns {ai.ModelMessage[]} */
  messagesFor(provider) {
    const messages = this.entries.map(({ message, ids, backend, model }) => {
      const own = backend === provider.base_url;
      return own && model === provider.model.id ? message : portable(message, own ? undefined : ids);
    });
    if (provider.dialect === "bedrock") return messages.map(withErrorsInWords);
    return provider.dialect === "openai-chat" ? messages.flatMap(withImagesApart) : messages;
  }

  /** @returns {kit.Message[]} */
  transcript() {
    return this.#stored.flatMap(plain);
  }
}

/** Asks Anthropic and Bedrock to cache the request up to its end. @param {ai.ModelMessage[]} messages */
export function markForCache(messages) {
  const last = messages.length - 1;
  const anthropic = { cacheControl: { type: "ephemeral" } };
  const bedrock = { cachePoint: { type: "default" } };
  messages[last] = { ...messages[last], providerOptions: { anthropic, bedrock } };
}

/**
 * Leaves out what only its issuer can read: reasoning, signatures and the ids of stored items.
 * @param {ai.ModelMessage} message
 * @param {Entry["ids"]} ids
 */
function portable(message, ids) {
  if (message.role === "user" || typeof message.content === "string") return message;
  const content = message.content
    .filter(({ type }) => type === "text" || type === "tool-call" || type === "tool-result")
    .map((part) => ({
      ...part,
      ...("toolCallId" in part && { toolCallId: ids?.get(part.toolCallId) ?? part.toolCallId }),
      providerOptions: undefined,
    }));
  return /** @type {ai.ModelMessage} */ ({ role: message.role, content });
}

/** The SDK sends Bedrock no mark of a tool's error. @param {ai.ModelMessage} message @returns {ai.ModelMessage} */
function withErrorsInWords(message) {
  if (message.role !== "tool") return message;
  const content = message.content.map((part) =>
    part.type === "tool-result" && part.output.type === "error-text"
      ? { ...part, output: { ...part.output, value: `Error: ${part.output.value}` } }
      : part,
  );
  return { role: "tool", content };
}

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
