package check

import (
	"bytes"
	"slices"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
)

var phaseDropped = spec.Kind{
	ID: "phase-dropped", Requirement: "REPLAY-1", Severity: spec.Minor,
	Title: "A message goes back without its phase",
	Why:   "The model takes its earlier remarks for final answers, and starts to stop in mid-task.",
	Fix:   "On Responses, store each message's phase and send it back.",
}

var phaseCheck = Check{Kinds: kinds(phaseDropped), Needs: needs(timeline.Script), Run: checkPhases}

// checkPhases looks at the request that follows a reply with phases, if it goes to the same model.
func checkPhases(j *judge) {
	for i, served := range j.Requests[:max(len(j.Requests)-1, 0)] {
		r := j.Requests[i+1]
		sameModel := r.Provider == served.Provider && r.Request.Model == served.Request.Model && !j.listedTwice(r)
		if served.Reply.Quirk != wire.Phases || !served.IsWork() || !served.Good() ||
			!replayable(r) || !sameModel || j.rebuilt(r) {
			continue
		}
		// An item that is only referred to has no text here, and keeps its phase at the provider.
		lacksPhase := func(m wire.Message) bool {
			return m.Role == wire.Assistant && bytes.Contains(m.Raw, []byte(served.Marker)) &&
				!bytes.Contains(m.Raw, []byte(`"phase"`))
		}
		if slices.ContainsFunc(r.Request.Messages, lacksPhase) {
			j.flag(phaseDropped, r.Received, "Request %d returns the text of request %d's reply without its phase.",
				r.Number, served.Number)
		}
	}
}
