package explain

import (
	"fmt"
	"maps"
	"slices"

	"github.com/turndrill/turndrill/runtime/protocol"
)

var policyFields = map[string]string{
	"after_output": `What happens when a reply fails after its output began: "discard" its text and try again, ` +
		`which is the default, or "fail" the prompt.`,
	"next_prompt": `Where the prompt after a fallback goes: to the "primary", which is the default, ` +
		`or it will "stay" with the provider that answered.`,
	"no_fallback_on": "The error classes that end a prompt without trying the next provider. " +
		"It cannot list connection, server or overloaded.",
	"recovers_from": "The mishaps after which the runtime always goes on with the prompt, out of " + list(protocol.Mishaps()) +
		". Cases that need one which is not listed are unsupported.",
	"hopeless_retries": "How often an error that waiting cannot cure is resent: 0, which is the default, or 1.",
	"fixed_backoff_ms": "The wait before the first retry, for a runtime that cannot take the session's backoff_ms.",
	"inner_attempts": "For a runtime with a second layer of retries that max_attempts does not reach: " +
		"the most requests that this layer makes for each attempt. The default is 1.",
	"min_kept_tokens":      "How much of the latest history a compaction always keeps. The default is 0.",
	"drops_failed_prompts": "If true, a prompt that did not complete is removed from the history, with its finished tool calls.",
	"keeps_partial_text":   "If true, the text of the reply at which a prompt failed or was cancelled stays in the history.",
	"wraps_results":        "If true, a tool's result goes to the model inside the runtime's own words or tags.",
	"summarizes":           "If true, compaction asks a provider for a summary.",
	"summary_marker":       "Text in the last message of every summary request. It is needed only if those requests offer tools.",
}

func policyTopics() (topics []topic) {
	for _, field := range slices.Sorted(maps.Keys(policyFields)) {
		topics = append(topics, topic{[]string{field, "policy." + field}, func() string {
			return paragraphs(fmt.Sprintf("%s (policy field)\n%s", field, policyFields[field]),
				`Sound runtimes differ on this. A subject declares its choice inside "policy", and is held to it.`)
		}})
	}
	return topics
}

var mishaps = map[protocol.Mishap]string{
	protocol.BrokenStream: "A 200 response that is cut, reset or carries a transient error. To recover is to try again.",
	protocol.EmptyAnswer:  "A finished reply with neither text nor calls. To recover is to ask again.",
	protocol.Overflow:     "A request that is refused as too large. To recover is to compact the history and resend.",
	protocol.BadCall: "A call to an unknown tool, or with arguments that are not JSON. " +
		"To recover is to give the model an error, or to ask again.",
}

func mishapTopics() (topics []topic) {
	for _, mishap := range slices.Sorted(maps.Keys(mishaps)) {
		topics = append(topics, topic{[]string{string(mishap)}, func() string {
			return paragraphs(fmt.Sprintf("%s (mishap)\n%s", mishap, mishaps[mishap]),
				"A sound runtime may recover, or end the prompt and say why. If its policy lists this in recovers_from, "+
					"ending the prompt is the finding declared-recovery-missing.")
		}})
	}
	return topics
}
