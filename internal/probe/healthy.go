package probe

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/printed"
	"github.com/turndrill/turndrill/internal/timeline"
)

// healthyRun is what the control shows of a program. Its methods take a nil one to know nothing.
type healthyRun struct {
	timeline.Healthy
	// requests are those that got a whole reply, one for each step.
	requests  []*timeline.Request
	landmarks []landmark
	// answer is the step, from 1, that matters most: the last whose reply the user gets to see.
	answer int
	// results joins what each tool returned.
	results map[string]string
}

// learn reads the first healthy run.
func learn(t *timeline.Timeline) *healthyRun {
	h := &healthyRun{results: map[string]string{}}
	h.requests = slices.DeleteFunc(slices.Clone(t.Requests), func(r *timeline.Request) bool {
		return !r.Usable() || r.Thread == unservedThread || r.Prompt == 0
	})
	output := printed.Read(t.Program.Jobs[0].Output)
	threads := make([]int, len(h.requests))
	for i, r := range h.requests {
		step := h.useOf(i)
		// A sub-agent's words in the output are there because the main model repeats them, or by way of a log.
		if step.Use != timeline.Ran && step.Use != timeline.Relayed {
			step.Showing = check.Showing(output, r)
		}
		step.Late = r.Late
		h.Steps, threads[i] = append(h.Steps, step), i+1
		for k, earlier := range h.requests[:i] {
			if continues(r, earlier) {
				threads[i] = threads[k]
			}
		}
		if i == 0 || prominence(step) >= prominence(h.Steps[h.answer-1]) {
			h.answer = i + 1
		}
	}
	for i, r := range h.requests {
		l := landmark{words: wordsOf(r.Request), reply: outline(r.Reply, r.Marker)}
		if threads[i] != threads[h.answer-1] {
			l.thread = timeline.Thread(fmt.Sprint("side ", threads[i]))
		}
		h.landmarks = append(h.landmarks, l)
	}
	for _, run := range t.Runs {
		h.results[run.Name] += run.Result.Content + "\n"
	}
	return h
}

func prominence(step timeline.Step) int {
	return slices.Index([]bool{
		step.Showing == timeline.NotShown && (step.Use != timeline.Kept || step.Late), step.Showing == timeline.NotShown,
		step.Showing == timeline.GistShown, true,
	}, true)
}

// continues reports whether a request goes on from the reply to an earlier one.
func continues(later, earlier *timeline.Request) bool {
	return len(later.Request.Messages) > len(earlier.Request.Messages) &&
		slices.ContainsFunc(later.Request.Messages[len(earlier.Request.Messages):], func(message wire.Message) bool {
			return message.Role == wire.Assistant && slices.ContainsFunc(message.Parts, func(replayed wire.Part) bool {
				return slices.ContainsFunc(earlier.Reply.Parts, func(part wire.Part) bool {
					return part.Kind == replayed.Kind && part.Name == replayed.Name && part.Text == replayed.Text
				})
			})
		})
}

// useOf follows the reply to a step, which counts from 0, into the requests after it.
func (h *healthyRun) useOf(index int) (step timeline.Step) {
	r := h.requests[index]
	holds := func(text string) bool { return check.Showing(printed.Read(text), r) != timeline.NotShown }
	for i := index + 1; i < len(h.requests); i++ {
		next := h.requests[i]
		results, content := timeline.Parts(next.Request, wire.Result), timeline.Content(next.Request)
		switch at := slices.IndexFunc(results, func(part wire.Part) bool { return holds(part.Text) }); {
		case len(r.Calls) > 0 && continues(next, r):
			return timeline.Step{Use: timeline.Ran}
		case at >= 0 && step.Use != timeline.Relayed:
			step = timeline.Step{Use: timeline.Relayed, HandedTo: i + 1, Handed: results[at].Text}
		case step.Use == timeline.Kept && holds(content) && !holds(timeline.Content(r.Request)):
			step = timeline.Step{Use: timeline.Quoted, HandedTo: i + 1, Handed: content}
		}
	}
	return step
}

// clockReading is a date, a time or a duration. Two runs may agree on one by chance.
var clockReading = regexp.MustCompile(
	`\d{4}-\d\d-\d\d(?:[T ][\d:.,+Z-]+)?|\d\d?:\d\d(?::\d\d)?(?:[.,]\d+)?|\b\d{10,}(?:\.\d+)?\b|\b[\d.]+ ?m?s\b`)

// compare adds what two healthy runs have in common, so that ids and times are not taken for harm.
func (h *healthyRun) compare(first, second *timeline.Timeline) {
	var effects []string
	for _, t := range []*timeline.Timeline{first, second} {
		job := t.Program.Jobs[0]
		h.Outputs, h.Logs, effects = append(h.Outputs, job.Output), append(h.Logs, job.Log), append(effects, job.Effects...)
	}
	h.Said = check.SaidIn(slices.Concat(first.Requests, second.Requests))
	var called []string
	for _, run := range first.Runs {
		called = append(called, run.Name)
	}
	for _, run := range first.Runs {
		work := timeline.Work{Tool: run.Name, Effect: slices.ContainsFunc(effects, func(line string) bool {
			tool, _ := readEffect(line, called)
			return tool == run.Name
		})}
		words := printed.Words(clockReading.ReplaceAllString(string(run.Arguments), " "))
		for _, twin := range second.Runs {
			its := printed.Words(string(twin.Arguments))
			shared := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !slices.Contains(its, word) })
			if twin.Name == run.Name && len(shared) > len(work.Words) {
				work.Words = shared
			}
		}
		h.Work = append(h.Work, work)
	}
}

// worksLate reports whether the service makes requests after it has responded.
func (h *healthyRun) worksLate() bool {
	return h != nil && slices.ContainsFunc(h.Steps, func(step timeline.Step) bool { return step.Late })
}

func (h *healthyRun) resultsOf(tool string) string {
	if h == nil {
		return ""
	}
	return h.results[tool]
}

func (h *healthyRun) tools() (names []string) {
	if h != nil {
		for _, work := range h.Work {
			names = append(names, work.Tool)
		}
	}
	return names
}

func (h *healthyRun) hasEffect(tool string) bool {
	return h != nil && slices.ContainsFunc(h.Work, func(work timeline.Work) bool {
		return work.Tool == tool && work.Effect
	})
}

// stepAfter returns the step, from 1, whose request first brings a tool's result.
func (h *healthyRun) stepAfter(tool string) (int, error) {
	at := slices.IndexFunc(h.requests, func(r *timeline.Request) bool {
		return slices.ContainsFunc(timeline.Parts(r.Request, wire.Call), func(call wire.Part) bool {
			return call.Name == tool
		})
	})
	if at < 0 {
		return 0, fmt.Errorf("no request of a healthy run follows a call of %q; the tools that ran are: %s",
			tool, strings.Join(slices.Compact(slices.Sorted(slices.Values(h.tools()))), ", "))
	}
	return at + 1, nil
}
