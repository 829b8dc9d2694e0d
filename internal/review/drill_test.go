package review

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/turndrill/turndrill/internal/recording"
)

func TestADrillCutsACallWhereTheRecordingDid(t *testing.T) {
	for arguments, want := range map[string]string{`{"cents":12`: "@last-value", `{"cen`: "@arguments"} {
		var e recording.Entry
		e.URL, e.Status = "/v1/chat/completions", http.StatusOK
		e.Body = []byte(`{"model":"m","stream":true,"messages":[{"role":"user","content":"hi"}]}`)
		e.Response = fmt.Appendf(nil, `data: {"choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"c",`+
			`"function":{"name":"refund","arguments":%q}}]}}]}`+"\n\n", arguments)
		drills := Judge("cut", "cut.yaml", recording.Recording{Entries: []recording.Entry{e}}).Drills()
		if len(drills) != 1 || !strings.Contains(drills[0].ServiceText, "early_end"+want) {
			t.Errorf("%s: want %s, got %q", arguments, want, drills)
		}
	}
}
