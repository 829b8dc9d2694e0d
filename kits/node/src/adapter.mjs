// The kit for an adapter in Node. types/adapter.d.ts describes what it exports.
import { readFileSync } from "node:fs";
import { listen, RPCError } from "./connection.mjs";
import { Handler } from "./session.mjs";

export { Refused } from "./session.mjs";

/** @import * as kit from "../types/adapter.js" */

if (Number.parseInt(process.versions.node) < 22) {
  console.error(`turndrill's kit needs Node 22 or later, and this is Node ${process.versions.node}.`);
  process.exit(1);
}

/** @type {typeof kit.serve} */
export function serve(declaration, open) {
  /** @type {Map<string, Handler>} */
  const handlers = new Map();
  /** @param {kit.SessionRef} params */
  const find = ({ session }) => {
    const handler = handlers.get(session);
    if (!handler) throw new RPCError(-32602, `no session ${session}`);
    return handler;
  };
  listen({
    initialize: () => ({ protocol_version: 1, ...declaration }),
    "session/new": async (/** @type {kit.NewSession} */ settings) => {
      const handler = new Handler(settings);
      await handler.open(open, declaration.capabilities);
      handlers.set(settings.session, handler);
    },
    "session/prompt": (params) => find(params).prompt(params),
    "session/cancel": (params) => find(params).cancel(),
    "session/configure": (params) => find(params).configure(params),
    "session/state": (params) => find(params).state(),
    "session/close": (/** @type {kit.SessionRef} */ params) => {
      const handler = find(params);
      handlers.delete(params.session);
      return handler.close();
    },
  });
}

/** @type {typeof kit.native} */
export const native = (...capabilities) => Object.fromEntries(capabilities.map((name) => [name, "native"]));

/** @type {typeof kit.versions} */
export function versions(library, moduleUrl) {
  /** @param {string} folder */
  const read = (folder) => JSON.parse(readFileSync(new URL(`${folder}/package.json`, moduleUrl), "utf8"));
  const names = Object.keys(read(".").dependencies).filter((name) => name !== "turndrill");
  const libraries = Object.fromEntries(names.map((name) => [name, read(`node_modules/${name}`).version]));
  return { version: libraries[library], libraries };
}
