package provider

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var decoders = map[protocol.Dialect]func() decoder{
	protocol.Anthropic:       func() decoder { return &anthropicDecoder{} },
	protocol.OpenAIChat:      func() decoder { return &chatDecoder{} },
	protocol.OpenAIResponses: func() decoder { return &responsesDecoder{} },
	protocol.Gemini:          func() decoder { return &geminiDecoder{} },
}

var textAndCall = wire.Reply{ChunkChars: 8, Parts: []wire.Part{
	{Kind: wire.Reasoning, Text: "hm"}, {Kind: wire.Text, Text: "Let me look it up."}, {Kind: wire.Call, Name: "lookup", Arguments: `{"q":"alpha"}`},
}}

func ask(backends Registry, dialect protocol.Dialect, url string) (Reply, *Error) {
	reply, err := backends[dialect](context.Background(), Request{
		Provider: protocol.Provider{BaseURL: url, APIKey: "dummy", Model: protocol.Model{ID: "m"}}, Idle: time.Minute,
		Messages: []Message{{Role: protocol.RoleUser, Parts: []Part{{Kind: Text, Text: "go"}}}},
	}, func(Event) {})
	failed, _ := errors.AsType[*Error](err)
	return reply, failed
}

func listen(tb testing.TB, fault fakes.Fault) *fakes.Server {
	server, err := fakes.Listen("127.0.0.1:0", fakes.Config{Respond: func(*wire.Request) fakes.Response {
		return fakes.Response{Reply: textAndCall, Fault: fault}
	}})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { server.Close() })
	return server
}

func TestEveryCataloguedFaultGetsItsClass(t *testing.T) {
	for _, fault := range chaos.Catalogue() {
		// Stalls and empty answers are for the runtime to notice.
		if fault.Class == protocol.ClassStall || fault.Class == protocol.ClassEmpty {
			continue
		}
		positions := []fakes.Position{fault.Default}
		if fault.Placeable && fault.Class != protocol.ClassConnection {
			positions = append(positions, fakes.AtText)
		}
		for _, dialect := range protocol.Dialects() {
			for _, at := range positions {
				if fault.On(wire.Dialect(dialect)) {
					t.Run(fault.Name+"/"+string(dialect)+"/"+at.String(), func(t *testing.T) { checkFault(t, fault, dialect, at) })
				}
			}
		}
	}
}

func checkFault(t *testing.T, fault chaos.Fault, dialect protocol.Dialect, at fakes.Position) {
	server := listen(t, fault.At(at))
	reply, failed := ask(Builtin(), dialect, server.BaseURL(wire.Dialect(dialect)))
	got := Error{}
	if failed != nil {
		got = *failed
	} else if reply.Truncated {
		got.Class = protocol.ClassLimit
	}
	if at == fakes.AtHeaders && server.Journal()[0].Status == 0 {
		fault.Class = protocol.ClassConnection // no response began, so no stream broke
	}
	if fault.Name == "odd_stop" {
		// Its stop reason has another meaning on each dialect.
		fault.Class = map[protocol.Dialect]protocol.ErrorClass{
			protocol.Anthropic: protocol.ClassOverflow, protocol.OpenAIResponses: protocol.ClassLimit, protocol.Gemini: protocol.ClassRefusal,
			protocol.Bedrock: protocol.ClassOverflow,
		}[dialect]
	}
	if fault.Name == "failed_stop" {
		// Only Gemini's word for it is known to mean that another attempt may do better.
		if fault.Class = protocol.ClassUnknown; dialect == protocol.Gemini {
			fault.Class = protocol.ClassBrokenStream
		}
	}
	if got.TokenQuota > 0 && got.TokenQuota < server.Journal()[0].Request.Tokens {
		fault.Class = protocol.ClassRateLimit // the runtime compares the quota with the request
	}
	if got.Class != fault.Class {
		t.Fatalf("class %q, want %q: %s", got.Class, fault.Class, got.Message)
	}
	if landed := server.Journal()[0].Fault; landed != nil && failed != nil {
		if !strings.Contains(got.Message, landed.Message) || time.Now().Add(got.Wait).Before(landed.At.Add(landed.Wait)) {
			t.Fatalf("got %q and a wait of %v, want %q and %v", got.Message, got.Wait, landed.Message, landed.Wait)
		}
	}
}

