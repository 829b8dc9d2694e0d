// One request to one provider. It gives a whole reply, or throws a Failure.
import { streamText, TypeValidationError } from "ai";
import { Failure, failureOf } from "./failure.mjs";
import { callSettings } from "./providers.mjs";

/** @import * as ai from "ai" */
/** @import {Chain} from "./chain.mjs" */

/**
 * @typedef {{instructions?: string, tools?: ai.ToolSet, messages: ai.ModelMessage[]}} Request
 * @typedef {object} Reply
 * @property {ai.ModelMessage} message
 * @property {string} text
 * @property {ai.TypedToolCall<ai.ToolSet>[]} calls
 * @property {number | undefined} inputTokens Cached tokens included.
 * @property {number} compactions How many the provider itself made.
 */

/** @param {Chain} chain @param {Request} request @param {boolean} shown @returns {Promise<Reply>} */
export async function streamReply({ session, provider, signal, turnStates }, request, shown) {
  // The SDK's own limits start only once the headers have come, and some keepalives restart them.
  const abandon = new AbortController();
  const { idle_ms } = session.settings.timeouts;
  const idle = setTimeout(() => abandon.abort(new Failure("stall", `no progress for ${idle_ms} ms`)), idle_ms);
  const abortSignal = AbortSignal.any([signal, abandon.signal]);
  const exchange = new Exchange();
  const hasTools = Object.keys(request.tools ?? {}).length > 0;
  let text = "";
  try {
    const result = streamText({
      ...callSettings(provider, session.settings, turnStates.get(provider.name), exchange.fetch, hasTools),
      ...request,
      abortSignal,
      maxRetries: 0,
      telemetry: { isEnabled: false },
      onError: () => {}, // errors are read from the stream
    });
    const compactions = new Set();
    for await (const part of result.stream) {
      idle.refresh();
      if (part.type === "error" && !isNewEvent(part.error)) throw part.error;
      if (part.type === "custom" && part.kind === "openai.compaction") compactions.add(part);
      // Anthropic's own summary comes as a text part, which is not for the user.
      if (part.type === "text-start" && part.providerMetadata?.anthropic?.type === "compaction")
        compactions.add(part.id);
      if (part.type === "text-delta" && !compactions.has(part.id)) {
        text += part.text;
        if (shown) session.show(part.text);
      }
    }
    abortSignal.throwIfAborted();
    const { finishReason, rawFinishReason, toolCalls: calls, usage } = await result.finalStep;
    exchange.throwSkippedError();
    checkEnding(finishReason, rawFinishReason, text.trim() !== "" || calls.length > 0);
    const [message] = await result.responseMessages;
    return { message, text, calls, inputTokens: usage.inputTokens, compactions: compactions.size };
  } catch (error) {
    signal.throwIfAborted();
    const cause = abandon.signal.reason ?? error;
    const failure = cause instanceof Failure ? cause : failureOf(cause, exchange.headers !== undefined);
    if (failure.class === "limit" || failure.class === "refusal") failure.text = shown ? text : "";
    else if (shown && text) session.discard();
    throw failure;
  } finally {
    const turnState = exchange.headers?.get("x-turn-state");
    if (turnState) turnStates.set(provider.name, turnState);
    clearTimeout(idle);
    abandon.abort(); // closes a stream that was left halfway
  }
}

/** @param {ai.FinishReason} reason @param {string | undefined} raw The provider's own word. @param {boolean} hasContent */
function checkEnding(reason, raw, hasContent) {
  if (reason === "content-filter") throw new Failure("refusal", `the model declined (${raw})`);
  if (reason === "length" || (reason === "other" && raw))
    throw new Failure("limit", `the reply was cut short (${raw})`);
  if (reason !== "stop" && reason !== "tool-calls") throw new Failure("broken_stream", "the reply has no stop reason");
  if (!hasContent) throw new Failure("empty", "the model's answer was empty");
}

/** Anthropic may add event types at any time, and the SDK takes each for an error. @param {unknown} error */
function isNewEvent(error) {
  const type = TypeValidationError.isInstance(error) ? Object(error.value).type : undefined;
  return typeof type === "string" && !/^(error|(message|content_block)_(start|delta|stop))$/.test(type);
}

const lastEvent = /\n(data: ?\[DONE\]|event: ?(message_stop|response\.completed))\r?\n/;

/** Watches one HTTP exchange for what the SDK does not pass on. */
class Exchange {
  /** @type {Headers | undefined} */
  headers;
  #tail = Buffer.alloc(0);
  #ending = false;

  /** @type {typeof fetch} */
  fetch = async (input, init) => {
    const response = await fetch(input, init);
    this.headers = response.headers;
    const watcher = new TransformStream({
      transform: (bytes, stream) => {
        const recent = Buffer.concat([this.#tail, bytes]);
        this.#tail = recent.subarray(-4096);
        stream.enqueue(bytes);
        // The SDK reads until the response closes, which some gateways put off.
        const text = recent.toString("latin1");
        this.#ending ||= lastEvent.test(text);
        if (this.#ending && /\n\r?\n$/.test(text)) stream.terminate();
      },
    });
    return new Response(response.body?.pipeThrough(watcher), response);
  };

  /** The SDK's parser skips Gemini's error that is not an event, and a gateway's that comes beside a choice. */
  throwSkippedError() {
    const tail = this.#tail.toString();
    const skipped = /^\{\s*"error".*/ms.exec(tail) ?? /"error":\{.*(?="choices".*"finish_reason":"error")/.exec(tail);
    if (skipped) throw new Failure("server", skipped[0]);
  }
}
