package sdktest

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

const (
	// awkward has what breaks careless framing or escaping.
	awkward  = "Zürich 🌤 \"quoted\" \\ <b>&\n\ndata: [DONE]\r\n\t\u2028\x01 日本語 end"
	forecast = `{"city":"Zürich 🌤","days":[1,2],"note":"a \"b\"\n"}`
)

var (
	stopWords = map[wire.Dialect]map[wire.Stop]string{
		wire.Anthropic: {
			wire.StopEnd: "end_turn", wire.StopCalls: "tool_use", wire.StopLength: "max_tokens", wire.StopRefusal: "refusal",
			wire.StopOther: "model_context_window_exceeded",
		},
		wire.OpenAIChat: {wire.StopEnd: "stop", wire.StopCalls: "tool_calls", wire.StopLength: "length", wire.StopRefusal: "content_filter"},
		wire.OpenAIResponses: {
			wire.StopEnd: "completed", wire.StopCalls: "completed",
			wire.StopLength: "incomplete max_output_tokens", wire.StopRefusal: "incomplete content_filter", wire.StopOther: "incomplete max_messages",
		},
		wire.Bedrock: {
			wire.StopEnd: "end_turn", wire.StopCalls: "tool_use", wire.StopLength: "max_tokens",
			wire.StopRefusal: "content_filtered", wire.StopOther: "model_context_window_exceeded",
		},
		wire.Gemini: {wire.StopEnd: "STOP", wire.StopCalls: "STOP", wire.StopLength: "MAX_TOKENS", wire.StopRefusal: "SAFETY", wire.StopOther: "RECITATION"},
	}
	strictest = fakes.Strict{
		ReasoningContent: true, ThoughtSignatures: true, ThinkingKept: true, NoPrefill: true,
		PrefixBinding: true, ResultsTogether: true, UniqueResults: true, NoToolsWithReasoning: true,
	}
	butIDs   = cmpopts.IgnoreFields(call{}, "ID")
	butUsage = cmpopts.IgnoreFields(turn{}, "Usage")
)

func TestText(t *testing.T) {
	everyMode(t, func(t *testing.T, with settings) {
		for _, chunkChars := range []int{1, 7, 1000} {
			s := start(t, with, serving(wire.Reply{Parts: []wire.Part{text(awkward)}, ChunkChars: chunkChars}, nil))
			equal(t, "turn", s.mustSend(), turn{Text: awkward, Stop: stopWords[s.dialect][wire.StopEnd]}, butUsage)
			s.say(awkward)
			s.mustSend()
			equal(t, "user parts", s.received(wire.User), []wire.Part{text("Hello"), text(awkward)})
			equal(t, "assistant parts", joined(s.received(wire.Assistant)), []wire.Part{text(awkward)})
			req := s.last().Request
			equal(t, "request", []any{req.Key, req.Model, req.Stream, req.System, req.Tools}, []any{testKey, testModel, with.stream, systemText, toolNames})
		}
	})
}

// joined undoes what a faithful replay may change: Gemini's SDK keeps each chunk as a part, and
// empty arguments can be spelt in two ways.
func joined(parts []wire.Part) []wire.Part {
	var out []wire.Part
	for _, part := range parts {
		if part.Kind == wire.Call {
			part.Arguments = sortedKeys(cmp.Or(part.Arguments, "{}"))
		}
		if last := len(out) - 1; last >= 0 && part.Kind != wire.Call && out[last].Kind == part.Kind && out[last].Signature == "" {
			part.Text, out = out[last].Text+part.Text, out[:last]
		}
		out = append(out, part)
	}
	return out
}

