package check

import (
	"fmt"
	"strings"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
)

var sessionsMixed = spec.Kind{
	ID: "sessions-mixed", Requirement: "CORE-8", Severity: spec.Critical,
	Title: "One session's text or settings show in another",
	Why:   "One user's data reaches another user, or another user's provider account.",
	Fix:   "Look for a history, a buffer, a tool list or a client that is shared, and make one for each session.",
}

var isolationCheck = Check{Kinds: kinds(sessionsMixed), Needs: needs(timeline.Script), Run: checkIsolation}

// checkIsolation looks for the markers of other cases, which run in the same process.
func checkIsolation(j *judge) {
	everything := j.allSaid()
	for _, r := range j.Requests {
		everything = append(everything, said{"a request", string(r.Request.Body) + fmt.Sprint(r.Request.Header), r.Received})
	}
	for _, s := range everything {
		for _, marker := range timeline.Markers(s.text) {
			if marker.Tag != j.Tag {
				text, _, _ := strings.Cut(s.text[marker.Index:], `"`)
				j.flag(sessionsMixed, s.at, "Text of another session shows in %s: %s.", s.what, quote(text))
				break
			}
		}
	}
}
