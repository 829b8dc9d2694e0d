// A plain client of Strands, for docs/reproductions.md. Usage: node repro.mjs openai-chat|openai-responses|bedrock
import { Agent, BedrockModel, FunctionTool } from "@strands-agents/sdk";
import { OpenAIModel } from "@strands-agents/sdk/models/openai";

const fakes = process.env.FAKES ?? "http://127.0.0.1:8787";
const common = { modelId: "a-model", apiKey: "sk-dummy-secret-key", clientConfig: { baseURL: `${fakes}/v1` } };
const aws = { endpoint: fakes, credentials: { accessKeyId: "dummy", secretAccessKey: "dummy" } };
/** @type {Record<string, () => BedrockModel | OpenAIModel>} */
const models = {
  "openai-chat": () => new OpenAIModel({ ...common, api: "chat" }),
  "openai-responses": () => new OpenAIModel(common),
  bedrock: () => new BedrockModel({ ...common, region: "us-east-1", clientConfig: aws }),
};
const model = models[process.argv[2]]();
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