func TestToolRoundTrip(t *testing.T) {
	parts := []wire.Part{text("Looking."), calling("weather", forecast), calling("clock", ""), calling("clock", "{}"), calling("weather", `{"city":"Bern"}`)}
	for name, reply := range map[string]wire.Reply{
		"in order": {Parts: parts}, "interleaved": {Parts: parts, Interleave: true, ChunkChars: 3}, "no ids": {Parts: parts, NoCallIDs: true},
	} {
		t.Run(name, func(t *testing.T) {
			everyMode(t, func(t *testing.T, with settings) {
				s := start(t, with, serving(reply, nil))
				got, empty := s.mustSend(), "{}"
				if s.dialect == wire.OpenAIChat {
					empty = ""
				}
				issued := s.last().Reply.Parts
				equal(t, "turn", got, turn{Text: "Looking.", Stop: stopWords[s.dialect][wire.StopCalls], Calls: []call{
					{issued[1].ID, "weather", forecast}, {issued[2].ID, "clock", empty}, {issued[3].ID, "clock", "{}"}, {issued[4].ID, "weather", `{"city":"Bern"}`},
				}}, butUsage)
				equal(t, "no id", got.Calls[0].ID == "", reply.NoCallIDs && s.dialect == wire.Gemini)

				s.answer(got.Calls)
				s.mustSend()
				equal(t, "replay", joined(s.received(wire.Assistant)), joined(issued))
				results := s.received(wire.User)[1:]
				if !slices.EqualFunc(results, got.Calls, func(result wire.Part, c call) bool {
					return result.Kind == wire.Result && result.ID == c.ID && strings.Contains(result.Text, "from "+c.Name)
				}) {
					t.Errorf("results %+v for calls %+v", results, got.Calls)
				}
			})
		})
	}
}

// Each form goes through three steps, under every strict option, and must come back as issued.
func TestReasoningReplay(t *testing.T) {
	redacted := wire.Part{Kind: wire.Reasoning, Redacted: true}
	for name, parts := range map[string][]wire.Part{
		"before text":    {thinking(awkward), text("An answer of several chunks.")},
		"before calls":   {thinking(awkward), calling("weather", forecast), calling("clock", "{}")},
		"signature only": {thinking(""), calling("clock", "{}")},
		"redacted":       {redacted, calling("clock", "{}")},
		"mixed":          {thinking("First."), redacted, text("Looking."), calling("clock", "{}")},
		"between calls":  {thinking("First."), calling("clock", "{}"), thinking("Second."), calling("weather", forecast)},
	} {
		t.Run(name, func(t *testing.T) {
			everyMode(t, func(t *testing.T, with settings) {
				cfg := replying(parts...)
				cfg.Strict = strictest
				converse(start(t, with, cfg), parts)
			})
		})
	}
}

func converse(s *session, scripted []wire.Part) {
	var issued []wire.Part
	visible := ""
	for _, part := range scripted {
		if part.Kind == wire.Reasoning {
			visible += part.Text
		}
	}
	for range 3 {
		got := s.mustSend()
		equal(s.t, "reasoning", got.Reasoning, visible)
		equal(s.t, "replay", joined(s.received(wire.Assistant)), joined(issued))
		reply := s.last().Reply.Parts
		if s.dialect != wire.OpenAIChat && !slices.ContainsFunc(reply, func(part wire.Part) bool { return part.Signature != "" }) {
			s.t.Errorf("nothing is signed in %+v", reply)
		}
		issued = append(issued, reply...)
		if last := &issued[len(issued)-1]; s.dialect == wire.Gemini && s.stream && last.Kind == wire.Text {
			// A text's signature comes on an empty part, which this SDK leaves out of its history.
			last.Signature = ""
		}
		if len(got.Calls) > 0 {
			s.answer(got.Calls)
		} else {
			s.say("Go on.")
		}
	}
}

func TestStoredItems(t *testing.T) {
	parts := []wire.Part{thinking("Hmm."), text("Looking."), calling("weather", forecast), calling("clock", "{}")}
	for _, way := range []replay{storedItems, unstoredItems, itemReferences, previousID} {
		t.Run(cmp.Or(string(way), "whole"), func(t *testing.T) {
			everyMode(t, func(t *testing.T, with settings) {
				s := start(t, with, replying(parts...))
				s.client.(*responsesClient).replay = way
				converse(s, parts)

				s.server.Reset()
				want := map[replay]int{storedItems: 400, unstoredItems: 400, itemReferences: 404, previousID: 400}
				equal(t, "status once the server has forgotten", s.mustFail().Status, want[way])
			}, wire.OpenAIResponses)
		})
	}
}

