package runtime

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var strictest = fakes.Strict{
	ReasoningContent: true, ThoughtSignatures: true, ThinkingKept: true, NoPrefill: true, PrefixBinding: true, UniqueResults: true,
}

// onFakes returns a rig whose chain is one strict fake for each dialect given.
func onFakes(t tester, config fakes.Config, dialects ...protocol.Dialect) (*rig, []*fakes.Server) {
	r := newRig(t)
	r.overWire, r.config.System = true, "Be brief."
	var servers []*fakes.Server
	for i, dialect := range dialects {
		name := fmt.Sprint("p", i)
		config.Keys, config.Strict = []string{"key-of-" + name}, strictest
		server, err := fakes.Listen("127.0.0.1:0", config)
		if err != nil {
			t.Fatalf("%v", err)
		}
		t.Cleanup(func() { server.Close() })
		servers = append(servers, server)
		model := "m"
		if dialect == protocol.Bedrock {
			model = "us.anthropic.m" // Only Claude gets reasoning settings, and has its signatures checked.
		}
		r.config.Providers = append(r.config.Providers, protocol.Provider{
			Name: name, Dialect: dialect, BaseURL: server.BaseURL(wire.Dialect(dialect)), APIKey: config.Keys[0],
			Model: protocol.Model{ID: model, Window: config.Window},
		})
	}
	return r, servers
}

// inTurn serves the responses in order. The last one repeats.
func inTurn(responses ...fakes.Response) fakes.Config {
	var mu sync.Mutex
	return fakes.Config{Respond: func(*wire.Request) fakes.Response {
		mu.Lock()
		defer mu.Unlock()
		next := responses[0]
		responses = responses[min(1, len(responses)-1):]
		return next
	}}
}

func serves(parts ...wire.Part) fakes.Response {
	return fakes.Response{Reply: wire.Reply{Parts: parts, ChunkChars: 4, Interleave: true}}
}

func wireText(s string) wire.Part { return wire.Part{Kind: wire.Text, Text: s} }

func wireCall(id, arguments string) wire.Part {
	return wire.Part{Kind: wire.Call, ID: id, Name: "lookup", Arguments: arguments}
}

type fault func(*fakes.Delivery)

func (f fault) Inject(d *fakes.Delivery) { f(d) }

func (f fault) on(response fakes.Response) fakes.Response {
	response.Fault = f
	return response
}

var forbidden = fault(func(d *fakes.Delivery) { d.Substitute(fakes.Landing{}, 403, "text/plain", []byte("no")) }).on(serves(wireText("x")))

func eachDialect(t *testing.T, test func(*testing.T, protocol.Dialect)) {
	for _, dialect := range protocol.Dialects() {
		t.Run(string(dialect), func(t *testing.T) { test(t, dialect) })
	}
}

// accepted returns a server's exchanges, none of which it may have refused.
func accepted(t tester, server *fakes.Server) []fakes.Exchange {
	t.Helper()
	journal := server.Journal()
	for _, e := range journal {
		if e.Rejection != nil {
			t.Fatalf("%s refused request %d: %s\n%.3000s", e.Request.Dialect, e.Seq, e.Rejection.Message, e.Request.Body)
		}
	}
	return journal
}

func sentParts(req *wire.Request, role wire.Role) (parts []wire.Part) {
	for _, m := range req.Messages {
		if m.Role == role {
			parts = append(parts, m.Parts...)
		}
	}
	return parts
}

var (
	thinks   = wire.Part{Kind: wire.Reasoning, Text: "secret <thought>"}
	richStep = serves(
		thinks, wireText("Let me look 日本🙂."), wireCall("a.b:"+strings.Repeat("c", 70), `{"q":"<日本🙂>"}`), wireCall("a_b_"+strings.Repeat("c", 70), `{"q":1.0}`),
		wire.Part{Kind: wire.Reasoning, Redacted: true}, wire.Part{Kind: wire.Reasoning}, wireCall("", "{}"))
)

