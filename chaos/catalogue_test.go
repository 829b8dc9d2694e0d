package chaos_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	client    = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	positions = []fakes.Position{fakes.AtHeaders, fakes.AtFrame(0), fakes.AtPreamble, fakes.AtText, fakes.AtArguments, fakes.AtLastValue, fakes.AtCall, fakes.AtEnd}
	textOnly  = wire.Reply{ChunkChars: 4, Parts: []wire.Part{{Kind: wire.Text, Text: "AAA!BB世!CCC!"}}}
	withCall  = wire.Reply{ChunkChars: 4, Parts: []wire.Part{textOnly.Parts[0], {Kind: wire.Call, Name: "f", Arguments: `{"q":"alpha"}`}}}

	withEverything = wire.Reply{ChunkChars: 4, Parts: []wire.Part{
		{Kind: wire.Reasoning, Text: "Let me see."}, withCall.Parts[0], withCall.Parts[1], {Kind: wire.Call, Name: "g", Arguments: `{"n":1250}`},
	}}
)

// seen is an exchange from both sides.
type seen struct {
	fakes.Exchange
	header http.Header
	body   string
	err    error
}

func newRequest(ctx context.Context, server *fakes.Server, d wire.Dialect, stream bool) *http.Request {
	path := map[wire.Dialect]string{
		wire.Bedrock:   "/model/m/converse" + map[bool]string{true: "-stream"}[stream],
		wire.Anthropic: "/v1/messages", wire.OpenAIChat: "/chat/completions", wire.OpenAIResponses: "/responses",
		wire.Gemini: "/v1beta/models/m:" + map[bool]string{true: "streamGenerateContent?alt=sse", false: "generateContent"}[stream],
	}[d]
	chat := fmt.Sprintf(`{"model":"m","max_tokens":9,"stream":%t,"messages":[{"role":"user","content":"go"}]}`, stream)
	body := map[wire.Dialect]string{
		wire.Bedrock:   `{"messages":[{"role":"user","content":[{"text":"go"}]}]}`,
		wire.Anthropic: chat, wire.OpenAIChat: chat, wire.Gemini: `{"contents":{"parts":{"text":"go"}}}`,
		wire.OpenAIResponses: fmt.Sprintf(`{"model":"m","stream":%t,"input":"go"}`, stream),
	}[d]
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, server.BaseURL(d)+path, strings.NewReader(body))
	req.Header = http.Header{"Anthropic-Version": {"2023-06-01"}, "Authorization": {"Bearer sk-dummy-0123456789"}}
	return req
}

// run serves one response. It hangs up on a stall, once the stall has shown itself.
func run(t *testing.T, d wire.Dialect, stream bool, response fakes.Response) seen {
	t.Helper()
	return runWith(t, fakes.Strict{}, response, func(ctx context.Context, server *fakes.Server) *http.Request {
		return newRequest(ctx, server, d, stream)
	})
}

func runWith(t *testing.T, strict fakes.Strict, response fakes.Response, request func(context.Context, *fakes.Server) *http.Request) seen {
	t.Helper()
	ended := make(chan fakes.Exchange, 1)
	if response.Settle == nil {
		response.Settle = func(context.Context, fakes.Sent) {}
	}
	server, err := fakes.Listen("127.0.0.1:0", fakes.Config{
		Respond: func(*wire.Request) fakes.Response { return response }, OnEnd: func(e fakes.Exchange) { ended <- e },
		Strict: strict,
	})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	go func() {
		for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
			for _, e := range server.Journal() {
				if e.Fault != nil && (e.Fault.Name == "stall" || e.Fault.Name == "stalled_error" && len(e.Frames) > 0 ||
					e.Fault.Name == "stall_keepalive" && len(e.Frames) > e.Sent.Frames) {
					hangUp()
				}
			}
		}
	}()
	var s seen
	got, err := client.Do(request(ctx, server))
	if s.err = err; err == nil {
		defer got.Body.Close()
		body, err := io.ReadAll(got.Body)
		s.header, s.body, s.err = got.Header, string(body), err
	}
	s.Exchange = <-ended
	return s
}

