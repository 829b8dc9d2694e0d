package probe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/printed"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
)

// runControl gives the program two jobs with no fault. The first shows what it does, and the second which parts of
// that differ from run to run.
func (p *prober) runControl(ctx context.Context) error {
	var h *healthyRun
	// shortfall is why the latest run can be no measure for a faulted one.
	var shortfall string
	run := func(round int, doubt func(*timeline.Timeline) string) trial.Result {
		result := p.harness.Run(ctx, trial.Spec{
			Case: reports.Case{ID: "probe/control"}, Control: true, Observe: p.observeKeys,
			Build: func(plan *trial.Plan) error {
				plan.Model = func(stage rig.Stage) rig.Model {
					m := &model{options: p.options, stage: stage}
					if h != nil {
						m.known = h.landmarks
					}
					return m
				}
				plan.Doubt = doubt
				return cmp.Or(p.setUp(plan), plan.Prompt(rig.Ask{}))
			},
		}, round)
		if shortfall = "it could not run"; result.Case.Verdict != reports.Error {
			shortfall = doubt(result.Timeline)
		}
		return result
	}
	first := run(0, p.shortfall)
	result := first
	if first.Case.Verdict != reports.Error {
		p.dialect = dialectOf(first.Timeline.Requests)
	}
	if shortfall == "" {
		h = learn(first.Timeline)
		p.dialect = dialectOf(h.requests[h.answer-1:])
		second := run(1, func(t *timeline.Timeline) string { return cmp.Or(p.unrepeated(first.Timeline, t), p.shortfall(t)) })
		if shortfall == "" {
			h.compare(first.Timeline, second.Timeline)
			p.driver.healthy = h
		}
		if first.Case.Verdict == reports.Pass && second.Case.Verdict != reports.Pass {
			result = second
		}
	}
	described := scenario{}.describe(p.options, p.dialect)
	c := &result.Case
	c.ID, c.Profile, c.Dialect, c.Requirements = described.ID, described.Profile, described.Dialect, described.Requirements
	c.Title, c.Rerun = described.Title, described.Rerun
	p.control = trial.Control{Result: result, Worked: shortfall == "", Fatal: shortfall != ""}
	return p.driver.failure
}

func dialectOf(requests []*timeline.Request) string {
	for _, r := range requests {
		if r.Thread != unservedThread {
			return string(r.Request.Dialect)
		}
	}
	return ""
}

// shortfall says how a run with no fault fell short of a healthy one, with the likely cause.
func (p *prober) shortfall(t *timeline.Timeline) string {
	if t.Program == nil || len(t.Program.Jobs) == 0 {
		return "The run was interrupted."
	}
	options, job := p.options, t.Program.Jobs[0]
	ending := job.Ending
	if options.isService() && !job.Succeeded && strings.TrimSpace(job.Output) != "" {
		ending += ", " + quote(job.Output)
	}
	var offered, called []string
	answered := false
	for _, r := range t.Requests {
		if r.Usable() && r.Thread != unservedThread && r.Prompt > 0 {
			offered, answered = append(offered, r.Request.Tools...), true
		}
		for _, call := range r.Calls {
			called = append(called, call.Name)
		}
	}
	unoffered := slices.IndexFunc(called, func(tool string) bool { return !slices.Contains(offered, tool) })
	switch stopped := p.stopped(t); {
	case dialectOf(t.Requests) == "" && !job.Flooded:
		return p.unreached(t, ending)
	case stopped != "":
		return stopped
	case t.Program.OffScript != "":
		return "With no fault, " + t.Program.OffScript + "."
	case answered && unoffered >= 0:
		return notOffered(called[unoffered], offered)
	case answered && options.Tool != "" && len(called) == 0:
		return notOffered(options.Tool, offered)
	case options.Tool != "" && len(called) > 0 && !slices.ContainsFunc(t.Requests, hasResults):
		return fmt.Sprintf("The model called %s, and no result came back (%s).\nCheck --tool-args against the tool's schema.",
			options.Tool, ending)
	case !answered:
		return fmt.Sprintf("With no fault, none of the program's requests got a whole answer (%s).", ending)
	case !job.Succeeded && options.Script != nil:
		return fmt.Sprintf("With no fault, the program ended with %s.\nCheck the script's replies against what it expects.",
			ending)
	case !job.Succeeded:
		return fmt.Sprintf("With no fault, the program ended with %s.\n"+
			"If it needs an answer in some form, such as JSON, give one with --answer, or a whole conversation with --script.",
			ending)
	case options.reportsEffects() && !slices.ContainsFunc(job.Effects, func(line string) bool {
		return slices.ContainsFunc(printed.Words(line), func(word string) bool { return slices.Contains(called, word) })
	}):
		return fmt.Sprintf("With no fault, the job added %s to the effects, and none names a tool that "+
			"the model called (%s).\nEach effect needs a new line that holds its tool's name.",
			plural(len(job.Effects), "line"), strings.Join(called, ", "))
	}
	return ""
}

