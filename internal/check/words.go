package check

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/timeline"
)

// quote puts the start of a text in a message.
func quote(text string) string { return `"` + visible(clip.Text(text, 160)) + `"` }

// visible escapes only what cannot be printed, so that JSON inside a text stays readable.
func visible(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if strconv.IsPrint(r) {
			shown.WriteRune(r)
		} else {
			shown.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return shown.String()
}

// trouble says what went wrong with a request, for use in a sentence.
func trouble(r *timeline.Request) string {
	named := r.Rejection == nil && r.Fault != nil && r.Fault.Name != ""
	switch {
	case named && r.Status >= 400:
		return fmt.Sprintf("%s, a %d", r.Fault.Name, r.Status)
	case named:
		return r.Fault.Name
	case r.Status >= 400:
		return fmt.Sprintf("a %d", r.Status)
	case r.Held:
		return "it was interrupted"
	case r.Mistake && r.Reply.CutCall:
		return "a call whose arguments are not JSON"
	case r.Mistake:
		return "a call to an unknown tool"
	default:
		return "an unfinished reply"
	}
}

func describe(outcome timeline.Outcome) string {
	if outcome.Error == nil {
		return string(outcome.Status)
	}
	return string(outcome.Status) + ": " + quote(outcome.Error.Message)
}

func toolName(run timeline.ToolRun) string { return visible(clip.Text(run.Name, 40)) }