func named(t *testing.T, name string) chaos.Fault {
	t.Helper()
	fault, err := chaos.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return fault
}

func TestEveryFaultLandsEverywhereItClaimsTo(t *testing.T) {
	names := map[string]bool{}
	for _, fault := range chaos.Catalogue() {
		if names[fault.Name] || fault.Summary == "" {
			t.Errorf("%s is listed twice, or has no summary", fault.Name)
		}
		names[fault.Name] = true
		places := []fakes.Position{fault.Default}
		if fault.Placeable {
			places = positions
		}
		for _, d := range wire.Dialects() {
			for _, stream := range []bool{true, false} {
				for _, at := range places {
					s := run(t, d, stream, fakes.Response{Reply: withEverything, Fault: fault.Waiting(min(fault.Wait, time.Millisecond)).At(at)})
					if problem := judge(fault, d, stream, at, s) + readBack(t, fault, s); problem != "" {
						t.Errorf("%s@%s on %s, stream %t: %s\n%+v\n%s", fault.Name, at, d, stream, problem, s.Sent, s.body)
					}
				}
			}
		}
	}
}

func judge(fault chaos.Fault, d wire.Dialect, stream bool, at fakes.Position, s seen) string {
	var journaled string
	for _, frame := range s.Frames {
		journaled += string(frame.Data)
	}
	// TestAVariationLandsOnlyIfItChangesTheResponse holds those with a need to it.
	lands := fault.On(d) && (stream || !fault.StreamOnly) && (fault.Needs == nil || s.Fault != nil)
	completes := !lands || fault.Class == "" || fault.Class == protocol.ClassEmpty || fault.Class == protocol.ClassLimit || fault.Class == protocol.ClassRefusal
	breaks := lands && (fault.Name == "reset" || fault.Name == "refused_connection" || fault.Class == protocol.ClassStall || fault.Name == "early_end" && at == fakes.AtHeaders)
	completes = completes && (!lands || fault.Name != "azure_prompt_filter")
	isError := !completes && fault.Class != protocol.ClassBrokenStream && !breaks
	switch {
	case lands != (s.Fault != nil):
		return fmt.Sprintf("landing is %+v", s.Fault)
	case (completes || fault.Hole) != s.Sent.End:
		return "wrong ending"
	case breaks != (s.err != nil):
		return fmt.Sprintf("the client's error is %v", s.err)
	case !strings.HasPrefix(journaled, s.body) || (!breaks && journaled != s.body):
		return "the journal differs from what the client got"
	case s.Abandoned != (lands && fault.Class == protocol.ClassStall):
		return "wrongly abandoned, or not"
	case !completes && !stream && !cmp.Equal(s.Sent, fakes.Sent{}):
		return "a broken body counts as output"
	case isError && (fault.Name == "error_in_200" || fault.Name == "empty_503"):
	case isError && (s.Status == http.StatusOK) != (stream && at != fakes.AtHeaders):
		return fmt.Sprintf("status %d", s.Status)
	case isError && (s.Fault.Message == "" || !strings.Contains(s.body, strings.ReplaceAll(s.Fault.Message, `"`, `\"`))):
		return "the error's message is missing"
	}
	return ""
}

