// Package sample makes invented reports for the tests of every format.
package sample

import (
	"fmt"
	"reflect"
	"time"

	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Hostile holds everything that some format would obey if it were not kept as text.
const Hostile = "</script><script>window.injected=1</script><img src=x onerror=window.injected=1>]]><!--" +
	"\x1b[2J\x1b]0;title\a\x00\u009b\u202e\u2028\uffff\xff|a\\|`b` [c](http://example.invalid) @d 100%0A '\"$(e)" +
	"\r::error::f\n  ::add-mask::g\n##[error]h ##vso[task.complete]\n"

// Full returns a run with every verdict, which uses every field of a case.
func Full() *reports.Report {
	r := &reports.Report{
		Format: reports.Format, Command: "certify", Seed: 1, DurationMS: 4210,
		Started: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC),
		Suite:   reports.Suite{Version: "0.1.0", Digest: "5f1c09be77d2a4e86b3310c4d9a07e52"},
		Subject: reports.Subject{Command: []string{"node", "adapter.mjs"}, Declaration: protocol.Declaration{
			ProtocolVersion: 1, Name: "sample-agent", Version: "2.3.0",
			Libraries: map[string]string{"sample-core": "2.3.0", "sample-providers": "1.9.4"},
			Dialects:  []protocol.Dialect{"anthropic", "openai-chat"},
			Capabilities: map[protocol.Capability]protocol.Support{
				protocol.CanRetry: protocol.Native, protocol.CanStream: protocol.Native,
				protocol.CanCompact: protocol.Native, protocol.CanFallback: protocol.Glue,
			},
			Policy: protocol.Policy{NextPrompt: protocol.StayOnFallback, Summarizes: true},
		}},
		Notes: []string{"These results are invented."},
	}
	add := func(profile, name, dialect string, verdict reports.Verdict, message string) *reports.Case {
		r.Cases = append(r.Cases, reports.Case{
			ID: profile + "/" + name + "/" + dialect, Profile: profile, Dialect: dialect, Verdict: verdict, Message: message, DurationMS: 31,
		})
		return &r.Cases[len(r.Cases)-1]
	}
	r.Cases = append(r.Cases, CutArguments(), overflow())
	add("core", "cut-arguments", "openai-chat", reports.Pass, "")
	add("fallback", "refused", "anthropic", reports.Pass, "").Needs = []protocol.Capability{protocol.CanFallback}
	add("fallback", "refused", "openai-chat", reports.Pass, "")
	add("fallback", "refused", "gemini", reports.Unsupported, "the subject does not speak gemini").Exempt = true
	add("recovery", "stall", "anthropic", reports.Inconclusive, "the stream never stalled")
	add("recovery", "cancel", "anthropic", reports.Error, "the adapter exited with status 3")
	add("recovery", "retry-after", "openai-chat", reports.KnownFailing, "the retry came 900 ms early").Excused = reports.Fail
	add("valve", "break", "anthropic", reports.Unsupported, "needs the capability valve")
	add("team", "greeting", "anthropic", reports.Pass, "").Custom = true
	r.Certify()
	return r
}

