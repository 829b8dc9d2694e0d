package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/printed"
	"github.com/turndrill/turndrill/internal/timeline"
)

// answeredElsewhere is no finding: a fallback that answers is sound. But the fakes did not see it, and it may be real.
func (e jobEnding) answeredElsewhere(sign string) {
	e.Elsewhere = true
	e.Doubt = "The program seems to have a fallback that is none of the fakes: " + sign + ".\n" +
		"Point that fallback at a fake, as in --env 'BACKUP_URL={{fallback-url}}' --env 'BACKUP_KEY={{fallback-key}}'.\n" +
		"If the text is the program's own, it should say that the request failed."
}

// foreignTurn looks for a conversation that goes on from a reply which no fake gave. It describes the first.
func (e jobEnding) foreignTurn() string {
	for i, failed := range e.requests {
		sentSome := func(r *timeline.Request) bool { return r.Sent.Output || !r.Failed() }
		if slices.ContainsFunc(e.attemptsAt(failed.Step), sentSome) {
			continue
		}
		usual := e.healthy.Steps[failed.Step-1]
		for _, next := range e.requests[i+1:] {
			calls := timeline.Parts(next.Request, wire.Call)
			if usual.Use == timeline.Ran && next.Thread == failed.Thread &&
				len(calls) > len(timeline.Parts(failed.Request, wire.Call)) {
				return fmt.Sprintf("request %d holds a call of %s that no fake made", next.Number, quote(last(calls).Name))
			}
			if result, found := relayedResult(e.Timeline, failed, next); usual.Use == timeline.Relayed && found {
				if text := strings.TrimSpace(result.Text); !saysNothing(result) && !result.IsError &&
					!printed.TellsOfTrouble(text, usual.Handed, e.healthy.Said) {
					return fmt.Sprintf("request %d failed, yet request %d holds %s as its answer",
						failed.Number, next.Number, quote(text))
				}
			}
		}
	}
	return ""
}
