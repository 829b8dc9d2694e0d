// A plain ACP client, for docs/reproductions.md. Usage: node repro.mjs gemini-cli|codex|opencode PROMPT...
// It offers the tools refund, list and slow, and cancels the prompt during slow or if the prompt says "Interrupt".
// The word --restart in place of a prompt kills the agent, and loads the session in a new one.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";

/**
 * @typedef {object} Message The parts of ACP's and MCP's messages that are read here.
 * @property {number} [id]
 * @property {string} [method]
 * @property {{sessionId?: string, stopReason?: string}} [result]
 * @property {{message: string, data?: unknown}} [error]
 * @property {{name: string, protocolVersion: string, options: {kind: string, optionId: string}[],
 *   update: {sessionUpdate: string, content: {text: string}}}} params
 */

const [name, ...prompts] = process.argv.slice(2);
const fakes = process.env.FAKES ?? "http://127.0.0.1:8787";
const key = "sk-dummy-secret-key";
const home = mkdtempSync(join(tmpdir(), "repro-"));

/** @type {Record<string, {command: string[], env: Record<string, string>, file: string, text: string}>} */
const agents = {
  "gemini-cli": {
    command: ["gemini", "--acp", "-m", "gemini-2.5-flash"],
    env: {
      GOOGLE_GEMINI_BASE_URL: fakes,
      GEMINI_API_KEY: key,
      GEMINI_CLI_TRUST_WORKSPACE: "true",
      GEMINI_CLI_NO_RELAUNCH: "true",
    },
    file: ".gemini/settings.json",
    text: JSON.stringify({
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      general: { maxAttempts: 2, enableAutoUpdate: false },
    }),
  },
  codex: {
    command: ["codex-acp"],
    env: { OPENAI_API_KEY: key },
    file: ".codex/config.toml",
    text: `model_provider = "fake"
      analytics.enabled = false
      features = { plugins = false, apps = false }
      model_providers.fake = { name = "fake", base_url = "${fakes}/v1", env_key = "OPENAI_API_KEY" }`,
  },
  opencode: {
    command: ["opencode", "acp"],
    env: { ANTHROPIC_API_KEY: key, OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_PURE: "1", npm_config_offline: "true" },
    file: ".config/opencode/opencode.json",
    text: JSON.stringify({
      model: "anthropic/claude-sonnet-4-5",
      autoupdate: false,
      agent: { title: { disable: true } },
      provider: { anthropic: { options: { baseURL: `${fakes}/v1` } } },
    }),
  },
};
const { command, env, file, text } = agents[name];
mkdirSync(dirname(join(home, file)), { recursive: true });
writeFileSync(join(home, file), text);

/** @param {object} message */
const send = (message) => agent.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
const cancel = () => send({ method: "session/cancel", params: { sessionId } });
/** @type {((response: Message) => void)[]} */
const waiting = [];
/** @param {string} method @param {object} params @returns {Promise<Message>} */
const ask = (method, params) => new Promise((resolve) => send({ id: waiting.push(resolve) - 1, method, params }));

let shown = "";
let interrupting = false;
/** @param {string} line */
function receive(line) {
  /** @type {Message} */
  const message = JSON.parse(line);
  if (!message.method) return waiting[Number(message.id)](message);
  if (message.method === "session/request_permission") {
    const optionId = message.params.options.find(({ kind }) => kind === "allow_once")?.optionId;
    send({ id: message.id, result: { outcome: { outcome: "selected", optionId } } });
  } else if (message.params.update?.sessionUpdate === "agent_message_chunk") {
    shown += message.params.update.content.text;
    if (interrupting) cancel();
  }
}

function start() {
  const started = spawn(join(import.meta.dirname, "node_modules/.bin", command[0]), command.slice(1), {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, ...env },
    stdio: ["pipe", "pipe", "ignore"],
    detached: true,
  });
  createInterface({ input: started.stdout }).on("line", receive);
  return started;
}
const kill = () => (process.kill(-Number(agent.pid), "SIGKILL"), once(agent, "exit"));

/** @type {Record<string, string>} */
const results = { refund: "done", list: '["A-17","B-20"]', slow: "" };
const tools = createServer(async (request, response) => {
  if (request.method !== "POST") return response.writeHead(405).end();
  const { id, method, params } = /** @type {Message} */ (await json(request));
  /** @param {object} result */
  const answer = (result) =>
    response.setHeader("content-type", "application/json").end(JSON.stringify({ jsonrpc: "2.0", id, result }));
  if (method === "initialize") {
    const serverInfo = { name: "shop", version: "1" };
    return answer({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo });
  }
  if (method === "tools/list") {
    return answer({ tools: Object.keys(results).map((name) => ({ name, inputSchema: { type: "object" } })) });
  }
  if (method !== "tools/call") return id === undefined ? response.writeHead(202).end() : answer({});
  console.log(params.name, "ran");
  return params.name === "slow" ? cancel() : answer({ content: [{ type: "text", text: results[params.name] }] });
});
await new Promise((listening) => tools.listen(0, "127.0.0.1", () => listening(undefined)));

const url = `http://127.0.0.1:${Object(tools.address()).port}/`;
const session = { cwd: home, mcpServers: [{ type: "http", name: "shop", url, headers: [] }] };
const initialize = () => ask("initialize", { protocolVersion: 1, clientCapabilities: {} });
let agent = start();
await initialize();
const sessionId = (await ask("session/new", session)).result?.sessionId;

async function restart() {
  await kill();
  agent = start();
  await initialize();
  return ask("session/load", { sessionId, ...session });
}

for (const prompt of prompts) {
  [shown, interrupting] = ["", prompt.includes("Interrupt")];
  const { result, error } = await (prompt === "--restart"
    ? restart()
    : ask("session/prompt", { sessionId, prompt: [{ type: "text", text: prompt }] }));
  if (error) console.log("error:", error.message.replaceAll(/\s+/g, " "), JSON.stringify(error.data) ?? "");
  else if (result?.stopReason) console.log(`answer (${result.stopReason}):`, shown);
}
await kill();
rmSync(home, { recursive: true, force: true });
process.exit();
