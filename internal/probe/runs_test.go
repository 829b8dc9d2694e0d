package probe

import (
	"testing"

	"github.com/turndrill/turndrill/reports"
)

const twoSearches = `
rules:
  - when: {step: 1}
    reply: {call: {name: search, arguments: {query: tides}}}
  - when: {step: 2}
    reply: {call: {name: search, arguments: {query: winds}}}
  - reply: The tide is high at noon today.
`

func TestARepeatedIDNeedsTwoReplies(t *testing.T) {
	t.Parallel()
	expect(t, probe(t, optionsFor(t, "same_reply_id")), "same_reply_id", reports.Unsupported, "fits only one reply")
	report := probe(t, optionsFor(t, "same_reply_id,reused_call_ids", "tools"))
	expect(t, report, "same_reply_id/request-1", reports.Pass, "")
	expect(t, report, "reused_call_ids", reports.Unsupported, "fits only one reply")
}

func TestRunsAreToldApartWhenIDsRepeat(t *testing.T) {
	t.Parallel()
	twice := func(faults string, traits ...string) *reports.Report {
		options := optionsFor(t, faults, append(traits, "tools")...)
		options.Tool, options.ToolArguments, options.Script = "", "", scriptOf(t, twoSearches)
		return probe(t, options)
	}
	sound := twice("same_reply_id,reused_call_ids")
	for _, name := range []string{"same_reply_id/request-1", "same_reply_id/request-2", "reused_call_ids/request-1"} {
		expect(t, sound, name, reports.Pass, "")
	}
	flawed := twice("same_reply_id", "keeps-by-id")
	expect(t, flawed, "control", reports.Pass, "")
	expect(t, flawed, "same_reply_id/request-1", reports.Fail, `call-never-ran CORE-3 The model called search with {"query":"winds"}`)
	expect(t, flawed, "same_reply_id/request-2", reports.Fail, "tool-ran-twice")
}
