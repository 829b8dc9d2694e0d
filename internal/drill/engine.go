package drill

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// commandPrefix keeps our commands apart from testscript's, whose own kill would otherwise win.
const commandPrefix = "drill-"

// runEngine plays the lines on testscript. It returns nil only if each was performed, in order
// and without error: testscript's own success also covers scripts that did nothing.
func runEngine(lines []line, perform func(line) error) error {
	return runScript(render(lines), lines, perform)
}

func runInTurn(lines []line, perform func(line) error) error {
	for _, l := range lines {
		if err := perform(l); err != nil {
			return err
		}
	}
	return nil
}

// render quotes every argument, so that testscript expands nothing and sees what the lint saw.
func render(lines []line) string {
	var script strings.Builder
	for _, l := range lines {
		script.WriteString(commandPrefix + l.words[0])
		for _, word := range l.words[1:] {
			script.WriteString(" '" + strings.ReplaceAll(word, "'", "''") + "'")
		}
		script.WriteString("\n")
	}
	return script.String()
}

func runScript(script string, lines []line, perform func(line) error) error {
	dir, err := os.MkdirTemp("", "turndrill-drill-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "drill.txtar")
	if err := os.WriteFile(file, []byte(script), 0o600); err != nil {
		return err
	}
	done := 0
	var failure error
	params := testscript.Params{Files: []string{file}, WorkdirRoot: dir,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){}}
	for _, c := range Commands() {
		params.Cmds[commandPrefix+c.Name] = func(ts *testscript.TestScript, negated bool, args []string) {
			if negated || done == len(lines) || !slices.Equal(append([]string{c.Name}, args...), lines[done].words) {
				ts.Fatalf("this is not the next line of the drill")
			}
			failure = perform(lines[done])
			ts.Check(failure)
			done++
		}
	}
	var t scriptT
	t.Run("", func(t testscript.T) { testscript.RunT(t, params) })
	switch {
	case failure != nil:
		return failure
	case t.failed || done == 0 || done < len(lines):
		return fmt.Errorf("the script stopped after %d of its %d commands: %s",
			done, len(lines), strings.TrimSpace(t.log.String()))
	}
	return nil
}

// scriptT is the testscript.T of a program that is not a test.
type scriptT struct {
	failed bool
	log    strings.Builder
}

// Run gives f a goroutine for FailNow to end, as package testing does.
func (t *scriptT) Run(_ string, f func(testscript.T)) {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		f(t)
	}()
	<-ended
}

func (t *scriptT) FailNow() {
	t.failed = true
	runtime.Goexit()
}

func (t *scriptT) Fatal(args ...any) {
	t.Log(args...)
	t.FailNow()
}

// Skip fails, since a drill that was skipped has proved nothing.
func (t *scriptT) Skip(args ...any) { t.Fatal(args...) }
func (t *scriptT) Log(args ...any)  { fmt.Fprintln(&t.log, args...) }
func (t *scriptT) Parallel()        {}
func (t *scriptT) Verbose() bool    { return false }
