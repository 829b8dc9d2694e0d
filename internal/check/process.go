package check

import (
	"slices"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	processLost = spec.Kind{
		ID: "process-crashed", Requirement: "CORE-2", Severity: spec.Critical,
		Title: "The process crashes or freezes",
		Why:   "Every session in the process ends with no outcome, and whatever was not saved is gone.",
		Fix: "Read the case's stderr. The usual cause is an error on a stream or a background task that nothing " +
			"catches. Turn it into a failed outcome for that one prompt.",
	}
	methodIgnored = spec.Kind{
		ID: "declared-method-ignored", Requirement: "CORE-2", Severity: spec.Major,
		Title: "A cancel, a switch or a request for state is declared but not served",
		Why:   "The caller waits for an answer that never comes, and the work that it meant to stop goes on.",
		Fix: "Keep reading requests while a prompt runs, and answer each one. If the runtime cannot do this, " +
			"take the capability out of the declaration.",
	}
	resumeFailed = spec.Kind{
		ID: "resume-failed", Requirement: "RESUME-1", Severity: spec.Critical,
		Title: "A killed session cannot be resumed",
		Why:   "One crash or deploy costs the user the whole conversation.",
		Fix: "Write each step before acting on it. When loading, accept a torn last record, and a lock that a " +
			"dead process left behind.",
	}
)

var processCheck = Check{
	Kinds: kinds(processLost, methodIgnored, resumeFailed), Needs: needs(timeline.Outcomes), Run: checkProcess,
}

func checkProcess(j *judge) {
	if j.Lost != nil {
		j.flag(processLost, j.Lost.At, "The subject's process was lost: %s", j.Lost.Cause)
	}
	for _, ignored := range j.Ignored {
		how := "never answered it"
		if ignored.Error != "" {
			how = "answered with the error " + quote(ignored.Error)
		}
		j.flag(methodIgnored, ignored.At, "The subject declares that it serves %s, but %s.", ignored.Method, how).
			during(when(ignored.Method == protocol.MethodCancel, afterCancel))
	}
	for _, restart := range j.Restarts {
		if restart.Error != "" {
			midPrompt := slices.ContainsFunc(j.Prompts, func(p *timeline.Prompt) bool { return !p.Killed.IsZero() })
			j.flag(resumeFailed, restart.At, "After a kill, the session could not be resumed: %s.", quote(restart.Error)).
				during(when(midPrompt, afterKill))
		}
	}
}