func TestStrayWordsDoNotClassAnError(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		want   protocol.ErrorClass
	}{
		{502, "<html>prompt is too long, rate limit, insufficient_quota</html>", protocol.ClassServer},
		{500, `{"error":{"type":"api_error","message":"prompt is too long"}}`, protocol.ClassServer},
		{400, `{"error":{"message":"bad value 'prompt is too long' (overloaded, 429)"}}`, protocol.ClassInvalidRequest},
		{429, `{"error":{"code":429,"message":"You exceeded your current quota"}}`, protocol.ClassRateLimit},
		{418, `{"error":"teapot"}`, protocol.ClassUnknown},
		{0, `{"error":{"type":"novel","message":"Overloaded"}}`, protocol.ClassUnknown},
	} {
		if got := providerError(c.status, []byte(c.body)); got.Class != c.want {
			t.Errorf("%d %s: %s, want %s", c.status, c.body, got.Class, c.want)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{"2": 2 * time.Second, "0.5": 500 * time.Millisecond, "-1": 0, "soon": 0, "NaN": 0, "1e99": 1e18} {
		if got := retryAfter(http.Header{"Retry-After": {value}}); got != want {
			t.Errorf("%s: %v, want %v", value, got, want)
		}
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	var followed atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		followed.Store(r.URL.Path == "/elsewhere")
		http.Redirect(w, r, "/elsewhere", http.StatusFound)
	}))
	defer server.Close()
	if _, failed := ask(Builtin(), protocol.Gemini, server.URL); failed == nil || followed.Load() {
		t.Fatalf("error %v, followed %v", failed, followed.Load())
	}
}

func TestAConnectionIsReusedButARequestIsNotResent(t *testing.T) {
	var requests atomic.Int32
	clients := make(chan string, 9)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		clients <- r.RemoteAddr
		if requests.Add(1) > 1 {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, frames(`{"choices":[{"delta":{"content":"hi"},"finish_reason":"stop"}]}`, "[DONE]"))
	}))
	defer server.Close()
	backends := Builtin()
	if _, failed := ask(backends, protocol.OpenAIChat, server.URL); failed != nil {
		t.Fatal(failed)
	}
	first := <-clients
	_, failed := ask(backends, protocol.OpenAIChat, server.URL)
	if failed == nil || failed.Class != protocol.ClassConnection || requests.Load() != 2 || <-clients != first {
		t.Fatalf("error %v after %d requests, or two connections", failed, requests.Load())
	}
}

func TestAStreamLeftOpenAfterItsEndStillCounts(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // the server notices a hang-up only after this
		fmt.Fprint(w, frames(`{"candidates":[{"content":{"parts":[{"text":"hi"}]},"finishReason":"STOP"}]}`, `{"usageMetadata":{"promptTokenCount":7}}`))
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	if reply, failed := ask(Builtin(), protocol.Gemini, server.URL); failed != nil || reply.InputTokens != 7 {
		t.Fatalf("got %+v, %v", reply, failed)
	}
}

