package fakes_test

import (
	"strings"
	"testing"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// A new dialect fails here until it has a codec, its traits, and its own words for each common problem.
func TestEveryDialectHasItsOwnErrors(t *testing.T) {
	for _, d := range wire.Dialects() {
		if traits := d.Traits(); traits.URLVariable == "" || len(traits.KeyVariables) == 0 {
			t.Errorf("%s does not say how its SDK finds the server", d)
		}
		for _, problem := range wire.CommonProblems() {
			if !fakes.HasProblem(d, problem) {
				t.Errorf("%s has no words for %q", d, problem)
				continue
			}
			e := fakes.ErrorFor(d, problem, wire.Facts{Request: &wire.Request{Dialect: d, Model: "m"}})
			if e.Status < 400 || e.Type == "" || e.Message == "" || strings.Contains(e.Message, "%!") {
				t.Errorf("%s words %q as %+v", d, problem, e)
			}
		}
	}
	if fakes.HasProblem("unknown", wire.RateLimit) {
		t.Error("an unknown dialect borrowed another's errors")
	}
}
