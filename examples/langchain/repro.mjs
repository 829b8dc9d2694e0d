// A plain client of LangChain, for docs/reproductions.md. Usage: node repro.mjs anthropic|openai-chat|gemini
import { ChatAnthropic } from "@langchain/anthropic";
import { ChatGoogle } from "@langchain/google";
import { MemorySaver } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, summarizationMiddleware, tool } from "langchain";

for (const name in process.env) if (/^LANG(SMITH|CHAIN)_/.test(name)) delete process.env[name]; // no tracing
const url = process.env.FAKES ?? "http://127.0.0.1:8787";
const common = { model: "a-model", apiKey: "sk-dummy-secret-key" };
const model =
  {
    anthropic: new ChatAnthropic({ ...common, anthropicApiUrl: url }),
    gemini: new ChatGoogle({ ...common, endpoint: url }),
  }[process.argv[2]] ?? new ChatOpenAI({ ...common, configuration: { baseURL: `${url}/v1` } });

let user = new AbortController();
const schema = { type: /** @type {const} */ ("object"), properties: {} };
const tools = [
  tool((input) => (console.log("refund ran:", JSON.stringify(input)), "done"), { name: "refund", schema }),
  tool(() => new Promise(() => user.abort(new Error("the user cancelled"))), { name: "slow", schema }),
  tool(() => "A line of a long page. ".repeat(200), { name: "read", schema }),
];
const middleware = [summarizationMiddleware({ model, trigger: { tokens: 10_000 }, keep: { tokens: 3000 } })];
const agent = createAgent({ model, tools, middleware, checkpointer: new MemorySaver() });

for (const content of ["Refund order A-17.", "Thanks."]) {
  user = new AbortController();
  const config = { configurable: { thread_id: "1" }, recursionLimit: 60, signal: user.signal };
  try {
    let last;
    const input = { messages: [{ role: "user", content }] };
    for await (const [mode, chunk] of await agent.stream(input, { ...config, streamMode: ["messages", "values"] })) {
      if (mode === "values") last = chunk.messages.at(-1);
    }
    const { stop_reason, finishReason } = { ...last?.additional_kwargs, ...Object(last?.response_metadata) };
    console.log(`answer (${stop_reason ?? finishReason ?? "no stop reason"}):`, last?.text);
  } catch (error) {
    console.log("error:", Object(error).message.split("\n")[0]);
  }
}