func frames(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

// These are streams that the fakes do not serve.
func TestUnusualStreams(t *testing.T) {
	const completed = `{"type":"response.completed","response":{}}`
	const message = `{"type":"message","id":"msg_1","role":"assistant","content":[{"type":"output_text","text":"hi"}]}`
	item := func(index, json string) string {
		return `{"type":"response.output_item.done","output_index":` + index + `,"item":` + json + `}`
	}
	for name, c := range map[string]struct {
		dialect protocol.Dialect
		stream  string
		parts   []Part
		class   protocol.ErrorClass
	}{
		"calls that share an index": {dialect: protocol.OpenAIChat, stream: frames(
			`{"choices":[{"delta":{"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{}"}},{"id":"b","function":{"name":"g"}}]}}]}`,
			`{"choices":[{"delta":{"tool_calls":[{"function":{"arguments":"{}"}}]},"finish_reason":"tool_calls"}]}`, "[DONE]"),
			parts: []Part{{Kind: Call, CallID: "a", Name: "f", Arguments: []byte("{}")}, {Kind: Call, CallID: "b", Name: "g", Arguments: []byte("{}")}}},
		"done with no stop reason": {dialect: protocol.OpenAIChat, stream: frames(`{"choices":[{"delta":{"content":"hi"}}]}`, "[DONE]"), class: protocol.ClassBrokenStream},
		"unknown stop reason":      {dialect: protocol.Gemini, stream: frames(`{"candidates":[{"finishReason":"OTHER"}]}`), class: protocol.ClassUnknown},
		"blocked prompt":           {dialect: protocol.Gemini, stream: frames(`{"promptFeedback":{"blockReason":"SAFETY"}}`), class: protocol.ClassRefusal},
		"bare error on many lines": {dialect: protocol.Gemini, stream: frames(`{}`) + "{\r\n \"error\": {\r\n  \"code\": 503\r\n }\r\n}", class: protocol.ClassOverloaded},
		"signature on empty text": {dialect: protocol.Gemini, stream: frames(
			`{"candidates":[{"content":{"parts":[{"text":"hi"},{"text":"","thoughtSignature":"c2ln"}]},"finishReason":"STOP"}]}`),
			parts: []Part{{Kind: Text, Text: "hi"}, {Kind: Text, Private: []byte(`{"signature":"c2ln"}`)}}},
		"block that never stops": {dialect: protocol.Anthropic, stream: frames(
			`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"a","name":"f","input":{}}}`,
			`{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`, `{"type":"message_stop"}`), class: protocol.ClassBrokenStream},
		"reasoning with nothing after it": {dialect: protocol.OpenAIResponses,
			stream: frames(item("0", message), item("1", `{"type":"reasoning","id":"rs_1","encrypted_content":"x"}`), completed),
			parts:  []Part{{Kind: Text, Text: "hi", Private: []byte(message)}}},
		"reasoning that is not encrypted": {dialect: protocol.OpenAIResponses,
			stream: frames(item("0", `{"type":"reasoning","id":"rs_1"}`), item("1", message), completed), parts: []Part{{Kind: Text, Text: "hi"}}},
		"unknown events of any shape": {dialect: protocol.OpenAIResponses,
			stream: "event: novel\ndata: not JSON\n\n" + frames(`{"type":"response.novel","delta":{}}`, completed)},
	} {
		reply, err := readStream(strings.NewReader(c.stream), decoders[c.dialect](), func(Event) {}, func() {})
		var class protocol.ErrorClass
		if failed, ok := errors.AsType[*Error](err); ok {
			class = failed.Class
		}
		if diff := cmp.Diff(c.parts, reply.Parts); diff != "" || class != c.class {
			t.Errorf("%s: error %v of class %q, want %q; parts (-want +got):\n%s", name, err, class, c.class, diff)
		}
	}
}

// fuzzStream holds a parser to two things: each failure has a class, and how the bytes are
// split into reads changes nothing.
func fuzzStream(f *testing.F, dialect protocol.Dialect) {
	server := listen(f, nil)
	if _, failed := ask(Builtin(), dialect, server.BaseURL(wire.Dialect(dialect))); failed != nil {
		f.Fatal(failed)
	}
	var served []byte
	for _, frame := range server.Journal()[0].Frames {
		served = append(served, frame.Data...)
	}
	f.Add(served)
	f.Add([]byte("{\"error\":{\"code\":429,\"details\":[{\"retryDelay\":\"1s\"}]}}\r\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		whole, err := readStream(bytes.NewReader(data), decoders[dialect](), func(Event) {}, func() {})
		if failed, ok := errors.AsType[*Error](err); err != nil && (!ok || failed.Class == "") {
			t.Fatalf("no class: %v", err)
		}
		split, splitErr := readStream(iotest.OneByteReader(bytes.NewReader(data)), decoders[dialect](), func(Event) {}, func() {})
		if diff := cmp.Diff(whole, split); diff != "" || (err == nil) != (splitErr == nil) {
			t.Fatalf("whole: %v; split: %v\n%s", err, splitErr, diff)
		}
	})
}

func FuzzAnthropic(f *testing.F) { fuzzStream(f, protocol.Anthropic) }
func FuzzChat(f *testing.F)      { fuzzStream(f, protocol.OpenAIChat) }
func FuzzResponses(f *testing.F) { fuzzStream(f, protocol.OpenAIResponses) }
func FuzzGemini(f *testing.F)    { fuzzStream(f, protocol.Gemini) }
