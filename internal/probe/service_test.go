package probe

import (
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/turndrill/turndrill/chaos/script"
	"github.com/turndrill/turndrill/reports"
)

func scriptOf(t *testing.T, text string) *script.Script {
	t.Helper()
	s, err := script.Read("script", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func clerkOptions(t *testing.T, faults, traits string) Options {
	t.Helper()
	options := optionsFor(t, faults, append(strings.Fields(traits), "clerk", "silent")...)
	options.Script = scriptOf(t, clerkScript)
	options.Env, options.EffectsFile = []string{"LEDGER={{dir}}/ledger"}, "{{dir}}/ledger"
	options.Request, _ = ParseRequest("POST /jobs", "{{job}}", nil)
	return options
}

func TestSoundServicePassesEveryFaultAndFrame(t *testing.T) {
	t.Parallel()
	options, starts := clerkOptions(t, "", ""), filepath.Join(t.TempDir(), "starts")
	options.Command = append(options.Command, "starts="+starts)
	options.Sweep, options.Redeliver, options.Jobs = true, true, 16
	report := probe(t, options)
	for _, c := range report.Cases {
		if c.Verdict != reports.Unsupported {
			expect(t, report, nameOf(c), reports.Pass, "")
		}
	}
	for _, name := range []string{"redelivered", "early_end/request-2", "early_end@frame:2/request-3",
		"quota:always/request-1"} {
		expect(t, report, name, reports.Pass, "1 calls ask, 2 answers a tool, 3 calls refund, 4 gives the answer")
	}
	started, _ := os.ReadFile(starts)
	pids := strings.Fields(string(started))
	if len(pids) > len(report.Cases)/4 || report.ExitCode() != 0 {
		t.Errorf("exit code %d, and the service was started as %q", report.ExitCode(), pids)
	}
	for _, pid := range pids {
		if _, err := os.Stat("/proc/" + pid); err == nil {
			t.Errorf("process %s is still running", pid)
		}
	}
}

func TestServiceVerdicts(t *testing.T) {
	t.Parallel()
	const pass, fail = reports.Pass, reports.Fail
	onWire := func(o *Options) { o.EffectsFile = "" }
	redeliver := func(o *Options) { o.Redeliver = true }
	asCommand := func(o *Options) { o.Redeliver, o.Request, o.Env = true, nil, append(o.Env, "JOB={{job}}") }
	for _, test := range []struct {
		name, traits string
		change       func(*Options)
		verdict      reports.Verdict
		text         string
	}{
		{"early_end@last-value/request-3", "trusts", nil, fail, "tool-ran-on-cut-arguments CORE-5 refund ran with"},
		{"early_end@last-value/request-3", "trusts", onWire, fail, `refund ran with {"order":"A-17","cents":12}`},
		{"output_limit@last-value/request-4", "trusts", nil, fail, "cut-answer-passed-off"},
		{"early_end/request-2", "expert=trusts", nil, fail, "cut-answer-relayed"},
		{"output_limit/request-2", "expert=trusts", nil, fail, "cut-answer-relayed"},
		{"empty_answer/request-2", "expert=trusts", nil, fail, "an empty result"},
		{"early_end/request-2", "expert=gives-up", nil, pass, ""},
		{"auth_401/request-1", "exits-0", nil, fail, "error-passed-off"},
		{"auth_401/request-5", "titles", func(o *Options) { o.Quiet = time.Second / 2 }, pass, "5 comes after the response"},
		{"auth_401", "dies", nil, fail, "process-crashed"},
		{"auth_echo", "leaks", nil, fail, "shows in the service's log"},
		{"auth_401", "pays-again", redeliver, fail,
			"tool-ran-twice CORE-3 refund acted twice when its job was delivered again"},
		{"auth_401", "", redeliver, pass, ""},
		{"auth_401", "", func(o *Options) { onWire(o); redeliver(o) }, fail, "show that with --effects"},
		{"auth_401", "pays-again", nil, pass, "--redeliver tries that"},
		{"redelivered", "pays-again", redeliver, fail, "tool-ran-twice"},
		{"redelivered", "pays-again once", asCommand, fail, "tool-ran-twice"},
		{"redelivered", "once", asCommand, pass, ""},
	} {
		t.Run(test.name+" "+test.traits, func(t *testing.T) {
			t.Parallel()
			fault, _, _ := strings.Cut(test.name, "/")
			options := clerkOptions(t, strings.TrimPrefix(fault, redelivered), test.traits)
			if options.Jobs = 1; fault == redelivered {
				options.Only = redelivered
			}
			if test.change != nil {
				test.change(&options)
			}
			report := probe(t, options)
			expect(t, report, "control", pass, "")
			expect(t, report, test.name, test.verdict, test.text)
		})
	}
}

func TestACircuitBreakerDoesNotReachTheNextCase(t *testing.T) {
	t.Parallel()
	options := clerkOptions(t, "auth_401", "breaker")
	options.Jobs = 1
	if report := probe(t, options); report.ExitCode() != 0 || len(report.Cases) != 5 {
		t.Errorf("got %+v", report.Cases)
	}
}

func TestClientAndEffectsCommands(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip(err)
	}
	t.Parallel()
	options := clerkOptions(t, "", "pays-again")
	options.Request, options.Client = nil, "curl -sf -d {{job}} http://127.0.0.1:{{port}}/"
	options.EffectsFile, options.EffectsCommand = "", `touch "$LEDGER"; sort -r "$LEDGER"`
	options.Redeliver, options.Only = true, redelivered
	expect(t, probe(t, options), redelivered, reports.Fail, "tool-ran-twice")

	options.EffectsCommand = "echo broken >&2; exit 3"
	if _, err := Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), "exit status 3") {
		t.Errorf("a failing command gave %v", err)
	}
}

