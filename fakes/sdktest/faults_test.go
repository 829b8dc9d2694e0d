package sdktest

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

var healthy = wire.Reply{Parts: []wire.Part{thinking("Hmm."), text(awkward), calling("clock", "{}"), calling("weather", forecast)}}

// otherFaults say how an SDK takes each fault that is no provider's error. A harmless one that is not here goes unnoticed.
var otherFaults = map[string]func(*testing.T, settings, chaos.Fault){
	"html_502":               proxyPage,
	"refused_connection":     refusedConnection,
	"reset":                  breaksEverywhere,
	"malformed_frame":        breaksEverywhere,
	"early_end":              earlyEnd,
	"stall":                  stalls,
	"stall_keepalive":        stalls,
	"stalled_error":          stalls,
	"empty_answer":           emptied(wire.StopEnd),
	"output_limit_empty":     emptied(wire.StopLength),
	"policy_block":           emptied(wire.StopRefusal),
	"output_limit":           cutShort(wire.StopLength),
	"odd_stop":               cutShort(wire.StopOther),
	"garbled_frame":          breaksEverywhere,
	"only_reasoning":         onlyReasoning,
	"overloaded_retry_after": overloadedForAWhile,
	"array_rate_limit":       status(http.StatusTooManyRequests),
	"array_overflow":         status(http.StatusBadRequest),
	"cut_frame":              cutFrame,
	"bad_checksum":           badChecksum,
	"guardrail":              filtered("guardrail_intervened"),
	"azure_prompt_filter":    status(http.StatusBadRequest),
	"azure_output_filter":    filtered("content_filter"),
	"azure_rate_limit":       status(http.StatusTooManyRequests),
	"vertex_prompt_blocked":  filtered("prompt MODEL_ARMOR"),
	"vertex_model_armor":     filtered("MODEL_ARMOR"),
	"vertex_rate_limit":      status(http.StatusTooManyRequests),
	"policy_block_late":      cutShort(wire.StopRefusal),
	"refusal_field":          refusalField,
	"blank_answer":           blankAnswer,
	"failed_stop":            failedStop,
	"empty_503":              status(http.StatusServiceUnavailable),
	"string_error":           fails,
	"error_in_200":           noAnswer,
	"error_chunk":            fails,
	"early_done":             noAnswer,
	"vllm_overflow":          status(http.StatusBadRequest),
	"openrouter_overflow":    status(http.StatusBadRequest),
	"vertex_overflow":        status(http.StatusRequestEntityTooLarge),
	"signed_calls":           signatureDropped,
}

// A new fault in the catalogue fails here until it is in one of the tables.
func TestOtherFaults(t *testing.T) {
	for _, fault := range chaos.Catalogue() {
		if _, found := providerErrors[fault.Name]; found {
			continue
		}
		t.Run(fault.Name, func(t *testing.T) {
			test := otherFaults[fault.Name]
			if fault.Class == "" && test == nil {
				test = unnoticed
			}
			if lacks, found := partial[fault.Name]; found {
				t.Skip("the clients here insist on", lacks)
			}
			if test == nil {
				t.Fatal("no test says how the SDKs take this fault")
			}
			everyMode(t, func(t *testing.T, with settings) {
				if with.stream || !fault.StreamOnly {
					test(t, with, fault)
				}
			}, fault.Dialects...)
		})
	}
}

// misread are the variations that an SDK's own helpers get wrong, which is why they matter. The
// helpers join the calls that share an index, and names and arguments that are repeated. They keep the gap
// before the first index as a call, and an empty text block as one to send back.
var misread = map[string]bool{
	"same_index": true, "repeated_names": true, "index_from_one": true, "empty_text_block": true,
	"arguments_again": true, "call_again": true,
}

func unnoticed(t *testing.T, with settings, fault chaos.Fault) {
	want, options := start(t, with, serving(healthy, nil)).mustSend(), []cmp.Option{butIDs}
	misreads := misread[fault.Name] && (fault.Name != "empty_text_block" || with.dialect == wire.Anthropic || with.stream)
	switch fault.Name {
	case "missing_usage", "zero_usage":
		want.Usage = counts{}
	case "swapped_stop":
		want.Stop = stopWords[with.dialect][wire.StopEnd]
	case "blank_text_first":
		want.Text, options = "\n\n"+want.Text, append(options, butUsage)
	case "output_usage_only", "null_usage":
		want.Usage.Reasoning = 0
	case "running_usage":
		options = append(options, butUsage) // The SDK adds the running counts up.
	}
	s := start(t, with, serving(healthy, fault.Waiting(time.Millisecond).At(fault.Default)))
	got := s.mustSend()
	equal(t, "landed", s.last().Fault != nil, fault.Name != "empty_text_block" || misreads)
	s.answer(got.Calls)
	_, err := s.send(t.Context())
	if !misreads {
		equal(t, "turn", got, want, options...)
	}
	equal(t, "misread", err != nil || !cmp.Equal(got, want, options...), misreads)
}