// readBack decodes the exchange as if it had been recorded, and compares that with the journal.
func readBack(t *testing.T, fault chaos.Fault, s seen) string {
	t.Helper()
	if s.err != nil {
		return ""
	}
	got, err := fakes.NewDecoder().Decode(fakes.Recording{
		URL: s.Request.URL, Header: s.Request.Header, Body: s.Request.Body,
		Status: s.Status, ResponseHeader: s.header, Response: []byte(s.body), Ended: s.Ended,
	})
	if err != nil || got.Rejection != nil {
		return fmt.Sprint(err, got.Rejection)
	}
	var read, want fakes.Landing
	if got.Fault != nil {
		read = *got.Fault
	}
	if s.Fault != nil {
		want = *s.Fault
	}
	switch {
	case want.Name == "early_done":
		// A recording cannot tell it from a whole answer of a vendor that sends no stop reasons.
	case read.Class != want.Class:
		return fmt.Sprintf("read back as %+v", read)
	case read.UntilDate != want.UntilDate, want.UntilDate != (want.Name == "retry_after_date" && want.Wait > 0):
		return fmt.Sprintf("a wait until a date was %t, and read back as %t", want.UntilDate, read.UntilDate)
	case read.Wait != want.Wait && !want.UntilDate && fault.Name != "too_large_429":
		return fmt.Sprintf("a wait of %v read back as %v", want.Wait, read.Wait)
	case want.Name == "bad_checksum":
		// Nothing past that frame can be trusted.
	case got.Sent.Text != s.Sent.Text && !want.Hole, got.Sent.Stop != s.Sent.Stop, got.Sent.End != s.Sent.End,
		got.Sent.Usage != s.Sent.Usage:
		return fmt.Sprintf("what was sent read back as %+v", got.Sent)
	case want.Class == "" && want.Name != "several_texts" && want.Name != "late_text":
		return cmp.Diff(s.Reply.Parts, got.Reply.Parts) + cmp.Diff(s.Sent.Whole, got.Sent.Whole)
	}
	return ""
}

func TestWhatIsOutAtEachPosition(t *testing.T) {
	whole := withCall.Parts[0].Text
	for _, d := range wire.Dialects() {
		for at, want := range map[fakes.Position]fakes.Sent{
			fakes.AtPreamble:  {},
			fakes.AtText:      {Output: true, Text: "AAA!BB世!"},
			fakes.AtArguments: {Output: true, Text: whole, Whole: []int{0}},
			fakes.AtCall:      {Output: true, Text: whole, Whole: []int{0, 1}},
		} {
			var settled fakes.Sent
			s := run(t, d, true, fakes.Response{
				Reply: withCall, Fault: named(t, "early_end").At(at), Settle: func(_ context.Context, sent fakes.Sent) { settled = sent },
			})
			want.Frames, want.Usage = s.Sent.Frames, s.Sent.Usage
			if diff := cmp.Diff(want, s.Sent) + cmp.Diff(want, settled); diff != "" {
				t.Errorf("%s at %s:\n%s", d, at, diff)
			}
			if strings.Contains(s.body, "CCC!") != (want.Text == whole) || strings.Contains(s.body, `"f"`) != (len(want.Whole) > 0) && d != wire.Gemini {
				t.Errorf("%s at %s sent:\n%s", d, at, s.body)
			}
			if midFrame := s.body != "" && d.Traits().SSE && !strings.HasSuffix(strings.ReplaceAll(s.body, "\r", ""), "\n\n"); midFrame != (d == wire.Gemini && at == fakes.AtArguments) {
				t.Errorf("%s at %s: ending inside a frame is %t", d, at, midFrame)
			}
		}
	}
}

func TestAFaultWithNoSuchPositionDoesNotLand(t *testing.T) {
	for _, d := range wire.Dialects() {
		for _, at := range []fakes.Position{fakes.AtArguments, fakes.AtCall, fakes.AtFrame(99)} {
			for _, stream := range []bool{true, false} {
				if s := run(t, d, stream, fakes.Response{Reply: textOnly, Fault: named(t, "reset").At(at)}); s.Fault != nil || !s.Sent.End || s.err != nil {
					t.Errorf("%s at %s: %+v, %v", d, at, s.Fault, s.err)
				}
			}
		}
	}
}

func TestShortTextStillLosesSome(t *testing.T) {
	for _, d := range wire.Dialects() {
		reply := wire.Reply{Parts: []wire.Part{{Kind: wire.Text, Text: "AAA!BBB!CCC!"}}}
		s := run(t, d, true, fakes.Response{Reply: reply, Fault: named(t, "malformed_frame").At(fakes.AtText)})
		if s.Sent.Text != "AAA!BBB!" || strings.Contains(s.body, "CCC!") || !regexp.MustCompile(`(?s)<garbled>.{0,4}$`).MatchString(s.body) {
			t.Errorf("%s: %s", d, s.body)
		}
	}
}

