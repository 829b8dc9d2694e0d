// The adapter protocol on stdio, for any Node library. It has no dependencies: copy it freely.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

/**
 * @typedef {{id: string, provider: string, window?: number}} Model
 * @typedef {{name: string, dialect: string, base_url: string, api_key: string, model: Model}} Provider
 * @typedef {{effort?: string, summary?: string}} Reasoning
 * @typedef {{status: string, text?: string, error?: {message: string}, provider?: string, model?: string}} Outcome
 *
 * @typedef {object} Settings The params of session/new, as session/configure has left them.
 * @property {string} session
 * @property {string} agent_id
 * @property {Provider[]} providers
 * @property {string} system
 * @property {{name: string, description: string, parameters: object}[]} tools
 * @property {Reasoning} reasoning
 * @property {{max_output_tokens?: number, parallel_tool_calls?: boolean, include?: string[],
 *   service_tier?: string, prompt_cache_key?: string, include_thoughts?: boolean}} options
 * @property {{max_attempts: number, backoff_ms: number}} retry
 * @property {{idle_ms: number, tool_ms: number}} timeouts
 * @property {{ceiling: number, trigger_percent: number}} context
 * @property {number} max_steps
 *
 * @typedef {object} Host What a session can ask of the harness.
 * @property {(event: {type: string, text?: string}) => void} emit
 * @property {(name: string, args: unknown, callId?: string, signal?: AbortSignal) => Promise<string>} runTool
 *   Rejects if the tool fails or the signal aborts.
 *
 * @typedef {(text: string, signal: AbortSignal) => Promise<Outcome>} RunPrompt
 * @typedef {{settings: Settings, run: RunPrompt, running?: AbortController}} Session
 */

if (Number.parseInt(process.versions.node) < 22) {
  console.error(`This adapter's libraries need Node 22 or later, and this is Node ${process.versions.node}.`);
  process.exit(1);
}
console.log = console.info = console.debug = console.error; // stdout carries only the protocol

/** @type {Map<number, (response: any) => void>} */
const awaited = new Map();
let lastId = 0;

/** @param {object} message */
const send = (message) => process.stdout.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");

/** @param {string} message @param {object} data */
const refusal = (message, data) => Object.assign(new Error(message), { code: -32000, data });

/** @param {Settings} settings @returns {Host} */
const hostFor = ({ session, agent_id }) => ({
  emit: (event) => void send({ method: "session/event", params: { session, ...event } }),
  runTool: (name, args, call_id, signal) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = () => reject(signal?.reason);
      signal?.addEventListener("abort", abort);
      awaited.set(++lastId, ({ result, error }) => {
        signal?.removeEventListener("abort", abort);
        if (error || result.is_error) reject(new Error(error?.message ?? result.content));
        else resolve(result.content);
      });
      send({ id: lastId, method: "tool/call", params: { session, agent_id, call_id, name, arguments: args } });
    }),
});

/** @param {Session} session @param {string} text @returns {Promise<Outcome>} */
async function prompt(session, text) {
  if (session.running) throw refusal("a prompt is running", { type: "busy" });
  const { signal } = (session.running = new AbortController());
  try {
    return await session.run(text, signal);
  } catch (/** @type {any} */ error) {
    if (signal.aborted) return { status: "cancelled" };
    return { status: "failed", error: { message: error?.message || JSON.stringify(error) } };
  } finally {
    session.running = undefined;
  }
}

/** @param {Session} session @param {{model?: Model, model_id?: string, reasoning?: Reasoning, effort?: string}} change */
function configure({ settings, running }, { model, model_id, reasoning, effort }) {
  const [primary] = settings.providers;
  if (running) throw refusal("a prompt is running", { type: "busy" });
  if (model && model.provider !== primary.name) {
    throw refusal(`model ${model.id} belongs to ${model.provider}, not ${primary.name}`, {
      type: "provider_mismatch",
      model: model.id,
      model_provider: model.provider,
      session_provider: primary.name,
    });
  }
  const next = reasoning ?? (effort ? { effort } : settings.reasoning);
  if (next.effort && !/^(none|minimal|low|medium|high|xhigh|max)$/.test(next.effort)) {
    throw refusal(`unknown effort ${next.effort}`, { type: "config", field: "reasoning.effort" });
  }
  primary.model = model ?? (model_id ? { id: model_id, provider: primary.name } : primary.model);
  settings.reasoning = next;
}

/**
 * The installed version of each dependency of the package that holds a module.
 * @param {string} moduleUrl
 * @returns {Record<string, string>}
 */
export function installed(moduleUrl) {
  const read = (/** @type {string} */ dir) =>
    JSON.parse(readFileSync(new URL(`${dir}/package.json`, moduleUrl), "utf8"));
  const names = Object.keys(read(".").dependencies);
  return Object.fromEntries(names.map((name) => [name, read(`node_modules/${name}`).version]));
}

/**
 * Serves until stdin ends. What a prompt throws becomes a failed or cancelled outcome.
 * @param {object} declaration
 * @param {(settings: Settings, host: Host) => RunPrompt} open
 */
export function serve(declaration, open) {
  /** @type {Map<string, Session>} */
  const sessions = new Map();
  /** @type {Record<string, (params: any, session: Session) => unknown>} */
  const methods = {
    initialize: () => ({ protocol_version: 1, ...declaration }),
    "session/new": (settings) => {
      sessions.set(settings.session, { settings, run: open(settings, hostFor(settings)) });
    },
    "session/prompt": ({ text }, session) => prompt(session, text),
    "session/cancel": (_, session) => session.running?.abort(),
    "session/configure": (change, session) => configure(session, change),
    "session/close": (params, session) => {
      session.running?.abort();
      sessions.delete(params.session);
    },
  };
  const lines = createInterface({ input: process.stdin });
  lines.on("close", () => process.stdout.write("", () => process.exit(0)));
  lines.on("line", async (line) => {
    const { id, method, params, ...response } = JSON.parse(line);
    if (!method) {
      awaited.get(id)?.(response);
      return awaited.delete(id);
    }
    if (!methods[method]) return send({ id, error: { code: -32601, message: "method not found" } });
    try {
      const session = /** @type {Session} */ (sessions.get(params.session));
      send({ id, result: (await methods[method](params, session)) ?? {} });
    } catch (/** @type {any} */ error) {
      send({ id, error: { code: error.data ? error.code : -32603, message: error.message, data: error.data } });
    }
  });
}
