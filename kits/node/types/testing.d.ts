import type { Dialect, Status } from "./protocol.js";

/** The context that Node's test runner or Vitest gives to a test. */
export type TestContext =
  { after(hook: () => Promise<void>): void } | { onTestFinished(hook: () => Promise<void>): void };

/** YAML text, the URL of a file, or an object. */
export type Script = string | URL | object;

export interface Verdict {
  ok: boolean;
  findings: { kind: string; severity: string; title: string; requirement: string; harm: string }[];
  problems: string[];
  not_judged: string[];
  summary: string;
}

export interface Outcome {
  status: Status;
  text?: string;
  error?: string;
  /** Left out, tool runs are not judged. An empty list says that none ran. */
  tool_runs?: { name: string; arguments: unknown }[];
}

export interface Fakes {
  key: string;
  baseUrls: Record<Dialect, string>;
  /** The variables that point the vendors' SDKs at the fakes. */
  env: Record<string, string>;
  /** Replaces the script. */
  script(script: Script): Promise<void>;
  /** Says how a prompt ended, so that more can be judged than the requests. Call it after each prompt. */
  outcome(outcome: Outcome): Promise<void>;
  /** The journal's record of each request so far. */
  requests(): Promise<Record<string, unknown>[]>;
  verdict(): Promise<Verdict>;
}

/**
 * Starts the fakes for one test, and points the SDKs' variables at them until it ends.
 * The test fails if they find a defect. TURNDRILL names the binary, if it is not on the PATH.
 */
export function startFakes(test: TestContext, script?: Script): Promise<Fakes>;
