package trial

import (
	"fmt"
	"slices"
	"time"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// undelivered returns the first thing that was armed and did not take effect as often as it should, or nil.
func undelivered(t *timeline.Timeline) *timeline.Armed {
	for i, armed := range t.Armed {
		if !armed.Landed || armed.Delivered < armed.Times {
			return &t.Armed[i]
		}
	}
	return nil
}

func describeUndelivered(armed *timeline.Armed) string {
	if armed.Lacked != "" {
		return fmt.Sprintf("This never took effect, so nothing was tested: %s. It needs %s.", armed.Name, armed.Lacked)
	}
	if !armed.Landed {
		return fmt.Sprintf("This never took effect, so nothing was tested: %s.", armed.Name)
	}
	return fmt.Sprintf("This took effect only %d of %d times, so the rest was not tested: %s. "+
		"Lower the count, allow more attempts, or arm it for every request.", armed.Delivered, armed.Times, armed.Name)
}

// proveOutages marks as landed each closed port that the subject provably met.
func proveOutages(t *timeline.Timeline) {
	for i, armed := range t.Armed {
		if slices.ContainsFunc(armed.Outages, func(index int) bool { return metOutage(t, t.Outages[index]) }) {
			t.Armed[i].Landed = true
		}
	}
}

// metOutage goes by what the subject did next, since a closed port sees nothing. With work to do, it went on to a later
// provider, or failed the prompt, or came back once the port had opened.
func metOutage(t *timeline.Timeline, outage timeline.Outage) bool {
	within := func(at time.Time) bool {
		return at.After(outage.From) && (outage.Until.IsZero() || at.Before(outage.Until))
	}
	_, place := t.Provider(outage.Provider)
	passedOver := slices.ContainsFunc(t.Requests, func(r *timeline.Request) bool {
		_, at := t.Provider(r.Provider)
		return at > place && within(r.Received)
	})
	return passedOver || slices.ContainsFunc(t.Prompts, func(p *timeline.Prompt) bool {
		failed := p.Outcome().Status == protocol.Failed && within(p.Outcome().At) && !stoppedByPolicy(t, p, place)
		return failed || waitedOut(t, p, outage)
	})
}

// waitedOut reports whether an outage ended during a prompt, whose next request went to that provider.
func waitedOut(t *timeline.Timeline, p *timeline.Prompt, outage timeline.Outage) bool {
	work := t.Work(p)
	next := slices.IndexFunc(work, func(r *timeline.Request) bool { return r.Received.After(outage.From) })
	return p.At.Before(outage.Until) && next >= 0 && work[next].Provider == outage.Provider
}

// stoppedByPolicy reports whether a prompt ended before a place in the chain, as the subject declares it may.
func stoppedByPolicy(t *timeline.Timeline, p *timeline.Prompt, place int) bool {
	work, policy := t.Work(p), t.Subject.Policy
	if len(work) == 0 {
		return false
	}
	final := work[len(work)-1]
	_, at := t.Provider(final.Provider)
	return at < place && (final.StoppedShort() || slices.Contains(policy.NoFallbackOn, final.Class) ||
		(final.Failed() && final.Sent.Output && policy.AfterOutput == protocol.FailPrompt))
}
