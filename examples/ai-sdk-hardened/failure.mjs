// Sorts errors by status and code. Their words count only where a vendor gives nothing else to go by.
import { APICallError, StreamProviderError } from "ai";

/** @import {ErrorClass} from "turndrill" */

export class Failure extends Error {
  /** How long the provider asked us to wait. */
  waitMs = 0;
  /** The input tokens that a rate limit allows in a whole minute, where Gemini says. */
  tokenQuota = Infinity;
  /** What there was of an answer that stopped short. */
  text = "";

  /** @param {ErrorClass} errorClass @param {string} message */
  constructor(errorClass, message) {
    super(message);
    this.class = errorClass;
  }
}

/** @param {unknown} error What the SDK threw or streamed. @param {boolean} responded Whether headers had come. */
export function failureOf(error, responded) {
  const message = error instanceof Error ? error.message : JSON.stringify(error);
  if (StreamProviderError.isInstance(error)) {
    const failure = new Failure(classOf(error.statusCode ?? 500, `${error.type} ${error.code} ${message}`), message);
    return Object.assign(failure, { waitMs: askedWait({}, message) });
  }
  if (!APICallError.isInstance(error) || !error.statusCode || error.statusCode < 400) {
    return new Failure(responded ? "broken_stream" : "connection", message);
  }
  const body = error.responseBody ?? message;
  const failure = new Failure(classOf(error.statusCode, body), message || `HTTP ${error.statusCode}`);
  failure.waitMs = askedWait(error.responseHeaders ?? {}, body);
  failure.tokenQuota = Number(/input_token_count, limit: (\d+)/.exec(body)?.[1] ?? Infinity);
  return failure;
}

const tooLarge =
  /context_length_exceeded|maximum context length|too (large|long)|exceeds? (the )?(available )?(context|maximum number|limit|configured)/i;
// A setting can be too long as well, and no compaction cures that. A field of the error itself is no setting.
const aboutSetting = /(metadata|labels)(?!":)/i;
const spent = /insufficient_quota|credit balance|billing_|spend_limit|usage limits?|Per ?Day|INVALID_PAYMENT/i;

/** @param {number} status @param {string} body @returns {ErrorClass} */
function classOf(status, body) {
  if (status === 503 || status === 529) return "overloaded";
  if (status >= 500 || status === 408) return "server";
  if (status === 403 && spent.test(body)) return "quota";
  if (status === 401 || status === 403 || body.includes("API_KEY_INVALID")) return "auth";
  if (status === 413 || (tooLarge.test(body) && !aboutSetting.test(body))) return "overflow";
  if (status === 402 || spent.test(body)) return "quota";
  if (status === 429) return "rate_limit";
  return [400, 404, 422].includes(status) ? "invalid_request" : "unknown";
}

/** @param {Record<string, string>} headers @param {string} body */
function askedWait(headers, body) {
  // Gemini puts its wait in the body, and OpenAI may give it only in words.
  const after = headers["retry-after"] ?? /(?:"retryDelay":\s*"|try again in )([\d.]+)s/.exec(body)?.[1];
  const afterMs = headers["retry-after-ms"] ?? /try again in ([\d.]+)ms/.exec(body)?.[1];
  return Number(afterMs) || Number(after) * 1000 || Date.parse(after) - Date.now() || 0;
}
