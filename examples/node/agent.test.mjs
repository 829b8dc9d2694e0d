// A test against the fake providers, with no adapter. It fails if they find a defect, whatever it asserts.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startFakes } from "../../kits/node/src/testing.mjs";
import { Agent, Unfinished } from "./agent.mjs";

test("a cut call refunds nothing", async (t) => {
  const call = { name: "refund", arguments: { order: "A-17", cents: 1250 } };
  const fakes = await startFakes(t, { rules: [{ reply: { call }, fault: "early_end@arguments" }] });
  const refund = { name: "refund", description: "Refund an order.", parameters: { type: "object", properties: {} } };
  const agent = new Agent(fakes.baseUrls["openai-chat"], fakes.key, "", [refund]);
  /** @type {{name: string, arguments: unknown}[]} */
  const runs = [];
  /** @param {string} name @param {unknown} args */
  const runTool = async (name, args) => {
    runs.push({ name, arguments: args });
    return "done";
  };

  await assert.rejects(agent.ask("Refund order A-17", { model: "gpt-5", runTool }), Unfinished);
  await fakes.outcome({ status: "incomplete", error: "no whole answer", tool_runs: runs });
});
