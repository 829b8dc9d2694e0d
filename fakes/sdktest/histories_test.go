package sdktest

import (
	"cmp"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"
	"google.golang.org/genai"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// history is an edit of the second request of a sound tool loop, and the provider's verdict.
type history struct {
	name string
	edit edit
	// refusal is a part of the message. It is empty if the history is accepted.
	refusal string
	// option, if set, is what makes the fake refuse it. Without the option it must be accepted.
	option fakes.Strict
	// status defaults to 400.
	status   int
	code     string
	unstored bool
}

// midLoop has reasoning, text and two calls with their results ready to send. The first reply is
// never streamed, so that Gemini's history has one content for it.
func midLoop(t *testing.T, with settings, strict fakes.Strict, unstored bool) *session {
	first, second := calling("weather", forecast), calling("clock", "{}")
	first.ID, second.ID = "call_A", "call_B"
	cfg := replying(thinking("Hmm."), text("Looking."), first, second)
	cfg.Strict = strict
	s := start(t, with, cfg)
	if unstored {
		s.client.(*responsesClient).replay = unstoredItems
	}
	s.stream = false
	s.answer(s.mustSend().Calls)
	s.stream = with.stream
	return s
}

func judge(t *testing.T, d wire.Dialect, histories []history) {
	errorType := invalid
	if d == wire.Gemini {
		errorType = argument
	}
	for _, h := range histories {
		t.Run(h.name, func(t *testing.T) {
			everyMode(t, func(t *testing.T, with settings) {
				s := midLoop(t, with, h.option, h.unstored)
				s.edit = h.edit
				if h.refusal == "" {
					s.mustSend()
					return
				}
				matches(t, s.mustFail(), failure{cmp.Or(h.status, http.StatusBadRequest), errorType, h.code, h.refusal})
				if h.option != (fakes.Strict{}) {
					cfg := replying(text("Fine."))
					s.server.Configure(cfg)
					s.mustSend()
				}
			}, d)
		})
	}
}

func TestReasoningFromAnotherServer(t *testing.T) {
	for d, path := range map[wire.Dialect]string{
		wire.Anthropic: "messages.1.content.0.signature", wire.OpenAIResponses: "input.1.encrypted_content", wire.Gemini: "contents.1.parts.2.thoughtSignature",
	} {
		everyMode(t, func(t *testing.T, with settings) {
			other := midLoop(t, with, fakes.Strict{}, false)
			other.mustSend()
			s := midLoop(t, with, fakes.Strict{}, false)
			s.edit = setEach(gjson.GetBytes(other.last().Request.Body, path).Raw, path)
			if d == wire.Anthropic {
				s.mustSend() // Its signatures hold under any key.
				return
			}
			s.mustFail()
			equal(t, "rule", s.last().Rejection.Rule, fakes.RuleReasoning)
		}, d)
	}
}

// The fakes refuse unknown fields, so they must know each one that an SDK can send.
func TestEveryFieldOfTheSDKsIsKnown(t *testing.T) {
	for d, places := range map[wire.Dialect]map[string][]any{
		wire.Anthropic: {
			"messages.0":           {anthropic.UserMessageParam{}, anthropic.BetaUserMessageParam{}},
			"messages.1":           {anthropic.AssistantMessageParam{}, anthropic.BetaAssistantMessageParam{}},
			"messages.1.content.0": {anthropic.ThinkingBlockParam{}, anthropic.BetaThinkingBlockParam{}},
			"messages.1.content.1": {anthropic.TextBlockParam{}, anthropic.BetaTextBlockParam{}},
			"messages.1.content.2": {anthropic.ToolUseBlockParam{}, anthropic.BetaToolUseBlockParam{}},
			"messages.2.content.0": {anthropic.ToolResultBlockParam{}, anthropic.BetaToolResultBlockParam{}},
		},
		wire.OpenAIResponses: {
			"input.0": {responses.EasyInputMessageParam{}, responses.ResponseInputItemMessageParam{}},
			"input.1": {responses.ResponseReasoningItemParam{}},
			"input.2": {responses.ResponseOutputMessageParam{}},
			"input.3": {responses.ResponseFunctionToolCallParam{}},
			"input.5": {responses.ResponseInputItemFunctionCallOutputParam{}},
		},
		wire.Gemini: {
			"contents.0":                          {genai.Content{}},
			"contents.0.parts.0":                  {genai.Part{}},
			"contents.1.parts.2.functionCall":     {genai.FunctionCall{}},
			"contents.2.parts.0.functionResponse": {genai.FunctionResponse{}},
		},
	} {
		judge(t, d, []history{{name: "null in every field", edit: func(doc *document) {
			for _, place := range slices.Sorted(maps.Keys(places)) {
				for _, param := range places[place] {
					fillWithNulls(doc, place, reflect.TypeOf(param))
				}
			}
		}}})
	}
}

func fillWithNulls(doc *document, place string, param reflect.Type) {
	for field := range param.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && !gjson.Get(doc.get(place), name).Exists() {
			set(place+"."+name, "null")(doc)
		}
	}
}
