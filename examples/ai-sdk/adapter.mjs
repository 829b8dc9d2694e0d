// The AI SDK with ai-fallback, used as their documentation shows.
import { native, serve, versions } from "turndrill";
import { createAmazonBedrock } from "@ai-sdk/amazon-bedrock";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { isStepCount, jsonSchema, streamText, tool } from "ai";
import { createFallback } from "ai-fallback";

/** @param {import("turndrill").Provider} provider */
function connect({ name, dialect, compatible, base_url: baseURL, api_key: apiKey, model: { id } }) {
  if (compatible) return createOpenAICompatible({ name, baseURL, apiKey, includeUsage: true })(id);
  if (dialect === "anthropic") return createAnthropic({ baseURL: `${baseURL}/v1`, apiKey })(id);
  if (dialect === "gemini") return createGoogleGenerativeAI({ baseURL: `${baseURL}/v1beta`, apiKey })(id);
  if (dialect === "bedrock") return createAmazonBedrock({ baseURL, apiKey, region: "us-east-1" })(id);
  return createOpenAI({ baseURL, apiKey })[dialect === "openai-chat" ? "chat" : "responses"](id);
}

/** @type {import("turndrill").Open} */
function open(session) {
  /** @param {import("turndrill").Tool} spec */
  const hosted = ({ name, description, parameters }) =>
    tool({
      description,
      inputSchema: jsonSchema(parameters),
      execute: (input, call) => session.callTool(name, input, call.toolCallId, call.abortSignal),
    });
  let chain = session.settings.providers;
  let model = createFallback({ models: chain.map(connect) });
  let history = /** @type {import("ai").ModelMessage[]} */ ([]);

  return {
    async prompt({ text, signal }) {
      const { providers, system, tools, reasoning, options, retry, timeouts, max_steps } = session.settings;
      if (chain !== providers) model = createFallback({ models: (chain = providers).map(connect) });
      const messages = history.concat({ role: "user", content: text });
      const result = streamText({
        model,
        instructions: system || undefined,
        messages,
        tools: Object.fromEntries(tools.map((spec) => [spec.name, hosted(spec)])),
        stopWhen: isStepCount(max_steps),
        maxRetries: retry.max_attempts - 1,
        timeout: { firstChunkMs: timeouts.idle_ms, chunkMs: timeouts.idle_ms, toolMs: timeouts.tool_ms },
        abortSignal: signal,
        reasoning: /** @type {import("ai").CallSettings["reasoning"]} */ (reasoning.effort),
        maxOutputTokens: options.max_output_tokens,
        telemetry: { isEnabled: false },
        onError: () => {}, // errors are read from the stream
      });
      let failure;
      for await (const part of result.stream) {
        if (part.type === "text-delta") session.show(part.text);
        if (part.type === "error") failure ??= part.error;
        if (part.type === "abort") failure ??= new Error(part.reason ?? "aborted");
      }
      if (failure) throw failure;
      const { text: answer, finishReason: why, toolCalls } = await result.finalStep;
      const reply = { text: answer, provider: providers[model.currentModelIndex].name, model: model.modelId };
      const whole = why === "stop" || (why === "tool-calls" && toolCalls.length === 0);
      if (!whole) return { status: why === "error" ? "failed" : "incomplete", ...reply, error: { message: why } };
      history = [...messages, ...(await result.responseMessages)];
      return { status: "completed", ...reply };
    },
  };
}

const sent = /** @type {import("turndrill").Option[]} */ (["effort", "max_output_tokens"]);
const gpt = ["gpt-5-mini", "gpt-5"];
/** @type {import("turndrill").Declaration} */
const declaration = {
  name: "ai-sdk",
  ...versions("ai", import.meta.url),
  dialects: ["anthropic", "openai-chat", "openai-responses", "gemini", "bedrock"],
  capabilities: {
    ...native("streaming", "fallback", "retry", "idle_timeout", "tool_timeout", "cancel", "options"),
    switch: "glue",
  },
  policy: {
    after_output: "fail", // neither library can withdraw text
    next_prompt: "stay", // until modelResetInterval, three minutes
    no_fallback_on: ["invalid_request", "refusal", "empty", "limit"], // a 400, and three that are not errors
    drops_failed_prompts: true,
    fixed_backoff_ms: 2000,
  },
  sent_options: { anthropic: sent, "openai-chat": sent, "openai-responses": sent, gemini: sent, bedrock: sent },
  max_sessions: 32,
  // The SDK sends an effort only to models that it knows to reason.
  models: {
    anthropic: ["claude-sonnet-4-6", "claude-opus-4-6"],
    "openai-chat": gpt,
    "openai-responses": gpt,
    gemini: ["gemini-3-flash-preview", "gemini-3-pro-preview"],
  },
};
serve(declaration, open);
