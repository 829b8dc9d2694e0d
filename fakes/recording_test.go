package fakes_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

func record(t *testing.T, decoder *fakes.Decoder, e fakes.Exchange, response string) fakes.Exchange {
	t.Helper()
	got, err := decoder.Decode(fakes.Recording{
		URL: "https://gateway.example/team/7" + e.Request.URL, Body: e.Request.Body, Status: e.Status, Response: []byte(response),
	})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestARecordingDecodesToWhatTheJournalHolds(t *testing.T) {
	eachForm(t, func(t *testing.T, server *fakes.Server, d wire.Dialect) {
		replay, _ := secondRequest(t, server, d)
		for _, stream := range []bool{false, true} {
			body, e := post(t, server, d, stream, strings.Replace(replay, `"stream":false`, `"stream":`+map[bool]string{true: "true", false: "false"}[stream], 1))
			// Recorders often trim the last line ends.
			got := record(t, fakes.NewDecoder(), e, strings.TrimSpace(body))
			diff := cmp.Diff(e.Request.Messages, got.Request.Messages) + cmp.Diff(e.Reply.Parts, got.Reply.Parts) + cmp.Diff(e.Sent, got.Sent)
			if diff != "" || got.Fault != nil || got.Reply.Stop != e.Reply.Stop || got.Request.Dialect != d {
				t.Errorf("stream %t: %+v\n%s", stream, got.Fault, diff)
			}
			if e.Sent.Usage && (got.Reply.Usage.Input != e.Reply.Usage.Input || got.Reply.Usage.Output != e.Reply.Usage.Output) {
				t.Errorf("usage %+v, not %+v", got.Reply.Usage, e.Reply.Usage)
			}
		}
	})
}

func TestADecoderRemembersStoredResponses(t *testing.T) {
	const d = wire.OpenAIResponses
	server, decoder := start(t, fakes.Config{Respond: replying(call("f", `{}`))}), fakes.NewDecoder()
	body, first := post(t, server, d, false, `{"model":"m","input":"start"}`)
	record(t, decoder, first, body)
	id := strings.Split(body, `"`)[3]
	body, second := post(t, server, d, false, `{"model":"m","previous_response_id":"`+id+`","input":[`+answers(d, first.Reply)[0]+`]}`)
	if got := record(t, decoder, second, body); !cmp.Equal(got.Request.Messages, second.Request.Messages) {
		t.Errorf("the history is %+v", got.Request.Messages)
	}
	wantRejection(t, record(t, fakes.NewDecoder(), second, body), "", "")
}

func TestARecordingThatTheFakesWouldRefuseIsStillReadWhole(t *testing.T) {
	body := envelope(wire.OpenAIChat, false, hi, `{"role":"tool","tool_call_id":"a","content":"x"}`, hi)
	e, err := fakes.NewDecoder().Decode(fakes.Recording{
		URL: "/v1beta/openai/chat/completions", Body: []byte(body),
		Status: http.StatusBadGateway, ResponseHeader: http.Header{"retry-after": {"2"}}, Response: []byte("<h1>rate limit</h1>"),
	})
	if err != nil || len(e.Request.Messages) != 3 || e.Fault.Class != "server" || e.Fault.Wait != 2*time.Second {
		t.Fatalf("%v: %+v, %+v", err, e.Request, e.Fault)
	}
	wantRejection(t, e, fakes.RulePairing, "preceeding")
	if _, err := fakes.NewDecoder().Decode(fakes.Recording{URL: "/v1/embeddings"}); !errors.Is(err, fakes.ErrNoDialect) {
		t.Errorf("embeddings gave %v", err)
	}
}

// FuzzRecordings checks that no response makes the decoder panic, or passes for a whole answer when it is cut short.
func FuzzRecordings(f *testing.F) {
	server := start(f, fakes.Config{Respond: replying(forms["parallel calls"]...)})
	var requests []*wire.Request
	for i, d := range wire.Dialects() {
		body, e := post(f, server, d, true, envelope(d, true, user(d, "go")))
		requests = append(requests, e.Request)
		for cut := 0; cut < len(body); cut += 211 {
			f.Add(uint8(i), body[:cut])
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, response string) {
		got := record(t, fakes.NewDecoder(), fakes.Exchange{Request: requests[int(which)%len(requests)], Status: 200}, response)
		if got.Fault == nil && !got.Sent.End {
			t.Errorf("no fault in %q", response)
		}
	})
}
