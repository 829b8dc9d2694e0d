package probe

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
)

// notes says what the control showed, and what the run could not judge.
func (p *prober) notes(scenarios []scenario, cases []reports.Case) []string {
	lines := p.options.Armed.Squeeze.Announce(chaos.DefaultWindow)
	h := p.driver.healthy
	if h == nil {
		return append(lines, "Not judged: any fault, since the control must work first.")
	}
	lines = append(lines, h.summary())
	grouped := map[string][]string{}
	for _, s := range scenarios {
		id := s.describe(p.options, p.dialect).ID
		passed := slices.ContainsFunc(cases, func(c reports.Case) bool { return c.ID == id && c.Verdict == reports.Pass })
		if s.misfit != "" {
			reason := "Not run. " + strings.TrimSuffix(s.misfit, ".")
			grouped[reason] = append(grouped[reason], s.name())
		} else if caveat := p.sightings[id].Caveat; passed && caveat != "" {
			grouped[caveat] = append(grouped[caveat], s.name())
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(grouped)) {
		lines = append(lines, reason+": "+strings.Join(slices.Sorted(slices.Values(grouped[reason])), ", ")+".")
	}
	for _, gap := range p.gaps(h) {
		lines = append(lines, "Not judged: "+gap+".")
	}
	return lines
}

func (h *healthyRun) summary() string {
	answer, manner := h.requests[h.answer-1].Request, "streams"
	if !answer.Stream {
		manner = "does not stream"
	}
	text := fmt.Sprintf("The program speaks %s and %s. A healthy run makes %s",
		answer.Dialect, manner, plural(len(h.Steps), "request"))
	if len(h.Steps) == 1 {
		return text + "."
	}
	var steps []string
	for i, step := range h.Steps[:min(len(h.Steps), mostSteps)] {
		steps = append(steps, fmt.Sprintf("%d %s", i+1, h.role(i+1, step)))
	}
	return text + ": " + strings.Join(steps, ", ") + "."
}

func (h *healthyRun) role(number int, step timeline.Step) string {
	switch {
	case number == h.answer:
		return "gives the answer"
	case step.Late:
		return "comes after the response"
	case step.Use == timeline.Ran:
		return "calls " + h.requests[number-1].Calls[0].Name
	case step.Use == timeline.Relayed:
		return "answers a tool"
	case step.Showing != timeline.NotShown:
		return "is shown too"
	case step.Use == timeline.Quoted:
		return "feeds a later one"
	}
	return "is not shown"
}

func (p *prober) gaps(h *healthyRun) []string {
	var gaps []string
	add := func(holds bool, gap string) {
		if holds {
			gaps = append(gaps, gap)
		}
	}
	options, largest, offersTools := p.options, 0, false
	for _, r := range h.requests {
		largest, offersTools = max(largest, r.Request.Tokens), offersTools || len(r.Request.Tools) > 0
	}
	add(h.Steps[h.answer-1].Showing == timeline.NotShown, "the text of the answer, since a healthy run does not show it")
	add(h.Steps[h.answer-1].Showing == timeline.GistShown,
		"all of the answer's text, since a healthy run shows only a part as it came")
	add(len(h.Steps) > mostSteps && options.On == 0,
		fmt.Sprintf("faults on requests past number %d, unless --on names one", mostSteps))
	add(len(h.Work) > 0 && !options.reportsEffects(),
		"a run of a tool whose result never reaches the provider; --effects shows those")
	add(len(h.Work) > 0 && options.isService() && !options.Redeliver,
		"a job that is delivered twice; --redeliver tries that")
	add(offersTools && !h.calls(),
		"tool calls. The program offers tools, and the model calls one only if --tool or --script names it")
	add(h.worksLate(), "the retries of requests that the service makes after it has responded")
	paths := unservedPaths(p.control.Timeline)
	add(len(paths) > 0, "what the fakes do not serve, and answered with a 404: "+strings.Join(paths, ", "))
	window := options.squeeze().Window
	add(window > 0 && largest <= window,
		fmt.Sprintf("compaction, since the largest healthy request, of %s, fits the squeezed window",
			plural(largest, "token")))
	return append(gaps, "later prompts, cancelling, switching and resuming, which need an adapter and `turndrill certify`")
}
