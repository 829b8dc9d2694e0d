package probe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/timeline"
)

// control is what the fault-free run shows of a program.
type control struct {
	*run
	result result
	// dialect is empty if no request reached an endpoint.
	dialect wire.Dialect
	// unfit says why no fault can be judged against this run, or is empty.
	unfit string
	// work is the requests that got a whole reply.
	work []landmark
	// answer and call are the requests on which faults land. call is nil without a tool.
	answer, call *timeline.Request
	printing     printing
}

func learn(options Options, healthy *run) *control {
	c := &control{run: healthy}
	work := slices.DeleteFunc(healthy.attempts(), func(r *timeline.Request) bool { return !r.Usable() })
	c.work = landmarks(work)
	if at := slices.IndexFunc(work, calls); at >= 0 {
		c.call = work[at]
	}
	// The last answer that the user gets to see matters most. Others may be optional, as a title is.
	for _, c.printing = range []printing{verbatim, reworked, unprinted} {
		for _, r := range healthy.answers() {
			if c.printing == unprinted || healthy.times(c.printing, r) > 0 {
				c.answer = r
			}
		}
		if c.answer != nil {
			break
		}
	}
	if c.answer != nil {
		c.dialect = c.answer.Request.Dialect
	} else if attempts := healthy.attempts(); len(attempts) > 0 {
		c.dialect = attempts[0].Request.Dialect
	}
	j := judge{run: healthy, options: options, control: c}
	j.general()
	if c.unfit = j.doubt; c.unfit == "" || (c.dialect == "" && healthy.stop == overTime) {
		c.unfit = c.shortfall(options)
	}
	j.doubt = c.unfit
	c.result = j.conclude(result{Case: scenario{}.describe(options, c.dialect), name: "control"})
	return c
}

func (c *control) target(s scenario) *timeline.Request {
	if s.onCall {
		return c.call
	}
	return c.answer
}

// shortfall says how the run fell short of a healthy one, with the likely cause.
func (c *control) shortfall(options Options) string {
	switch {
	case c.dialect == "":
		return c.unreached(options)
	case options.Tool != "" && c.call == nil && len(c.work) > 0:
		var offered []string
		for _, l := range c.work {
			offered = append(offered, l.request.Request.Tools...)
		}
		if len(offered) == 0 {
			return fmt.Sprintf("The program offered the model no tools, so %q could not be called.", options.Tool)
		}
		return fmt.Sprintf("The program did not let the model call %q. The nearest tool on offer is %q.", options.Tool, nearest.Name(options.Tool, offered))
	case c.call != nil && !slices.ContainsFunc(c.Requests[c.call.Number:], func(r *timeline.Request) bool { return len(resultsIn(r.Request)) > 0 }):
		return fmt.Sprintf("The model called %s, and no result came back (%s).\nCheck --tool-args against the tool's schema.", options.Tool, c.exit)
	case c.answer == nil:
		return fmt.Sprintf("With no fault, none of the program's requests got a whole answer (%s).", c.exit)
	case !c.succeeded:
		return fmt.Sprintf("With no fault, the program ended with %s.\nIf it needs an answer in some form, such as JSON, give one with --answer.", c.exit)
	}
	return ""
}

func (c *control) unreached(options Options) string {
	if paths := c.unservedPaths(); len(paths) > 0 {
		return "The program asked only for what the fakes do not serve: " + strings.Join(paths, ", ") + ".\n" +
			"OPENAI_BASE_URL already ends in /v1; ANTHROPIC_BASE_URL and GOOGLE_GEMINI_BASE_URL have no version."
	}
	ending := "It ended with " + c.exit + "."
	if c.stop == overTime {
		ending = fmt.Sprintf("It was still running after %s (--timeout).", options.Timeout)
	}
	if !c.succeeded && strings.TrimSpace(c.stderr) != "" {
		ending += " Its stderr, below, may say why."
	}
	lines := []string{
		"The program never reached the fakes with a prompt. " + ending,
		"Is its base URL hard-coded? It must read OPENAI_BASE_URL, ANTHROPIC_BASE_URL or GOOGLE_GEMINI_BASE_URL.",
		"Does it need a prompt as an argument? Its stdin is empty.",
	}
	if printed := strings.TrimSpace(c.stdout); printed != "" {
		lines = append(lines, "Its stdout begins "+c.quote(printed)+".")
	}
	return strings.Join(lines, "\n")
}

// unservedPaths lists the first few requests that named no endpoint of the fakes.
func (r *run) unservedPaths() []string {
	const most = 3
	var paths []string
	for _, request := range r.Requests {
		path, _, _ := strings.Cut(request.Request.URL, "?")
		if line := request.Request.Method + " " + clip.Text(path, 80); unrouted(request.Exchange) && !slices.Contains(paths, line) {
			paths = append(paths, line)
		}
	}
	return paths[:min(len(paths), most)]
}
