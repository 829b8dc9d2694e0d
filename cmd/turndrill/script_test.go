package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/turndrill/turndrill/reports"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"turndrill": main, "flawed": serveFlawed, "acp-agent": serveACPAgent})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			// The race detector's wait at exit would outlast a subject's grace.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			testdata, err := filepath.Abs("testdata")
			env.Setenv("TESTDATA", testdata)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "same-report": sameReport, "all-gone": allGone, "await-file": awaitFile, "only-drill": onlyDrill,
			"rerun": rerun,
		},
	})
}

func TestAClosedStdoutEndsAListingQuietly(t *testing.T) {
	reader, closed, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer closed.Close()
	for _, line := range []string{"drill --list", "list", "list --faults", "explain CORE-5", "version", "help"} {
		var stderr strings.Builder
		cmd := exec.Command("turndrill", strings.Fields(line)...)
		cmd.Stdout, cmd.Stderr = closed, &stderr
		if err := cmd.Run(); err != nil || stderr.Len() > 0 {
			t.Errorf("%s: %v: %s", line, err, &stderr)
		}
	}
}

// status runs a program and wants one exit code of it: status N PROGRAM ARGS...
func status(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARGS...")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

// rerun pastes the first rerun command of the last output into a shell, and wants the exit code 1.
func rerun(ts *testscript.TestScript, _ bool, _ []string) {
	_, rest, found := strings.Cut(ts.ReadFile("stdout"), "  rerun: ")
	if !found {
		ts.Fatalf("the output has no rerun command")
	}
	line, _, _ := strings.Cut(rest, "\n")
	status(ts, false, []string{"1", "sh", "-c", line})
}

// sameReport compares two reports, apart from what depends on the clock.
func sameReport(ts *testscript.TestScript, _ bool, args []string) {
	first, err := reports.Read(ts.MkAbs(args[0]))
	ts.Check(err)
	second, err := reports.Read(ts.MkAbs(args[1]))
	ts.Check(err)
	if diff := cmp.Diff(first, second, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(reports.Report{}, "Started", "DurationMS"),
		cmpopts.IgnoreFields(reports.Case{}, "DurationMS", "Timeline")); diff != "" {
		ts.Fatalf("the reports differ:\n%s", diff)
	}
}

func eventually(ts *testscript.TestScript, what string, holds func() bool) {
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("never so: %s", what)
		}
	}
}

// allGone wants the processes whose ids a file lists to have ended.
func allGone(ts *testscript.TestScript, _ bool, args []string) {
	for pid := range strings.FieldsSeq(ts.ReadFile(args[0])) {
		eventually(ts, "process "+pid+" has ended", func() bool {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			return err != nil || strings.Contains(string(stat), ") Z")
		})
	}
}

func awaitFile(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, args[0]+" is written", func() bool {
		content, _ := os.ReadFile(ts.MkAbs(args[0]))
		return len(content) > 0
	})
	// The work that the file announces needs a moment to be under way.
	time.Sleep(time.Second)
}

// onlyDrill wants a folder to hold one drill, and moves it: only-drill DIR FILE
func onlyDrill(ts *testscript.TestScript, _ bool, args []string) {
	drills, _ := filepath.Glob(filepath.Join(ts.MkAbs(args[0]), "*.txtar"))
	if len(drills) != 1 {
		ts.Fatalf("the drills are %q, and there should be one", drills)
	}
	ts.Check(os.Rename(drills[0], ts.MkAbs(args[1])))
}
