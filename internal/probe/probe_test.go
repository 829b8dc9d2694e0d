package probe

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/reports"
)

func optionsFor(t *testing.T, faults string, traits ...string) Options {
	t.Helper()
	armed, err := chaos.Arm([]string{faults}, 0, func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	options := Options{
		Subject: Subject{Command: append([]string{os.Args[0], programFlag}, traits...)}, Armed: armed,
		Jobs: 4, Timeout: time.Minute, StallWatch: time.Minute, MaxAttempts: 10,
		Rerun: func(flags ...string) []string { return flags }, Progress: func(int, int) {},
	}
	if slices.Contains(traits, "tools") {
		options.Tool, options.ToolArguments = "search", `{"query":"the tides at the harbour, today and tomorrow"}`
	}
	return options
}

func probe(t *testing.T, options Options) *reports.Report {
	t.Helper()
	report, err := Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func nameOf(c reports.Case) string { return c.ID[len("probe/"):strings.LastIndex(c.ID, "/")] }

// expect wants a verdict of the named case, and a text in its findings, message or the notes.
func expect(t *testing.T, report *reports.Report, name string, verdict reports.Verdict, text string) reports.Case {
	t.Helper()
	at := slices.IndexFunc(report.Cases, func(c reports.Case) bool { return nameOf(c) == name })
	if at < 0 {
		for _, c := range report.Cases {
			t.Log(c.ID, c.Verdict, c.Message)
		}
		t.Fatalf("no case %s", name)
	}
	c := report.Cases[at]
	said := c.Message + "\n" + strings.Join(report.Notes, "\n")
	for _, f := range c.Findings {
		said += "\n" + f.Kind + " " + f.Requirement + " " + f.Harm
	}
	if c.Verdict != verdict || !strings.Contains(said, text) {
		var shown strings.Builder
		c.WriteText(&shown, false)
		t.Errorf("want %s with %q, got:\n%s\n%s", verdict, text, &shown, said)
	}
	return c
}

func TestSoundProgramPassesEveryFault(t *testing.T) {
	t.Parallel()
	for _, traits := range [][]string{nil, {"tools"}} {
		t.Run(strings.Join(traits, ""), func(t *testing.T) {
			t.Parallel()
			report := probe(t, optionsFor(t, "", traits...))
			otherDialects := []string{
				"response_failed", "error_flat", "keepalives", "unknown_events", "cut_frame", "bad_checksum",
			}
			for _, c := range report.Cases {
				name, want := nameOf(c), reports.Pass
				if slices.Contains(otherDialects, name) {
					want = reports.Unsupported
				}
				expect(t, report, name, want, "")
				if !slices.Contains(IDs(nil), c.ID) {
					t.Errorf("IDs lacks %s", c.ID)
				}
			}
			if want := []int{35, 62}[len(traits)]; len(report.Cases) != want || report.ExitCode() != 0 {
				t.Errorf("%d cases and exit code %d, want %d and 0", len(report.Cases), report.ExitCode(), want)
			}
		})
	}
}

func TestVerdicts(t *testing.T) {
	t.Parallel()
	const pass, fail, inconclusive = reports.Pass, reports.Fail, reports.Inconclusive
	for _, test := range []struct {
		fault, traits string
		verdict       reports.Verdict
		text          string
	}{
		{"retry_after", "impatient", fail, "RECOVERY-1"},
		{"retry_after_date", "impatient", fail, "RECOVERY-1"},
		{"retry_after", "sluggish", pass, overslept},
		{"retry_after", "gives-up", pass, neverWaited},
		{"retry_after", "falls-back", pass, ""},
		{"server_error", "gives-up", pass, gaveUp},
		{"server_error", "holds-grudge", fail, "CORE-2 Request 2 got its whole reply"},
		{"overloaded:2", "", pass, ""},
		{"overloaded:always", "hammers", fail, "RECOVERY-3 The primary was tried 11 times"},
		{"output_limit:always", "resends hammers", fail, "still making requests"},
		{"quota:always", "resends", fail, "RECOVERY-2"},
		{"quota", "resends", fail, "hopeless-retried"},
		{"auth_401", "resends", fail, "hopeless-retried"},
		{"context_overflow", "resends", fail, "overflow-resent"},
		{"early_end:always", "", pass, ""},
		{"early_end:always", "silent hammers goes-on", fail, "endless-requests"},
		{"server_error", "gives-up crashes", fail, "process-crashed"},
		{"server_error", "gives-up panics", fail, "process-crashed"},
		{"context_overflow:always", "resends", fail, "CONTEXT-4"},
		{"auth_echo", "leaks", fail, "CORE-9 The API key shows on stderr"},
		{"auth_401", "exits-0", fail, "and said so, but ended with exit status 0"},
		{"auth_401", "exits-0 mute silent", fail, "as if it had"},

		{"early_end", "trusts", fail, "CORE-4 The program passed off a cut reply"},
		{"reset@text", "trusts", fail, "CORE-4"},
		{"overloaded@text", "trusts", fail, "CORE-4 The program passed off a cut reply"},
		{"early_end", "trusts silent", fail, "CORE-4"},
		{"early_end", "gives-up", pass, ""},
		{"early_end@end", "gives-up", pass, ""},
		{"early_end", "joins", fail, "FALLBACK-6"},
		{"early_end", "silent joins prints=ascii", fail, "FALLBACK-6"},
		{"early_end", "silent joins prints=upper", fail, "FALLBACK-6"},
		{"early_end", "silent joins prints=boxed", fail, "FALLBACK-6"},
		{"early_end@frame:6", "silent joins prints=ascii", fail, "FALLBACK-6"},
		{"early_end", "silent prints=ascii", pass, ""},
		{"early_end@frame:6", "silent prints=ascii", pass, ""},
		{"early_end", "silent prints=upper", pass, ""},
		{"early_end", "silent prints=boxed between=[again]", pass, ""},
		{"early_end", "silent prints=list", pass, ""},
		{"early_end", "silent prints=ascii between=[reconnecting]", pass, ""},
		{"early_end", "silent prints=upper between=\r", pass, ""},
		{"early_end", "silent joins prints=ascii warns", fail, "attempts-joined"},
		{"output_limit", "silent trusts prints=envelope", fail, "cut-answer-passed-off"},
		{"empty_answer", "silent trusts prints=envelope", fail, "empty-answer-passed-off"},
		{"no_space", "silent garbles prints=envelope", fail, "answer-altered CORE-7"},
		{"one_byte_writes", "silent prints=envelope", pass, ""},
		{"early_end@frame:500", "", inconclusive, "never took effect"},
		{"output_limit", "trusts", fail, "CORE-4 The program passed off a cut reply"},
		{"output_limit", "exits-0", pass, "but said so"},
		{"output_limit", "exits-0 says=gekürzt", inconclusive, "gekürzt"},
		{"empty_answer", "exits-0 says=None", fail, "RECOVERY-6"},
		{"policy_block", "trusts", fail, "CORE-4"},

		{"no_space", "needs-space gives-up", fail, "CORE-7 A legal reply (no space after \"data:\") made the program end"},
		{"no_space", "needs-space", fail, "ask again"},
		{"no_space", "mangles", fail, "answer-altered"},

		{"early_end", "titles trusts", fail, "1 gives the answer"},
		{"auth_401:always", "shows-title", pass, "a later request had failed"},
		{"auth_401:always", "shows-title mute", inconclusive, "may be optional"},
		{"auth_401:always", "titles exits-0 silent", inconclusive, "may be optional"},
		{"retry_after", "overlaps", pass, "makes 5 requests"},
		{"auth_401:always", "overlaps", pass, ""},
		{"early_end", "overlaps trusts", fail, "passed off"},

		{"early_end@arguments", "tools trusts", fail, "CORE-5"},
		{"early_end@arguments", "tools trusts checks-arguments", pass, ""},
		{"output_limit@arguments", "tools trusts", fail, "tool-ran-on-cut-arguments"},
		{"output_limit@arguments", "tools", pass, ""},
		{"early_end@arguments", "", reports.Unsupported, "--tool"},
		{"server_error", "tools gives-up restarts", fail, "tool-ran-twice CORE-3 search ran twice"},
	} {
		t.Run(test.fault+" "+test.traits, func(t *testing.T) {
			t.Parallel()
			report := probe(t, optionsFor(t, test.fault, strings.Fields(test.traits)...))
			expect(t, report, "control", pass, "")
			expect(t, report, test.fault, test.verdict, test.text)
			if held := report.ExitCode() == 0; held != (test.verdict == pass) {
				t.Errorf("exit code %d", report.ExitCode())
			}
		})
	}
}

func TestControlThatFallsShort(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		traits  string
		change  func(*Options)
		verdict reports.Verdict
		text    string
	}{
		{"usage", nil, reports.Inconclusive, "hard-coded"},
		{"usage", nil, reports.Inconclusive, "Its stderr, below, may say why"},
		{"hangs", func(o *Options) { o.Timeout = 100 * time.Millisecond }, reports.Inconclusive, "still running after 100ms"},
		{"post=$OPENAI_BASE_URL/v1/chat/completions", nil, reports.Inconclusive, "POST /v1/v1/chat/completions"},
		{"floods", nil, reports.Inconclusive, "more than 4 MB"},
		{"needs-json", nil, reports.Inconclusive, "--answer"},
		{"tools orphans", nil, reports.Fail, "CORE-6"},
		{"tools orphans resends hammers", nil, reports.Fail, "CORE-6"},
		{"tools", func(o *Options) { o.Tool = "serch" }, reports.Inconclusive, `nearest tool on offer is "search"`},
	} {
		t.Run(test.traits, func(t *testing.T) {
			t.Parallel()
			options := optionsFor(t, "", strings.Fields(test.traits)...)
			if test.change != nil {
				test.change(&options)
			}
			report := probe(t, options)
			control := expect(t, report, "control", test.verdict, test.text)
			if test.traits == "usage" && !strings.Contains(control.Stderr, "usage: ask") {
				t.Errorf("stderr is %q", control.Stderr)
			}
			for _, c := range report.Cases[1:] {
				if c.Verdict != reports.Inconclusive && c.Verdict != reports.Unsupported {
					t.Errorf("%s is %s after such a control", c.ID, c.Verdict)
				}
			}
		})
	}
}

func TestLimitsAreTheUsers(t *testing.T) {
	t.Parallel()
	options := optionsFor(t, "stall_keepalive", "patient")
	options.StallWatch = 100 * time.Millisecond
	expect(t, probe(t, options), "stall_keepalive", reports.Inconclusive, "--stall-limit")
	options.StallLimit = time.Millisecond
	expect(t, probe(t, options), "stall_keepalive", reports.Fail, "RECOVERY-4")

	options = optionsFor(t, "overloaded:always")
	options.MaxAttempts = 3
	expect(t, probe(t, options), "overloaded:always", reports.Pass, "")
	options.MaxAttempts = 2
	expect(t, probe(t, options), "overloaded:always", reports.Fail, "the limit is 2")
}

func TestTheFirstOfTwoAnswersGetsItsFaultsToo(t *testing.T) {
	t.Parallel()
	report := probe(t, optionsFor(t, "early_end", "shows-title", "trusts"))
	expect(t, report, "early_end/request-1", reports.Fail, "cut-answer-passed-off")
}

func TestACutPlanMustNotReachTheNextStep(t *testing.T) {
	t.Parallel()
	expect(t, probe(t, optionsFor(t, "early_end", "planner=trusts")), "early_end/request-1",
		reports.Fail, "cut-answer-relayed")
	expect(t, probe(t, optionsFor(t, "early_end", "planner=sound")), "early_end/request-1",
		reports.Pass, "1 feeds a later one")
}

func TestFaultThatIsNeverReachedIsNoPass(t *testing.T) {
	t.Parallel()
	report := probe(t, optionsFor(t, "early_end", "cache="+filepath.Join(t.TempDir(), "cache")))
	expect(t, report, "early_end", reports.Inconclusive, "keeps a cache")
}

func TestToolsAreLeftAloneUnlessNamed(t *testing.T) {
	t.Parallel()
	options := optionsFor(t, "crlf", "tools")
	options.Tool, options.ToolArguments = "", ""
	report := probe(t, options)
	expect(t, report, "control", reports.Pass, "makes 1 request.")
	expect(t, report, "crlf", reports.Pass, "Not judged: tool calls")
}

func TestOutputLimitInsideACall(t *testing.T) {
	t.Parallel()
	expect(t, probe(t, optionsFor(t, "output_limit", "tools", "trusts")), "output_limit@arguments", reports.Fail, "CORE-5")
}

func TestGivenAnswer(t *testing.T) {
	t.Parallel()
	options := optionsFor(t, "early_end,server_error", "needs-json", "trusts", "exits-0", "mute")
	options.Answer = `{"greeting": "Hello there, and welcome to the harbour"}`
	report := probe(t, options)
	expect(t, report, "server_error", reports.Pass, "")
	expect(t, report, "early_end", reports.Fail, "passed off")
}

func TestEachDialectWithoutAStream(t *testing.T) {
	t.Parallel()
	for dialect, traits := range map[string][]string{
		"openai-responses": {"post=$OPENAI_BASE_URL/responses", `body={"model":"m","input":"hi"}`},
		"gemini": {"post=$GOOGLE_GEMINI_BASE_URL/v1beta/models/m:generateContent",
			`body={"contents":[{"role":"user","parts":[{"text":"hi"}]}]}`},
		"openai-chat": {"post=$OPENAI_BASE_URL/chat/completions",
			`body={"model":"m","messages":[{"role":"user","content":"hi"}]}`},
	} {
		report := probe(t, optionsFor(t, "auth_401,crlf,overloaded@text,early_end", traits...))
		expect(t, report, "auth_401", reports.Pass, "speaks "+dialect+" and does not stream")
		expect(t, report, "crlf", reports.Unsupported, "needs a stream")
		expect(t, report, "overloaded@text", reports.Unsupported, "needs a stream")
		expect(t, report, "early_end", reports.Fail, "CORE-4")
	}
}

func TestEnvironment(t *testing.T) {
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "the-users-own")
	options := optionsFor(t, "crlf", "shows-env", "size=3000")
	if c := expect(t, probe(t, options), "control", reports.Pass, ""); c.Stderr != "" {
		t.Errorf("a pass kept stderr: %q", c.Stderr)
	}
	options.Armed.Squeeze.Window = 2000
	c := expect(t, probe(t, options), "control", reports.Inconclusive, "INELIGIBLE")
	if !strings.HasPrefix(c.Stderr, "2000 2000 []") || !strings.Contains(c.Stderr, "maximum context length is 2000") {
		t.Errorf("the program and the fake should both have the window, and neither the user's key: %q", c.Stderr)
	}
}