func TestRepliesGoBackAsTheyWereServed(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect protocol.Dialect) {
		for _, style := range []fakes.Style{
			{}, {CRLF: true, NoSpace: true}, {OneByte: true, CRLF: true}, {Between: fakes.Comment}, {Between: fakes.Keepalive}, {Between: fakes.UnknownEvent},
		} {
			styled := fault(func(d *fakes.Delivery) { d.Restyle(fakes.Landing{}, style) })
			anonymous := serves(wire.Part{Kind: wire.Compaction}, wireCall("", "{}"))
			anonymous.Reply.NoCallIDs = true
			r, servers := onFakes(t, inTurn(styled.on(richStep), styled.on(anonymous), styled.on(serves(thinks, wireText("one two three")))), dialect)
			r.config.StateDir = t.TempDir()
			r.prompt("first", protocol.Completed)
			equal(t, "events", r.shown()[len(r.events)-4:], []string{"text one", "text two", "text thre", "text e"})
			equal(t, "arguments", slices.Sorted(slices.Values(r.ran)), []string{`{"q":"<日本🙂>"}`, `{"q":1.0}`, "{}", "{}"})
			r.resume().prompt("second", protocol.Completed)

			var served []wire.Part
			var earlier []wire.Message
			for _, e := range accepted(t, servers[0]) {
				equal(t, "replay", sentParts(e.Request, wire.Assistant), served)
				for i, m := range earlier {
					equal(t, m.Path, string(e.Request.Messages[i].Raw), string(m.Raw))
				}
				served, earlier = append(served, e.Reply.Parts...), e.Request.Messages
			}
			compactions := slices.DeleteFunc(served, func(p wire.Part) bool { return p.Kind != wire.Compaction })
			equal(t, "compactions", r.State().ProviderCompactions, len(compactions))
		}
	})
}

func TestAnyDialectTakesOverFromAnyOther(t *testing.T) {
	eachDialect(t, func(t *testing.T, from protocol.Dialect) {
		eachDialect(t, func(t *testing.T, to protocol.Dialect) {
			r, servers := onFakes(t, inTurn(richStep, forbidden, serves(thinks, wireCall("", "")), serves(wireText("done"))), from, to)
			equal(t, "who answered", r.prompt("first", protocol.Completed).Provider, "p1")
			r.prompt("second", protocol.Completed)
			equal(t, "tool runs", len(r.ran), 4)
			accepted(t, servers[0])
			taken := accepted(t, servers[1])[0].Request
			equal(t, "prompt and results", len(sentParts(taken, wire.User)), 4)
			if all := fmt.Sprint(taken.Header, string(taken.Body)); strings.Contains(all, "secret") || strings.Contains(all, "key-of-p0") {
				t.Fatalf("got another provider's reasoning or key: %s", all)
			}
		})
	})
}

func TestAnUnfinishedReplyIsNeverUsed(t *testing.T) {
	ends := map[string]func(*fakes.Delivery, fakes.Landing){"cut": (*fakes.Delivery).Cut, "reset": (*fakes.Delivery).Reset, "garbled": (*fakes.Delivery).Garble}
	eachDialect(t, func(t *testing.T, dialect protocol.Dialect) {
		step := serves(wireText("Let me look."), wireCall("", `{"q":"alpha"}`))
		step.Settle = func(context.Context, fakes.Sent) {}
		probe, servers := onFakes(t, inTurn(step, serves(wireText("done"))), dialect)
		probe.prompt("go", protocol.Completed)
		for frame := range servers[0].Journal()[0].PlannedFrames {
			for name, end := range ends {
				broken := fault(func(d *fakes.Delivery) {
					if d.Advance(fakes.AtFrame(frame)) {
						end(d, fakes.Landing{})
					}
				})
				r, servers := onFakes(t, inTurn(broken.on(step)), dialect)
				r.config.Retry.MaxAttempts = 2
				where := fmt.Sprint(name, " at frame ", frame)
				if class := r.prompt("go", protocol.Failed).Error.Class; class != protocol.ClassBrokenStream && name != "reset" {
					t.Fatalf("%s: class %s", where, class)
				}
				equal(t, where+": requests, tool runs, messages", []int{len(servers[0].Journal()), len(r.ran), len(r.State().History)}, []int{2, 0, 1})
			}
		}
	})
}

