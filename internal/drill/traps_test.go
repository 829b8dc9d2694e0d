package drill

import (
	"errors"
	"os"
	"strings"
	"testing"
)

// Each of these passes, panics or does harm when testscript is left to itself.
func TestLintRefusesTestscriptsTraps(t *testing.T) {
	for text, want := range map[string]string{
		"# only a comment\n":                   "asserts nothing",
		"stop\n" + ending:                      ":1: testscript's stop is not available",
		"skip\n" + ending:                      ":1: testscript's skip is not available",
		ending + "! exec missing-program\n":    `:3: a drill takes no "!"`,
		"prompt\n! expect the prompt fails\n":  `:2: a drill takes no "!"`,
		ending + "exec sh -c 'sleep 60 &'\n":   ":3: testscript's exec is not available",
		ending + "[short] prompt\n":            `:3: a drill takes no condition such as "[short]"`,
		ending + "[windows] expect a miracle":  ":3: a drill takes no condition",
		ending + "-- ../x --\nescaped\n":       `:3: the archive entry "../x" is outside the work folder`,
		ending + "-- /tmp/x --\n":              `the archive entry "/tmp/x" is outside the work folder`,
		ending + `-- ..\x --` + "\n":           "outside the work folder",
		ending + "-- $WORK/../../x --\n":       "outside the work folder",
		ending + "-- part two --\n" + ending:   `:3: a drill takes no archive entries but those that a model or request line reads, and nothing below "-- part two --" would run`,
		"prompt steps=$STEPS\n" + ending:       `"$STEPS" is not a whole number`,
		"prompt\n# expect the prompt fails\n":  "asserts nothing",
		"prompt # expect the prompt completes": "asserts nothing",
	} {
		wantRefused(t, text, want)
	}
}

// Should a trap get past the lint, the count of lines that ran still catches it.
func TestEngineTrustsOnlyLinesThatRan(t *testing.T) {
	lines := mustParse(t, ending).lines
	first, second := render(lines[:1]), render(lines[1:])
	for name, script := range map[string]string{
		"comment only":    "# nothing\n",
		"early stop":      first + "stop\n" + second,
		"late skip":       first + second + "skip\n",
		"missing program": first + "! exec turndrill-no-such-program\n",
		"false condition": first + "[plan9] " + second,
		"negation":        first + "! " + second,
		"out of order":    second + first,
		"repeated":        first + second + second,
	} {
		if err := runScript(script, lines, func(line) error { return nil }); err == nil {
			t.Errorf("%s passed", name)
		}
	}
	if err := runEngine(nil, func(line) error { return nil }); err == nil {
		t.Error("no lines passed")
	}
}

func TestEngineRunsEachLineAndLeavesNoFile(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("GOTMPDIR", temp)
	// testscript has a kill of its own, and would expand $HOME and end a word at the quote.
	lines := mustParse(t, "set effort=it's$HOME\nkill\n"+ending).lines
	stopped := errors.New("stopped")
	for stopAt, want := range map[string]string{"": "set kill prompt expect", "kill": "set kill"} {
		var ran []string
		err := runEngine(lines, func(l line) error {
			if ran = append(ran, l.words[0]); l.words[0] == stopAt {
				return stopped
			}
			return nil
		})
		if got := strings.Join(ran, " "); got != want || errors.Is(err, stopped) != (stopAt != "") || (stopAt == "" && err != nil) {
			t.Errorf("ran %s, with %v", got, err)
		}
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
