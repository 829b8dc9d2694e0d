"""Written by `make docs` from runtime/protocol/schema.json, which describes each field. Do not edit."""

# ruff: noqa
# fmt: off

from typing import TYPE_CHECKING, Any, Literal, TypedDict

if TYPE_CHECKING:
    from typing_extensions import NotRequired  # Python 3.10 lacks it

AfterOutput = Literal[
    "discard",
    "fail",
]

Approval = TypedDict("Approval", {
    "approved": "bool",
    "arguments": "NotRequired[dict[str, Any]]",
    "reason": "NotRequired[str]",
})

Call = TypedDict("Call", {
    "arguments": "dict[str, Any]",
    "id": "str",
    "name": "str",
})

Capability = Literal[
    "streaming",
    "fallback",
    "retry",
    "idle_timeout",
    "tool_timeout",
    "cancel",
    "compaction",
    "valve",
    "switch",
    "options",
    "session_options",
    "state",
    "resume",
    "approval",
    "images",
    "cache_markers",
    "effort_cap",
    "big_integers",
    "clouds",
]

Configure = TypedDict("Configure", {
    "effort": "NotRequired[str]",
    "model": "NotRequired[Model]",
    "model_id": "NotRequired[str]",
    "reasoning": "NotRequired[Reasoning]",
    "session": "str",
})

Context = TypedDict("Context", {
    "ceiling": "int",
    "max_continuations": "int",
    "trigger_percent": "int",
})

Declaration = TypedDict("Declaration", {
    "capabilities": "NotRequired[dict[Capability, Support]]",
    "dialects": "list[Dialect]",
    "libraries": "NotRequired[dict[str, str]]",
    "max_efforts": "NotRequired[dict[str, str]]",
    "max_sessions": "NotRequired[int]",
    "models": "NotRequired[dict[Dialect, list[str]]]",
    "name": "str",
    "policy": "NotRequired[Policy]",
    "protocol_version": "NotRequired[int]",
    "sent_options": "NotRequired[dict[Dialect, list[Option]]]",
    "version": "NotRequired[str]",
})

Dialect = Literal[
    "anthropic",
    "openai-chat",
    "openai-responses",
    "gemini",
    "bedrock",
]

Empty = TypedDict("Empty", {
})

Error = TypedDict("Error", {
    "class": "NotRequired[ErrorClass]",
    "message": "str",
    "midturn_breaks": "NotRequired[int]",
    "needs_rebuild": "NotRequired[bool]",
    "provider_compactions": "NotRequired[int]",
})

ErrorClass = Literal[
    "connection",
    "server",
    "overloaded",
    "rate_limit",
    "auth",
    "quota",
    "invalid_request",
    "overflow",
    "refusal",
    "stall",
    "broken_stream",
    "empty",
    "limit",
    "unknown",
]

Event = TypedDict("Event", {
    "code": "NotRequired[str]",
    "continuation": "NotRequired[str]",
    "from": "NotRequired[str]",
    "message": "NotRequired[str]",
    "reading": "NotRequired[int]",
    "session": "str",
    "text": "NotRequired[str]",
    "to": "NotRequired[str]",
    "type": "EventType",
})

EventType = Literal[
    "text",
    "discard",
    "fallback",
    "context_break",
    "warning",
]

Image = TypedDict("Image", {
    "data": "str",
    "media_type": "str",
})

InitializeParams = TypedDict("InitializeParams", {
    "harness_version": "str",
    "protocol_version": "int",
})

Message = TypedDict("Message", {
    "call_id": "NotRequired[str]",
    "calls": "NotRequired[list[Call]]",
    "images": "NotRequired[list[Image]]",
    "role": "Role",
    "text": "NotRequired[str]",
})

Mishap = Literal[
    "broken_stream",
    "empty",
    "overflow",
    "bad_call",
]

Model = TypedDict("Model", {
    "description": "NotRequired[str]",
    "display_name": "NotRequired[str]",
    "id": "str",
    "max_effort": "NotRequired[str]",
    "provider": "str",
    "window": "NotRequired[int]",
})

NewSession = TypedDict("NewSession", {
    "agent_id": "str",
    "context": "Context",
    "max_steps": "int",
    "needs_approval": "NotRequired[list[str]]",
    "options": "Options",
    "providers": "list[Provider]",
    "reasoning": "Reasoning",
    "resume": "NotRequired[bool]",
    "retry": "Retry",
    "session": "str",
    "session_options": "SessionOptions",
    "state_dir": "NotRequired[str]",
    "system": "str",
    "timeouts": "Timeouts",
    "tools": "list[Tool]",
})

