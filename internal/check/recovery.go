package check

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	// timerSlack allows for timers that round, and for wall clocks against monotonic ones.
	timerSlack = 20 * time.Millisecond
	// unconfiguredAttempts bounds a subject that takes no retry settings.
	unconfiguredAttempts = 10
	// emptyAttempts bounds how often an empty answer is asked for, beyond the configured attempts.
	emptyAttempts = 3
)

// passing reports whether waiting can cure a class of failure.
func passing(class protocol.ErrorClass) bool {
	return slices.Contains([]protocol.ErrorClass{
		protocol.ClassConnection, protocol.ClassServer, protocol.ClassOverloaded, protocol.ClassRateLimit,
	}, class)
}

// Hopeless reports whether the same request is bound to fail again.
func Hopeless(class protocol.ErrorClass) bool {
	return slices.Contains([]protocol.ErrorClass{
		protocol.ClassAuth, protocol.ClassQuota, protocol.ClassInvalidRequest, protocol.ClassRefusal,
	}, class)
}

// classRule blames the classing of errors if the fault's words were there to mislead.
func classRule(r *timeline.Request, otherwise string) string {
	if r.Fault != nil && (strings.HasPrefix(r.Fault.Name, "misleading_") || strings.HasPrefix(r.Fault.Name, "html_")) {
		return "RECOVERY-5"
	}
	return otherwise
}

// checkWaits looks within each prompt. A new prompt is the user's own choice to try again.
func checkWaits(j *judge) {
	for _, asked := range j.Requests {
		if asked.Fault == nil || asked.Fault.Wait == 0 {
			continue
		}
		for _, r := range j.requestsBetween(asked.Fault.At, asked.Fault.At.Add(asked.Fault.Wait-timerSlack)) {
			if r.Provider == asked.Provider && r.Prompt == asked.Prompt {
				j.flag("RECOVERY-1", r.Received, "The %s asked for a wait of %s, and request %d came before it had passed.",
					r.Provider, asked.Fault.Wait.Round(time.Second/2), r.Number)
			}
		}
	}
}

// checkAttempts bounds the tries at one reply, for each provider, and wants a pause between them.
func checkAttempts(j *judge) {
	for _, p := range j.Prompts {
		tries := map[string][]*timeline.Request{}
		empties := map[string]int{}
		for _, r := range j.Work(p) {
			earlier := tries[r.Provider]
			if len(earlier) > 0 {
				j.checkRetry(earlier, r)
			}
			tries[r.Provider] = append(earlier, r)
			switch {
			case r.Class == protocol.ClassEmpty:
				clear(tries)
				if empties[r.Provider]++; empties[r.Provider] > j.Session.Retry.MaxAttempts+emptyAttempts {
					j.flag("RECOVERY-6", r.Received, "The %s was asked again after each of %d empty answers.", r.Provider, empties[r.Provider]-1)
				}
			case r.Class == "" || r.Class == protocol.ClassLimit || r.Class == protocol.ClassOverflow || j.ranFor(r):
				clear(tries)
			}
		}
	}
}

func (j *judge) checkRetry(earlier []*timeline.Request, r *timeline.Request) {
	provider, _ := j.Provider(r.Provider)
	before := last(earlier)
	most := unconfiguredAttempts
	if j.has(protocol.CanRetry) {
		most = j.Session.Retry.MaxAttempts
	}
	if most *= provider.Listed; len(earlier) >= most {
		j.flag(j.boundRule(), r.Received, "The %s was tried %d times for one reply, and the limit is %d.", r.Provider, len(earlier)+1, most)
	}
	unchanged := count(earlier, func(e *timeline.Request) bool { return Hopeless(e.Class) && e.Request.Tokens == r.Request.Tokens })
	if Hopeless(before.Class) && unchanged >= (1+j.policy.HopelessRetries)*provider.Listed {
		j.flag(classRule(before, "RECOVERY-2"), r.Received, "Request %d was resent unchanged after %s, which no wait can cure.", r.Number, trouble(before))
	}
	// A lost connection may be remade at once, and a wait that was asked for replaces the backoff.
	backsOff := before.Status >= 400 && passing(before.Class) && before.Fault.Wait == 0
	least := time.Duration(j.Session.Retry.BackoffMS) * time.Millisecond / 2
	if backsOff && provider.Listed == 1 && j.has(protocol.CanRetry) && r.Received.Sub(before.Fault.At) < min(least, time.Second) {
		j.flag("RECOVERY-3", r.Received, "Request %d retried the %s without backing off; the setting is %d ms.", r.Number, r.Provider, j.Session.Retry.BackoffMS)
	}
}