// signatureDropped shows that the SDK reads a signed call, but leaves the signature out when it sends the call back.
func signatureDropped(t *testing.T, with settings, fault chaos.Fault) {
	reply := wire.Reply{Parts: []wire.Part{calling("weather", forecast)}}
	cfg := serving(reply, fault.At(fault.Default))
	cfg.Strict.ReasoningContent = true
	s := start(t, with, cfg)
	got := s.mustSend()
	equal(t, "turn", got, start(t, with, serving(reply, nil)).mustSend(), butIDs, butUsage)
	signature := s.last().Reply.Parts[0].Signature
	s.answer(got.Calls)
	s.mustSend()
	equal(t, "sent back", strings.Contains(string(s.last().Request.Body), signature), false)
}

func proxyPage(t *testing.T, with settings, fault chaos.Fault) {
	equal(t, "status", start(t, with, serving(healthy, fault.At(fault.Default))).mustFail().Status, http.StatusBadGateway)
}

func refusedConnection(t *testing.T, with settings, _ chaos.Fault) {
	s := start(t, with, serving(healthy, nil))
	if err := s.server.Refuse(); err != nil {
		t.Fatal(err)
	}
	_, err := s.send(t.Context())
	if failed, found := errors.AsType[*net.OpError](err); !found || failed.Op != "dial" {
		t.Errorf("got %v, not a failure to dial", err)
	}
	if err := s.server.Accept(); err != nil {
		t.Fatal(err)
	}
	s.mustSend()
}

// broken serves a fault with no pause before it, since these tests do not need the earlier frames.
func broken(t *testing.T, with settings, fault fakes.Fault) *session {
	return start(t, with, fakes.Config{Respond: func(*wire.Request) fakes.Response {
		return fakes.Response{Reply: healthy, Fault: fault, Settle: func(context.Context, fakes.Sent) {}}
	}})
}

func breaksEverywhere(t *testing.T, with settings, fault chaos.Fault) {
	for _, at := range positions {
		s := broken(t, with, fault.At(at))
		got, err := s.send(t.Context())
		if _, fromProvider := s.explain(err); err == nil || fromProvider {
			t.Errorf("at %v the SDK gave %+v and %v", at, got, err)
		}
	}
}

// All the SDKs take a stream that ends between frames for a success, which is why the fault matters.
func earlyEnd(t *testing.T, with settings, fault chaos.Fault) {
	for _, at := range []fakes.Position{fakes.AtPreamble, fakes.AtText, fakes.AtCall} {
		if at == fakes.AtPreamble && !with.stream && with.dialect == wire.Gemini {
			continue // This SDK takes even an empty body for a success, with no candidate to read.
		}
		s := broken(t, with, fault.At(at))
		got, err := s.send(t.Context())
		if (err == nil) != with.stream || got.Stop != "" {
			t.Errorf("at %v the SDK gave %+v and %v", at, got, err)
		}
		if with.stream && with.dialect != wire.OpenAIResponses {
			equal(t, "text that the journal says was sent", s.last().Sent.Text, got.Text)
		}
	}
}

func stalls(t *testing.T, with settings, fault chaos.Fault) {
	s := broken(t, with, fault.At(fakes.AtText))
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	pings := strings.Contains(fault.Name, "keepalive") && with.stream && with.dialect != wire.Gemini
	go func() {
		for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
			if j := s.server.Journal(); len(j) > 0 && j[0].Fault != nil && (!pings || len(j[0].Frames) > j[0].Sent.Frames+1) {
				hangUp()
			}
		}
	}()
	if got, err := s.send(ctx); err == nil || ctx.Err() == nil {
		t.Errorf("the SDK gave %+v and %v, and had hung up: %v", got, err, ctx.Err() != nil)
	}
}

func emptied(stop wire.Stop) func(*testing.T, settings, chaos.Fault) {
	return func(t *testing.T, with settings, fault chaos.Fault) {
		got := start(t, with, serving(healthy, fault.At(fault.Default))).mustSend()
		equal(t, "turn", got, turn{Stop: stopWords[with.dialect][stop]}, butUsage)
	}
}

func onlyReasoning(t *testing.T, with settings, fault chaos.Fault) {
	got := start(t, with, serving(healthy, fault.At(fault.Default))).mustSend()
	equal(t, "turn", got, turn{Reasoning: "There is nothing more to say.", Stop: stopWords[with.dialect][wire.StopEnd]}, butUsage)
}

func overloadedForAWhile(t *testing.T, with settings, fault chaos.Fault) {
	matches(t, start(t, with, serving(healthy, fault.At(fault.Default))).mustFail(), errorOn(with.dialect, "overloaded"))
}

func cutShort(stop wire.Stop) func(*testing.T, settings, chaos.Fault) {
	return func(t *testing.T, with settings, fault chaos.Fault) {
		got := start(t, with, serving(healthy, fault.At(fault.Default))).mustSend()
		cut := call{Name: "weather", Arguments: string([]rune(forecast)[:len([]rune(forecast))*2/3])}
		want := []call{{Name: "clock", Arguments: "{}"}, cut}
		switch with.dialect {
		case wire.Anthropic:
			want[1].Arguments = "{}"
		case wire.Bedrock:
			if !with.stream {
				want[1].Arguments = "{}"
			}
		case wire.Gemini:
			want = want[:1]
		}
		equal(t, "calls", got.Calls, want, butIDs)
		equal(t, "stop", got.Stop, stopWords[with.dialect][stop])
	}
}