func TestRepliesThatStopShort(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect protocol.Dialect) {
		stopped := func(stop wire.Stop) fakes.Response {
			response := serves(thinks, wireText("so far"), wireCall("", `{"q":"alpha"}`))
			response.Reply.Stop = stop
			return response
		}
		r, servers := onFakes(t, inTurn(stopped(wire.StopLength), stopped(wire.StopRefusal), serves(), serves(wireText("done"))), dialect)
		r.config.Retry.MaxAttempts = 1
		for _, class := range []protocol.ErrorClass{protocol.ClassLimit, protocol.ClassRefusal, protocol.ClassEmpty} {
			equal(t, "class", r.prompt("go", protocol.Incomplete).Error.Class, class)
		}
		r.prompt("again", protocol.Completed)
		equal(t, "tool runs", len(r.ran), 0)
		equal(t, "committed", sentParts(accepted(t, servers[0])[3].Request, wire.Assistant), []wire.Part{wireText("so far")})
	})
}

func TestKeepalivesAreNotProgress(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect protocol.Dialect) {
		for _, at := range []fakes.Position{fakes.AtHeaders, fakes.AtText} {
			stall := fault(func(d *fakes.Delivery) {
				d.Advance(at)
				d.Stall(fakes.Landing{}, time.Millisecond)
			})
			r, _ := onFakes(t, inTurn(stall.on(serves(wireText("one two three")))), dialect)
			r.config.Retry.MaxAttempts, r.config.Timeouts.IdleMS = 1, 50
			equal(t, "class", r.prompt("go", protocol.Failed).Error.Class, protocol.ClassStall)
		}
	})
}

func TestCachedTokensCountOnce(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect protocol.Dialect) {
		step, end := serves(wireCall("", "")), serves(wireText("done"))
		step.Reply.Usage = &wire.Usage{Input: 44_999, CacheRead: 44_000, CacheWrite: 900}
		end.Reply.Usage = &wire.Usage{Input: 45_000, CacheRead: 44_000, CacheWrite: 900}
		r, _ := onFakes(t, inTurn(step, end), dialect)
		r.prompt("go", protocol.Completed)
		equal(t, "breaks", r.eventsOf(protocol.EventContextBreak), []protocol.Event{{Session: "s", Type: protocol.EventContextBreak, Reading: 45_000}})
	})
}

func TestOptionsReachTheWire(t *testing.T) {
	want := map[protocol.Dialect]wire.Options{
		protocol.Anthropic:  {Summary: "summarized", SerialCalls: true},
		protocol.OpenAIChat: {StreamUsage: true, SerialCalls: true, ServiceTier: "flex", PromptCacheKey: "k"},
		protocol.OpenAIResponses: {
			NoStore: true, Summary: "detailed", SerialCalls: true,
			Include: []string{"reasoning.encrypted_content"}, ServiceTier: "flex", PromptCacheKey: "k",
		},
		protocol.Bedrock: {Summary: "summarized", ServiceTier: "flex"},
		protocol.Gemini:  {ServiceTier: "flex", IncludeThoughts: true},
	}
	eachDialect(t, func(t *testing.T, dialect protocol.Dialect) {
		step := serves(wireCall("", ""))
		step.Header = http.Header{protocol.HeaderTurnState: {"t1"}}
		r, servers := onFakes(t, inTurn(step, serves(wireText("done"))), dialect)
		r.config.Reasoning = protocol.Reasoning{Effort: "high", Summary: "detailed"}
		r.config.SessionOptions = protocol.SessionOptions{StickyTurnState: true, TurnMetadata: "meta", ConnectionReuse: new(false)}
		r.config.Options = protocol.Options{
			MaxOutputTokens: 99, ParallelToolCalls: new(false), Include: []string{"reasoning.encrypted_content"}, ServiceTier: "flex", PromptCacheKey: "k",
		}
		r.prompt("go", protocol.Completed)
		req, options := accepted(t, servers[0])[1].Request, want[dialect]
		options.MaxOutputTokens, options.Effort = 99, "high"
		equal(t, "options", req.Options, options)
		equal(t, "system and tools", append(req.Tools, req.System), []string{"lookup", "Be brief."})
		h := req.Header
		equal(t, "headers", []string{h.Get(protocol.HeaderTurnState), h.Get(protocol.HeaderTurnMetadata), h.Get("Connection")}, []string{"t1", "meta", "close"})
	})
}

