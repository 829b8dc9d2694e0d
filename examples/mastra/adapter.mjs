// A Mastra agent with its model fallbacks, memory and token limiter, used as its documentation shows.
import { native, serve, versions } from "turndrill";
import { createAmazonBedrock } from "@ai-sdk/amazon-bedrock";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { Agent } from "@mastra/core/agent";
import { StreamErrorRetryProcessor, TokenLimiterProcessor } from "@mastra/core/processors";
import { InMemoryStore } from "@mastra/core/storage";
import { createTool } from "@mastra/core/tools";
import { Memory } from "@mastra/memory";

process.env.MASTRA_TELEMETRY_DISABLED = "true";

/** @param {import("turndrill").Provider} provider @param {typeof globalThis.fetch} fetch */
function connect({ name, dialect, compatible, base_url: baseURL, api_key: apiKey, model: { id } }, fetch) {
  if (compatible) return createOpenAICompatible({ name, baseURL, apiKey, fetch, includeUsage: true })(id);
  if (dialect === "anthropic") return createAnthropic({ baseURL: `${baseURL}/v1`, apiKey, fetch })(id);
  if (dialect === "bedrock") return createAmazonBedrock({ baseURL, apiKey, region: "us-east-1", fetch })(id);
  if (dialect === "gemini") return createGoogleGenerativeAI({ baseURL: `${baseURL}/v1beta`, apiKey, fetch })(id);
  return createOpenAI({ baseURL, apiKey, fetch })[dialect === "openai-chat" ? "chat" : "responses"](id);
}

/** @type {import("turndrill").Open} */
function open(session) {
  const { system, retry, max_steps } = session.settings;
  /** @param {import("turndrill").Tool} spec */
  const hosted = ({ name, description, parameters }) =>
    createTool({
      id: name,
      description,
      inputSchema: parameters,
      execute: (input, call) => session.callTool(name, input, call.agent?.toolCallId, call.abortSignal),
    });
  const tools = Object.fromEntries(session.settings.tools.map((spec) => [spec.name, hosted(spec)]));
  const memory = new Memory({ storage: new InMemoryStore(), options: { lastMessages: Number.MAX_SAFE_INTEGER } });

  return {
    async prompt({ text, signal }) {
      const { providers } = session.settings;
      let asked = providers[0];
      const models = providers.map((to) => connect(to, (url, init) => ((asked = to), fetch(url, init))));
      const agent = new Agent({
        id: "agent",
        name: "agent",
        instructions: system,
        model: models.map((model) => ({ model, maxRetries: 0 })), // the processor retries
        tools,
        memory,
        inputProcessors: [new TokenLimiterProcessor(session.trigger())],
        errorProcessors: [
          new StreamErrorRetryProcessor({ maxRetries: retry.max_attempts - 1, delayMs: retry.backoff_ms }),
        ],
      });
      const thread = { thread: session.settings.session, resource: session.settings.session };
      const result = await agent.stream(text, { memory: thread, maxSteps: max_steps, abortSignal: signal });
      let unfinished = false; // a step that starts before the last one has finished is a new attempt
      for await (const chunk of result.fullStream) {
        if (chunk.type === "step-start" && unfinished) session.discard();
        if (chunk.type === "step-start" || chunk.type === "step-finish") unfinished = chunk.type === "step-start";
        if (chunk.type === "text-delta") session.show(chunk.payload.text);
      }
      if (result.error) throw result.error;
      const [reason, steps] = await Promise.all([result.finishReason, result.steps]);
      if (reason === "aborted") return { status: "cancelled" };
      const answer = { text: steps.at(-1)?.text, provider: asked.name, model: asked.model.id };
      const whole = reason === "stop" || (reason === "tool-calls" && !steps.at(-1)?.toolCalls.length);
      if (whole) return { status: "completed", ...answer };
      return {
        status: "incomplete",
        ...answer,
        error: { message: result.tripwire?.reason ?? `finish reason: ${reason}` },
      };
    },
  };
}

/** @type {import("turndrill").Declaration} */
const declaration = {
  name: "mastra",
  ...versions("@mastra/core", import.meta.url),
  dialects: ["anthropic", "openai-chat", "openai-responses", "gemini", "bedrock"],
  capabilities: { ...native("streaming", "fallback", "retry", "cancel", "compaction"), switch: "glue" },
  policy: { no_fallback_on: ["refusal", "empty", "limit"], keeps_partial_text: true }, // only an error falls back
  max_sessions: 32,
};
serve(declaration, open);
