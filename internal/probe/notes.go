package probe

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/reports"
)

// notes says what the control showed, and what the run could not judge.
func notes(options Options, c *control, results []result) []string {
	lines := options.Armed.Squeeze.Announce(chaos.DefaultWindow)
	if c.unfit != "" {
		return append(lines, "Not judged: any fault, since the control must work first.")
	}
	lines = append(lines, c.summary())
	grouped := map[string][]string{}
	for _, r := range results {
		if r.Verdict == reports.Unsupported {
			reason := "Not run. " + strings.TrimSuffix(r.Message, ".")
			grouped[reason] = append(grouped[reason], r.name)
		} else if r.caveat != "" {
			grouped[r.caveat] = append(grouped[r.caveat], r.name)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(grouped)) {
		lines = append(lines, reason+": "+strings.Join(slices.Sorted(slices.Values(grouped[reason])), ", ")+".")
	}
	for _, gap := range c.gaps(options) {
		lines = append(lines, "Not judged: "+gap+".")
	}
	return lines
}

func (c *control) summary() string {
	manner := "streams"
	if !c.answer.Request.Stream {
		manner = "does not stream"
	}
	text := fmt.Sprintf("The program speaks %s and %s. A healthy run makes %s", c.dialect, manner, plural(len(c.Requests), "request"))
	if len(c.Requests) > 1 {
		text += fmt.Sprintf(", and faults land on request %d", c.answer.Number)
	}
	return text + "."
}

func (c *control) gaps(options Options) []string {
	var gaps []string
	if c.printing != verbatim {
		gaps = append(gaps, "the text of the answer, since a healthy run does not print it as it came")
	}
	if len(c.answers()) > 1 {
		gaps = append(gaps, "faults on the program's other requests")
	}
	if options.Tool != "" {
		gaps = append(gaps, "a run of the tool whose result never reaches the provider")
	} else if slices.ContainsFunc(c.work, func(l landmark) bool { return len(l.request.Request.Tools) > 0 }) {
		gaps = append(gaps, "tool calls. The program offers tools, and the model calls one only if --tool names it")
	}
	if paths := c.unservedPaths(); len(paths) > 0 {
		gaps = append(gaps, "what the fakes do not serve, and answered with a 404: "+strings.Join(paths, ", "))
	}
	if window := options.squeeze().Window; window > 0 {
		largest := 0
		for _, r := range c.Requests {
			largest = max(largest, r.Request.Tokens)
		}
		if largest <= window {
			gaps = append(gaps, fmt.Sprintf("compaction, since the largest healthy request, of %s, fits the squeezed window", plural(largest, "token")))
		}
	}
	return append(gaps, "later prompts, cancelling, switching and resuming, which need an adapter and `turndrill certify`")
}
