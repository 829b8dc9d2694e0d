// JSON-RPC 2.0 on stdio. Importing this takes stdout for the protocol, and sends all else that is printed to stderr.
import { createInterface } from "node:readline";

const write = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);

/** An error that goes to the harness with its own code. */
export class RPCError extends Error {
  /** @param {number} code @param {string} message @param {object} [data] */
  constructor(code, message, data) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

/** @type {Map<number, PromiseWithResolvers<unknown>>} */
const awaited = new Map();
let lastId = 0;

/** @param {object} message */
const send = (message) => void write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");

/** @param {string} method @param {object} params */
export const notify = (method, params) => send({ method, params });

/** @param {string} method @param {object} params @param {AbortSignal} [signal] @returns {Promise<unknown>} */
export async function request(method, params, signal) {
  signal?.throwIfAborted();
  const id = ++lastId;
  const response = Promise.withResolvers();
  const abort = () => response.reject(signal?.reason);
  signal?.addEventListener("abort", abort);
  awaited.set(id, response);
  try {
    send({ id, method, params });
    return await response.promise;
  } finally {
    signal?.removeEventListener("abort", abort);
    awaited.delete(id);
  }
}

/**
 * Answers requests, several at once, and ends the process when stdin ends.
 * @param {Record<string, (params: never) => unknown>} methods
 */
export function listen(methods) {
  const lines = createInterface({ input: process.stdin });
  lines.on("close", () => write("", () => process.exit(0)));
  lines.on("line", async (line) => {
    if (!line.trim()) return;
    const { id, method, params, result, error } = JSON.parse(line);
    if (!method) {
      const response = awaited.get(id);
      return error ? response?.reject(new Error(error.message)) : response?.resolve(result);
    }
    try {
      if (!Object.hasOwn(methods, method)) throw new RPCError(-32601, `no method ${method}`);
      send({ id, result: (await methods[method](/** @type {never} */ (params))) ?? {} });
    } catch (failure) {
      if (!(failure instanceof RPCError)) console.error(failure);
      const { code, message, data } = failure instanceof RPCError ? failure : new RPCError(-32603, String(failure));
      if (id !== undefined) send({ id, error: { code, message, data } });
    }
  });
}
