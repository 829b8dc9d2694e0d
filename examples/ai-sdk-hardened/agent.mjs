// The loop of replies and tools. streamText makes one step at a time, so nothing runs or is kept until a reply is whole.
import { jsonSchema, tool } from "ai";
import { Chain } from "./chain.mjs";
import { compact, tokensIn } from "./compaction.mjs";
import { Failure } from "./failure.mjs";
import { History, imagePart, markForCache } from "./history.mjs";
import { runCall } from "./tools.mjs";
import { Valve } from "./valve.mjs";

/** @import * as kit from "turndrill" */

/** @implements {kit.Runtime} */
export class Agent {
  #history = new History();
  /** @type {Map<string, number>} For each backend, the time before which it asked to hear nothing. */
  #waits = new Map();
  #session;
  #valve;

  /** @param {kit.Session} session */
  constructor(session) {
    this.#session = session;
    this.#valve = new Valve(session);
  }

  state() {
    const { counters, continuation } = this.#valve;
    return { history: this.#history.transcript(), trigger: this.#session.trigger(), continuation, ...counters };
  }

  /** @param {kit.Prompt} prompt @returns {Promise<kit.Outcome>} */
  async prompt({ text, images = [], signal }) {
    const chain = new Chain(this.#session, this.#waits, signal);
    const answered = () => ({ provider: chain.provider.name, model: chain.provider.model.id });
    this.#history.instruct({ role: "user", content: [{ type: "text", text }, ...images.map(imagePart)] });
    this.#valve.startPrompt();
    try {
      return { status: "completed", text: await this.#work(chain, signal), ...answered() };
    } catch (error) {
      if (signal.aborted || !(error instanceof Failure)) throw error;
      const status = ["limit", "refusal", "empty"].includes(error.class) ? "incomplete" : "failed";
      // Gateways quote the key that they refuse.
      const keys = this.#session.settings.providers.map(({ api_key }) => api_key);
      const message = keys.reduce((text, key) => text.replaceAll(key, "[key]"), error.message);
      const reason = { message, class: error.class, ...this.#valve.counters };
      return { status, text: error.text, ...answered(), error: reason };
    }
  }

  /** @param {Chain} chain @param {AbortSignal} signal @returns {Promise<string>} The final answer. */
  async #work(chain, signal) {
    for (let step = 0; step < this.#session.settings.max_steps; step++) {
      if (this.#valve.counters.needs_rebuild) await this.#rebuild(chain);
      const reply = await this.#reply(chain);
      this.#history.add(reply.message, chain.provider);
      this.#valve.read(reply, chain.provider.model);
      if (reply.calls.length === 0) return reply.text;
      const results = await Promise.all(reply.calls.map((call) => runCall(this.#session, call, signal)));
      this.#history.add({ role: "tool", content: results }, chain.provider);
      signal.throwIfAborted();
      this.#valve.checkCap();
    }
    throw new Failure("limit", "the task needs more steps than a prompt may take");
  }

  /** @param {Chain} chain */
  async #rebuild(chain) {
    await compact(this.#history, chain);
    this.#valve.rebuilt();
    if (this.#valve.continuation) this.#history.add({ role: "user", content: this.#valve.continuation });
  }

  /** @param {Chain} chain */
  async #reply(chain) {
    const { system, tools, options } = this.#session.settings;
    // With no `execute`, the SDK returns the calls and runs none.
    const offered = tools.map(({ name, description, parameters }) => [
      name,
      tool({ description, inputSchema: jsonSchema(parameters) }),
    ]);
    const ask = () =>
      chain.ask((provider) => {
        const messages = this.#history.messagesFor(provider);
        if (options.cache_markers) markForCache(messages);
        // The valve reads the last reply's usage. It cannot see a huge result since, or a move to a smaller model.
        if (tokensIn([system, tools, messages]) > 0.85 * (provider.model.window ?? Infinity)) {
          throw new Failure("overflow", `the history does not fit the window of ${provider.model.id}`);
        }
        return { instructions: system || undefined, tools: Object.fromEntries(offered), messages };
      }, true);
    try {
      return await ask();
    } catch (error) {
      if (!(error instanceof Failure) || error.class !== "overflow") throw error;
      if (!(await compact(this.#history, chain))) throw error;
      return ask();
    }
  }
}
