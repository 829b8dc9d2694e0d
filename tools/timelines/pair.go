package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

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
	if harm == "" {
		return false
	}
	_, alarms := p.nearMiss.harm(p.kind)
	// An expectation is about a prompt that has ended.
	ended := p.raises.Expect == "" || len(p.raises.Timeline.Prompts[len(p.raises.Timeline.Prompts)-1].Outcomes) > 0
	return alarms == 0 && ended
}

// shortest returns the pair with as few requests as it can do with, and with the scenario's expectation if the kind
// needs one.
func (p pair) shortest() (pair, bool) {
	for requests := 1; requests <= max(len(p.raises.Timeline.Requests), len(p.nearMiss.Timeline.Requests)); requests++ {
		short := p
		short.raises.Timeline, short.nearMiss.Timeline = upTo(p.raises.Timeline, requests), upTo(p.nearMiss.Timeline, requests)
		for _, line := range append([]string{""}, p.sentences...) {
			_, sentence, _ := strings.Cut(line, " ")
			if short.raises.Expect, short.nearMiss.Expect = sentence, sentence; short.holds() {
				return short, true
			}
		}
	}
	return p, false
}

// upTo is the timeline as it stood just before the request after so many.
func upTo(whole *timeline.Timeline, requests int) *timeline.Timeline {
	if requests >= len(whole.Requests) {
		return whole
	}
	t, next := *whole, whole.Requests[requests]
	end := next.Received
	if next.Prompt > 0 && next.Prompt != t.Requests[requests-1].Prompt {
		end = t.Prompts[next.Prompt-1].At
	}
	t.Requests, t.Prompts = t.Requests[:requests], nil
	for _, p := range whole.Prompts {
		if p.At.Before(end) {
			begun := *p
			if p.Outcome().At.After(end) || p.GaveUp.After(end) {
				begun.Outcomes, begun.GaveUp, begun.Runaway = nil, time.Time{}, false
			}
			t.Prompts = append(t.Prompts, &begun)
		}
	}
	t.Runs = before(end, t.Runs, func(run timeline.ToolRun) time.Time { return run.At })
	t.Events = before(end, t.Events, func(e timeline.Event) time.Time { return e.At })
	t.States = before(end, t.States, func(s timeline.State) time.Time { return s.At })
	t.Switches = before(end, t.Switches, func(s timeline.Switch) time.Time { return s.At })
	t.Restarts = before(end, t.Restarts, func(r timeline.Restart) time.Time { return r.At })
	return &t
}

func before[T any](end time.Time, list []T, at func(T) time.Time) []T {
	return slices.DeleteFunc(slices.Clone(list), func(element T) bool { return !at(element).Before(end) })
}

// files are the texts of a pair.
type files struct{ raises, nearMiss []byte }

func (f files) size() int { return len(f.raises) + len(f.nearMiss) }

func (f files) write(dir string) error {
	return errors.Join(
		os.MkdirAll(dir, 0o755),
		os.WriteFile(filepath.Join(dir, "raises.json"), f.raises, 0o644),
		os.WriteFile(filepath.Join(dir, "near-miss.json"), f.nearMiss, 0o644),
	)
}

// shrink removes from both timelines all that the finding can do without.
func (p pair) shrink() (files, bool) {
	p, usable := p.shortest()
	if !usable {
		return files{}, false
	}
	raises, nearMiss := newTree(p.raises), newTree(p.nearMiss)
	harm, findings := raises.decode().harm(p.kind)
	// A change of the texts may change the sizes that a finding quotes. No other change may alter its words.
	try := func(change func(tree) tree, sameWords bool) {
		smallRaises, smallMiss := change(raises), change(nearMiss)
		stillHarm, stillFindings := smallRaises.decode().harm(p.kind)
		if stillHarm == "" || (sameWords && stillHarm != harm) || stillFindings > findings {
			return
		}
		if _, alarms := smallMiss.decode().harm(p.kind); alarms == 0 {
			raises, nearMiss, harm = smallRaises, smallMiss, stillHarm
		}
	}
	try(tree.withoutFiller, false)
	for _, evidence := range slices.Backward(p.raises.Timeline.Observed) {
		try(func(t tree) tree { return t.unobserved(string(evidence)) }, true)
	}
	for _, field := range fields(raises, nearMiss) {
		if slices.Contains(fields(raises, nearMiss), field) {
			try(func(t tree) tree { return t.without(field) }, true)
		}
	}
	return files{raises.format(), nearMiss.format()}, true
}

func (t tree) decode() (s saved) {
	// A tree came from a saved, and has only lost fields since.
	data, _ := json.Marshal(t.root)
	_ = json.Unmarshal(data, &s)
	return s
}
