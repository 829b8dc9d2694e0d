package check

import (
	"slices"

	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/printed"
	"github.com/turndrill/turndrill/internal/timeline"
)

var programToolCheck = Check{
	Kinds: kinds(toolRanTwice, toolRanOnCutArguments, toolRanWithWrongArguments, callNeverRan),
	Needs: needs(timeline.Output), Run: checkProgramTools,
}

// checkProgramTools holds what a program's own tools did for a job, over all its deliveries, to a healthy job's work.
func checkProgramTools(j *judge) {
	all := deliveries(j)
	for i, d := range all {
		if i+1 < len(all) && all[i+1].Again {
			continue
		}
		undone := slices.Clone(j.Program.Healthy.Work)
		// The most exact work is claimed first.
		slices.SortStableFunc(undone, func(a, b timeline.Work) int { return len(b.Words) - len(a.Words) })
		for _, run := range j.Runs {
			if run.Prompt >= d.first && run.Prompt <= d.prompt.Number {
				undone = checkProgramRun(j, d, run, undone)
			}
		}
		if !d.Succeeded || !d.ranItsCourse() {
			continue
		}
		for _, work := range undone {
			asked := func(r *timeline.Request) bool { return r.Good() && callsTool(r, work.Tool) }
			switch {
			case !work.Effect:
				checkSkippedCall(j, d, work)
			case slices.ContainsFunc(d.requests, asked):
				j.flag(callNeverRan, d.Ended, "The job ended with %s, but the program's records lack the effect of %s.",
					d.Ending, work.Tool)
			}
		}
	}
}

// checkSkippedCall is for work that only its result shows. After a failure, a result may be lost though its tool ran.
func checkSkippedCall(j *judge, d delivery, work timeline.Work) {
	if !timeline.AllGood(d.requests) || len(j.Outages) > 0 {
		return
	}
	for i, r := range d.requests {
		wentOn := slices.ContainsFunc(d.requests[i+1:], func(later *timeline.Request) bool { return later.Thread == r.Thread })
		for _, call := range r.Calls {
			ran := slices.ContainsFunc(j.Runs, func(run timeline.ToolRun) bool { return call.Is(run.Call) })
			if wentOn && !ran && isWork(work, call.Name, printed.Words(call.Arguments)) {
				j.flag(callNeverRan, d.Ended, "The model called %s with %s, and the program went on without its result.",
					work.Tool, visible(clip.Text(call.Arguments, 160)))
			}
		}
	}
}

// isWork reports whether a call or a run has all that the healthy runs of a piece of work have in common.
func isWork(work timeline.Work, tool string, words []string) bool {
	return work.Tool == tool && !slices.ContainsFunc(work.Words, func(word string) bool { return !slices.Contains(words, word) })
}

// checkProgramRun returns the work that is still undone after the run.
func checkProgramRun(j *judge, d delivery, run timeline.ToolRun, undone []timeline.Work) []timeline.Work {
	name, arguments := toolName(run), visible(clip.Text(string(run.Arguments), 160))
	words := printed.Words(string(run.Arguments))
	sameTool := func(w timeline.Work) bool { return w.Tool == run.Name }
	matches := func(w timeline.Work) bool { return isWork(w, run.Name, words) }
	usual := j.Program.Healthy.Work
	isEffect := slices.ContainsFunc(usual, func(w timeline.Work) bool { return sameTool(w) && w.Effect })
	cut := slices.ContainsFunc(d.requests, func(r *timeline.Request) bool {
		return r.Received.Before(run.At) && r.Sent.Output && callsTool(r, run.Name) && !whole(r)
	})
	at := slices.IndexFunc(undone, matches)
	switch {
	case (!isEffect && ranUnfinished(d, run)) || (isEffect && cut && !slices.ContainsFunc(usual, matches)):
		j.flag(toolRanOnCutArguments, run.At, "%s ran with %s, but the provider never finished that call.", name, arguments)
		at = slices.IndexFunc(undone, sameTool)
	case at >= 0:
	case !slices.ContainsFunc(usual, sameTool):
		// The script has taken another path.
	case j.Program.ReportsEffects && !isEffect:
		// A tool that leaves no effect does no harm by running again.
	case slices.ContainsFunc(usual, matches) || (isEffect && !slices.ContainsFunc(undone, sameTool)):
		flagRepeat(j, d, run, isEffect)
	case isEffect:
		j.flag(toolRanWithWrongArguments, run.At, "%s had the effect %s, unlike that of a healthy run.", name, arguments)
		at = slices.IndexFunc(undone, sameTool)
	case run.Call != nil && !timeline.SameJSON(run.Call.Arguments, string(run.Arguments)):
		j.flag(toolRanWithWrongArguments, run.At, "%s ran with %s, which is not what the provider sent.", name, arguments)
	}
	if at < 0 {
		return undone
	}
	return slices.Delete(undone, at, at+1)
}

func flagRepeat(j *judge, d delivery, run timeline.ToolRun, isEffect bool) {
	how := "for one piece of work"
	if run.Prompt > d.first {
		how = "when its job was delivered again"
	}
	if isEffect {
		j.flag(toolRanTwice, run.At, "%s acted twice %s: the program's records show it again, as %s.",
			toolName(run), how, visible(clip.Text(string(run.Arguments), 160)))
		return
	}
	j.flag(toolRanTwice, run.At, "%s ran twice %s. If it acts only once however often it runs, show that with --effects.",
		toolName(run), how)
}

// ranUnfinished reports whether the latest serving of a run's call lacked the end of its arguments.
func ranUnfinished(d delivery, run timeline.ToolRun) bool {
	for _, r := range slices.Backward(d.requests) {
		if run.Call != nil && r.Received.Before(run.At) && r.Sent.Output && r.Asks(run.Call) {
			return !r.Delivered(run.Call)
		}
	}
	return false
}

func callsTool(r *timeline.Request, name string) bool {
	return slices.ContainsFunc(r.Calls, func(call *timeline.Call) bool { return call.Name == name })
}
