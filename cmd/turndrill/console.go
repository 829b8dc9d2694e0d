package main

import (
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/turndrill/turndrill/reports"
)

func useColor() bool {
	return term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// progress reports on stderr: in place on a terminal, and otherwise as a plain line now and then.
type progress struct {
	live bool
	last time.Time
}

func newProgress() *progress {
	return &progress{live: term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb", last: time.Now()}
}

func (p *progress) update(format string, args ...any) {
	every, layout := 5*time.Second, "%s\n"
	if p.live {
		every, layout = 50*time.Millisecond, "\r\x1b[K%s"
	}
	if time.Since(p.last) >= every {
		p.last = time.Now()
		fmt.Fprintf(os.Stderr, layout, fmt.Sprintf(format, args...))
	}
}

func (p *progress) clear() {
	if p.live {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}

// printCases prints the cases that fell short, or all of them. Unless all are asked for, those
// that go wrong alike in one scenario, or for one reason, are printed once.
func printCases(cases []reports.Case, all bool) {
	var order []string
	alike := map[string][]reports.Case{}
	for _, c := range cases {
		key := c.ID
		switch {
		case all:
		case !fellShort(c):
			continue
		case len(c.Findings) > 0:
			key = path.Dir(c.ID) + " " + c.Findings[0].Requirement
		default:
			key = c.Message
		}
		if alike[key] == nil {
			order = append(order, key)
		}
		alike[key] = append(alike[key], c)
	}
	for _, key := range order {
		alike[key][0].WriteText(os.Stdout, useColor())
		printAlike(alike[key][1:])
		fmt.Println()
	}
}

func printAlike(cases []reports.Case) {
	const most = 5
	var ids []string
	for _, c := range cases[:min(len(cases), most)] {
		ids = append(ids, strings.Trim(fmt.Sprintf("%q", c.ID), `"`))
	}
	if len(cases) > most {
		ids = append(ids, fmt.Sprintf("and %d more", len(cases)-most))
	}
	if len(ids) > 0 {
		fmt.Println("  likewise:", strings.Join(ids, ", "))
	}
}