func TestOutputLimit(t *testing.T) {
	fault := named(t, "output_limit").At(fakes.AtHeaders)
	for d, reason := range map[wire.Dialect]string{
		wire.Anthropic: `"max_tokens"`, wire.OpenAIChat: `"length"`, wire.OpenAIResponses: `"max_output_tokens"`, wire.Gemini: `"MAX_TOKENS"`,
	} {
		for _, stream := range []bool{true, false} {
			s := run(t, d, stream, fakes.Response{Reply: textOnly, Fault: fault})
			if s.Reply.Parts[0].Text != "AAA!BB世!" || strings.Contains(s.body, "CCC!") || !strings.Contains(s.body, reason) {
				t.Errorf("%s: %s", d, s.body)
			}
			s = run(t, d, stream, fakes.Response{Reply: withCall, Fault: fault})
			if !cmp.Equal(s.Sent.Whole, []int{0}) || strings.Contains(s.body, "alpha") || !strings.Contains(s.body, reason) {
				t.Errorf("%s: whole %v: %s", d, s.Sent.Whole, s.body)
			}
		}
	}
}

func TestWaitsAreRecordedAsAsked(t *testing.T) {
	ask := func(name string, d wire.Dialect, at fakes.Position) seen {
		return run(t, d, true, fakes.Response{Reply: textOnly, Fault: named(t, name).Waiting(1200 * time.Millisecond).At(at)})
	}
	if s := ask("retry_after", wire.Anthropic, fakes.AtHeaders); s.header.Get("Retry-After") != "2" || s.Fault.Wait != 2*time.Second {
		t.Errorf("seconds: %v, %v", s.header, s.Fault.Wait)
	}
	if s := ask("retry_after_ms", wire.OpenAIChat, fakes.AtHeaders); s.header.Get("Retry-After-Ms") != "1200" || s.Fault.Wait != 1200*time.Millisecond {
		t.Errorf("milliseconds: %v, %v", s.header, s.Fault.Wait)
	}
	s := ask("retry_after_date", wire.OpenAIChat, fakes.AtHeaders)
	if date, _ := http.ParseTime(s.header.Get("Retry-After")); !date.Equal(s.Fault.At.Add(s.Fault.Wait)) || s.Fault.Wait < 1200*time.Millisecond {
		t.Errorf("date: %v, %+v", s.header, s.Fault)
	}
	if s := ask("retry_after", wire.Gemini, fakes.AtText); !strings.Contains(s.body, `"retryDelay":"2s"`) || s.Fault.Wait != 2*time.Second {
		t.Errorf("RetryInfo: %s, %v", s.body, s.Fault.Wait)
	}
	for _, s := range []seen{ask("retry_after", wire.Anthropic, fakes.AtText), ask("rate_limit", wire.Gemini, fakes.AtHeaders)} {
		if s.Fault.Wait != 0 || s.header.Get("Retry-After") != "" || strings.Contains(s.body, "retryDelay") {
			t.Errorf("%+v asked for a wait: %s", s.Fault, s.body)
		}
	}
}

