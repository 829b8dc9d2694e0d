package drill

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const ending = "prompt\nexpect the prompt completes\n"

func mustParse(t *testing.T, text string) Drill {
	t.Helper()
	d, err := Parse("dir/my drill.txtar", text)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func wantRefused(t *testing.T, text, want string) {
	t.Helper()
	if _, err := Parse("d.txtar", text); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%q gave %v; want %s", clipped(text), err, want)
	}
}

func TestLintRefusesWhatWouldNotHappen(t *testing.T) {
	for text, want := range map[string]string{
		"arm retry_after@text wait=5000\n":               ":1: the wait would not be sent on anthropic",
		"script parallel=2\n":                            ":1: this script shapes tool calls, and no prompt with steps",
		"script quiet\nprompt\nscript\nprompt steps=1\n": ":3: script: this replaces the script of line 1",
		"script chunks=3\nswitch B\nscript\n":            ":3: script: this replaces the script of line 1",
		"then reset\n":                                   "none is armed",
		"arm overloaded:always\nthen reset\n":            ":2: then: this would never strike",
		"arm reset body=x\n":                             "reset has its own body",
		"arm reset:5m\n":                                 "at most 60s",

		"dialect gemini\nproviders primary fallback\narm retry_after@text on=fallback wait=5\n": ":3: the wait would not",
	} {
		wantRefused(t, text+ending, want)
	}
	mustParse(t, "arm retry_after@text wait=5000\ndialect gemini\n"+ending)
	mustParse(t, "script parallel=2\nprompt\nprompt steps=1\n"+ending)
}

func TestQuotedValuesKeepTheirSpaces(t *testing.T) {
	for raw, want := range map[string][]string{
		`arm http_502 body='{"a": "it's #1"}' on=all # why`: {"arm", "http_502", `body={"a": "it's #1"}`, "on=all"},
		`expect the error says “try  later”.`:               {"expect", "the", "error", "says", "try  later"},
		"'arm' \"reset\"\u00a0step=2#x":                     {"arm", "reset", "step=2"},
	} {
		got, _ := splitWords(raw)
		again, _ := splitWords(spell(got))
		if !cmp.Equal(got, want) || !cmp.Equal(again, want) {
			t.Errorf("%s gave %q, and then %q", raw, got, again)
		}
	}
}

func TestLintNamesTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"\n# remark\npromt":          `d.txtar:3: unknown command "promt"; the nearest is "prompt"`,
		"arm overloded":              `:1: arm: unknown fault "overloded"; the nearest is "overloaded"`,
		"arm":                        "a fault must follow",
		"arm context_squeeze":        "armed by a squeeze line",
		"arm reset stp=2":            `unknown option "stp"; the nearest is "step"`,
		"arm reset step=0":           `"0" is not a whole number from 1`,
		"arm reset step = 2":         "step needs a value",
		"arm reset step=1 from=2":    "not both",
		"arm reset step=1 step=2":    "given twice",
		"arm reset summary=no":       "takes no value",
		"arm reset wait=100":         "no wait to set",
		"arm retry_after wait=60000": "from 1 to 10000",
		"arm reset on=falback":       `the nearest is "fallback"`,
		"arm reset on=fallback":      "the chain has no fallback",
		"providers primary fallback=same\narm reset on=fallback": ":2: arm: the fallback is the primary's backend",
		"providers primary third":                                `provider 2 is called "fallback"`,
		"providers primary=gemini":                               "a dialect line",
		"providers primary fallback=gemni":                       `the nearest is "gemini"`,
		"providers primary fallback third fourth fifth":          "at most 4",
		"providers primary\nproviders primary":                   "line 1 has given the chain",
		"window 20k":                                             `"20k" is not a whole number`,
		"window 20,00":                                           "not a whole number",
		"window fallback=8000":                                   "the chain has no fallback",
		"squeeze -5":                                             "not a whole number",
		"squeeze\nsqueeze off":                                   "one squeeze line",
		"needs valv":                                             `the nearest is "valve"`,
		"needs":                                                  "at least one argument",
		"dialect openai":                                         `the nearest is "openai-chat"`,
		"requirement FALLBACK7":                                  `the nearest is "FALLBACK-7"`,
		"requirement FALLBACK-77":                                `the nearest is "FALLBACK-7"`,
		"prompt 3":                                               "a number needs a name before it",
		"set atempts=1":                                          `the nearest is "attempts"`,
		"set idle=long":                                          `the nearest is "short"`,
		"script readings=35,000,60,000":                          "write thousands as 35000",
		"script readings=1000,,2000":                             "not a whole number",
		"script reasoning=singed":                                `the nearest is "signed"`,
		"script quiet\nscript cached":                            ":2: script: this replaces the script of line 1",
		"prompt\nwindow 9000":                                    ":2: window must come before line 1",
		"prompt again":                                           "no earlier task",
		"prompt\nprompt again steps=2":                           "give one of",
		"cancel":                                                 "a moment must follow",
		"kill lunch":                                             `unknown moment "lunch"`,
		"cancel stream\nwedge":                                   "line 1 has prepared one",
		"switch":                                                 "must follow",
		"switch C":                                               `unknown model "C"`,
		"heal primary":                                           "takes no argument",
		"prompt\nexpect the fallback answer":                     `:2: expect: unknown expectation "the fallback answer"; the nearest is "the {word} answers"`,
		strings.Repeat("heal\n", maxCommands) + "prompt": ":1001: a drill has at most 1000 commands",
	} {
		wantRefused(t, text+"\n"+ending, want)
	}
}

func TestADrillThatWouldTestNothingIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "asserts nothing",
		"expect no general check fails":         "asserts nothing",
		"arm reset\nprompt":                     ":2: the drill asserts nothing",
		"expect no general check fails\nprompt": ":2: the drill asserts nothing",
		ending + "cancel stream":                ":3: this acts during the next prompt, and none follows",
		ending + "kill tool\nkill":              ":3: this acts during",
		ending + "script tool_errors":           ":3: this script is for later prompts, and none follows",
		ending + "wedge":                        ":3: this acts during",
		ending + "script readings=50%":          ":3: readings, compact_at and mistake are for the next prompt",
		ending + "prompt":                       ":3: the drill asserts nothing about its last prompt",
	} {
		wantRefused(t, text, want)
	}
}

func TestOptionsReachTheRig(t *testing.T) {
	var setup rig.Setup
	err := setOptions(&setup).read(strings.Fields(
		"attempts=3 backoff=1,500 continuations=2 idle=short tools=short saved effort=low summary=detailed options=provider options=session reasoning_content"))
	if diff := cmp.Diff(rig.Setup{
		MaxAttempts: 3, BackoffMS: 1500, MaxContinuations: 2, ShortIdle: true, ShortTools: true, Saved: true,
		Reasoning: protocol.Reasoning{Effort: "low", Summary: "detailed"}, ProviderOptions: true, SessionOptions: true, ReasoningContent: true,
	}, setup); diff != "" || err != nil {
		t.Error(err, diff)
	}
	var script rig.Script
	var readings []reading
	err = scriptOptions(&script, &readings).read(strings.Fields(
		"parallel=2 interleave no_arguments tool_errors quiet result_tokens=800 chunks=3 reasoning=signed ids=long cached forgetful readings=35_000,130% compact_at=2,3"))
	if diff := cmp.Diff(rig.Script{
		Parallel: 2, Interleave: true, NoArguments: true, ToolErrors: true, Quiet: true, ResultTokens: 800, AnswerChunks: 3,
		Reasoning: rig.Signed, CallIDs: rig.LongIDs, Cached: true, Forgetful: true, CompactAt: []int{2, 3},
	}, script); diff != "" || err != nil {
		t.Fatal(err, diff)
	}
	if !slices.Equal(readings, []reading{{35_000, false}, {130, true}}) {
		t.Errorf("the readings are %v", readings)
	}
}

