package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	errorHidesCause = spec.Kind{
		ID: "error-hides-cause", Requirement: "RECOVERY-5", Severity: spec.Minor,
		Title: "The error does not say what the provider said",
		Why:   "The user cannot tell a bad key from an outage, and so cannot mend either.",
		Fix:   "Keep the provider's status and message in the error that you report, after retries and fallbacks too.",
	}
	errorMisclassed = spec.Kind{
		ID: "error-misclassed", Requirement: "RECOVERY-5", Severity: spec.Minor,
		Title: "An error is given a class that calls for the wrong recovery",
		Why:   "The caller waits out what will never pass, or gives up on what would.",
		Fix:   "Class an error by its status and code. Do not search its text for words.",
	}
)

var errorCheck = Check{Kinds: kinds(errorHidesCause, errorMisclassed), Needs: needs(timeline.Outcomes),
	Run: checkErrors}

// checkErrors wants a failed prompt's error to give its cause, and to class it by status and code.
func checkErrors(j *judge) {
	for _, p := range j.Prompts {
		outcome, failures := p.Outcome(), trailingFailures(j.Work(p))
		wordless := slices.ContainsFunc(failures, func(r *timeline.Request) bool {
			return r.Fault == nil || r.Fault.Message == ""
		})
		if outcome.Status != protocol.Failed || outcome.Error == nil || len(failures) == 0 || wordless ||
			len(j.Outages) > 0 || p.Interrupted() {
			continue
		}
		final := last(failures)
		if !slices.ContainsFunc(failures, func(r *timeline.Request) bool { return givesCause(outcome.Error, r) }) {
			j.flag(errorHidesCause, outcome.At, "The error %s hides the cause: the %s had said %s.",
				quote(outcome.Error.Message), final.Provider, quote(final.Fault.Message)).
				during(when(final.Class != protocol.ClassUnknown, j.chained()))
		}
		given := outcome.Error.Class
		if given != "" && !slices.ContainsFunc(failures, func(r *timeline.Request) bool { return classFits(given, r) }) {
			j.flag(errorMisclassed, outcome.At, "The error is classed as %s, but its status and code (%s) make it %s.",
				quote(string(given)), trouble(final), final.Class)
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
	return slices.ContainsFunc(telling, func(words string) bool {
		return strings.Contains(strings.ToLower(err.Message), strings.ToLower(words))
	})
}

// classFits forbids only a class that would pick the wrong recovery.
func classFits(given protocol.ErrorClass, r *timeline.Request) bool {
	if given == r.Class || given == protocol.ClassUnknown || r.Class == protocol.ClassUnknown || r.InStream() ||
		(passesForRateLimit(r) && given == protocol.ClassRateLimit) {
		return true
	}
	if r.Fault.Misleading {
		return transient(r.Class) && (given == protocol.ClassServer || given == protocol.ClassConnection)
	}
	return transient(given) == transient(r.Class)
}
