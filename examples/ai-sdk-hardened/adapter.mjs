// The AI SDK, with the code that a team would add around it. README.md goes from each finding to its fix.
import { serve, versions } from "turndrill";
import { Agent } from "./agent.mjs";

const gpt = ["gpt-5-mini", "gpt-5"];

serve(
  {
    name: "ai-sdk-hardened",
    ...versions("ai", import.meta.url),
    dialects: ["anthropic", "openai-chat", "openai-responses", "gemini", "bedrock"],
    capabilities: {
      options: "native",
      streaming: "glue",
      cancel: "glue",
      fallback: "glue",
      retry: "glue",
      idle_timeout: "glue",
      tool_timeout: "glue",
      compaction: "glue",
      valve: "glue",
      switch: "glue",
      session_options: "glue",
      state: "glue",
      clouds: "glue",
      approval: "glue",
      images: "glue",
      cache_markers: "glue",
      effort_cap: "glue",
    },
    policy: {
      no_fallback_on: ["overflow", "refusal", "empty", "limit"],
      recovers_from: ["broken_stream", "overflow", "bad_call"],
      summarizes: true,
    },
    max_sessions: 32,
    // The SDK sends reasoning settings only to models that it knows to reason.
    models: {
      anthropic: ["claude-sonnet-4-6", "claude-opus-4-6"],
      "openai-chat": gpt,
      "openai-responses": gpt,
      gemini: ["gemini-3-flash-preview", "gemini-3-pro-preview"],
      bedrock: ["us.anthropic.claude-sonnet-4-6", "us.anthropic.claude-opus-4-6-v1"],
    },
  },
  (session) => new Agent(session),
);
