// LangChain's createAgent with its fallback, retry and summarization middleware, used as its documentation shows.
import { installed, serve } from "../ai-sdk/serve.mjs"; // first, since it checks Node's version
import { ChatAnthropic } from "@langchain/anthropic";
import { ChatGoogle } from "@langchain/google";
import { MemorySaver } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import {
  createAgent,
  createMiddleware,
  modelFallbackMiddleware,
  modelRetryMiddleware,
  summarizationMiddleware,
  tool,
} from "langchain";
import { setImmediate } from "node:timers/promises";

/** @import {Host, Provider, RunPrompt, Settings} from "../ai-sdk/serve.mjs" */

for (const name of Object.keys(process.env)) {
  if (/^LANG(SMITH|CHAIN)_/.test(name)) delete process.env[name]; // no tracing, and no gateway
}

/** @param {Provider} provider @param {Settings} settings @param {number} maxRetries */
function connect({ dialect, base_url: url, api_key: apiKey, model }, { options }, maxRetries) {
  const common = { model: model.id, apiKey, maxRetries };
  const maxTokens = options.max_output_tokens;
  if (dialect === "anthropic") return new ChatAnthropic({ ...common, maxTokens, anthropicApiUrl: url });
  if (dialect === "gemini") return new ChatGoogle({ ...common, maxOutputTokens: maxTokens, endpoint: url });
  const useResponsesApi = dialect === "openai-responses";
  return new ChatOpenAI({ ...common, maxTokens, useResponsesApi, configuration: { baseURL: url } });
}

/** @param {Settings} settings */
function summarization(settings) {
  const { providers, context, retry } = settings;
  const share = Math.floor(((providers[0].model.window ?? Infinity) * context.trigger_percent) / 100);
  const trigger = Math.min(context.ceiling, share);
  return summarizationMiddleware({
    model: connect(providers[0], settings, retry.max_attempts - 1), // the retry middleware does not cover it
    trigger: { tokens: trigger },
    keep: { tokens: Math.floor(trigger * 0.3) }, // the default of 20 messages need not fit a small window
  });
}

/**
 * Why the provider stopped short, if it said so. LangChain passes each vendor's own field on.
 * @param {import("langchain").BaseMessage} reply
 * @returns {string | undefined}
 */
function stoppedShort(reply) {
  /** @type {Record<string, any>} */
  const said = { ...reply.additional_kwargs, ...reply.response_metadata };
  const reason = said.incomplete_details?.reason ?? said.stop_reason ?? said.finish_reason ?? said.finishReason;
  return /^(stop|end_turn|stop_sequence|completed|tool_use|tool_calls)$/i.test(reason ?? "stop") ? undefined : reason;
}

/** @param {Settings} settings @param {Host} host @returns {RunPrompt} */
function open(settings, host) {
  const { providers, retry } = settings;
  const checkpointer = new MemorySaver();
  const tools = settings.tools.map(({ name, description, parameters }) =>
    tool((args, config) => host.runTool(name, args, config.toolCall?.id, config.signal), {
      name,
      description,
      schema: parameters,
    }),
  );

  return async (text, signal) => {
    const models = providers.map((provider) => connect(provider, settings, 0)); // the middleware retries
    let asked = providers[0];
    let shown = false; // whether the attempt under way has shown text
    const observer = createMiddleware({
      name: "observer",
      wrapModelCall: async (request, handler) => {
        asked = providers[models.findIndex((model) => model === request.model)];
        try {
          return await handler(request);
        } catch (error) {
          await setImmediate(); // text from before the error may still be on its way through the graph
          if (shown && !signal.aborted) host.emit({ type: "discard" });
          shown = false;
          throw error;
        }
      },
    });
    const agent = createAgent({
      model: models[0],
      systemPrompt: settings.system || undefined,
      tools,
      checkpointer,
      middleware: [
        summarization(settings),
        modelFallbackMiddleware(...models.slice(1)),
        modelRetryMiddleware({
          maxRetries: retry.max_attempts - 1,
          initialDelayMs: retry.backoff_ms,
          onFailure: "error",
        }),
        observer,
      ],
    });
    const stream = await agent.stream(
      { messages: [{ role: "user", content: text }] },
      {
        configurable: { thread_id: settings.session },
        streamMode: ["messages", "values"],
        recursionLimit: 3 * settings.max_steps, // a step is three nodes: summarization, model and tools
        signal,
      },
    );
    let reply;
    for await (const [mode, chunk] of stream) {
      if (mode === "values") {
        reply = chunk.messages.at(-1);
        shown = false;
      } else if (chunk[0].type === "ai" && chunk[1].langgraph_node === "model_request" && chunk[0].text) {
        shown = true;
        host.emit({ type: "text", text: chunk[0].text });
      }
    }
    if (!reply) throw new Error("the agent returned no message");
    const answer = { text: reply.text, provider: asked.name, model: asked.model.id };
    const reason = stoppedShort(reply);
    if (reason) return { status: "incomplete", ...answer, error: { message: `stop reason: ${reason}` } };
    return { status: "completed", ...answer };
  };
}

const libraries = installed(import.meta.url);
serve(
  {
    name: "langchain",
    version: libraries.langchain,
    libraries,
    dialects: ["anthropic", "openai-chat", "openai-responses", "gemini"],
    capabilities: {
      streaming: "native",
      fallback: "native",
      retry: "native",
      cancel: "native",
      compaction: "native",
      switch: "glue",
    },
    policy: {
      after_output: "discard",
      next_prompt: "primary",
      no_fallback_on: ["refusal", "empty", "limit"], // these are replies, and only an exception falls back
      summarizes: true,
    },
    max_sessions: 32,
  },
  open,
);