func notOffered(tool string, offered []string) string {
	if len(offered) == 0 {
		return fmt.Sprintf("The program offered the model no tools, so %q could not be called.", tool)
	}
	return fmt.Sprintf("The program did not let the model call %q. The nearest tool on offer is %q.",
		tool, nearest.Name(tool, offered))
}

// unrepeated says how a second healthy job did less than the first.
func (p *prober) unrepeated(first, second *timeline.Timeline) string {
	var less string
	switch {
	case second.Program == nil || len(second.Program.Jobs) == 0:
		return ""
	case dialectOf(second.Requests) == "":
		less = "made no request"
	case len(second.Runs) < len(first.Runs) || (len(second.Program.Jobs[0].Effects) == 0 && p.options.reportsEffects()):
		less = "did less with its tools than the first"
	default:
		return ""
	}
	return fmt.Sprintf("A second job with no fault %s (%s).\n"+
		"If the program keeps a cache or remembers its jobs, turn that off, or give each job an id of its own with %s.",
		less, second.Program.Jobs[0].Ending, jobID)
}

func (p *prober) unreached(t *timeline.Timeline, ending string) string {
	if paths := unservedPaths(t); len(paths) > 0 {
		return "The program asked only for what the fakes do not serve: " + strings.Join(paths, ", ") + ".\n" +
			"OPENAI_BASE_URL already ends in /v1; ANTHROPIC_BASE_URL, GOOGLE_GEMINI_BASE_URL and " +
			primaryURL + " have no version."
	}
	job := t.Program.Jobs[0]
	ending = "It ended with " + ending + "."
	if !t.Prompts[0].GaveUp.IsZero() {
		ending = fmt.Sprintf("It was still running after %s (--timeout).", p.options.Timeout)
	}
	if !job.Succeeded && strings.TrimSpace(job.Log+job.ServiceLog) != "" {
		ending += " Its stderr, below, may say why."
	}
	lines := []string{
		"The program never reached the fakes with a prompt. " + ending,
		"Is its base URL hard-coded? It must read OPENAI_BASE_URL, ANTHROPIC_BASE_URL or GOOGLE_GEMINI_BASE_URL, " +
			"or a variable that you set with --env 'NAME=" + primaryURL + "'.",
	}
	if p.options.Request != nil && job.Succeeded {
		lines = append(lines, "Does it respond before it does the work? Then give it a --client that waits for the result.")
	}
	if !p.options.isService() {
		lines = append(lines, "Does it need a prompt as an argument? Its stdin is empty. If it is a service, give it "+
			"--request or --client.")
		if strings.TrimSpace(job.Output) != "" {
			lines = append(lines, "Its stdout begins "+quote(job.Output)+".")
		}
	}
	return strings.TrimSpace(strings.Join(append(lines, p.driver.env.Hint()), "\n"))
}

// unservedPaths lists the first few requests that named no endpoint of the fakes.
func unservedPaths(t *timeline.Timeline) []string {
	const most = 3
	var paths []string
	for _, r := range t.Requests {
		path, _, _ := strings.Cut(r.Request.URL, "?")
		if line := r.Request.Method + " " + clip.Text(path, 80); unrouted(r) && !slices.Contains(paths, line) {
			paths = append(paths, line)
		}
	}
	return paths[:min(len(paths), most)]
}

func quote(text string) string { return fmt.Sprintf("%q", clip.Text(strings.TrimSpace(text), 160)) }

func hasResults(r *timeline.Request) bool { return len(timeline.Parts(r.Request, wire.Result)) > 0 }
