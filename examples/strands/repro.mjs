// A plain client of Strands, for docs/reproductions.md. Usage: node repro.mjs openai-chat|openai-responses
import { Agent, FunctionTool } from "@strands-agents/sdk";
import { OpenAIModel } from "@strands-agents/sdk/models/openai";

const clientConfig = { baseURL: `${process.env.FAKES ?? "http://127.0.0.1:8787"}/v1` };
const common = { modelId: "a-model", apiKey: "sk-dummy-secret-key", clientConfig };
const model = process.argv[2] === "openai-chat" ? new OpenAIModel({ ...common, api: "chat" }) : new OpenAIModel(common);
const tools = [
  new FunctionTool({
    name: "refund",
    description: "Refund an order.",
    callback: (input) => (console.log("refund ran:", JSON.stringify(input)), "done"),
  }),
  new FunctionTool({ name: "search", description: "Finds nothing.", callback: () => "" }),
];
const agent = new Agent({ model, tools, printer: false });

for (const prompt of ["Refund order A-17.", "Thanks."]) {
  try {
    const result = await agent.invoke(prompt);
    console.log(`answer (${result.stopReason}):`, String(result));
  } catch (error) {
    console.log("error:", Object(error).message);
  }
}
