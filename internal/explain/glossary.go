package explain

import (
	"maps"
	"slices"
	"strings"
)

// glossary holds the words of summaries and reports.
var glossary = map[string]string{
	"pass": "A verdict: the fault landed, and no check found anything.",
	"fail": "A verdict: the case has at least one finding.",
	"unsupported": "A verdict: the case did not run. It needs something that the subject does not declare, " +
		"or does not apply to it.",
	"inconclusive": "A verdict: the case tested nothing, " +
		"most often because its fault never landed or its control failed. " +
		"It fails the gate, unless a baseline has this word in place of a kind.",
	"error":         "A verdict: the harness or the adapter could not run the case. No baseline excuses it.",
	"known_failing": "A verdict: the case failed or was inconclusive, in just the ways that the baseline lists for it.",

	"critical": "The worst severity: a wrong or repeated side effect, a leaked key, lost history, a session that is " +
		"broken for good, or a broken answer passed off as whole.",
	"major": "The middle severity: a prompt fails or hangs where it should have recovered.",
	"minor": "The least severity: waste or strictness.",
	"unrated": "The severity of a finding in a report that was written before findings had severities. " +
		"A gate treats it as critical. Run again to have it rated.",
	"unclassified": "The kind of a finding in a report that was written before findings had kinds. " +
		"Run again to learn its kind.",

	"certified": "A profile's grade: all its cases passed, in a whole run with no filter and no baseline. " +
		"Cases of extensions and dialects that the subject does not declare are left out.",
	"safe": "A profile's grade, below certified: all its cases were judged, and none has a critical finding.",
	"glue": "A capability that the adapter adds. " +
		"The library under test does not have it, so its users do not get it.",
	"native": "A capability of the library itself. The adapter only passes it through.",
	"flaky":  "A mark in a baseline: the cases of that line may pass or fail.",
	"custom": "The profile of your own features, which --features names. It never counts toward a certificate.",
	"control": "A run with no fault. If it fails, a failure under a fault would prove nothing, " +
		"so those cases are inconclusive.",
	"problem": "A reason for the gate to fail that belongs to no case, such as a stale line in the baseline. " +
		"junit.xml lists each as a failed test called gate/problem-N.",

	"anthropic":        "A dialect: Anthropic's Messages API.",
	"openai-chat":      "A dialect: OpenAI's Chat Completions API, which many other providers and gateways speak too.",
	"openai-responses": "A dialect: OpenAI's Responses API.",
	"gemini":           "A dialect: Google's Gemini API.",
	"bedrock":          "A dialect: Amazon Bedrock's Converse API.",
}

func define(word string) string { return paragraphs(word + "\n" + glossary[word]) }

func glossaryTopics() (topics []topic) {
	for _, word := range slices.Sorted(maps.Keys(glossary)) {
		ids := []string{word, strings.ReplaceAll(word, "_", " ")}
		topics = append(topics, topic{ids, func() string { return define(word) }})
	}
	return topics
}
