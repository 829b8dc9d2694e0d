// LangChain's createAgent with its middleware and SQLite checkpointer, used as its documentation shows.
import { native, serve, versions } from "turndrill";
import { BedrockRuntimeClient } from "@aws-sdk/client-bedrock-runtime";
import { ChatAnthropic } from "@langchain/anthropic";
import { ChatBedrockConverse } from "@langchain/aws";
import { ChatDeepSeek } from "@langchain/deepseek";
import { ChatGoogle } from "@langchain/google";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
import { ChatOpenAI } from "@langchain/openai";
import * as lc from "langchain";

/** @import {ChatGeneration, LLMResult} from "@langchain/core/outputs" */

for (const name in process.env) if (/^LANG(SMITH|CHAIN)_/.test(name)) delete process.env[name]; // no tracing

/** @param {import("turndrill").Provider} provider @param {number} maxRetries */
function connect({ dialect, compatible, base_url: baseURL, api_key: apiKey, model }, maxRetries) {
  const common = { model: model.id, apiKey, maxRetries };
  if (compatible) return new ChatDeepSeek({ ...common, configuration: { baseURL } });
  if (dialect === "anthropic") return new ChatAnthropic({ ...common, anthropicApiUrl: baseURL });
  if (dialect === "gemini") return new ChatGoogle({ ...common, endpoint: baseURL });
  if (dialect === "bedrock") {
    const aws = { region: "us-east-1", credentials: { accessKeyId: apiKey, secretAccessKey: "dummy" } };
    const client = new BedrockRuntimeClient({ ...aws, endpoint: baseURL, maxAttempts: maxRetries + 1 });
    return new ChatBedrockConverse({ ...common, ...aws, client }); // it would drop an endpoint in clientOptions
  }
  return new ChatOpenAI({ ...common, useResponsesApi: dialect === "openai-responses", configuration: { baseURL } });
}

/** LangChain has no stop reason of its own, and passes on each vendor's field. @param {LLMResult} result */
function stopReason({ generations }) {
  const { message, generationInfo } = /** @type {ChatGeneration} */ (generations[0][0]);
  /** @type {Record<string, unknown>} */
  const said = { ...generationInfo, ...message.additional_kwargs, ...message.response_metadata };
  if (said.refusal) return "refusal";
  const { stopReason } = Object(said.messageStop ?? said); // Bedrock's
  return String(said.stop_reason ?? said.finish_reason ?? said.finishReason ?? stopReason ?? said.status);
}

/** @type {import("turndrill").Open} */
function open(session) {
  const { state_dir, system, retry, max_steps } = session.settings;
  const checkpointer = SqliteSaver.fromConnString(state_dir ? `${state_dir}/history.db` : ":memory:");
  const tools = session.settings.tools.map(({ name, description, parameters: schema }) =>
    lc.tool((args, run) => session.callTool(name, args, run.toolCall?.id, run.signal), { name, description, schema }),
  );
  const maxRetries = retry.max_attempts - 1;

  return {
    close: () => void checkpointer.db.close(),
    async prompt({ text, signal }) {
      const { providers } = session.settings;
      const models = providers.map((provider) => connect(provider, 0)); // the middleware retries
      let [asked, reason] = [providers[0], ""];
      const middleware = [
        lc.summarizationMiddleware({
          model: connect(providers[0], maxRetries), // the retry middleware does not cover it
          trigger: { tokens: session.trigger() },
          keep: { tokens: Math.floor(session.trigger() * 0.3) }, // the default of 20 messages need not fit
        }),
        lc.modelFallbackMiddleware(...models.slice(1)),
        lc.modelRetryMiddleware({ maxRetries, initialDelayMs: retry.backoff_ms, onFailure: "error" }),
        lc.createMiddleware({
          name: "observer",
          wrapModelCall(request, handler) {
            asked = providers[models.findIndex((model) => model === request.model)];
            return handler(request);
          },
        }),
      ];
      const agent = lc.createAgent({ model: models[0], systemPrompt: system, tools, checkpointer, middleware });
      const input = { messages: [{ role: "user", content: text }] };
      const callbacks = [{ handleLLMEnd: (/** @type {LLMResult} */ end) => (reason = stopReason(end)) }];
      const config = { configurable: { thread_id: "only" }, recursionLimit: 3 * max_steps, callbacks, signal };
      let reply, unfinished; // the last message committed, and the id of one that is being shown
      for await (const [mode, chunk] of await agent.stream(input, { ...config, streamMode: ["messages", "values"] })) {
        if (mode === "values") [reply, unfinished] = [chunk.messages.at(-1), undefined];
        else if (chunk[0].type === "ai" && chunk[1].langgraph_node === "model_request") {
          if (unfinished && unfinished !== chunk[0].id) session.discard();
          unfinished = chunk[0].id;
          session.show(chunk[0].text);
        }
      }
      const answer = { text: reply?.text, provider: asked.name, model: asked.model.id };
      if (/^(stop|end_turn|completed|tool_use|tool_calls)$/i.test(reason)) return { status: "completed", ...answer };
      return { status: "incomplete", ...answer, error: { message: `stop reason: ${reason}` } };
    },
  };
}

/** @type {import("turndrill").Declaration} */
const declaration = {
  name: "langchain",
  ...versions("langchain", import.meta.url),
  dialects: ["anthropic", "openai-chat", "openai-responses", "gemini", "bedrock"],
  capabilities: { ...native("streaming", "fallback", "retry", "cancel", "compaction", "resume"), switch: "glue" },
  policy: { no_fallback_on: ["refusal", "empty", "limit"], summarizes: true }, // only an exception falls back
  max_sessions: 32,
};
serve(declaration, open);
