// A tiny agent for OpenAI's Chat API, which stands in for your own runtime.
import { createInterface } from "node:readline";
import { Readable } from "node:stream";

/**
 * @typedef {{id: string, type: "function", function: {name: string, arguments: string}, extra_content?: unknown}} Call
 * @typedef {{role: string, content: string, reasoning_content?: string, tool_calls?: Call[], tool_call_id?: string}} Message
 * @typedef {object} Options
 * @property {string} model
 * @property {(name: string, args: unknown, id: string) => Promise<string>} runTool
 * @property {(text: string) => void} [show]
 * @property {number} [maxSteps]
 * @property {AbortSignal} [signal]
 */

/** The model stopped short of an answer. */
export class Unfinished extends Error {}

export class Agent {
  /** @param {string} baseUrl @param {string} key @param {string} system @param {object[]} tools */
  constructor(baseUrl, key, system, tools) {
    this.url = `${baseUrl}/chat/completions`;
    this.key = key;
    this.tools = tools.length > 0 ? tools.map((tool) => ({ type: "function", function: tool })) : undefined;
    /** @type {Message[]} */
    this.history = system ? [{ role: "system", content: system }] : [];
  }

  /** @param {string} text @param {Options} options */
  async ask(text, options) {
    this.history.push({ role: "user", content: text });
    for (let step = 0; step < (options.maxSteps ?? 20); step++) {
      const reply = await this.#reply(options);
      this.history.push(reply);
      if (!reply.tool_calls) return reply.content;
      for (const { id, function: call } of reply.tool_calls) {
        const run = async () => {
          if (isJson(call.arguments || "{}")) return options.runTool(call.name, JSON.parse(call.arguments || "{}"), id);
          call.arguments = "{}"; // some providers refuse a history that holds them
          throw new Error("the arguments are not JSON");
        };
        this.history.push({ role: "tool", tool_call_id: id, content: await run().catch(String) });
      }
    }
    throw new Unfinished("too many steps");
  }

  /** @param {Options} options */
  async #reply(options) {
    /** @type {Message} */
    const reply = { role: "assistant", content: "" };
    const byIndex = new Map();
    let reason;
    for await (const { delta, finish_reason } of this.#stream(options)) {
      reason = finish_reason ?? reason;
      options.show?.(delta.content ?? "");
      reply.content += delta.content ?? "";
      if (delta.reasoning_content) reply.reasoning_content = (reply.reasoning_content ?? "") + delta.reasoning_content;
      for (const { index, id, function: piece, extra_content } of delta.tool_calls ?? []) {
        // A new index or id starts a call. Vendors do not agree on how to number them.
        if (!byIndex.has(index) || (id && id !== byIndex.get(index).id)) {
          // extra_content holds Google's signature, which it wants back.
          byIndex.set(index, { id: id ?? "", type: "function", function: { name: "", arguments: "" }, extra_content });
          (reply.tool_calls ??= []).push(byIndex.get(index));
        }
        const call = byIndex.get(index).function;
        const more = piece.arguments ?? "";
        call.name ||= piece.name ?? "";
        if (!(more === call.arguments && isJson(more))) call.arguments += more; // some vendors repeat the whole
      }
    }
    if (["stop", "tool_calls"].includes(reason) && (reply.content.trim() || reply.tool_calls)) return reply;
    throw new Unfinished(`no whole answer (finish reason: ${reason})`);
  }

  /** @param {Options} options */
  async *#stream({ model, signal }) {
    const response = await fetch(this.url, {
      method: "POST",
      headers: { Authorization: `Bearer ${this.key}`, "Content-Type": "application/json" },
      body: JSON.stringify({ model, messages: this.history, tools: this.tools, stream: true }),
      signal,
    });
    if (!response.ok || !response.body) {
      const said = (await response.text()).replaceAll(this.key, "[key]"); // gateways quote a refused key
      throw new Error(`HTTP ${response.status}: ${said}`);
    }
    // The connection may still fail after the loop has left it.
    const input = Readable.from(response.body).on("error", () => {});
    let data = "";
    for await (const line of createInterface({ input }).on("error", () => {})) {
      if (line.startsWith("data:")) data += line.slice(5);
      if (data.trim() === "[DONE]") return;
      if (line || !data) continue; // a blank line ends an event
      const chunk = JSON.parse(data);
      data = "";
      if (chunk.error) throw new Error(chunk.error.message);
      yield* chunk.choices;
    }
  }
}

/** @param {string} text */
function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
