package subject

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	json "github.com/go-json-experiment/json/v1"

	"github.com/turndrill/turndrill/internal/driver"
)

var (
	errPoolClosed    = errors.New("the subject has been shut down")
	errSessionClosed = errors.New("the session is closed")
)

func (e *errorObject) asError() *driver.Refused {
	err := &driver.Refused{
		Message: e.Message, Detail: fmt.Sprintf("the subject answered with error %d: %s", e.Code, quote(e.Message)),
	}
	_ = json.Unmarshal(e.Data, &err.Refusal) // JSON-RPC allows any data, or none
	return err
}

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