func TestEveryFaultCanBeArmedAsItPrints(t *testing.T) {
	for _, fault := range chaos.Catalogue() {
		arming := chaos.Arming{Fault: fault, At: fault.Default, Times: 2}
		if d := mustParse(t, "arm "+arming.String()+"\n"+ending); !strings.HasPrefix(d.armings[0], arming.String()+" on the primary") {
			t.Errorf("%s was armed as %s", arming, d.armings[0])
		}
	}
}

func TestSpecDescribesTheFile(t *testing.T) {
	d := mustParse(t, "#\n## The title\n# More.\nrequirement fallback-7, TEAM-1\n\tprompt   steps=1 # why\nexpect 'the prompt completes.'\n")
	c := d.Spec(protocol.Gemini, chaos.Armed{}).Case
	got := strings.Join([]string{c.ID, c.Title, c.Source, strings.Join(c.Requirements, "+"), c.Scenario[1], c.Scenario[2]}, "|")
	if want := "drill/my-drill/gemini|The title|dir/my drill.txtar|FALLBACK-7+TEAM-1|prompt steps=1|expect 'the prompt completes.'"; got != want || !c.Custom {
		t.Errorf("got %s", got)
	}
}

func TestDefaultDialect(t *testing.T) {
	declared := protocol.Declaration{
		Dialects: []protocol.Dialect{protocol.Gemini, protocol.OpenAIChat, protocol.OpenAIResponses},
	}
	for _, c := range []struct {
		text, fault string
		want        protocol.Dialect
	}{
		{"", "", protocol.Gemini},
		{"dialect anthropic openai-responses openai-chat", "", protocol.OpenAIResponses},
		{"dialect anthropic", "", protocol.Anthropic},
		{"arm stall_keepalive", "", protocol.OpenAIChat},
		{"providers primary fallback\narm error_bare on=fallback", "", protocol.OpenAIResponses},
		{"script compact_at=1", "", protocol.OpenAIResponses},
		{"", "response_failed", protocol.OpenAIResponses},
	} {
		armed, _ := chaos.Arm([]string{c.fault}, 0, os.Getenv)
		if got := mustParse(t, c.text+"\n"+ending).DefaultDialect(declared, armed); got != c.want {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}

// testscript itself stops at a byte-order mark, and keeps the CRs of an archive.
func TestFilesAsEditorsSaveThem(t *testing.T) {
	const clean = "# Größe\narm reset step=2\n" + ending
	utf16 := []byte{0xFF, 0xFE}
	for _, r := range strings.ReplaceAll(clean, "\n", "\r\n") {
		utf16 = append(utf16, byte(r), byte(r>>8))
	}
	for name, saved := range map[string]string{
		"bom":        "\uFEFF" + clean,
		"crlf":       strings.ReplaceAll(clean, "\n", "\r\n"),
		"utf-16":     string(utf16),
		"no newline": strings.TrimSpace(clean),
		"pasted":     strings.NewReplacer(" ", "\u00a0", "\n", " \n\t").Replace(clean),
	} {
		file := filepath.Join(t.TempDir(), "my drill.txtar")
		if err := os.WriteFile(file, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		d, err := Find(file, nil)
		if err != nil || d.Title != "Größe" || render(d.lines) != render(mustParse(t, clean).lines) {
			t.Errorf("%s: %v, %q, %s", name, err, d.Title, render(d.lines))
		}
	}
}

func FuzzParse(f *testing.F) {
	drills, err := Builtin()
	if err != nil {
		f.Fatal(err)
	}
	for _, d := range drills {
		f.Add(d.Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// Whatever the lint accepts, testscript must read in the same way.
		if d, err := Parse("d", text); err == nil {
			if err := runEngine(d.lines, func(line) error { return nil }); err != nil {
				t.Error(err)
			}
		}
	})
}
