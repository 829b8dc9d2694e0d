package main

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

func measureRequests(exchanges []exchange, results *tally) {
	for _, e := range exchanges {
		d := e.Request.Dialect
		if e.Status == http.StatusOK {
			refusal := ""
			if e.Rejection != nil {
				refusal = e.source + ": " + e.Rejection.Message
			}
			results.count(accepted, d, refusal)
			results.count(repliesRead, d, unless(e.Request.Listing || e.Sent.End, "%s", e.source))
			continue
		}
		if e.Fault.Error == nil {
			results.count(modelled, d, e.source+": the error is in no known envelope")
			continue
		}
		recorded := *e.Fault.Error
		own, found := ownError(e)
		if results.count(modelled, d, unless(found, "%.110s", recorded.Message)); found {
			// Bedrock's type is in a header, which some recorders leave out.
			sameType := own.Type == recorded.Type || recorded.Type == "" && d == wire.Bedrock
			alike := own.Status == recorded.Status && sameType && own.Code == recorded.Code &&
				own.Param == recorded.Param
			results.count(refusedAlike, d, unless(alike, "%s: %+v, not %+v", e.source, own, recorded))
		}
	}
}

// ownError is the fakes' error for a refused request. A recording cannot show which keys, models
// and limits the service had, so those errors are found by how their messages begin.
func ownError(e exchange) (wire.Error, bool) {
	if e.Rejection != nil {
		return e.Rejection.Error, true
	}
	req := *e.Request
	req.Key = "sk-dummy"
	for _, problem := range append(wire.CommonProblems(), wire.TooLargeForRate) {
		if !fakes.HasProblemOn(req.Cloud, req.Dialect, problem) {
			continue
		}
		own := fakes.ErrorFor(req.Dialect, problem, wire.Facts{Request: &req})
		if slices.Equal(opening(own.Message), opening(e.Fault.Message)) {
			return own, true
		}
	}
	return wire.Error{}, false
}

// passedOn begins every error that Bedrock passes on from a model, and so tells none from another.
const passedOn = "The model returned the following errors: "

var numbers = regexp.MustCompile(`\d+`)

// opening is a message's first words, without their numbers.
func opening(message string) []string {
	const telling = 4
	words := strings.Fields(numbers.ReplaceAllString(strings.TrimPrefix(message, passedOn), ""))
	return words[:min(len(words), telling)]
}
