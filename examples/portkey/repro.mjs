// Starts Portkey's gateway and asks it one question, for docs/reproductions.md. Usage: node repro.mjs anthropic|openai
// With --refund after that, it offers a tool, asks for a stream, and prints the call in it.
import { spawn } from "node:child_process";
import { setTimeout } from "node:timers/promises";

const gateway = spawn(
  process.execPath,
  ["node_modules/@portkey-ai/gateway/build/start-server.js", "--port=8788", "--headless"],
  { cwd: import.meta.dirname, stdio: "ignore" },
);
process.on("exit", () => gateway.kill());

const target = {
  provider: process.argv[2],
  custom_host: `${process.env.FAKES ?? "http://127.0.0.1:8787"}/v1`,
  api_key: "sk-dummy-secret-key",
};
const stream = process.argv[3] === "--refund";
const parameters = { type: "object", properties: { order: { type: "string" }, cents: { type: "integer" } } };
const tools = stream ? [{ type: "function", function: { name: "refund", parameters } }] : undefined;
const messages = [{ role: "user", content: stream ? "Refund order A-17." : "Any news?" }];
const ask = () =>
  fetch("http://127.0.0.1:8788/v1/chat/completions", {
    method: "POST",
    headers: { "content-type": "application/json", "x-portkey-config": JSON.stringify(target) },
    body: JSON.stringify({ model: "a-model", max_tokens: 100, messages, tools, stream }),
  }).catch(() => undefined);

let response;
for (let tries = 0; !response && tries < 100; tries++) response = await setTimeout(200).then(ask);
if (stream && response?.ok) {
  const chunks = (await response.text()).match(/(?<=^data: )\{.*/gm) ?? [];
  const fragments = chunks.flatMap((chunk) => JSON.parse(chunk).choices?.[0]?.delta?.tool_calls ?? []);
  console.log(`${fragments[0]?.function.name} called:`, fragments.map((call) => call.function.arguments).join(""));
  process.exit();
}
const { choices, error } = Object(await response?.json());
if (choices) console.log(`answer (${choices[0].finish_reason}):`, choices[0].message.content);
else console.log("error:", error?.message ?? "the gateway did not start");
process.exit();
