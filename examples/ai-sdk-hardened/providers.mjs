// The SDK's model and settings for each provider.
import { createAmazonBedrock } from "@ai-sdk/amazon-bedrock";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { withoutRepeats } from "./repeats.mjs";

/** @import * as kit from "turndrill" */

const efforts = /** @type {const} */ (["none", "minimal", "low", "medium", "high", "xhigh", "max"]);

/** @param {kit.Provider} provider @param {typeof globalThis.fetch} fetch */
function connect({ name, dialect, compatible, base_url: baseURL, api_key: apiKey, model: { id } }, fetch) {
  if (compatible)
    return createOpenAICompatible({ name, baseURL, apiKey, fetch: withoutRepeats(fetch), includeUsage: true })(id);
  if (dialect === "anthropic") return createAnthropic({ baseURL: `${baseURL}/v1`, apiKey, fetch })(id);
  if (dialect === "bedrock") return createAmazonBedrock({ baseURL, apiKey, region: "us-east-1", fetch })(id);
  if (dialect === "gemini") return createGoogleGenerativeAI({ baseURL: `${baseURL}/v1beta`, apiKey, fetch })(id);
  return createOpenAI({ baseURL, apiKey, fetch })[dialect === "openai-chat" ? "chat" : "responses"](id);
}

/**
 * @param {kit.Provider} provider
 * @param {kit.NewSession} settings
 * @param {string | undefined} turnState
 * @param {typeof globalThis.fetch} fetch
 * @param {boolean} hasTools
 */
export function callSettings(provider, { reasoning, options, session_options }, turnState, fetch, hasTools) {
  // The lower of the user's effort and the model's highest.
  const effort = reasoning.effort && efforts.find((e) => e === reasoning.effort || e === provider.model.max_effort);
  const display = reasoning.summary ? "summarized" : "omitted";
  const thinking = effort && effort !== "none" ? { type: "adaptive", display } : undefined;
  return {
    model: connect(provider, fetch),
    reasoning: effort || undefined,
    maxOutputTokens: options.max_output_tokens,
    headers: {
      "X-Turn-State": (session_options.sticky_turn_state && turnState) || undefined,
      "X-Turn-Metadata": session_options.turn_metadata,
      Connection: session_options.connection_reuse === false ? "close" : undefined,
    },
    providerOptions: {
      anthropic: { disableParallelToolUse: options.parallel_tool_calls === false || undefined, thinking },
      bedrock: { reasoningConfig: thinking, serviceTier: options.service_tier },
      google: { thinkingConfig: options.include_thoughts ? { includeThoughts: true } : undefined },
      openai: {
        parallelToolCalls: hasTools ? options.parallel_tool_calls : undefined, // refused without tools
        include: options.include,
        serviceTier: options.service_tier,
        promptCacheKey: options.prompt_cache_key,
        reasoningSummary: reasoning.summary ?? null, // left out, the SDK picks one
      },
    },
  };
}
