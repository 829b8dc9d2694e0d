// A plain client of the AI SDK and ai-fallback, for docs/reproductions.md. Usage: node repro.mjs anthropic|openai-responses
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { isStepCount, jsonSchema, streamText, tool } from "ai";
import { createFallback } from "ai-fallback";

const settings = { baseURL: `${process.env.FAKES ?? "http://127.0.0.1:8787"}/v1`, apiKey: "sk-dummy-secret-key" };
const provider = process.argv[2] === "anthropic" ? createAnthropic(settings) : createOpenAI(settings);
const model = createFallback({ models: [provider("primary"), provider("fallback")] });
const refund = tool({
  inputSchema: jsonSchema({ type: "object" }),
  execute: (input) => (console.log("refund ran:", JSON.stringify(input)), "done"),
});

/** @type {import("ai").ModelMessage[]} */
const messages = [];
for (const content of ["Refund order A-17.", "Thanks."]) {
  messages.push({ role: "user", content });
  const result = streamText({
    model,
    messages,
    tools: { refund },
    stopWhen: isStepCount(5),
    onError: ({ error }) => console.log("error:", Object(error).message),
  });
  try {
    console.log(`answer (${await result.finishReason}):`, await result.text);
    messages.push(...(await result.responseMessages));
  } catch {
    // onError has printed the cause
  }
}
