package check

import (
	"testing"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
)

func TestOnlyACallThatCannotRunMayComeBackUnderAnotherName(t *testing.T) {
	call := func(id, name string) item {
		return item{Part: wire.Part{Kind: wire.Call, ID: id, Name: name, Arguments: `{}`}, role: wire.Assistant}
	}
	sound, mistaken := &timeline.Request{}, &timeline.Request{Mistake: true}
	for name, test := range map[string]struct {
		served entry
		sent   item
		want   bool
	}{
		"cut":           {entry{item: call("a", "lookup"), anyText: true, neverRan: true}, call("a", "invalid"), true},
		"another id":    {entry{item: call("a", "lookup"), anyText: true, neverRan: true}, call("b", "invalid"), false},
		"cut, but ran":  {entry{item: call("a", "lookup"), anyText: true}, call("a", "invalid"), false},
		"whole, unused": {entry{item: call("a", "lookup"), neverRan: true, from: sound}, call("a", "invalid"), false},
		"unknown tool":  {entry{item: call("a", "look"), neverRan: true, from: mistaken}, call("a", "invalid"), true},
	} {
		if got := test.served.matches(test.sent); got != test.want {
			t.Errorf("%s: matches is %v", name, got)
		}
	}
}
