// One session: what the runtime may ask of the harness, and what the kit keeps track of for it.
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { notify, request, RPCError } from "./connection.mjs";

/** @import * as kit from "../types/adapter.js" */

const efforts = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

export class Refused extends RPCError {
  /** @param {string} message @param {kit.Refusal} data */
  constructor(message, data) {
    super(-32000, message, data);
  }
}

/** @implements {kit.Session} */
export class Session {
  /** @param {kit.NewSession} settings */
  constructor(settings) {
    this.settings = settings;
  }

  /** @param {string} text */
  show(text) {
    if (text) this.emit({ type: "text", text });
  }

  discard() {
    this.emit({ type: "discard" });
  }

  /** @param {Omit<kit.Event, "session">} event */
  emit(event) {
    notify("session/event", { session: this.settings.session, ...event });
  }

  /** @type {kit.Session["callTool"]} */
  async callTool(...call) {
    const result = await this.runTool(...call);
    if (result.is_error) throw new Error(result.content);
    return result.content;
  }

  /** @type {kit.Session["runTool"]} */
  runTool(...call) {
    return /** @type {Promise<kit.ToolResult>} */ (this.#ask("tool/call", ...call));
  }

  /** @type {kit.Session["approve"]} */
  approve(...call) {
    return /** @type {Promise<kit.Approval>} */ (this.#ask("tool/approve", ...call));
  }

  /** @param {string} method @param {Parameters<kit.Session["callTool"]>} call */
  #ask(method, ...[name, args, call_id, signal]) {
    const { session, agent_id } = this.settings;
    return request(method, { session, agent_id, call_id, name, arguments: args }, signal);
  }

  trigger(model = this.settings.providers[0].model) {
    const { ceiling, trigger_percent } = this.settings.context;
    return model.window ? Math.min(ceiling, Math.floor((model.window * trigger_percent) / 100)) : ceiling;
  }
}

/**
 * Answers the harness's requests about one session. It passes on what the runtime does and mends none of it:
 * a late event or a leaked key is a finding, which the kit must not hide.
 */
export class Handler {
  /** @type {AbortController | undefined} */
  #running;
  /** @type {kit.Report[]} */
  #reports = [];
  /** @type {string | undefined} Where switches and reports are saved, if the kit makes them. */
  #file;
  /** @type {kit.Runtime} */
  #runtime = { prompt: () => Promise.reject(new Error("the session is not open")) };
  #session;

  /** @param {kit.NewSession} settings */
  constructor(settings) {
    this.#session = new Session(settings);
  }

  /** @param {kit.Open} open @param {kit.Declaration["capabilities"]} capabilities */
  async open(open, capabilities = {}) {
    const { settings } = this.#session;
    if (settings.state_dir && capabilities.resume && capabilities.switch !== "native") {
      this.#file = join(settings.state_dir, "turndrill-kit.json");
      if (settings.resume) this.#restore(this.#file);
      else this.#save(settings);
    }
    this.#runtime = await open(this.#session);
    if (capabilities.switch === "native" && !this.#runtime.configure) {
      throw new Error('The runtime has no configure(), so the kit would make its switches. Declare switch as "glue".');
    }
  }

  /** @param {kit.Prompt} params @returns {Promise<kit.Outcome>} */
  async prompt(params) {
    this.#refuseIfBusy();
    const { signal } = (this.#running = new AbortController());
    /** @type {kit.Outcome} */
    let outcome;
    try {
      outcome = await this.#runtime.prompt({ ...params, signal });
    } catch (error) {
      if (error instanceof Refused) throw error;
      outcome = signal.aborted ? { status: "cancelled" } : { status: "failed", error: { message: describe(error) } };
    } finally {
      this.#running = undefined;
    }
    const { providers, reasoning } = this.#session.settings;
    const { model } = providers.find(({ name }) => name === outcome.provider) ?? providers[0];
    this.#reports.push({ status: outcome.status, model, reasoning });
    try {
      this.#save(this.#session.settings);
    } catch (error) {
      console.error(error); // the prompt has run, so its outcome stands
    }
    return outcome;
  }

  cancel() {
    this.#running?.abort();
  }

  async close() {
    this.cancel();
    await this.#runtime.close?.();
  }

  /** @param {kit.Configure} change */
  async configure(change) {
    if (this.#runtime.configure) {
      await this.#runtime.configure(change);
      this.#session.settings = switched(this.#session.settings, change);
      return;
    }
    this.#refuseIfBusy();
    const next = switched(this.#session.settings, change);
    refuseIfInvalid(next);
    this.#save(next);
    this.#session.settings = next;
  }

  /** @returns {Promise<kit.State>} */
  async state() {
    if (!this.#runtime.state) throw new RPCError(-32601, "the runtime has no state()");
    const { session, agent_id, providers, reasoning } = this.#session.settings;
    const kept = { session, agent_id, model: providers[0].model, reasoning, reports: this.#reports };
    const state = { ...kept, midturn_breaks: 0, provider_compactions: 0, ...(await this.#runtime.state()) };
    return { header: { agent_id: state.agent_id, model: state.model, reasoning: state.reasoning }, ...state };
  }

  #refuseIfBusy() {
    if (this.#running) throw new Refused("a prompt is running", { type: "busy" });
  }

  /** @param {kit.NewSession} settings */
  #save({ providers, reasoning }) {
    if (!this.#file) return;
    try {
      // A kill between these two steps leaves the earlier file whole.
      writeFileSync(
        `${this.#file}.new`,
        JSON.stringify({ model: providers[0].model, reasoning, reports: this.#reports }),
      );
      renameSync(`${this.#file}.new`, this.#file);
    } catch (error) {
      throw new Refused(describe(error), { type: "storage" });
    }
  }

  /** @param {string} file */
  #restore(file) {
    try {
      const { reports, ...change } = JSON.parse(readFileSync(file, "utf8"));
      this.#session.settings = switched(this.#session.settings, change);
      this.#reports = reports;
    } catch (error) {
      throw new Refused(describe(error), { type: "storage" });
    }
  }
}

/** @param {kit.NewSession} settings @param {Partial<kit.Configure>} change @returns {kit.NewSession} */
function switched(settings, { model, model_id, reasoning, effort }) {
  const [primary, ...fallbacks] = settings.providers;
  model ??= model_id ? { id: model_id, provider: primary.name } : primary.model;
  reasoning ??= effort ? { effort } : settings.reasoning;
  return { ...settings, providers: [{ ...primary, model }, ...fallbacks], reasoning };
}

/** @param {kit.NewSession} settings */
function refuseIfInvalid({ providers: [{ name, model }], reasoning: { effort } }) {
  if (model.provider !== name) {
    const data = { model: model.id, model_provider: model.provider, session_provider: name };
    const message = `model ${model.id} belongs to ${model.provider}, not ${name}`;
    throw new Refused(message, { type: "provider_mismatch", ...data });
  }
  if (effort && !efforts.includes(effort)) {
    throw new Refused(`unknown effort ${effort}`, { type: "config", field: "reasoning.effort" });
  }
}

/**
 * Libraries throw plain objects as well as errors, and often keep the provider's words in a cause.
 * @param {unknown} error
 * @param {number} [depth] Causes can form a loop.
 * @returns {string}
 */
function describe(error, depth = 5) {
  if (!(error instanceof Error)) return typeof error === "object" ? JSON.stringify(error) : String(error);
  const message = error.message || error.name;
  const cause = error.cause && depth > 0 ? describe(error.cause, depth - 1) : "";
  return message.includes(cause) ? message : `${message}: ${cause}`;
}
