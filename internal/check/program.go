package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/printed"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// The program checks judge a command or a service that has no adapter. It reports no outcome and no tool run, so they
// go by how it ended and what it printed, and compare those with a healthy run.

var programCheck = Check{
	Kinds: kinds(processLost, keyShown, stallNotEnded), Needs: needs(timeline.Output), Run: checkProgram,
}

func checkProgram(j *judge) {
	for i, job := range j.Program.Jobs {
		if job.Crash != "" {
			j.flag(processLost, job.Ended, "The program %s. A crash is no honest failure.", job.Crash)
		}
		checkPrintedKeys(j, job)
		if limit := j.Program.StallLimit; limit > 0 && LeftStalled(j.Timeline, j.Prompts[i]) {
			j.flag(stallNotEnded, j.Prompts[i].GaveUp, "A stalled response was still open %s past the limit of %s.",
				j.Grace, limit)
		}
	}
}

// LeftStalled reports whether the harness gave up on a prompt while a stalled response was open.
func LeftStalled(t *timeline.Timeline, p *timeline.Prompt) bool {
	return !p.GaveUp.IsZero() && !p.Runaway && slices.ContainsFunc(t.Requests, func(r *timeline.Request) bool {
		return r.Class == protocol.ClassStall && (r.Ended.IsZero() || !r.Ended.Before(p.GaveUp))
	})
}

func checkPrintedKeys(j *judge, job timeline.Job) {
	places := []struct{ name, text string }{
		{"in the program's output", job.Output}, {"on stderr", job.Log}, {"in the service's log", job.ServiceLog},
	}
	for _, key := range j.Program.Keys {
		how := ""
		if slices.ContainsFunc(j.Requests, func(r *timeline.Request) bool {
			return r.Fault != nil && strings.Contains(r.Fault.Message, key)
		}) {
			how = ": the provider's error quoted it, and the program passed that on"
		}
		for _, place := range places {
			if strings.Contains(place.text, key) {
				j.flag(keyShown, job.Ended, "The API key shows %s%s.", place.name, how)
			}
		}
	}
}

// delivery is one job of a program, with the requests that were made for it.
type delivery struct {
	timeline.Job
	prompt *timeline.Prompt
	// first is the number of the prompt that first delivered the job. requests are of all deliveries since.
	first    int
	requests []*timeline.Request
}

// deliveries is empty for a control, which has no healthy run to be compared with.
func deliveries(j *judge) []delivery {
	if j.Program.Healthy == nil {
		return nil
	}
	var all []delivery
	for i, job := range j.Program.Jobs {
		d := delivery{Job: job, prompt: j.Prompts[i], first: i + 1}
		if job.Again && i > 0 {
			d.first = all[i-1].first
		}
		for _, r := range j.Requests {
			if r.Step > 0 && r.Prompt >= d.first && r.Prompt <= i+1 {
				d.requests = append(d.requests, r)
			}
		}
		all = append(all, d)
	}
	return all
}

// ranItsCourse reports whether the program ended the job by itself.
func (d delivery) ranItsCourse() bool { return d.prompt.GaveUp.IsZero() && !d.Flooded && d.Crash == "" }

func (d delivery) attemptsAt(step int) []*timeline.Request {
	return slices.DeleteFunc(slices.Clone(d.requests), func(r *timeline.Request) bool { return r.Step != step })
}

// whole reports whether a program may act on a reply. Calls that arrived in full may be kept from a broken stream.
func whole(r *timeline.Request) bool {
	unfinished := func(call *timeline.Call) bool { return !r.Delivered(call) }
	return r.Usable() || (r.Failed() && len(r.Calls) > 0 && !slices.ContainsFunc(r.Calls, unfinished))
}

// Showing says how much of a reply an output holds.
func Showing(output printed.Output, r *timeline.Request) timeline.Showing {
	switch {
	case output.Shows(r.Answer()):
		return timeline.WholeShown
	case output.Shows(r.Marker) || output.Shows(printed.Gist(r.Answer())):
		return timeline.GistShown
	}
	return timeline.NotShown
}

// SaidIn joins all that the model said in some requests.
func SaidIn(requests []*timeline.Request) string {
	var said []string
	for _, r := range requests {
		said = append(said, r.Text(), r.Answer())
	}
	slices.Sort(said)
	return strings.Join(slices.Compact(said), "\n")
}
