// Strands Agents with its model router, retry strategy and summarizing manager, used as its documentation shows.
import { native, serve, versions } from "turndrill";
import * as strands from "@strands-agents/sdk";
import { AnthropicModel } from "@strands-agents/sdk/models/anthropic";
import { GoogleModel } from "@strands-agents/sdk/models/google";
import { OpenAIModel } from "@strands-agents/sdk/models/openai";
import { ModelRouter } from "@strands-agents/sdk/models/routing";

/** @param {import("turndrill").Provider} provider */
function connect({ dialect, base_url: baseURL, api_key: apiKey, model }) {
  const common = { modelId: model.id, apiKey, contextWindowLimit: model.window };
  if (dialect === "anthropic") return new AnthropicModel({ ...common, maxTokens: 1024, clientConfig: { baseURL } });
  if (dialect === "gemini") return new GoogleModel({ ...common, clientConfig: { httpOptions: { baseUrl: baseURL } } });
  if (dialect === "bedrock") {
    const clientConfig = { endpoint: baseURL, credentials: { accessKeyId: apiKey, secretAccessKey: "dummy" } };
    return new strands.BedrockModel({ ...common, region: "us-east-1", clientConfig });
  }
  if (dialect === "openai-chat") return new OpenAIModel({ ...common, api: "chat", clientConfig: { baseURL } });
  return new OpenAIModel({ ...common, api: "responses", clientConfig: { baseURL } });
}

/** @type {import("turndrill").Open} */
function open(session) {
  const { system, retry, max_steps } = session.settings;
  const tools = session.settings.tools.map(({ name, description, parameters: inputSchema }) => {
    /** @type {strands.FunctionToolCallback} */
    const callback = (input, call) => session.callTool(name, input, call.toolUse.toolUseId, call.cancelSignal);
    return new strands.FunctionTool({ name, description, inputSchema, callback });
  });
  let messages = /** @type {strands.Message[]} */ ([]);

  return {
    async prompt({ text, signal }) {
      const { providers } = session.settings;
      const models = providers.map(connect);
      const { window = session.trigger() } = providers[0].model;
      const agent = new strands.Agent({
        model: models.length > 1 ? new ModelRouter(models) : models[0],
        systemPrompt: system || undefined,
        messages,
        tools,
        printer: false,
        retryStrategy: new strands.DefaultModelRetryStrategy({
          maxAttempts: retry.max_attempts,
          backoff: new strands.ExponentialBackoff({ baseMs: retry.backoff_ms, jitter: "equal" }),
        }),
        conversationManager: new strands.SummarizingConversationManager({
          proactiveCompression: { compressionThreshold: session.trigger() / window },
          preserveRecentMessages: 2, // the default of 10 messages need not fit a small window
        }),
      });
      let asked = providers[0];
      let result;
      try {
        for await (const event of agent.stream(text, { cancelSignal: signal, limits: { turns: max_steps } })) {
          if (event.type === "agentResultEvent") result = event.result;
          if (event.type === "afterModelCallEvent") {
            asked = providers[models.findIndex((model) => model === event.model)];
            if (event.error && event.retry) session.discard();
          }
          if (event.type === "modelStreamUpdateEvent" && event.event.type === "modelContentBlockDeltaEvent") {
            if (event.event.delta.type === "textDelta") session.show(event.event.delta.text);
          }
        }
      } finally {
        messages = agent.messages;
      }
      if (result?.stopReason === "cancelled") return { status: "cancelled" };
      const said = result?.lastMessage.content.map((block) => (block.type === "textBlock" ? block.text : ""));
      const answer = { text: said?.join(""), provider: asked.name, model: asked.model.id };
      if (result?.stopReason === "endTurn") return { status: "completed", ...answer };
      return { status: "incomplete", ...answer, error: { message: `stop reason: ${result?.stopReason}` } };
    },
  };
}

/** @type {import("turndrill").Declaration} */
const declaration = {
  name: "strands",
  ...versions("@strands-agents/sdk", import.meta.url),
  dialects: ["anthropic", "openai-chat", "openai-responses", "gemini", "bedrock"],
  capabilities: { ...native("streaming", "fallback", "retry", "cancel", "compaction"), switch: "glue" },
  policy: {
    no_fallback_on: ["refusal", "empty"], // these are replies, and only an exception falls back
    inner_attempts: 3, // the vendors' clients retry too
    summarizes: true,
  },
  max_sessions: 32,
};
serve(declaration, open);
