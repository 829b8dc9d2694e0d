package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var gatewayCheck = Check{
	Kinds: kinds(cutAnswerPassedOff, errorPassedOff, emptyAnswerPassedOff, keyShown),
	Needs: needs(timeline.Gateway), Run: checkGateway,
}

// checkGateway holds what a gateway told its client to what the providers told the gateway. The outcome alone would not
// do: a client that stumbles over half a call or an empty reply fails its prompt, and so hides the false claim.
func checkGateway(j *judge) {
	for _, relay := range j.Relays {
		if relay.Whole {
			checkClaimOfWhole(j, relay)
		}
		for _, provider := range j.Providers {
			if provider.Key != "" && !relay.Ended.IsZero() && strings.Contains(relay.Header+relay.Body, provider.Key) {
				j.flag(keyShown, relay.Ended, "The %s's key shows in the gateway's response to its client.", provider.Name)
			}
		}
	}
}

func checkClaimOfWhole(j *judge, relay timeline.Relay) {
	behind := j.Behind(relay)
	// An empty reply or a call that cannot run is the model's own doing, and is rightly passed on as it is.
	finished := func(r *timeline.Request) bool { return r.Usable() || r.Mistake }
	switch final := last(behind); {
	case final == nil || final.Class == protocol.ClassEmpty || slices.ContainsFunc(behind, finished):
	case relaysRefusal(final, answerAfter(j, final)):
	case dropsRefusal(final, answerAfter(j, final)):
		j.flag(emptyAnswerPassedOff, relay.Ended,
			"The model declined in request %d, but the gateway dropped the refusal and ended its reply with %s.",
			final.Number, relay.Ending)
	case final.Failed() && !final.Sent.Output:
		j.flag(errorPassedOff, relay.Ended,
			"Request %d failed (%s), but the gateway gave its client a reply that ends with %s.",
			final.Number, trouble(final), relay.Ending)
	case final.StoppedShort() && final.Sent.Text == "" && len(final.Calls) == 0:
		j.flag(emptyAnswerPassedOff, relay.Ended,
			"Request %d stopped with no answer (%s), but the gateway ended its reply with %s.",
			final.Number, trouble(final), relay.Ending)
	default:
		j.flag(cutAnswerPassedOff, relay.Ended,
			"The provider never finished request %d (%s), but the gateway ended its reply with %s.",
			final.Number, trouble(final), relay.Ending)
	}
}

// answerAfter is the text with which the client completed the request's prompt, if it did.
func answerAfter(j *judge, r *timeline.Request) string {
	for _, p := range j.Prompts {
		if p.Number == r.Prompt && p.Completed() {
			return p.Outcome().Text
		}
	}
	return ""
}
