// Runs turndrill's fake providers in your own tests. types/testing.d.ts describes what it exports.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { text as readAll } from "node:stream/consumers";

/** @import * as kit from "../types/testing.js" */

const { fetch } = globalThis; // a test may stub it later

/** @type {Record<string, string>[]} The variables of the tests that are running, oldest first. */
const running = [];
/** @type {Record<string, string | undefined>} */
const original = {};

/** @type {typeof kit.startFakes} */
export async function startFakes(test, script) {
  const server = await serve();
  let session;
  try {
    // A session is the server's own description of where to point each SDK.
    session = await (await send(server.url, "POST", "sessions", script && (await scriptText(script)))).json();
  } catch (error) {
    server.stop();
    throw error;
  }
  const { url, key, env, base_urls } = /** @type {{url: string, base_urls: kit.Fakes["baseUrls"]} & kit.Fakes} */ (
    session
  );
  /** @type {kit.Fakes} */
  const fakes = {
    key,
    env,
    baseUrls: base_urls,
    script: async (script) => void (await send(url, "PUT", "script", await scriptText(script))),
    outcome: async (outcome) => void (await send(url, "POST", "outcome", JSON.stringify(outcome))),
    requests: async () => Object(await (await send(url, "GET", "journal")).json()).exchanges,
    verdict: async () => /** @type {kit.Verdict} */ (await (await send(url, "GET", "verdict")).json()),
  };
  const restore = setVariables(env);
  const finish = async () => {
    try {
      const { ok, summary } = await fakes.verdict();
      if (!ok) throw new Error(summary);
    } finally {
      restore();
      server.stop();
    }
  };
  if ("onTestFinished" in test) test.onTestFinished(finish);
  else test.after(finish);
  return fakes;
}

/**
 * Tests can overlap and end in any order. The real keys come back only when the last one has ended.
 * @param {Record<string, string>} env
 */
function setVariables(env) {
  if (running.length === 0) for (const name in env) original[name] = process.env[name];
  running.push(env);
  Object.assign(process.env, env);
  return () => {
    running.splice(running.indexOf(env), 1);
    for (const [name, value] of Object.entries(running.at(-1) ?? original)) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  };
}

async function serve() {
  const binary = process.env.TURNDRILL || "turndrill";
  const child = spawn(binary, ["serve", "--listen", "127.0.0.1:0"], { stdio: ["ignore", "pipe", "pipe"] });
  await once(child, "spawn").catch((cause) => {
    throw new Error(`cannot run ${binary}: put turndrill on the PATH, or its path in TURNDRILL`, { cause });
  });
  const log = readAll(child.stderr);
  for await (const line of createInterface({ input: child.stdout })) {
    const address = /http:\/\/127\.0\.0\.1:\d+/.exec(line);
    if (address) return { url: address[0], stop: () => void child.kill("SIGKILL") };
  }
  throw new Error(`turndrill serve did not start: ${await log}`);
}

/** @param {kit.Script} script */
async function scriptText(script) {
  if (script instanceof URL) return readFile(script);
  return typeof script === "string" ? script : JSON.stringify(script);
}

/** @param {string} url @param {string} method @param {string} route @param {string | Buffer<ArrayBuffer>} [body] */
async function send(url, method, route, body) {
  const response = await fetch(`${url}/turndrill/${route}`, { method, body });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}