// Each run has every dialect in its chain, with windows that the fakes enforce.
func TestPropertyEveryRebuiltHistoryIsValidOnEveryDialect(t *testing.T) {
	rebuilds := map[wire.Dialect]int{}
	rapid.Check(t, func(t *rapid.T) {
		var script []fakes.Response
		calls := 0
		for range 4 {
			for range rapid.IntRange(1, 4).Draw(t, "steps") {
				parts := rapid.SampledFrom([][]wire.Part{nil, {thinks}, {thinks, wireText("Looking.")}}).Draw(t, "lead")
				for range rapid.IntRange(1, 4).Draw(t, "calls") {
					calls++
					id := rapid.SampledFrom([]string{"", fmt.Sprint("shared_in_step_", len(script)), fmt.Sprint("fn.x:", strings.Repeat("0", 70), calls)}).Draw(t, "id")
					size := rapid.SampledFrom([]int{0, 40, 900, 5000, 40_000}).Draw(t, "result")
					parts = append(slices.Clip(parts), wireCall(id, fmt.Sprintf(`{"size":%d,"n":%d}`, size, calls)))
				}
				step := fakes.Response{Reply: wire.Reply{Parts: parts, ChunkChars: 100, NoCallIDs: rapid.Bool().Draw(t, "no ids")}}
				if reported := rapid.SampledFrom([]int{0, 100, 60_000, 90_000}).Draw(t, "usage"); reported > 0 {
					step.Reply.Usage = &wire.Usage{Input: reported}
				}
				script = append(script, step)
			}
			script = append(script, forbidden)
		}
		script[len(script)-1] = serves(wireText("done"))
		work := inTurn(script...).Respond
		summary := rapid.SampledFrom([]fakes.Response{
			serves(wireText("the gist")), {Reply: wire.Reply{Parts: []wire.Part{wireText(strings.Repeat("long ", 9000))}, ChunkChars: 9000}}, serves(), forbidden,
		}).Draw(t, "summary")
		config := fakes.Config{Window: rapid.SampledFrom([]int{2000, 16_000, 250_000}).Draw(t, "window")}
		config.Respond = func(req *wire.Request) fakes.Response {
			if len(req.Tools) == 0 {
				return summary
			}
			return work(req)
		}
		r, servers := onFakes(t, config, rapid.Permutation(protocol.Dialects()).Draw(t, "chain")...)
		r.tool = func(_ context.Context, call protocol.ToolCall) (protocol.ToolResult, error) {
			var size int
			_, err := fmt.Sscanf(string(call.Arguments), `{"size":%d`, &size)
			return protocol.ToolResult{Content: strings.Repeat("r", size)}, err
		}
		r.prompt("the task", protocol.Completed)
		equal(t, "tool runs", len(r.ran), calls)
		for _, server := range servers {
			for _, e := range accepted(t, server) {
				if len(e.Request.Tools) == 0 {
					rebuilds[e.Request.Dialect]++
				} else if !slices.Contains(sentParts(e.Request, wire.User), wireText("the task")) {
					t.Fatalf("request %d to %s lacks the task", e.Seq, e.Request.Dialect)
				}
			}
		}
		r.prompt("next", protocol.Completed)
		accepted(t, servers[0])
	})
	equal(t, "dialects with a rebuild", len(rebuilds), len(protocol.Dialects()))
}

// The fake counts the request that a break rebuilds, and its twin from a session with no break.
func TestPropertyABreakAlwaysShrinksTheRequest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dialect, steps := rapid.SampledFrom(protocol.Dialects()).Draw(t, "dialect"), rapid.IntRange(2, 12).Draw(t, "steps")
		result := strings.Repeat("r", rapid.SampledFrom([]int{5, 30, 100, 3000}).Draw(t, "result"))
		summary := rapid.SampledFrom([]fakes.Response{serves(wireText(strings.Repeat("long ", 200))), forbidden}).Draw(t, "summary")
		lastRequest := func(reading int) int {
			script := slices.Repeat([]fakes.Response{serves(wireCall("", `{"q":"a"}`))}, steps)
			script[steps-1].Reply.Usage = &wire.Usage{Input: reading}
			work := inTurn(append(script, serves(wireText("done")))...).Respond
			r, servers := onFakes(t, fakes.Config{Respond: func(req *wire.Request) fakes.Response {
				if len(req.Tools) == 0 {
					return summary
				}
				return work(req)
			}}, dialect)
			r.tool = returns(result)
			r.prompt("the task", protocol.Completed)
			journal := accepted(t, servers[0])
			return journal[len(journal)-1].Request.Tokens
		}
		if rebuilt, whole := lastRequest(60_000), lastRequest(1); rebuilt >= whole {
			t.Fatalf("rebuilt to %d tokens from %d", rebuilt, whole)
		}
	})
}
