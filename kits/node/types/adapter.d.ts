import type * as protocol from "./protocol.js";

export type * from "./protocol.js";

/** What a runtime can ask of the harness in one session. */
export interface Session {
  /** The params of session/new. A switch replaces them, so read them afresh for each prompt. */
  readonly settings: protocol.NewSession;
  /** Reports more of the answer as shown to the user. */
  show(text: string): void;
  /** Withdraws the text of the unfinished reply. */
  discard(): void;
  /** Sends any other event. */
  emit(event: Omit<protocol.Event, "session">): void;
  /** Runs a tool in the harness. Rejects if the tool reports an error or the signal aborts. */
  callTool(name: string, args: unknown, id?: string, signal?: AbortSignal): Promise<string>;
  /** Like callTool, but gives the whole result, with its images and its mark of error. */
  runTool(name: string, args: unknown, id?: string, signal?: AbortSignal): Promise<protocol.ToolResult>;
  /** Asks the user about a call to a tool in `needs_approval`. */
  approve(name: string, args: unknown, id?: string, signal?: AbortSignal): Promise<protocol.Approval>;
  /** The input tokens at which to compact for a model, by default the primary's. */
  trigger(model?: protocol.Model): number;
}

/** One prompt. Its signal aborts when the user cancels or the session closes. */
export type Prompt = Omit<protocol.Prompt, "session"> & { signal: AbortSignal };

/** One session of the runtime under test. */
export interface Runtime {
  /** What this throws becomes a `failed` outcome, or a `cancelled` one if the signal has aborted. */
  prompt(prompt: Prompt): Promise<protocol.Outcome>;
  /** For `state`: the history, and whatever else the runtime knows. The kit fills in the rest. */
  state?(): RuntimeState | Promise<RuntimeState>;
  /** For a native `switch`: make the change, or throw a Refused. Without it the kit changes the settings. */
  configure?(change: protocol.Configure): void | Promise<void>;
  close?(): void | Promise<void>;
}

export type RuntimeState = Pick<protocol.State, "history"> & Partial<protocol.State>;

/** Starts a session of the runtime. */
export type Open = (session: Session) => Runtime | Promise<Runtime>;

/** Throw this to refuse a session, a prompt or a switch. */
export class Refused extends Error {
  constructor(message: string, data: protocol.Refusal);
  data: protocol.Refusal;
}

/** Speaks the protocol on stdio, and ends the process when stdin ends. */
export function serve(declaration: protocol.Declaration, open: Open): void;

/** Declares capabilities as the runtime's own. */
export function native(...capabilities: protocol.Capability[]): NonNullable<protocol.Declaration["capabilities"]>;

/** The installed version of a library and of every other dependency in the package.json beside a module. */
export function versions(library: string, moduleUrl: string): Pick<protocol.Declaration, "version" | "libraries">;
