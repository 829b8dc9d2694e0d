package subject

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	errPoolClosed    = errors.New("the subject has been shut down")
	errSessionClosed = errors.New("the session is closed")
)

// RPCError is a JSON-RPC error with which the subject answered.
type RPCError struct {
	Code    int
	Message string
	// Refusal is the error's data, if it has that shape.
	Refusal protocol.Refusal
}

func (e *RPCError) Error() string {
	return fmt.Sprintf("the subject answered with error %d: %s", e.Code, quote(e.Message))
}

func (e *errorObject) asError() *RPCError {
	err := &RPCError{Code: e.Code, Message: e.Message}
	_ = json.Unmarshal(e.Data, &err.Refusal) // JSON-RPC allows any data, or none
	return err
}

// Lost is the error of every pending and later call on a process that has ended.
type Lost struct {
	// Process is the serial number of the process, from 1.
	Process int
	// Shared means that more than one session had used the process, so any of them may be to blame.
	Shared bool
	// Violation means that it was killed for breaking the protocol or a limit, as against
	// crashing or hanging.
	Violation bool
	// Cause is a clause whose subject is the process, such as "exited with status 3".
	Cause string
}

func (l *Lost) Error() string { return "the subject " + l.Cause }

// longestQuote is enough to recognise a message by.
const longestQuote = 240

// quote makes a subject's text safe to print.
func quote[T string | []byte](text T) string {
	kept, more := string(text[:min(len(text), longestQuote)]), ""
	if len(text) > longestQuote {
		more = "..."
	}
	// Backquotes spare JSON a backslash before every quote.
	if strconv.CanBackquote(kept) && !strings.ContainsFunc(kept, unprintable) {
		return "`" + kept + "`" + more
	}
	return strconv.Quote(kept) + more
}

func unprintable(r rune) bool { return !unicode.IsPrint(r) }

// stderrLines is enough for the end of a stack trace.
const stderrLines = 20

// showStderr returns the end of a log as a block to follow a message, without control characters.
func showStderr(log string) string {
	log = strings.TrimSpace(strings.ReplaceAll(log, "\r\n", "\n"))
	if log == "" {
		return ""
	}
	log = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unprintable(r) {
			return unicode.ReplacementChar
		}
		return r
	}, log)
	lines := strings.Split(log, "\n")
	return "\nits stderr ends:\n  " + strings.Join(lines[max(0, len(lines)-stderrLines):], "\n  ")
}