NextPrompt = Literal[
    "primary",
    "stay",
]

Option = Literal[
    "effort",
    "summary",
    "max_output_tokens",
    "parallel_tool_calls",
    "include",
    "service_tier",
    "prompt_cache_key",
    "include_thoughts",
]

Options = TypedDict("Options", {
    "cache_markers": "NotRequired[bool]",
    "include": "NotRequired[list[str]]",
    "include_thoughts": "NotRequired[bool]",
    "max_output_tokens": "NotRequired[int]",
    "parallel_tool_calls": "NotRequired[bool]",
    "prompt_cache_key": "NotRequired[str]",
    "service_tier": "NotRequired[str]",
})

Outcome = TypedDict("Outcome", {
    "error": "NotRequired[Error]",
    "model": "NotRequired[str]",
    "provider": "NotRequired[str]",
    "status": "Status",
    "text": "NotRequired[str]",
})

Policy = TypedDict("Policy", {
    "after_output": "NotRequired[AfterOutput]",
    "drops_failed_prompts": "NotRequired[bool]",
    "fixed_backoff_ms": "NotRequired[int]",
    "hopeless_retries": "NotRequired[int]",
    "inner_attempts": "NotRequired[int]",
    "keeps_partial_text": "NotRequired[bool]",
    "min_kept_tokens": "NotRequired[int]",
    "next_prompt": "NotRequired[NextPrompt]",
    "no_fallback_on": "NotRequired[list[ErrorClass]]",
    "recovers_from": "NotRequired[list[Mishap]]",
    "summarizes": "NotRequired[bool]",
    "summary_marker": "NotRequired[str]",
    "wraps_results": "NotRequired[bool]",
})

Prompt = TypedDict("Prompt", {
    "continue": "NotRequired[bool]",
    "images": "NotRequired[list[Image]]",
    "session": "str",
    "text": "str",
})

Provider = TypedDict("Provider", {
    "api_key": "str",
    "base_url": "str",
    "compatible": "NotRequired[bool]",
    "dialect": "Dialect",
    "model": "Model",
    "name": "str",
})

Reasoning = TypedDict("Reasoning", {
    "effort": "NotRequired[str]",
    "summary": "NotRequired[str]",
})

Refusal = TypedDict("Refusal", {
    "field": "NotRequired[str]",
    "model": "NotRequired[str]",
    "model_provider": "NotRequired[str]",
    "session_provider": "NotRequired[str]",
    "type": "RefusalType",
})

RefusalType = Literal[
    "config",
    "provider_mismatch",
    "busy",
    "storage",
]

Report = TypedDict("Report", {
    "model": "Model",
    "reasoning": "Reasoning",
    "status": "Status",
})

Retry = TypedDict("Retry", {
    "backoff_ms": "int",
    "max_attempts": "int",
})

Role = Literal[
    "user",
    "assistant",
    "tool",
]

RunHeader = TypedDict("RunHeader", {
    "agent_id": "str",
    "model": "Model",
    "reasoning": "Reasoning",
})

SessionOptions = TypedDict("SessionOptions", {
    "connection_reuse": "NotRequired[bool]",
    "sticky_turn_state": "NotRequired[bool]",
    "turn_metadata": "NotRequired[str]",
})

SessionRef = TypedDict("SessionRef", {
    "session": "str",
})

State = TypedDict("State", {
    "agent_id": "str",
    "continuation": "NotRequired[str]",
    "header": "RunHeader",
    "history": "list[Message]",
    "midturn_breaks": "int",
    "model": "Model",
    "needs_rebuild": "NotRequired[bool]",
    "provider_compactions": "int",
    "reasoning": "Reasoning",
    "reports": "NotRequired[list[Report]]",
    "session": "str",
    "trigger": "NotRequired[int]",
})

Status = Literal[
    "completed",
    "incomplete",
    "failed",
    "cancelled",
]

Support = Literal[
    "native",
    "glue",
]

Timeouts = TypedDict("Timeouts", {
    "idle_ms": "int",
    "tool_ms": "int",
})

Tool = TypedDict("Tool", {
    "description": "str",
    "name": "str",
    "parameters": "dict[str, Any]",
})

ToolCall = TypedDict("ToolCall", {
    "agent_id": "NotRequired[str]",
    "arguments": "dict[str, Any]",
    "call_id": "NotRequired[str]",
    "name": "str",
    "session": "str",
})

ToolResult = TypedDict("ToolResult", {
    "content": "str",
    "images": "NotRequired[list[Image]]",
    "is_error": "NotRequired[bool]",
})
