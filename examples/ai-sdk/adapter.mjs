// The AI SDK with ai-fallback, used as their documentation shows.
import { installed, serve } from "./serve.mjs"; // first, since it checks Node's version
import { setImmediate } from "node:timers/promises";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { isStepCount, jsonSchema, streamText, tool } from "ai";
import { createFallback } from "ai-fallback";

/** @import {Host, Provider, RunPrompt, Settings} from "./serve.mjs" */

/** @param {Provider} provider @param {typeof globalThis.fetch} fetch */
function connect({ dialect, base_url: url, api_key: apiKey, model }, fetch) {
  if (dialect === "anthropic") return createAnthropic({ baseURL: `${url}/v1`, apiKey, fetch })(model.id);
  if (dialect === "gemini") return createGoogleGenerativeAI({ baseURL: `${url}/v1beta`, apiKey, fetch })(model.id);
  const openai = createOpenAI({ baseURL: url, apiKey, fetch });
  return dialect === "openai-chat" ? openai.chat(model.id) : openai.responses(model.id);
}

/** @param {Settings["reasoning"]} reasoning */
const thinks = ({ effort }) => effort && effort !== "none";

/** @param {Settings} settings */
const providerOptions = ({ options, reasoning }) => ({
  anthropic: {
    disableParallelToolUse: options.parallel_tool_calls === false || undefined,
    thinking: thinks(reasoning)
      ? { type: "adaptive", display: reasoning.summary ? "summarized" : "omitted" }
      : undefined,
  },
  google: { thinkingConfig: options.include_thoughts ? { includeThoughts: true } : undefined },
  openai: {
    parallelToolCalls: options.parallel_tool_calls,
    include: options.include,
    serviceTier: options.service_tier,
    promptCacheKey: options.prompt_cache_key,
    reasoningSummary: reasoning.summary ?? null, // left out, the SDK picks one
  },
});

/** @param {Settings} settings @param {Host} host @returns {RunPrompt} */
function open(settings, host) {
  const { providers, retry, timeouts } = settings;
  const tools = settings.tools.map(({ name, description, parameters }) => [
    name,
    tool({
      description,
      inputSchema: jsonSchema(parameters),
      execute: (input, { toolCallId, abortSignal }) => host.runTool(name, input, toolCallId, abortSignal),
    }),
  ]);
  /** @type {import("ai").ModelMessage[]} */
  let history = [];
  let shown = false; // whether the reply under way has shown text
  const onError = async () => {
    await setImmediate(); // text from before the error may still be on its way through the SDK
    if (shown) host.emit({ type: "discard" });
    shown = false;
  };
  let answered = providers[0]; // the chain's own index also moves when an earlier prompt's abort lands
  /** @param {Provider} provider */
  const watched = (provider) =>
    connect(provider, async (input, init) => {
      const response = await fetch(input, init);
      answered = provider;
      return response;
    });
  let model = createFallback({ models: providers.map(watched), onError });
  let primary = providers[0].model;

  return async (text, abortSignal) => {
    if (primary !== providers[0].model) model = createFallback({ models: providers.map(watched), onError });
    primary = providers[0].model;
    const messages = history.concat({ role: "user", content: text });
    const result = streamText({
      model,
      system: settings.system || undefined,
      messages,
      tools: Object.fromEntries(tools),
      stopWhen: isStepCount(settings.max_steps),
      maxRetries: retry.max_attempts - 1,
      timeout: { firstChunkMs: timeouts.idle_ms, chunkMs: timeouts.idle_ms, toolMs: timeouts.tool_ms },
      abortSignal,
      reasoning: /** @type {any} */ (settings.reasoning.effort),
      maxOutputTokens: settings.options.max_output_tokens,
      providerOptions: providerOptions(settings),
      telemetry: { isEnabled: false },
      onError: () => {}, // errors are read from the stream
    });
    let failure;
    shown = false;
    for await (const part of result.stream) {
      if (part.type === "text-delta" && part.text) {
        shown = true;
        host.emit({ type: "text", text: part.text });
      }
      if (part.type === "finish-step") shown = false;
      if (part.type === "error") failure ??= part.error;
      if (part.type === "abort") failure ??= new Error(part.reason ?? "aborted");
    }
    shown = false; // an abort reaches onError only after the prompt has ended
    if (failure) throw failure;

    const last = await result.finalStep;
    const answer = { text: last.text, provider: answered.name, model: answered.model.id };
    if (last.finishReason !== "stop") {
      const status = last.finishReason === "error" ? "failed" : "incomplete";
      return { status, ...answer, error: { message: `finish reason: ${last.finishReason}` } };
    }
    history = [...messages, ...(await result.responseMessages)];
    return { status: "completed", ...answer };
  };
}

const libraries = installed(import.meta.url);
serve(
  {
    name: "ai-sdk",
    version: libraries.ai,
    libraries,
    dialects: ["anthropic", "openai-chat", "openai-responses", "gemini"],
    capabilities: {
      streaming: "native",
      fallback: "native",
      retry: "native",
      idle_timeout: "native",
      tool_timeout: "native",
      cancel: "native",
      options: "native",
      switch: "glue",
    },
    policy: {
      after_output: "discard", // retryAfterOutput is on by default
      next_prompt: "stay", // until modelResetInterval, three minutes
      no_fallback_on: ["invalid_request", "overflow", "refusal", "stall", "empty", "limit"],
      drops_failed_prompts: true,
    },
    max_sessions: 32,
    // The SDK sends reasoning settings only to models that it knows to reason.
    models: {
      anthropic: ["claude-sonnet-4-6", "claude-opus-4-6"],
      "openai-chat": ["gpt-5-mini", "gpt-5"],
      "openai-responses": ["gpt-5-mini", "gpt-5"],
      gemini: ["gemini-3-flash-preview", "gemini-3-pro-preview"],
    },
  },
  open,
);
