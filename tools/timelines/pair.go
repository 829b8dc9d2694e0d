package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/timeline"
)

// saved is the form of a file, as the tests of the checks read it.
type saved struct {
	About    string
	Expect   string
	Timeline *timeline.Timeline
}

// pair is a timeline that raises a kind, and its near miss.
type pair struct {
	kind             string
	sentences        []string
	raises, nearMiss saved
}

// harm returns what a timeline's finding of the kind says, and how many findings it has in all. A timeline that was cut
// down too far may make the judge panic, which counts as no result.
func (s saved) harm(kind string) (harm string, all int) {
	defer func() {
		if recover() != nil {
			harm, all = "", -1
		}
	}()
	findings := check.Judge(s.Timeline).Findings
	if expectation, known := check.FindExpectation(s.Expect); known {
		if finding, unmet := expectation.Judge(s.Timeline, s.Expect, ""); unmet {
			findings = append(findings, finding)
		}
	}
	if at := slices.IndexFunc(findings, func(f check.Finding) bool { return f.Kind.ID == kind }); at >= 0 {
		harm = findings[at].Harm
	}
	return harm, len(findings)
}

func (p pair) holds() bool {
	harm, _ := p.raises.harm(p.kind)
	_, alarms := p.nearMiss.harm(p.kind)
	return harm != "" && alarms == 0
}

// shortest returns the pair without its follow-up prompts if it can do without them, and with the scenario's
// expectation if the kind needs one.
func (p pair) shortest() (pair, bool) {
	short := p
	short.raises.Timeline, short.nearMiss.Timeline = withoutFollowUp(p.raises.Timeline), withoutFollowUp(p.nearMiss.Timeline)
	for _, candidate := range []pair{short, p} {
		for _, line := range append([]string{""}, p.sentences...) {
			_, sentence, _ := strings.Cut(line, " ")
			if candidate.raises.Expect, candidate.nearMiss.Expect = sentence, sentence; candidate.holds() {
				return candidate, true
			}
		}
	}
	return p, false
}

func withoutFollowUp(whole *timeline.Timeline) *timeline.Timeline {
	t := *whole
	number := len(t.Prompts)
	if number < 2 || !t.Prompts[number-1].FollowUp {
		return whole
	}
	t.Prompts = t.Prompts[:number-1]
	t.Requests = slices.DeleteFunc(slices.Clone(t.Requests), func(r *timeline.Request) bool { return r.Prompt == number })
	t.Runs = slices.DeleteFunc(slices.Clone(t.Runs), func(run timeline.ToolRun) bool { return run.Prompt == number })
	t.Events = slices.DeleteFunc(slices.Clone(t.Events), func(e timeline.Event) bool { return e.Prompt == number })
	t.States = slices.DeleteFunc(slices.Clone(t.States), func(s timeline.State) bool { return s.Prompts == number })
	return &t
}

// write removes from both timelines each field that the finding can do without, and saves them.
func (p pair) write(dir string) (written bool, err error) {
	p, usable := p.shortest()
	if !usable {
		return false, nil
	}
	raises, nearMiss := newTree(p.raises), newTree(p.nearMiss)
	harm, findings := raises.decode().harm(p.kind)
	for _, field := range fields(raises, nearMiss) {
		smallRaises, smallMiss := raises.without(field), nearMiss.without(field)
		if stillHarm, stillFindings := smallRaises.decode().harm(p.kind); stillHarm != harm || stillFindings > findings {
			continue
		}
		if _, alarms := smallMiss.decode().harm(p.kind); alarms == 0 {
			raises, nearMiss = smallRaises, smallMiss
		}
	}
	return true, errors.Join(
		os.MkdirAll(dir, 0o755),
		os.WriteFile(filepath.Join(dir, "raises.json"), raises.format(), 0o644),
		os.WriteFile(filepath.Join(dir, "near-miss.json"), nearMiss.format(), 0o644),
	)
}

func (t tree) decode() (s saved) {
	// A tree came from a saved, and has only lost fields since.
	data, _ := json.Marshal(t.root)
	_ = json.Unmarshal(data, &s)
	return s
}
