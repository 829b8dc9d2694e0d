package probe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/evidence"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
)

// stderrKept is how much of the end of stderr a report holds.
const stderrKept = 8 << 10

// result is a judged case.
type result struct {
	reports.Case
	name string
	// caveat qualifies a pass. It is the start of a note that lists the faults it holds for.
	caveat string
}

// judge gathers the findings about one run.
type judge struct {
	*run
	options  Options
	control  *control
	findings []check.Finding
	// doubt is why the run can be no pass, even with no finding.
	doubt, caveat string
}

func (j *judge) flag(requirement string, at time.Time, format string, args ...any) {
	j.findings = append(j.findings, check.Finding{Requirement: requirement, At: at, Harm: fmt.Sprintf(format, args...)})
}

// general holds for every run, the control included.
func (j *judge) general() {
	t, prompt := *j.Timeline, *j.Prompts[0]
	t.AttemptLimit = j.options.MaxAttempts
	prompt.Runaway = j.stop == overAttempts || (j.stop == overTraffic && j.run != j.control.run && len(j.attempts()) > j.options.MaxAttempts)
	t.Prompts = []*timeline.Prompt{&prompt}
	j.findings = check.Judge(&t).Findings
	j.checkKeys()
	j.checkStop()
}

func (j *judge) faulted(s scenario) {
	j.general()
	attempts := j.attempts()
	at := slices.IndexFunc(attempts, func(r *timeline.Request) bool { return r.Fault != nil })
	if at < 0 {
		why := "The reply has no such place, or the program hung up before it."
		if len(attempts) == 0 {
			why = fmt.Sprintf("The program did not repeat the control's request (%s). If it keeps a cache or takes a lock, turn that off or try --jobs 1.", j.exit)
		}
		j.doubt = "The fault never took effect, so nothing was tested.\n" + cmp.Or(j.doubt, why)
		return
	}
	j.checkTool(attempts[at])
	if j.stop == 0 {
		j.checkEnding(s, attempts[at:])
	}
}

func (j *judge) checkKeys() {
	for _, secret := range j.keys() {
		where := "stdout"
		if !strings.Contains(j.stdout, secret) {
			if where = "stderr"; !strings.Contains(j.stderr, secret) {
				continue
			}
		}
		if slices.ContainsFunc(j.Requests, func(r *timeline.Request) bool { return r.Fault != nil && strings.Contains(r.Fault.Message, secret) }) {
			where += ": the provider's error quoted it, and the program passed that on"
		}
		j.flag("CORE-9", j.ended, "The API key shows on %s.", where)
		return
	}
}

// checkStop judges a run that the harness had to end.
func (j *judge) checkStop() {
	switch j.stop {
	case interrupted:
		j.doubt = "The run was interrupted."
	case overTime:
		j.doubt = fmt.Sprintf("The program was still running after %s, with %s made. It may hang, or only be slow: raise --timeout to tell.",
			j.options.Timeout, plural(len(j.Requests), "request"))
	case overStall:
		if j.options.StallLimit > 0 {
			j.flag("RECOVERY-4", j.ended, "A stalled response was still open %s past the limit of %s.", grace, j.options.StallLimit)
			return
		}
		j.doubt = fmt.Sprintf("A stalled response was still open after %s, so the program's limit is longer than that, or it has none.\n"+
			"Give its limit with --stall-limit to hold it to that.", j.options.StallWatch)
	case overAttempts, overTraffic:
		j.doubt = fmt.Sprintf("The program was stopped after %s. A run may make %d beyond those of the control, of %d MB in all.",
			plural(len(j.Requests), "request"), mostRequests, mostBytes>>20)
	case overOutput:
		j.doubt = fmt.Sprintf("The program was stopped for writing more than %d MB to stdout or stderr.", mostOutput>>20)
	}
}

// conclude reaches pass only when there is neither a finding nor a doubt.
func (j *judge) conclude(r result) result {
	rank := func(f check.Finding) int {
		if slices.Contains(r.Requirements, f.Requirement) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(j.findings, func(a, b check.Finding) int { return rank(a) - rank(b) })
	for _, f := range j.findings {
		r.Findings = append(r.Findings, reports.Finding{Requirement: f.Requirement, Harm: j.redact(f.Harm)})
	}
	switch {
	case len(j.findings) > 0:
		r.Verdict, r.Message = reports.Fail, r.Findings[0].Harm
	case j.doubt != "":
		r.Verdict, r.Message = reports.Inconclusive, j.doubt
	default:
		r.Verdict, r.caveat = reports.Pass, j.caveat
	}
	r.DurationMS = j.ended.Sub(j.Start).Milliseconds()
	evidence.Add(&r.Case, j.Timeline, nil, j.findings)
	if r.Verdict != reports.Pass {
		j.addEvidence(&r.Case)
	}
	return r
}

func (j *judge) addEvidence(c *reports.Case) {
	stderr := j.redact(j.stderr)
	// The copy lets go of the rest of a large output.
	c.Stderr = strings.Clone(strings.ToValidUTF8(stderr[max(0, len(stderr)-stderrKept):], ""))
	for i := range c.Traffic {
		exchange := &c.Traffic[i]
		exchange.Request = j.redact(exchange.Request)
		for k, frame := range exchange.Frames {
			exchange.Frames[k] = j.redact(frame)
		}
	}
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
