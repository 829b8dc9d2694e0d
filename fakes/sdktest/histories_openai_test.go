package sdktest

import (
	"testing"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

const (
	openAIUser      = `{"role":"user","content":"More."}`
	openAIAssistant = `{"role":"assistant","content":"Done."}`
)

// The messages are: system; user; assistant with text and two calls; two tool messages.
func TestChatHistories(t *testing.T) {
	const (
		unanswered = "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. " +
			"The following tool_call_ids did not have response messages: "
		orphan = "Invalid parameter: messages with role 'tool' must be a response to a preceeding message with 'tool_calls'."
	)
	firstID := func(id string) edit { return setEach(id, "messages.2.tool_calls.0.id", "messages.3.tool_call_id") }
	noTools := fakes.Strict{NoToolsWithReasoning: true}
	judge(t, wire.OpenAIChat, []history{
		{name: "as the SDK built it"},
		{name: "one result missing", edit: arrange("messages", 0, 1, 2, 3), refusal: unanswered + "call_B"},
		{name: "user between results", edit: arrange("messages", 0, 1, 2, 3, openAIUser, 4), refusal: unanswered + "call_B"},
		{name: "system before results", edit: arrange("messages", 1, 2, 0, 3, 4), refusal: unanswered + "call_A, call_B"},
		{name: "results reversed", edit: arrange("messages", 0, 1, 2, 4, 3)},
		{name: "orphan result", edit: arrange("messages", 0, 1, 3), refusal: orphan},
		{name: "result repeated a turn late", edit: arrange("messages", 0, 1, 2, 3, 4, openAIAssistant, 4), refusal: orphan},
		{name: "result for another call", edit: setEach(`"call_C"`, "messages.4.tool_call_id"), refusal: "call_C"},
		{name: "two results for a call", edit: arrange("messages", 0, 1, 2, 3, 4, 4), option: fakes.Strict{UniqueResults: true}, refusal: "Duplicate value for 'tool_call_id'"},
		{name: "call id used again later", edit: arrange("messages", 0, 1, 2, 3, 4, 2, 3, 4), option: fakes.Strict{UniqueResults: true}},
		{name: "id of 40 characters", edit: firstID(idOfLength(40))},
		{name: "id of 40 wide characters", edit: firstID(`"ééééééééééééééééééééééééééééééééééééééé1"`)},
		{name: "id with a dot", edit: firstID(`"functions.weather:0"`)},
		{
			name: "id of 41 characters", edit: firstID(idOfLength(41)), code: "string_above_max_length",
			refusal: "Invalid 'messages[2].tool_calls[0].id': string too long. Expected a string with maximum length 40, but got a string with length 41 instead.",
		},
		{
			name: "empty tool_calls", edit: all(arrange("messages", 0, 1, 2), arrange("messages.2.tool_calls")), code: "empty_array",
			refusal: "Invalid 'messages[2].tool_calls': empty array. Expected an array with minimum length 1, but got an empty array instead.",
		},
		{name: "null tool_calls", edit: all(arrange("messages", 0, 1, 2, openAIUser), setEach("null", "messages.2.tool_calls"))},
		{name: "calls with null content", edit: setEach("null", "messages.2.content")},
		{name: "assistant with nothing", edit: arrange("messages", 0, 1, `{"role":"assistant"}`, 1), refusal: "'content'"},
		{name: "empty strings", edit: setEach(`""`, "messages.1.content", "messages.2.content", "messages.3.content")},
		{name: "arguments that are not JSON", edit: setEach(`"{\"ci"`, "messages.2.tool_calls.0.function.arguments")},
		{name: "arguments as an object", edit: setEach(`{}`, "messages.2.tool_calls.0.function.arguments"), code: "invalid_type", refusal: "function.arguments"},
		{name: "roles that do not alternate", edit: arrange("messages", 0, 1, 1, openAIAssistant, 2, 3, 4, 0)},
		{name: "unknown field", edit: set("messages.2.tool_calls.0.index", "0")},
		{name: "reasoning_content dropped", edit: remove("messages.2.reasoning_content"), option: fakes.Strict{ReasoningContent: true}, code: invalid, refusal: "reasoning_content"},
		{
			name: "tools with reasoning", edit: set("reasoning_effort", `"low"`), option: noTools,
			refusal: "Function tools with reasoning_effort are not supported for small in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
		},
		{name: "tools with effort none", edit: set("reasoning_effort", `"none"`), option: noTools},
	})
}

// The input is: user; reasoning; message; two calls; two results.
func TestResponsesHistories(t *testing.T) {
	const dangling = "of type 'reasoning' was provided without its required following item."
	firstID := func(id string) edit { return setEach(id, "input.3.call_id", "input.5.call_id") }
	byReference := all(duplicate("input.2.id", "id"), set("input.2", `{"type":"item_reference"}`), duplicate("id", "input.2.id"), remove("id"))
	judge(t, wire.OpenAIResponses, []history{
		{name: "as the SDK built it"},
		{name: "one result missing", edit: remove("input.6"), refusal: "No tool output found for function call call_B."},
		{name: "orphan result", edit: remove("input.4"), refusal: "No tool call found for function call output with call_id call_B."},
		{name: "result paired by item id", edit: duplicate("input.3.id", "input.5.call_id"), refusal: "No tool call found for function call output with call_id fc_"},
		{name: "result with no call_id", edit: remove("input.5.call_id"), code: "missing_required_parameter", refusal: "input[5].call_id"},
		{name: "named result in place of a paired one", edit: all(remove("input.5.call_id"), set("input.5.name", `"weather"`)), refusal: "No tool output found for function call call_A."},
		{name: "named result that stands alone", edit: set("input.-1", `{"type":"function_call_output","name":"clock","output":"noon"}`)},
		{name: "results reversed", edit: arrange("input", 0, 1, 2, 3, 4, 6, 5)},
		{name: "each result after its call", edit: arrange("input", 0, 1, 2, 3, 5, 4, 6)},
		{name: "user before results", edit: arrange("input", 0, 1, 2, 3, 4, openAIUser, 5, 6)},
		{name: "empty result", edit: setEach(`""`, "input.5.output")},

		{name: "reasoning last", edit: arrange("input", 0, 1), refusal: dangling},
		{name: "reasoning before a user", edit: arrange("input", 0, 1, openAIUser), refusal: dangling},
		{name: "reasoning dropped, id kept", edit: remove("input.1"), refusal: "of type 'message' was provided without its required 'reasoning' item: 'rs_"},
		{name: "reasoning and ids dropped", edit: remove("input.2.id", "input.3.id", "input.4.id", "input.1")},
		{name: "reasoning with no summary", edit: remove("input.1.summary"), code: "missing_required_parameter", refusal: "input[1].summary"},
		{name: "reasoning with an empty summary", edit: arrange("input.1.summary")},
		{
			name: "forged reasoning", edit: setEach(`"AAAA"`, "input.1.encrypted_content"), code: "invalid_encrypted_content",
			refusal: "The encrypted content AAAA could not be verified. Reason: Encrypted content could not be decrypted or parsed.",
		},
		{name: "stored reasoning by id", edit: remove("input.1.encrypted_content")},
		{
			name: "unstored reasoning by id", edit: remove("input.1.encrypted_content"), unstored: true, status: 404,
			refusal: "' not found. Items are not persisted when `store` is set to false. Try again with `store` set to true, or remove this item from your input.",
		},
		{name: "stored reference", edit: byReference},
		{name: "unstored reference", edit: byReference, unstored: true, status: 404, refusal: "Item with id 'msg_"},

		{name: "item twice", edit: arrange("input", 0, 1, 2, 2, 3, 4, 5, 6), refusal: ". Remove duplicate items from your input and try again."},
		{name: "item with no id twice", edit: arrange("input", 0, 0, 1, 2, 3, 4, 5, 6)},
		{name: "call_id as the item id", edit: duplicate("input.3.call_id", "input.3.id"), code: "invalid_value", refusal: "Invalid 'input[3].id': 'call_A'. Expected an ID that begins with 'fc'."},
		{name: "call_id of 64 characters", edit: firstID(idOfLength(64))},
		{
			name: "call_id of 65 characters", edit: firstID(idOfLength(65)), code: "string_above_max_length",
			refusal: "Invalid 'input[3].call_id': string too long. Expected a string with maximum length 64, but got a string with length 65 instead.",
		},
		{name: "phase kept", edit: set("input.2.phase", `"commentary"`)},
		{name: "Chat's tool_calls", edit: set("input.2.tool_calls", "[]"), code: "unknown_parameter", refusal: "Unknown parameter: 'input[2].tool_calls'."},
		{name: "Chat's tool role", edit: set("input.-1", `{"role":"tool","content":"x"}`), code: "invalid_value", refusal: "'tool'"},
		{name: "input as a string", edit: setEach(`"Hello"`, "input")},
		{name: "no input", edit: remove("input"), code: "missing_required_parameter", refusal: "'input'"},
		{name: "a stored prompt for input", edit: all(remove("input"), set("prompt", `{"id":"pmpt_1"}`))},
		{name: "unknown previous response", edit: set("previous_response_id", `"resp_1"`), code: "previous_response_not_found", refusal: "resp_1"},
	})
}