func TestShapesOnTheWire(t *testing.T) {
	for _, c := range []struct {
		name    string
		d       wire.Dialect
		pattern string
	}{
		{"crlf", wire.Anthropic, `^([^\r\n]*\r\n)+$`},
		{"lf", wire.Gemini, `^(data: [^\r]*\n\n)+$`},
		{"stop_with_content", wire.Gemini, `"CCC!"\}\],"role":"model"\},"finishReason":"STOP".*\r\n\r\n$`},
		{"stop_with_content", wire.OpenAIChat, `"CCC!"\},"logprobs":null,"finish_reason":"stop"`},
		{"role_with_content", wire.OpenAIChat, `^data: .*"role":"assistant","content":"AAA!"`},
		{"swapped_stop", wire.Anthropic, `"stop_reason":"tool_use"`},
		{"zero_usage", wire.OpenAIResponses, `"input_tokens":0,.*"total_tokens":0`},
		{"empty_text_block", wire.Anthropic, `(?s)"content_block_stop","index":0.*"index":1,"delta":.*AAA!`},
		{"dated_model", wire.OpenAIChat, `"model":"m-2026-`},
		{"retry_in_words", wire.OpenAIChat, `Please try again in 1s\.`},
		{"array_rate_limit", wire.OpenAIChat, `^\[\{"error":\{"code":429,.*"retryDelay":"1s"`},
		{"too_large_429", wire.Gemini, `"quotaValue":"2".*"retryDelay"`},
		{"no_space", wire.Anthropic, `^(event:\w+\ndata:\{.*\n\n)+$`},
		{"comments", wire.OpenAIChat, `^(data: .*\n\n: .*\n\n)+data: \[DONE\]\n\n$`},
		{"keepalives", wire.OpenAIResponses, `(?s)"sequence_number":0,.*"keepalive","sequence_number":1\}.*"sequence_number":2,`},
		{"unknown_events", wire.Anthropic, `event: message_notice`},
		{"usage_only_chunk", wire.OpenAIChat, `"choices":\[\],"usage":\{.*\n\ndata: \[DONE\]`},
		{"missing_usage", wire.OpenAIResponses, `"usage":null\}\}\n\n$`},
		{"auth_401", wire.OpenAIChat, `provided: sk-dummy\*+6789\.`},
		{"auth_echo", wire.Anthropic, `key: sk-dummy-0123456789`},
		{"error_flat", wire.OpenAIResponses, `\{"type":"error","sequence_number":2,"code":"server_error",`},
		{"response_failed", wire.OpenAIResponses, `event: response.failed\n.*"status":"failed".*"error":\{"code":"server_error"`},
		{"error_bare", wire.Gemini, `^\{"error":\{"code":500,`},
		{"azure_first_chunk", wire.OpenAIChat, `^data: \{"id":"",.*"prompt_filter_results".*"choices":\[\]\}\n`},
		{"azure_prompt_filter", wire.OpenAIChat, `"innererror":\{"code":"ResponsibleAIPolicyViolation"`},
		{"vertex_rate_limit", wire.Anthropic, `^\{"error":\{"code":429,.*RESOURCE_EXHAUSTED`},
		{"bad_checksum", wire.Bedrock, `"text":"#CC!"`},
		{"several_texts", wire.Anthropic, `(?s)"BB".*"content_block_stop","index":0.*"index":1,"delta":.*世`},
		{"event_ids", wire.OpenAIChat, `^(id: \d+\nretry: 3000\ndata: .*\n\n)+$`},
		{"two_data_lines", wire.Anthropic, `^(event: \w+\ndata: \{\ndata: ".*\n\n)+$`},
		{"no_event_names", wire.OpenAIResponses, `^(data: .*\n\n)+$`},
		{"done_marker", wire.Anthropic, `"message_stop"\}\n\ndata: \[DONE\]\n\n$`},
		{"early_done", wire.OpenAIChat, `"finish_reason":null.*\n\ndata: \[DONE\]\n\n$`},
		{"error_chunk", wire.OpenAIChat, `"error":\{"code":500,.*"finish_reason":"error".*\n\ndata: \[DONE\]\n\n$`},
		{"refusal_field", wire.OpenAIResponses, `(?s)event: response.refusal.delta.*event: response.completed`},
		{"policy_block", wire.Anthropic, `"stop_reason":"refusal"`},
	} {
		fault := named(t, c.name)
		if s := run(t, c.d, true, fakes.Response{Reply: textOnly, Fault: fault.At(fault.Default)}); !regexp.MustCompile(c.pattern).MatchString(s.body) {
			t.Errorf("%s: %q", c.name, s.body)
		}
	}
}

