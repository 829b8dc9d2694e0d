package browsertest

import (
	"strings"

	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/reports/internal/sample"
)

const (
	twice   = "fallback/after-call/anthropic"
	refused = "replay/ids/anthropic"
	squeeze = "valve/squeeze/anthropic"
)

// flawed is an invented run with findings of every severity, and cases that were not judged.
func flawed() *reports.Report {
	r := sample.Full()
	r.Cases = []reports.Case{
		failed("valve/early/gemini", finding("early-break", reports.Minor, "VALVE-10")),
		failed("valve/early/anthropic", finding("early-break", reports.Minor, "VALVE-10")),
		failed("valve/early/openai-chat", finding("early-break", reports.Minor, "VALVE-10")),
		squeezed(), refusedRequest(), ranTwice("gemini"), ranTwice("anthropic"),
		newCase("valve/trigger/anthropic", reports.Pass, ""),
		newCase("core/answer/openai-responses", reports.Pass, ""),
		newCase("recovery/stall/anthropic", reports.Inconclusive, "The stream never stalled."),
		newCase("resume/kill/anthropic", reports.Unsupported, "the subject does not declare resume"),
	}
	r.Cases[7].Requirements = []string{"VALVE-1"}
	r.Cases[8].NotJudged = []string{"unseen-kind"}
	r.Certify()
	return r
}

func newCase(id string, verdict reports.Verdict, message string) reports.Case {
	parts := strings.Split(id, "/")
	return reports.Case{
		ID: id, Profile: parts[0], Dialect: parts[2], Verdict: verdict, Message: message,
		Rerun: []string{"turndrill", "certify", "--run", id, "--", "node", "my adapter.mjs"},
	}
}

func failed(id string, findings ...reports.Finding) reports.Case {
	c := newCase(id, reports.Fail, findings[0].Harm)
	c.Findings = findings
	return c
}

func finding(kind string, severity reports.Severity, requirement string) reports.Finding {
	return reports.Finding{
		Kind: kind, Severity: severity, Requirement: requirement,
		Title: "Title of " + kind, Harm: "Harm of " + kind + ".",
	}
}

func ranTwice(dialect string) reports.Case {
	cause := finding("tool-ran-twice", reports.Critical, "FALLBACK-7")
	other, consequence := finding("slow-retry", reports.Minor, "CORE-2"), finding("extra-text", reports.Major, "CORE-6")
	cause.Entry, other.Entry, consequence.Entry = 4, 2, 5
	consequence.FollowsFrom, consequence.Diff = cause.Kind, "messages[2] (-expected +observed):\n- right\n+ wrong"
	c := failed("fallback/after-call/"+dialect, cause, other, consequence)
	c.Scenario = []string{"Given a primary and a fallback", "When the user gives a task", "Then the tool runs once"}
	c.Timeline = []reports.Entry{
		{Lane: reports.LaneUser, Text: `prompt 1: "` + strings.Repeat("check the tides ", 6) + `"`},
		{Lane: reports.LaneProvider, Actor: "primary", Request: 1, Text: "request 1: 200"},
		{Lane: reports.LaneFault, Actor: "primary", Request: 1, Text: "reset"},
		{Lane: reports.LaneTool, Text: "lookup", Here: true},
		{Lane: reports.LaneProvider, Actor: "fallback", Request: 2, Text: "request 2: 200"},
	}
	c.Traffic = []reports.Traffic{{
		Number: 1, Provider: "primary", Request: "POST /v1/messages\n\n{}", Status: 200,
		Frames: []string{"data: one\n\n", "data: two\n\n", "data: <garbled>\n\n"}, Fault: "garbled", FramesBeforeFault: 2,
	}}
	c.Stderr, c.SharedStderr = "its own line\n", "a warning about some other case\n"
	return c
}

func refusedRequest() reports.Case {
	c := failed(refused, finding("bad-id", reports.Major, "CORE-6"))
	body := `{"messages":[` + strings.Repeat(`{"role":"user","content":"横浜"},`, 60) +
		`{"role":"assistant","content":[{"type":"tool_use","id":"a.b"}]}]}`
	c.Traffic = []reports.Traffic{{
		Number: 31, Provider: "fallback", Request: "POST /v1/messages\nAccept: */*\r\n\n" + body, Status: 400, Refused: true,
		Frames: []string{`{"error":{"message":"messages.60.content.0.tool_use.id: String should match pattern"}}`},
	}}
	return c
}

func squeezed() reports.Case {
	c := failed(squeeze, finding("late-break", reports.Major, "VALVE-1"))
	c.Readings = []reports.Reading{
		{Request: 1, Sent: 600, Reported: 35_000},
		{Request: 2, Sent: 1_400, Reported: 60_300, Break: true},
		{Request: 4, Sent: 740, Reported: 90_000},
	}
	for i := range c.Readings {
		c.Readings[i].Trigger, c.Readings[i].Window = 50_000, 1_000_000
	}
	return c
}
