package trial

import (
	"testing"

	"github.com/turndrill/turndrill/internal/check"
)

func TestLagNeverExplainsALeak(t *testing.T) {
	for id, want := range map[string]bool{"prompt-hangs": true, "sessions-mixed": false, "key-leaked": false} {
		kind, _ := check.FindKind(id)
		if got := LagCouldExplain([]check.Finding{{Kind: kind}}); got != want {
			t.Errorf("%s: %t", id, got)
		}
	}
}