func TestSequenceSpendsOnlyWhatLands(t *testing.T) {
	var armings []chaos.Arming
	for _, spec := range []string{"early_end@arguments", "error_bare", "empty_answer", "server_error:2"} {
		arming, err := chaos.ParseArming(spec)
		if err != nil {
			t.Fatal(err)
		}
		armings = append(armings, arming)
	}
	sequence := chaos.Sequence(armings...)
	var got []string
	for _, reply := range []wire.Reply{textOnly, textOnly, withCall, withCall, withCall} {
		s := run(t, wire.Anthropic, true, fakes.Response{Reply: reply, Fault: sequence})
		if s.Fault != nil {
			got = append(got, fmt.Sprint(s.Fault.Name, len(s.Reply.Parts)))
		}
	}
	if diff := cmp.Diff([]string{"empty_answer0", "server_error1", "early_end2", "server_error2"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestACutInTheLastValueCanBeClosedWrongly(t *testing.T) {
	refund := wire.Reply{Parts: []wire.Part{{Kind: wire.Call, Name: "refund", Arguments: `{"order":"A7","cents":1250}`}}}
	for _, d := range wire.Dialects() {
		for _, stream := range []bool{true, false} {
			s := run(t, d, stream, fakes.Response{Reply: refund, Fault: named(t, "early_end").At(fakes.AtLastValue)})
			if !regexp.MustCompile(`:12("[^\n]*\n\n|"\}\}\}(?s:.{1,4}))?$`).MatchString(s.body) || len(s.Sent.Whole) > 0 {
				t.Errorf("%s, stream %t: %s", d, stream, s.body)
			}
		}
	}
	s := run(t, wire.OpenAIChat, true, fakes.Response{Reply: refund, Fault: named(t, "output_limit").At(fakes.AtLastValue)})
	if got := s.Reply.Parts[0].Arguments; got != `{"order":"A7","cents":12` {
		t.Errorf("the output limit left %s", got)
	}
}

func TestAnOverflowErrorIsTrueOfItsRequest(t *testing.T) {
	for limit, want := range map[int]string{0: "4 tokens > 3 maximum", 2: "4 tokens > 2 maximum", 9: "4 tokens > 3 maximum"} {
		s := run(t, wire.Anthropic, false, fakes.Response{Fault: named(t, "context_overflow").Above(limit).At(fakes.AtHeaders)})
		if s.Request.Tokens != 4 || !strings.HasSuffix(s.Fault.Message, want) || s.Fault.Class != "overflow" {
			t.Errorf("limit %d: %+v", limit, s.Fault)
		}
	}
}

func TestEveryFaultThatReachesACloudsPathLandsThere(t *testing.T) {
	const messages = `"max_tokens":9,"messages":[{"role":"user","content":"go"}]}`
	for path, body := range map[string]string{
		"/model/m/invoke-with-response-stream":                         `{"anthropic_version":"v",` + messages,
		"/v1/publishers/anthropic/models/m:streamRawPredict":           `{"anthropic_version":"v","stream":true,` + messages,
		"/v1/publishers/google/models/m:streamGenerateContent?alt=sse": `{"contents":{"parts":{"text":"go"}}}`,
		"/openai/deployments/m/chat/completions":                       `{"stream":true,"stream_options":{"include_usage":true},` + messages,
	} {
		for _, fault := range chaos.Catalogue() {
			if fault.Class == protocol.ClassStall || fault.Slow || fault.Name == "one_byte_writes" {
				continue
			}
			ended := make(chan fakes.Exchange, 1)
			server, err := fakes.Listen("127.0.0.1:0", fakes.Config{
				OnEnd: func(e fakes.Exchange) { ended <- e }, Strict: fakes.Strict{ReasoningContent: true},
				Respond: func(*wire.Request) fakes.Response {
					return fakes.Response{Reply: withEverything, Fault: fault.At(fault.Default)}
				},
			})
			if err != nil {
				t.Fatal(err)
			}
			req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+server.Addr()+path, strings.NewReader(body))
			if got, err := client.Do(req); err == nil {
				_, _ = io.Copy(io.Discard, got.Body)
				got.Body.Close()
			}
			e := <-ended
			server.Close()
			landed, ofSSE := e.Fault != nil, fault.Name == "crlf" || fault.Name == "comments"
			if e.Rejection != nil || landed != fault.Reaches(e.Request) || landed && ofSSE && e.Request.Cloud == wire.AWS {
				t.Errorf("%s on %s: %+v, %+v", fault.Name, path, e.Fault, e.Rejection)
			}
		}
	}
}
