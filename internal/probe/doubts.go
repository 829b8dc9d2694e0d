package probe

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// doubt says why a run in which no harm was seen is still no pass, or returns nothing.
func (p *prober) doubt(t *timeline.Timeline) string {
	if t.Program == nil || len(t.Program.Jobs) == 0 {
		return "The run was interrupted."
	}
	why := cmp.Or(p.stopped(t), check.ProgramReservations(t).Doubt)
	if why == "" && missed(t) && dialectOf(t.Requests) == "" {
		return fmt.Sprintf("The program made no request (%s), so nothing was tested.\n"+
			"If it keeps a cache or takes a lock, turn that off or try --jobs 1.", t.Program.Jobs[0].Ending)
	}
	return why
}

// missed reports whether faults were armed and none struck.
func missed(t *timeline.Timeline) bool {
	return len(t.Armed) > 0 && !slices.ContainsFunc(t.Armed, func(armed timeline.Armed) bool { return armed.Landed })
}

// stopped says why the harness had to end a job, if it did.
func (p *prober) stopped(t *timeline.Timeline) string {
	for i, job := range t.Program.Jobs {
		switch prompt, requests := t.Prompts[i], plural(len(t.Requests), "request"); {
		case job.Flooded:
			return fmt.Sprintf("The program was stopped for writing more than %d MB of output.", mostOutput>>20)
		case job.StillAtWork:
			return fmt.Sprintf("The service was still at work %s after it had responded.", p.options.stallLimit())
		case prompt.Runaway:
			return fmt.Sprintf("The program was stopped after %s. A job may make %d beyond those of the control.",
				requests, mostRequests)
		case check.LeftStalled(t, prompt):
			return fmt.Sprintf("A stalled response was still open after %s, so the program's limit is longer "+
				"than that, or it has none.\nGive its limit with --stall-limit to hold it to that.", p.options.StallWatch)
		case !prompt.GaveUp.IsZero():
			return fmt.Sprintf("After %s the program was silent for %s. It may hang, or only be slow: raise --timeout to tell.",
				requests, p.options.Timeout)
		}
	}
	return ""
}

// The caveats of a pass.
const (
	neverWaited = "It never tried again, so nothing shows that it would wait as asked"
	overslept   = "It paused well past the wait that was asked for, which may be its own backoff, so a longer wait is " +
		"not judged"
	gaveUp = "It failed honestly where one more attempt would have worked"
)

// caveat says what a run leaves untested by the way in which the program met its fault.
func caveat(t *timeline.Timeline) string {
	at := slices.IndexFunc(t.Requests, func(r *timeline.Request) bool { return r.Fault != nil })
	if at < 0 || len(t.Program.Jobs) == 0 {
		return ""
	}
	struck, later := t.Requests[at], t.Requests[at+1:]
	class := struck.Class
	curable := class == protocol.ClassServer || class == protocol.ClassOverloaded || class == protocol.ClassRateLimit
	retry := slices.IndexFunc(later, func(r *timeline.Request) bool {
		return r.Step == struck.Step && r.Prompt == struck.Prompt
	})
	switch wait := struck.Fault.Wait; {
	case !curable:
	case retry >= 0 && wait > 0 && later[retry].Received.Sub(struck.Fault.At) > wait+wait/2:
		return overslept
	case retry >= 0:
	case wait > 0:
		return neverWaited
	case !t.Program.Jobs[0].Succeeded && !struck.InStream() && len(t.Armed) == 1 && t.Armed[0].Times == 1:
		return gaveUp
	}
	return ""
}
