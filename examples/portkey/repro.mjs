// Starts Portkey's gateway and asks it one question, for docs/reproductions.md. Usage: node repro.mjs anthropic|openai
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
const ask = () =>
  fetch("http://127.0.0.1:8788/v1/chat/completions", {
    method: "POST",
    headers: { "content-type": "application/json", "x-portkey-config": JSON.stringify(target) },
    body: JSON.stringify({ model: "a-model", max_tokens: 100, messages: [{ role: "user", content: "Any news?" }] }),
  }).catch(() => undefined);

let response;
for (let tries = 0; !response && tries < 100; tries++) response = await setTimeout(200).then(ask);
const { choices, error } = Object(await response?.json());
if (choices) console.log(`answer (${choices[0].finish_reason}):`, choices[0].message.content);
else console.log("error:", error?.message ?? "the gateway did not start");
process.exit();
