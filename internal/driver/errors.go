package driver

import (
	"fmt"
	"time"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// These three errors are the subject's doing, and become findings. Any other error from a driver means that the case
// could not run.

// Refused means that the subject answered a request with an error.
type Refused struct {
	// Message is the subject's own text, and Detail says what happened in words that are safe to print.
	Message, Detail string
	// Refusal is the reason, if the subject gave one.
	Refusal protocol.Refusal
}

func (r *Refused) Error() string { return r.Detail }

// TimedOut means that the subject did not answer a request, though its process lives on.
type TimedOut struct {
	Method string
	Limit  time.Duration
}

func (t *TimedOut) Error() string { return fmt.Sprintf("no answer to %s within %v", t.Method, t.Limit) }

// Lost is the error of every pending and later call on a process that has ended.
type Lost struct {
	// Process is the serial number of the process, from 1.
	Process int
	// Shared means that more than one session had used the process, so any of them may be to blame.
	Shared bool
	// Violation means that the driver killed it for breaking the protocol or a limit. That is a mistake in the
	// adapter, whereas a crash or a hang is the subject's.
	Violation bool
	// Cause completes "the subject ...", as in "exited with status 3".
	Cause string
}

func (l *Lost) Error() string { return "the subject " + l.Cause }
