// A plain client of Mastra, for docs/reproductions.md. Usage: node repro.mjs anthropic|openai-responses [PROMPT]
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { Agent } from "@mastra/core/agent";
import { TokenLimiterProcessor } from "@mastra/core/processors";
import { InMemoryStore } from "@mastra/core/storage";
import { createTool } from "@mastra/core/tools";
import { Memory } from "@mastra/memory";

process.env.MASTRA_TELEMETRY_DISABLED = "true";
const settings = { baseURL: `${process.env.FAKES ?? "http://127.0.0.1:8787"}/v1`, apiKey: "sk-dummy-secret-key" };
const provider = process.argv[2] === "anthropic" ? createAnthropic(settings) : createOpenAI(settings);
/** @type {import("json-schema").JSONSchema7} */
const inputSchema = {
  type: "object",
  properties: { order: { type: "string" }, cents: { type: "integer" }, due: { type: ["string", "null"] } },
};
const agent = new Agent({
  id: "agent",
  name: "agent",
  instructions: "Be brief.",
  model: [{ model: provider("primary") }, { model: provider("fallback") }],
  tools: {
    refund: createTool({
      id: "refund",
      description: "Refund an order.",
      inputSchema,
      execute: async (input) => (console.log("refund ran:", JSON.stringify(input)), "done"),
    }),
    dump: createTool({
      id: "dump",
      description: "Export all orders.",
      execute: async () => (console.log("dump ran"), "An order. ".repeat(10_000)),
    }),
    read: createTool({ id: "read", description: "Read.", execute: async () => "A line of a long page. ".repeat(200) }),
  },
  memory: new Memory({ storage: new InMemoryStore() }),
  inputProcessors: [new TokenLimiterProcessor(10_000)],
});

for (const prompt of [process.argv[3] ?? "Refund order A-17.", "Thanks."]) {
  const result = await agent.stream(prompt, { memory: { thread: "1", resource: "1" }, maxSteps: 15 });
  let shown = "";
  for await (const text of result.textStream) shown += text;
  if (result.error) console.log("error:", result.error.message);
  else console.log(`answer (${await result.finishReason}):`, shown);
}