func TestPreviousResponseKeepsDeveloperTextButNotInstructions(t *testing.T) {
	everyMode(t, func(t *testing.T, with settings) {
		s := start(t, with, fakes.Config{})
		s.client.(*responsesClient).replay = previousID
		s.edit = all(set("instructions", `"Old."`), arrange("input", `{"role":"developer","content":"Lasting."}`, 0))
		s.mustSend()
		s.edit = nil
		for range 2 {
			s.say("Go on.")
			s.mustSend()
			equal(t, "system text", s.last().Request.System, systemText+"\nLasting.")
		}
	}, wire.OpenAIResponses)
}

func TestImagesAndFiles(t *testing.T) {
	everyMode(t, func(t *testing.T, with settings) {
		s := start(t, with, fakes.Config{})
		s.attach()
		s.mustSend()
		var kinds []wire.Kind
		for _, part := range s.received(wire.User) {
			kinds = append(kinds, part.Kind)
		}
		equal(t, "kinds", kinds, []wire.Kind{wire.Text, wire.Media, wire.Media})
		messages := s.last().Request.Messages
		if raw := string(messages[len(messages)-1].Raw); !strings.Contains(raw, pixel) || !strings.Contains(raw, leaflet) {
			t.Errorf("the data is not kept in %s", raw)
		}
	})
}

func TestModelListing(t *testing.T) {
	for _, d := range wire.DialectsWith(func(t wire.Traits) bool { return t.Dialect != wire.Bedrock }) {
		t.Run(string(d), func(t *testing.T) {
			cfg := fakes.Config{Keys: []string{testKey}, Models: []fakes.Model{{ID: "small", Window: 1000}, {ID: "large-4.1"}}}
			ids, err := start(t, settings{dialect: d, key: testKey}, cfg).models(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			equal(t, "models", ids, []string{"small", "large-4.1"})

			s := start(t, settings{dialect: d, key: "sk-wrong"}, cfg)
			_, err = s.models(t.Context())
			got, _ := s.explain(err)
			matches(t, got, errorOn(d, "auth_401"))
		})
	}
}

func TestUsage(t *testing.T) {
	want := map[wire.Dialect]counts{
		wire.Anthropic:       {Input: 100, CacheRead: 700, CacheWrite: 200, Output: 50, Reasoning: 30},
		wire.OpenAIChat:      {Input: 1000, CacheRead: 700, CacheWrite: 200, Output: 50, Reasoning: 30, Total: 1050},
		wire.OpenAIResponses: {Input: 1000, CacheRead: 700, CacheWrite: 200, Output: 50, Reasoning: 30, Total: 1050},
		wire.Bedrock:         {Input: 100, CacheRead: 700, CacheWrite: 200, Output: 50, Total: 1050},
		wire.Gemini:          {Input: 1000, CacheRead: 700, Output: 20, Reasoning: 30, Total: 1050},
	}
	everyMode(t, func(t *testing.T, with settings) {
		reply := wire.Reply{Parts: []wire.Part{text(strings.Repeat("four", 11))}}
		s := start(t, with, serving(reply, nil))
		got := s.mustSend().Usage
		equal(t, "estimate", []int64{got.Input, got.Output}, []int64{int64(s.last().Request.Tokens), 11})

		reply.Usage = &wire.Usage{Input: 1000, CacheRead: 700, CacheWrite: 200, Output: 50, Reasoning: 30}
		equal(t, "scripted usage", start(t, with, serving(reply, nil)).mustSend().Usage, want[with.dialect])
	})
}

func TestChatStreamsUsageOnlyWhenAsked(t *testing.T) {
	for name, reported := range map[string]bool{"no_space": false, "usage_only_chunk": true} {
		s := start(t, settings{wire.OpenAIChat, true, testKey, testModel, 0}, serving(healthy, lookup(t, name).At(fakes.AtHeaders)))
		s.edit = remove("stream_options")
		equal(t, "usage reported under "+name, s.mustSend().Usage.Input > 0, reported)
	}
}

func TestStopReasons(t *testing.T) {
	everyMode(t, func(t *testing.T, with settings) {
		for _, stop := range []wire.Stop{wire.StopEnd, wire.StopLength, wire.StopRefusal} {
			s := start(t, with, serving(wire.Reply{Parts: []wire.Part{text("So far")}, Stop: stop}, nil))
			equal(t, "turn", s.mustSend(), turn{Text: "So far", Stop: stopWords[s.dialect][stop]}, butUsage)
		}
	})
}