// CutArguments is a failure with a harm, a timeline and a rerun command.
func CutArguments() reports.Case {
	const harm = `lookup ran with {"topic":"al"}, but the provider never finished that call.`
	return reports.Case{
		ID: "core/cut-arguments/anthropic", Profile: "core", Dialect: "anthropic", Requirements: []string{"CORE-4", "CORE-5"},
		Verdict: reports.Fail, Message: harm, Findings: []reports.Finding{{
			Kind: "unfinished-call-ran", Severity: reports.Critical, Title: "A tool call that was never finished ran",
			Requirement: "CORE-5", Harm: harm,
		}},
		Title: "A tool call whose arguments were cut off never runs", Source: "features/core/cut.feature", Line: 7, DurationMS: 31,
		Scenario: []string{"Given the stream ends inside a tool call's arguments", `When the user asks "find alpha"`, "Then no tool runs"},
		Timeline: []reports.Entry{
			{AtMS: 0, Lane: reports.LaneUser, Text: `prompt "find alpha"`},
			{AtMS: 9, Lane: reports.LaneProvider, Actor: "primary", Text: "request 1: 200, 3 of 7 frames"},
			{AtMS: 11, Lane: reports.LaneFault, Actor: "primary", Text: "stream ended cleanly inside the arguments"},
			{AtMS: 14, Lane: reports.LaneTool, Text: `lookup {"topic":"al"}`, Here: true},
			{AtMS: 31, Lane: reports.LaneSubject, Text: "completed"},
		},
		Rerun: []string{"turndrill", "certify", "--run", "core/cut-arguments/anthropic", "--", "node", "adapter.mjs"},
		Traffic: []reports.Traffic{{
			Provider: "primary", Request: "POST /v1/messages HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n{}", Status: 200,
			Frames: []string{"event: ping\r\ndata: {}\r\n\r\n"},
		}},
	}
}

func overflow() reports.Case {
	c := CutArguments()
	c.ID, c.Profile, c.Title = "context/long-task/anthropic", "context", "A task that outgrows the window finishes"
	c.Requirements, c.Message = []string{"CONTEXT-2"}, "The instruction is missing after compaction."
	c.Findings = []reports.Finding{
		{
			Kind: "instruction-lost", Severity: reports.Major, Title: "Compaction loses the user's instruction",
			Requirement: "CONTEXT-2", Harm: c.Message,
			Diff: "\u00a0\u00a0[]string{\n-\u00a0\t\"find alpha\",\n+ \t\"summary\",\n  }\n",
		},
		{
			Kind: "needless-request", Severity: reports.Minor, Title: "A request is sent for nothing",
			Requirement: "CONTEXT-1", Harm: "The model was asked twice.", FollowsFrom: "instruction-lost",
		},
	}
	c.Timeline = append(c.Timeline, reports.Entry{AtMS: 1040, Lane: reports.LaneProvider, Actor: "fallback", Text: "request 2: 200"})
	c.Repeats, c.Stderr = &reports.Repeats{Runs: 5, Failed: 2}, "compacting 14 messages\ndone\n"
	for i, tokens := range []int{35_000, 60_000, 90_000, 22_000, 51_000, 84_000, 19_000} {
		c.Readings = append(c.Readings, reports.Reading{Tokens: tokens, Trigger: 80_000, Window: 128_000, Break: i == 2 || i == 5})
	}
	return c
}

// Poisoned returns Full with Hostile before every text that a subject or a user can choose.
func Poisoned() *reports.Report {
	r := Full()
	r.Problems = []string{""}
	r.Subject.Libraries[Hostile] = Hostile
	r.Subject.Capabilities[Hostile] = protocol.Glue
	r.Subject.Policy.NoFallbackOn = []protocol.ErrorClass{""}
	r.Cases[0].Custom = true
	poison(reflect.ValueOf(r).Elem())
	r.Command = "certify"
	r.Certify()
	return r
}

// poison walks the model, so that a field added later is tested too.
func poison(v reflect.Value) {
	switch {
	case v.Type() == reflect.TypeFor[reports.Severity]():
	case !v.CanSet(), v.Type() == reflect.TypeFor[reports.Verdict](), v.Type() == reflect.TypeFor[reports.Lane]():
	case v.Kind() == reflect.String:
		v.SetString(Hostile + v.String())
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			poison(v.Index(i))
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			poison(v.Field(i))
		}
	}
}

// Large returns a run of n cases with timelines, of which every tenth fails.
func Large(n int) *reports.Report {
	r := Full()
	r.Cases = nil
	for i := range n {
		c := CutArguments()
		c.ID, c.Traffic = fmt.Sprintf("core/case-%05d/anthropic", i), nil
		if i%10 != 0 {
			c.Verdict, c.Message, c.Findings = reports.Pass, "", nil
		}
		r.Cases = append(r.Cases, c)
	}
	r.Certify()
	return r
}