func TestServiceControlThatFallsShort(t *testing.T) {
	t.Parallel()
	for text, change := range map[string]func(*Options){
		"give each job an id of its own": func(o *Options) {
			o.Request, _ = ParseRequest("POST /jobs", "always-the-same", nil)
		},
		"none names a tool": func(o *Options) { o.EffectsFile = "{{dir}}/another" },
		"no rule of the script matches": func(o *Options) {
			o.Script = scriptOf(t, strings.Replace(clerkScript, "- reply", "- when: {step: 9}\n    reply", 1))
		},
		`nearest tool on offer is "ask"`: func(o *Options) {
			o.Script = scriptOf(t, strings.ReplaceAll(clerkScript, "ask", "aks"))
		},
	} {
		options := clerkOptions(t, "early_end", "")
		change(&options)
		report := probe(t, options)
		if expect(t, report, "control", reports.Inconclusive, text); report.ExitCode() == 0 {
			t.Errorf("%s: the gate passed", text)
		}
	}
}

func TestServiceThatDoesNotComeUp(t *testing.T) {
	t.Parallel()
	other := httptest.NewServer(nil)
	defer other.Close()
	for text, change := range map[string]func(*Options){
		"usage: ask":     func(o *Options) { o.Command = append(o.Command, "usage") },
		"did not listen": func(o *Options) { o.Command, o.Timeout = append(o.Command, "hangs"), 100*time.Millisecond },
		"already":        func(o *Options) { o.Port = other.Listener.Addr().(*net.TCPAddr).Port },
	} {
		options := clerkOptions(t, "early_end", "")
		change(&options)
		if _, err := Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("want %q, got %v", text, err)
		}
	}
}

func TestAScriptsOwnFaultsAreACaseAndNoPartOfTheControl(t *testing.T) {
	t.Parallel()
	options := clerkOptions(t, "", "trusts")
	options.Only = scriptFaults
	options.Script = scriptOf(t, clerkScript+"incident: [overloaded, {name: early_end, at: last-value, when: "+
		"{after_tool: ask}}]\n")
	report := probe(t, options)
	expect(t, report, "control", reports.Pass, "")
	expect(t, report, scriptFaults, reports.Fail, "tool-ran-on-cut-arguments")

	options.Script = scriptOf(t, clerkScript+"incident: [overloaded, {name: early_end, when: {after_tool: absent}}]\n")
	expect(t, probe(t, options), scriptFaults, reports.Inconclusive, "never struck")
}

func TestAChosenFaultLeavesOutNothingElseThatWasAskedFor(t *testing.T) {
	t.Parallel()
	options := clerkOptions(t, "server_error", "pays-again")
	options.Redeliver, options.On = true, 1
	options.Script = scriptOf(t, strings.Replace(clerkScript, "rules:",
		"rules:\n  - {when: {after_tool: mistyped}, fault: reset}", 1))
	report := probe(t, options)
	expect(t, report, redelivered, reports.Fail, "tool-ran-twice")
	expect(t, report, scriptFaults, reports.Inconclusive, "")
}

func TestARetryDoesNotUseUpARule(t *testing.T) {
	t.Parallel()
	options := optionsFor(t, "server_error")
	options.Script = scriptOf(t, "rules: [{times: 1, reply: Hello from the harbour}]")
	expect(t, probe(t, options), "server_error", reports.Pass, "")
}

func TestSubjectsThatAreRefused(t *testing.T) {
	request, _ := ParseRequest("get /", "", nil)
	for text, s := range map[string]Subject{
		"NAME=VALUE":    {Env: []string{"URL"}},
		"double braces": {Env: []string{"URL={url}/v1"}},
		"{{url}}":       {Env: []string{"URL={{urll}}"}},
		"real provider": {Env: []string{"KEY={{fallback-key}}"}},
		"outlives":      {Request: request, Env: []string{"JOB={{job}}"}},
		"for a service": {Port: 80},
	} {
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("want %q, got %v", text, err)
		}
	}
	if slices.ContainsFunc([]string{"POST http://example.test/", "POST @example.test/", "/jobs"}, func(line string) bool {
		_, err := ParseRequest(line, "", nil)
		return err == nil
	}) {
		t.Error("a request that is not a method and a path was taken")
	}
}
