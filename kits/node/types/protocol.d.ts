// Written by `make docs` from runtime/protocol/schema.json, which describes each field. Do not edit.

export type AfterOutput =
  | "discard"
  | "fail";

export interface Approval {
  approved: boolean;
  arguments?: Record<string, unknown>;
  reason?: string;
}

export interface Call {
  arguments: Record<string, unknown>;
  id: string;
  name: string;
}

export type Capability =
  | "streaming"
  | "fallback"
  | "retry"
  | "idle_timeout"
  | "tool_timeout"
  | "cancel"
  | "compaction"
  | "valve"
  | "switch"
  | "options"
  | "session_options"
  | "state"
  | "resume"
  | "approval"
  | "images"
  | "cache_markers"
  | "effort_cap"
  | "big_integers"
  | "clouds";

export interface Configure {
  effort?: string;
  model?: Model;
  model_id?: string;
  reasoning?: Reasoning;
  session: string;
}

export interface Context {
  ceiling: number;
  max_continuations: number;
  trigger_percent: number;
}

export interface Declaration {
  capabilities?: { [key in Capability]?: Support };
  dialects: Dialect[];
  libraries?: { [key in string]?: string };
  max_efforts?: { [key in string]?: string };
  max_sessions?: number;
  models?: { [key in Dialect]?: string[] };
  name: string;
  policy?: Policy;
  protocol_version?: number;
  sent_options?: { [key in Dialect]?: Option[] };
  version?: string;
}

export type Dialect =
  | "anthropic"
  | "openai-chat"
  | "openai-responses"
  | "gemini"
  | "bedrock";

export interface Empty {
}

export interface Error {
  class?: ErrorClass;
  message: string;
  midturn_breaks?: number;
  needs_rebuild?: boolean;
  provider_compactions?: number;
}

export type ErrorClass =
  | "connection"
  | "server"
  | "overloaded"
  | "rate_limit"
  | "auth"
  | "quota"
  | "invalid_request"
  | "overflow"
  | "refusal"
  | "stall"
  | "broken_stream"
  | "empty"
  | "limit"
  | "unknown";

export interface Event {
  code?: string;
  continuation?: string;
  from?: string;
  message?: string;
  reading?: number;
  session: string;
  text?: string;
  to?: string;
  type: EventType;
}

export type EventType =
  | "text"
  | "discard"
  | "fallback"
  | "context_break"
  | "warning";

export interface Image {
  data: string;
  media_type: string;
}

export interface InitializeParams {
  harness_version: string;
  protocol_version: number;
}

export interface Message {
  call_id?: string;
  calls?: Call[];
  images?: Image[];
  role: Role;
  text?: string;
}

export type Mishap =
  | "broken_stream"
  | "empty"
  | "overflow"
  | "bad_call";

export interface Model {
  description?: string;
  display_name?: string;
  id: string;
  max_effort?: string;
  provider: string;
  window?: number;
}

export interface NewSession {
  agent_id: string;
  context: Context;
  max_steps: number;
  needs_approval?: string[];
  options: Options;
  providers: Provider[];
  reasoning: Reasoning;
  resume?: boolean;
  retry: Retry;
  session: string;
  session_options: SessionOptions;
  state_dir?: string;
  system: string;
  timeouts: Timeouts;
  tools: Tool[];
}

export type NextPrompt =
  | "primary"
  | "stay";

export type Option =
  | "effort"
  | "summary"
  | "max_output_tokens"
  | "parallel_tool_calls"
  | "include"
  | "service_tier"
  | "prompt_cache_key"
  | "include_thoughts";

export interface Options {
  cache_markers?: boolean;
  include?: string[];
  include_thoughts?: boolean;
  max_output_tokens?: number;
  parallel_tool_calls?: boolean;
  prompt_cache_key?: string;
  service_tier?: string;
}

export interface Outcome {
  error?: Error;
  model?: string;
  provider?: string;
  status: Status;
  text?: string;
}

export interface Policy {
  after_output?: AfterOutput;
  drops_failed_prompts?: boolean;
  fixed_backoff_ms?: number;
  hopeless_retries?: number;
  inner_attempts?: number;
  keeps_partial_text?: boolean;
  min_kept_tokens?: number;
  next_prompt?: NextPrompt;
  no_fallback_on?: ErrorClass[];
  recovers_from?: Mishap[];
  summarizes?: boolean;
  summary_marker?: string;
  wraps_results?: boolean;
}

export interface Prompt {
  continue?: boolean;
  images?: Image[];
  session: string;
  text: string;
}

export interface Provider {
  api_key: string;
  base_url: string;
  compatible?: boolean;
  dialect: Dialect;
  model: Model;
  name: string;
}

export interface Reasoning {
  effort?: string;
  summary?: string;
}

export interface Refusal {
  field?: string;
  model?: string;
  model_provider?: string;
  session_provider?: string;
  type: RefusalType;
}

export type RefusalType =
  | "config"
  | "provider_mismatch"
  | "busy"
  | "storage";

export interface Report {
  model: Model;
  reasoning: Reasoning;
  status: Status;
}

export interface Retry {
  backoff_ms: number;
  max_attempts: number;
}

export type Role =
  | "user"
  | "assistant"
  | "tool";

export interface RunHeader {
  agent_id: string;
  model: Model;
  reasoning: Reasoning;
}

export interface SessionOptions {
  connection_reuse?: boolean;
  sticky_turn_state?: boolean;
  turn_metadata?: string;
}

export interface SessionRef {
  session: string;
}

export interface State {
  agent_id: string;
  continuation?: string;
  header: RunHeader;
  history: Message[];
  midturn_breaks: number;
  model: Model;
  needs_rebuild?: boolean;
  provider_compactions: number;
  reasoning: Reasoning;
  reports?: Report[];
  session: string;
  trigger?: number;
}

export type Status =
  | "completed"
  | "incomplete"
  | "failed"
  | "cancelled";

export type Support =
  | "native"
  | "glue";

export interface Timeouts {
  idle_ms: number;
  tool_ms: number;
}

export interface Tool {
  description: string;
  name: string;
  parameters: Record<string, unknown>;
}

export interface ToolCall {
  agent_id?: string;
  arguments: Record<string, unknown>;
  call_id?: string;
  name: string;
  session: string;
}

export interface ToolResult {
  content: string;
  images?: Image[];
  is_error?: boolean;
}