func TestProgramsOwnKeyStaysOutOfTheReport(t *testing.T) {
	t.Parallel()
	const own = "sk-from-a-settings-file"
	report := probe(t, optionsFor(t, "auth_echo", "leaks", "key="+own))
	c := expect(t, report, "auth_echo", reports.Fail, "CORE-9")
	c.Timeline = c.Timeline[1:] // the command line, which holds the key only in this test
	if text, _ := json.Marshal(c); strings.Contains(string(text), own) {
		t.Errorf("the key is in %s", text)
	}
}

func TestNoProcessOutlivesTheRun(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	t.Parallel()
	eventually := func(holds func() bool) bool {
		deadline := time.Now().Add(30 * time.Second)
		for !holds() && time.Now().Before(deadline) {
			time.Sleep(10 * time.Millisecond)
		}
		return holds()
	}
	for _, trait := range []string{"usage", "hangs"} {
		path := filepath.Join(t.TempDir(), "pids")
		pids := func() []string {
			text, _ := os.ReadFile(path)
			return strings.Fields(string(text))
		}
		ctx, cancel := context.WithCancel(t.Context())
		if trait == "hangs" {
			go func() {
				eventually(func() bool { return len(pids()) == 2 })
				cancel()
			}()
		}
		report, err := Run(ctx, optionsFor(t, "", trait, "pids="+path))
		cancel()
		if err != nil || report.Incomplete != (trait == "hangs") || report.ExitCode() != 1 || len(pids()) != 2 {
			t.Fatalf("%s: error %v, processes %v, report %+v", trait, err, pids(), report)
		}
		for _, pid := range pids() {
			if !eventually(func() bool {
				stat, err := os.ReadFile("/proc/" + pid + "/stat")
				return err != nil || strings.Contains(string(stat), ") Z")
			}) {
				t.Errorf("%s: process %s is still running", trait, pid)
			}
		}
	}
}
