package runtime

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

const (
	// longestHold is the most that a prompt waits at a provider's request. A longer wait is
	// kept by going elsewhere.
	longestHold = time.Minute
	// longestBackoff is where doubling stops.
	longestBackoff = 30 * time.Second
	// maxEmptyAnswers counts the first, so the model is asked again twice.
	maxEmptyAnswers = 3
	// maxOverflowRebuilds is enough to shrink one huge result a thousandfold.
	maxOverflowRebuilds = 5
)

// hold is a wait that an endpoint asked for.
type hold struct {
	until time.Time
	cause *provider.Error
}

// route gets the next reply from the entry in use, or from the first one after it that answers.
func (r *run) route(ctx context.Context) (provider.Reply, error) {
	for {
		reply, err := r.ask(ctx)
		failed, ok := errors.AsType[*provider.Error](err)
		if !ok || ctx.Err() != nil {
			return reply, err
		}
		from := r.current().Name
		r.failures = append(r.failures, from+": "+failed.Message)
		if !r.canFallBack(failed) {
			return provider.Reply{}, failure(failed.Class, "%s", strings.Join(r.failures, "; "))
		}
		r.at, r.turnState = r.at+1, ""
		r.emit(protocol.Event{Type: protocol.EventFallback, From: from, To: r.current().Name, Message: failed.Message})
	}
}

func (r *run) canFallBack(failed *provider.Error) bool {
	return !stopsShort(failed.Class) && r.at+1 < len(r.chain)
}

// ask gets a reply from the entry in use, within its attempts.
func (r *run) ask(ctx context.Context) (provider.Reply, error) {
	if err := r.awaitEndpoint(ctx); err != nil {
		return provider.Reply{}, err
	}
	if err := r.rebuildIfNeeded(ctx); err != nil {
		return provider.Reply{}, err
	}
	var attempts, empties, overflows int
	for {
		if err := r.awaitEndpoint(ctx); err != nil {
			return provider.Reply{}, err
		}
		reply, failed := r.attemptAloud(ctx)
		switch {
		case failed == nil:
			return reply, nil
		case ctx.Err() != nil:
			return provider.Reply{}, ctx.Err()
		case failed.Class == protocol.ClassOverflow && overflows < maxOverflowRebuilds:
			overflows++
			if err := r.rebuildAfterOverflow(ctx, failed); err != nil {
				return provider.Reply{}, err
			}
			continue
		case failed.Class == protocol.ClassEmpty:
			empties++
		}
		attempts++
		if !r.mayRetry(failed, attempts, empties) {
			return provider.Reply{}, failed
		}
		if err := r.backOff(ctx, attempts); err != nil {
			return provider.Reply{}, err
		}
	}
}

func (r *run) mayRetry(failed *provider.Error, attempts, empties int) bool {
	if attempts >= r.config.Retry.MaxAttempts || failed.NoRetry || failed.Wait > longestHold {
		return false
	}
	return mayPass(failed.Class) || failed.Class == protocol.ClassEmpty && empties < maxEmptyAnswers
}

// mayPass holds for the faults that waiting can cure.
func mayPass(class protocol.ErrorClass) bool {
	switch class {
	case protocol.ClassConnection, protocol.ClassServer, protocol.ClassOverloaded,
		protocol.ClassRateLimit, protocol.ClassStall, protocol.ClassBrokenStream:
		return true
	}
	return false
}

func (r *run) backOff(ctx context.Context, attempts int) error {
	return sleep(ctx, backoff(millis(r.config.Retry.BackoffMS), attempts))
}

// backoff doubles with each failed attempt. Jitter adds up to a quarter, to spread sessions out.
func backoff(first time.Duration, attempts int) time.Duration {
	wait := first
	for n := 1; n < attempts && wait < longestBackoff; n++ {
		wait = min(2*wait, longestBackoff)
	}
	return wait + rand.N(wait/4+1)
}

// endpoint is the same for chain entries that share an address, and so share its waits.
func endpoint(p protocol.Provider) string {
	if p.BaseURL == "" {
		return p.Name
	}
	return strings.TrimRight(p.BaseURL, "/")
}

func (r *run) noteHold(failed *provider.Error) {
	if failed.Wait > 0 {
		r.holds[endpoint(r.current())] = hold{time.Now().Add(failed.Wait), failed}
	}
}

// awaitEndpoint comes before every request.
func (r *run) awaitEndpoint(ctx context.Context) error {
	h := r.holds[endpoint(r.current())]
	left := time.Until(h.until)
	if left > longestHold {
		return failure(h.cause.Class, "%s (it asked to be left alone for another %v)", h.cause.Message, left.Round(time.Second))
	}
	return sleep(ctx, left)
}

func sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
