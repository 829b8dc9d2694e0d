package sdktest

import (
	"testing"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// The messages are: user; assistant with thinking, text and two calls; user with two results.
func TestAnthropicHistories(t *testing.T) {
	const (
		question, reply, results = "messages.0.content", "messages.1.content", "messages.2.content"

		note       = `{"type":"text","text":"Also this."}`
		user       = `{"role":"user","content":"More."}`
		assistant  = `{"role":"assistant","content":"Done."}`
		unanswered = "messages.1: `tool_use` ids were found without `tool_result` blocks immediately after: "
		modified   = "`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified."
		bound      = "messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation."
	)
	firstID := func(id string) edit { return setEach(id, reply+".2.id", results+".0.tool_use_id") }
	binding := fakes.Strict{PrefixBinding: true}
	judge(t, wire.Anthropic, []history{
		{name: "as the SDK built it"},
		{name: "one result missing", edit: arrange(results, 0), refusal: unanswered + "call_B. Each `tool_use` block must have a corresponding `tool_result` block in the next message."},
		{name: "both results missing", edit: arrange("messages", 0, 1, user), refusal: unanswered + "call_A, call_B."},
		{name: "ends on the calls", edit: arrange("messages", 0, 1), refusal: unanswered},
		{name: "results a turn late", edit: arrange("messages", 0, 1, user, assistant, 2), refusal: unanswered},
		{name: "results reversed", edit: arrange(results, 1, 0)},
		{name: "results in two messages", edit: all(arrange("messages", 0, 1, 2, 2), arrange(results, 0), arrange("messages.3.content", 1))},
		{name: "text before results", edit: arrange(results, note, 0, 1), refusal: unanswered + "call_A, call_B."},
		{name: "text between results", edit: arrange(results, 0, note, 1), refusal: unanswered + "call_B."},
		{name: "text after results", edit: arrange(results, 0, 1, note)},
		{name: "orphan result", edit: arrange(reply, 0, 1, 2), refusal: "messages.2.content.1: unexpected `tool_use_id` found in `tool_result` blocks: call_B. " +
			"Each `tool_result` block must have a corresponding `tool_use` block in the previous message."},
		{name: "opens with results", edit: arrange("messages", 2), refusal: "messages.0.content.0: unexpected `tool_use_id`"},
		{name: "two results for a call", edit: arrange(results, 0, 1, 1), refusal: "each tool_use must have a single result. Found multiple `tool_result` blocks with id: call_B"},
		{name: "result with no content", edit: remove(results + ".0.content")},
		{name: "result as a string", edit: setEach(`""`, results+".0.content")},
		{name: "call id used twice", edit: arrange("messages", 0, 1, 2, 1, 2), refusal: "messages.3.content.2: `tool_use` ids must be unique"},
		{name: "id with a dot", edit: firstID(`"functions.weather:0"`), refusal: "messages.1.content.2.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"},
		{name: "id of 80 characters", edit: firstID(idOfLength(80))},
		{name: "arguments as a string", edit: setEach(`"{}"`, reply+".2.input"), refusal: "messages.1.content.2.tool_use.input"},

		{name: "empty text block", edit: setEach(`""`, reply+".1.text"), refusal: "messages: text content blocks must be non-empty"},
		{name: "blank message", edit: setEach(`" \n"`, question+".0.text"), refusal: "messages: text content blocks must contain non-whitespace text"},
		{name: "blank block beside calls", edit: setEach(`"\n\n"`, reply+".1.text")},
		{name: "empty user list", edit: arrange(question), refusal: "messages.0: user messages must have non-empty content"},
		{name: "empty user string", edit: setEach(`""`, question), refusal: "messages.0: user messages must have non-empty content"},
		{name: "empty assistant content", edit: arrange("messages", 0, 1, 2, `{"role":"assistant","content":[]}`, user), refusal: "messages.3: all messages must have non-empty content"},
		{name: "two user messages", edit: arrange("messages", user, 0, 1, 2, user)},
		{name: "system role", edit: arrange("messages", 0, `{"role":"system","content":[`+note+`]}`, 1, 2)},
		{name: "tool role", edit: setEach(`"tool"`, "messages.2.role"), refusal: "messages.2.role"},
		{name: "no messages", edit: arrange("messages"), refusal: "at least one message"},
		{name: "unknown field", edit: set(reply+".2.index", "2"), refusal: "messages.1.content.2.tool_use.index: Extra inputs are not permitted"},
		{name: "cache marker", edit: set(results+".1.cache_control", `{"type":"ephemeral"}`), option: binding},
		{
			name: "prefill", edit: arrange("messages", 0, 1, 2, assistant), option: fakes.Strict{NoPrefill: true},
			refusal: "This model does not support assistant message prefill. The conversation must end with a user message.",
		},

		{name: "forged signature", edit: setEach(`"AAAA"`, reply+".0.signature"), refusal: "messages.1.content.0: Invalid `signature` in `thinking` block"},
		{name: "forged signature in an old turn", edit: all(setEach(`"AAAA"`, reply+".0.signature"), arrange("messages", 0, 1, 2, assistant, user)), refusal: "Invalid `signature`"},
		{name: "absent signature", edit: remove(reply + ".0.signature"), refusal: "messages.1.content.0.thinking.signature: Field required"},
		{name: "altered thinking", edit: setEach(`"Hm."`, reply+".0.thinking"), refusal: "messages.1.content.0: " + modified},
		{
			name: "thinking removed mid-loop", edit: remove(reply + ".0"), option: fakes.Strict{ThinkingKept: true},
			refusal: "messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `text`.",
		},
		{name: "thinking removed from an old turn", edit: all(remove(reply+".0"), arrange("messages", 0, 1, 2, assistant, user)), option: strictest},
		{name: "earlier message changed", edit: setEach(`"Hi"`, question+".0.text"), option: binding, refusal: bound},
		{name: "system text changed", edit: setEach(`"Be long."`, "system.0.text"), option: binding, refusal: bound},
		{name: "tools changed", edit: arrange("tools", 0), option: binding, refusal: bound},
		{name: "same text as a string", edit: setEach(`"Hello"`, question), option: binding},
		{name: "binding waived", option: binding, edit: all(arrange("tools", 0), set("thinking", `{"type":"adaptive","block_binding":{"prefix_mismatch_behavior":"drop_block"}}`))},

		{name: "temperature", edit: set("temperature", "0.5"), refusal: "temperature"},
		{name: "no max_tokens", edit: remove("max_tokens"), refusal: "max_tokens: Field required"},
		{name: "max_tokens of a wrong type", edit: setEach(`"many"`, "max_tokens"), refusal: "max_tokens: Input should be a valid integer"},
		{name: "least budget", edit: set("thinking", `{"type":"enabled","budget_tokens":1024}`)},
		{name: "budget too small", edit: set("thinking", `{"type":"enabled","budget_tokens":1023}`), refusal: "budget_tokens"},
		{name: "budget at max_tokens", edit: set("thinking", `{"type":"enabled","budget_tokens":2048}`), refusal: "budget_tokens"},
		{name: "serial calls", edit: set("tool_choice", `{"type":"auto","disable_parallel_tool_use":true}`)},
		{name: "serial calls with no tools", edit: set("tool_choice", `{"type":"none","disable_parallel_tool_use":true}`), refusal: "disable_parallel_tool_use"},
	})
}
