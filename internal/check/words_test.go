package check

import (
	"strings"
	"testing"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func TestAMistakenCallIsNotCalledAnUnfinishedReply(t *testing.T) {
	for want, badArguments := range map[string]bool{"(a call to an unknown tool)": false, "(a call whose arguments are not JSON)": true} {
		record := &load(t, recoveryMissing.ID, "raises").Timeline
		record.Subject.Policy.RecoversFrom = []protocol.Mishap{protocol.BadCall}
		record.Subject.Capabilities = map[protocol.Capability]protocol.Support{protocol.CanRetry: protocol.Native}
		record.Session.Retry.MaxAttempts = 2
		for _, r := range record.Requests {
			r.Fault, r.Class, r.Status, r.Mistake, r.Reply.CutCall = nil, "", 200, true, badArguments
			r.Sent.Stop, r.Sent.End = true, true
		}
		if harm := wantKind(t, record, recoveryMissing, true).Harm; !strings.Contains(harm, want) {
			t.Errorf("%q lacks %q", harm, want)
		}
	}
}

func TestTheUsualFixesCoverBadAndRepeatedArguments(t *testing.T) {
	for want, kinds := range map[string][]spec.Kind{
		"arguments that are not JSON": {sessionBroken, requestInvalid}, "repeat": {callNeverRan},
	} {
		for _, kind := range kinds {
			if !strings.Contains(kind.Fix, want) {
				t.Errorf("the fix of %s lacks %q", kind.ID, want)
			}
		}
	}
}