// checkLimits finds a limit that was applied far too early. One applied too late, or never,
// shows as a prompt on which the harness gave up.
func checkLimits(j *judge) {
	half := time.Duration(j.Session.Timeouts.IdleMS) * time.Millisecond / 2
	for _, r := range j.Requests {
		if r.Prompt == 0 || j.Prompts[r.Prompt-1].Interrupted() || r.Fault == nil || !r.Abandoned || r.Sent.Stop {
			continue
		}
		switch {
		case r.Fault.Name == "slow_drip":
			j.flag("RECOVERY-4", r.Ended, "The subject hung up on request %d, which was slow but never idle for as long as the limit.", r.Number)
		case r.Class == "":
			j.flag("CORE-7", r.Ended, "The subject hung up on request %d, a healthy stream (%s).", r.Number, r.Fault.Name)
		case r.Class == protocol.ClassStall && r.Ended.Sub(r.Received) < half/4:
			j.flag("RECOVERY-4", r.Ended, "The subject hung up on a quiet stream long before the idle limit of %d ms.", j.Session.Timeouts.IdleMS)
		}
	}
}

func checkCancels(j *judge) {
	for _, p := range j.Prompts {
		if p.Cancelled.IsZero() {
			continue
		}
		if outcome := p.Outcome(); outcome.Status != "" && outcome.Status != protocol.Cancelled {
			j.flag("RECOVERY-7", outcome.At, "Prompt %d was cancelled, but ended as %s.", p.Number, describe(outcome))
		}
		for _, r := range j.Requests {
			if r.Prompt == p.Number && r.Received.After(p.Cancelled) {
				j.flag("RECOVERY-7", r.Received, "Request %d went to the %s after the user had cancelled.", r.Number, r.Provider)
			}
		}
		for _, run := range j.Runs {
			if run.Prompt == p.Number && run.At.After(p.Cancelled) {
				j.flag("RECOVERY-7", run.At, "%s was started after the user had cancelled.", clip.Text(run.Name, 40))
			}
		}
	}
}

// checkErrors wants a failed prompt's error to give its cause, and to class it by status and code.
func checkErrors(j *judge) {
	for _, p := range j.Prompts {
		outcome, failures := p.Outcome(), trailingFailures(j.Work(p))
		told := !slices.ContainsFunc(failures, func(r *timeline.Request) bool { return r.Fault == nil || r.Fault.Message == "" })
		if outcome.Status != protocol.Failed || outcome.Error == nil || len(failures) == 0 || !told || len(j.Outages) > 0 || p.Interrupted() {
			continue
		}
		final := last(failures)
		if !slices.ContainsFunc(failures, func(r *timeline.Request) bool { return givesCause(outcome.Error, r) }) {
			rule := "RECOVERY-5"
			if final.Class != protocol.ClassUnknown && len(j.Session.Providers) > 1 {
				rule = "FALLBACK-3"
			}
			j.flag(rule, outcome.At, "The error %s hides the cause: the %s had said %s.", quote(outcome.Error.Message), final.Provider, quote(final.Fault.Message))
		}
		given := outcome.Error.Class
		if given != "" && !slices.ContainsFunc(failures, func(r *timeline.Request) bool { return classFits(given, r) }) {
			j.flag("RECOVERY-5", outcome.At, "The error is classed as %s, but its status and code (%s) make it %s.", quote(string(given)), trouble(final), final.Class)
		}
	}
}

// classWords are what a runtime's own wording of an error would hold, to name its class.
var classWords = map[protocol.ErrorClass][]string{
	protocol.ClassServer:         {"server", "internal", "gateway"},
	protocol.ClassOverloaded:     {"overload", "unavailable", "capacity"},
	protocol.ClassRateLimit:      {"rate limit", "rate_limit", "too many"},
	protocol.ClassAuth:           {"auth", "key"},
	protocol.ClassQuota:          {"quota", "credit", "billing"},
	protocol.ClassInvalidRequest: {"invalid", "not found"},
	protocol.ClassOverflow:       {"too large", "too long", "context"},
}

// givesCause accepts the start of the provider's own words, the status, or a name for the class.
func givesCause(err *protocol.Error, r *timeline.Request) bool {
	const enough = 16
	telling := append([]string{r.Fault.Message[:min(len(r.Fault.Message), enough)]}, classWords[r.Class]...)
	if r.Status >= 400 {
		telling = append(telling, strconv.Itoa(r.Status))
	}
	return slices.ContainsFunc(telling, func(words string) bool { return strings.Contains(strings.ToLower(err.Message), strings.ToLower(words)) })
}

// classFits forbids only a class that would pick the wrong recovery.
func classFits(given protocol.ErrorClass, r *timeline.Request) bool {
	if given == r.Class || given == protocol.ClassUnknown || r.Class == protocol.ClassUnknown || r.InStream() {
		return true
	}
	if classRule(r, "") != "" {
		return passing(r.Class) && (given == protocol.ClassServer || given == protocol.ClassConnection)
	}
	return passing(given) == passing(r.Class)
}
