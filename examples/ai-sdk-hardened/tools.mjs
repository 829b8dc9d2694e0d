// Runs one call. Every call gets a result, whatever happens: a provider refuses a history in which one has none.
import { imagePart } from "./history.mjs";

/** @import * as ai from "ai" */
/** @import * as kit from "turndrill" */

/**
 * @param {kit.Session} session
 * @param {ai.TypedToolCall<ai.ToolSet>} call
 * @param {AbortSignal} signal
 * @returns {Promise<ai.ToolResultPart>}
 */
export async function runCall(session, call, signal) {
  const { toolCallId, toolName } = call;
  const result = await run(session, call, signal).catch((error) => ({ content: String(error), is_error: true }));
  return { type: "tool-result", toolCallId, toolName, output: outputOf(result) };
}

/**
 * @param {kit.Session} session
 * @param {ai.TypedToolCall<ai.ToolSet>} call
 * @param {AbortSignal} signal
 * @returns {Promise<kit.ToolResult>}
 */
async function run(session, { toolCallId, toolName, input, invalid, error }, signal) {
  if (invalid) throw error;
  const { needs_approval, timeouts } = session.settings;
  if (needs_approval?.includes(toolName)) {
    const approval = await session.approve(toolName, input, toolCallId, signal);
    if (!approval.approved) return { content: `The user denied this call: ${approval.reason}`, is_error: true };
    input = approval.arguments ?? input;
  }
  const limit = new AbortController();
  const timer = setTimeout(
    () => limit.abort(new Error("the tool timed out, and may yet take effect")),
    timeouts.tool_ms,
  );
  try {
    return await session.runTool(toolName, input, toolCallId, AbortSignal.any([signal, limit.signal]));
  } finally {
    clearTimeout(timer);
  }
}

/** @param {kit.ToolResult} result @returns {ai.ToolResultPart["output"]} */
function outputOf({ content, is_error, images }) {
  if (is_error) return { type: "error-text", value: content };
  if (!images?.length) return { type: "text", value: content };
  return { type: "content", value: [{ type: "text", text: content }, ...images.map(imagePart)] };
}
