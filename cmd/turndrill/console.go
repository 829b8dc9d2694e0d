package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/turndrill/turndrill/internal/gating"
	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/reports"
)

func useColor() bool {
	return term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// progress reports on stderr: in place on a terminal, and otherwise as a plain line now and then.
type progress struct {
	live  bool
	last  time.Time
	every time.Duration
}

func newProgress() *progress {
	if term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb" {
		return &progress{live: true, last: time.Now(), every: 50 * time.Millisecond}
	}
	return &progress{last: time.Now(), every: 5 * time.Second}
}

func (p *progress) update(format string, args ...any) {
	if time.Since(p.last) < p.every {
		return
	}
	p.last = time.Now()
	line := inert.Text(fmt.Sprintf(format, args...))
	if p.live {
		fmt.Fprint(os.Stderr, "\r\x1b[K", line)
		return
	}
	fmt.Fprintln(os.Stderr, line)
	// A long run must not fill the log, nor stay silent for so long that a CI runner ends it.
	p.every = min(2*p.every, 2*time.Minute)
}

func (p *progress) clear() {
	if p.live {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}

// shownInFull picks the cases whose timelines are printed: all of them on request, and otherwise
// only that of a run of one case, which is what a rerun command gives.
func shownInFull(report *reports.Report, verbose bool) []reports.Case {
	if verbose {
		return report.Cases
	}
	// A probe runs its control beside the fault that was asked for.
	if report.Command == "probe" && report.Filtered {
		return gating.Matching(report.Cases, func(c reports.Case) bool { return c.Verdict != reports.Pass })
	}
	if len(report.Cases) == 1 && report.Shard == nil && report.Command != "explore" {
		return report.Cases
	}
	return nil
}

func printTimelines(cases []reports.Case) {
	for _, c := range cases {
		c.WriteText(os.Stdout, useColor())
		fmt.Println()
	}
}

// nameProgram makes the rerun commands start as the user's own command did, where turndrill is not
// on the PATH. The path that `go run` or a CI job gave it would be of no use to their reader.
func nameProgram(cases []reports.Case) {
	_, err := exec.LookPath("turndrill")
	if err == nil || os.Getenv("CI") != "" || strings.Contains(os.Args[0], "go-build") {
		return
	}
	for _, c := range cases {
		if len(c.Rerun) > 0 {
			c.Rerun[0] = os.Args[0]
		}
	}
}
