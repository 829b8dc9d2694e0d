package provider

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/runtime/protocol"
)

func read(dialect protocol.Dialect, stream string) (Reply, *Error) {
	reply, err := readStream(strings.NewReader(stream), decoders[dialect](), func(Event) {}, func() {})
	failed, _ := errors.AsType[*Error](err)
	return reply, failed
}

func TestAWaitInWords(t *testing.T) {
	for words, want := range map[string]time.Duration{
		"Please try again in 2.5s. Visit": 2500 * time.Millisecond, "Please try again in 1m30s.": 90 * time.Second,
		"Please try again in 120ms.": 120 * time.Millisecond, "Please retry after 7 seconds.": 7 * time.Second,
		"Try again in 2 minutes": 2 * time.Minute, "Try again in 5 months": 0, "Used 30s of audio; try again later": 0,
	} {
		_, failed := read(protocol.OpenAIChat, frames(`{"error":{"code":"rate_limit_exceeded","message":"`+words+`"}}`))
		if failed.Wait != want {
			t.Errorf("%s: %v, want %v", words, failed.Wait, want)
		}
	}
	if got := providerError(400, []byte(`{"error":{"message":"bad value 'try again in 5s'"}}`)); got.Wait != 0 {
		t.Errorf("quoted input gave a wait of %v", got.Wait)
	}
}

func TestAnErrorInAListReadsAsABareOne(t *testing.T) {
	const bare = `{"error":{"code":429,"message":"slow","details":[{"retryDelay":"3s"},` +
		`{"violations":[{"quotaId":"GenerateContentPaidTierInputTokensPerModelPerMinute","quotaValue":"900"}]}]}}`
	_, inFrame := read(protocol.OpenAIChat, frames("["+bare+"]"))
	_, unframed := read(protocol.Gemini, frames("{}")+"[\n"+bare+"\n]")
	for _, got := range []*Error{providerError(429, []byte("["+bare+"]")), inFrame, unframed} {
		if got.Class != protocol.ClassRateLimit || got.Wait != 3*time.Second || got.TokenQuota != 900 {
			t.Errorf("got %+v", *got)
		}
	}
}

func TestOnlyContentThatIsTooLongIsAnOverflow(t *testing.T) {
	for param, want := range map[string]protocol.ErrorClass{
		"messages[3].content": protocol.ClassOverflow, "input[2].output": protocol.ClassOverflow,
		"messages[1].tool_calls[0].id": protocol.ClassInvalidRequest, "input[1].call_id": protocol.ClassInvalidRequest,
	} {
		for _, form := range []string{`"param":"%s"`, `"param":null,"message":"Invalid '%s': string too long."`} {
			body := fmt.Sprintf(`{"error":{"code":"string_above_max_length",`+form+`}}`, param)
			if got := providerError(400, []byte(body)).Class; got != want {
				t.Errorf("%s: %s, want %s", body, got, want)
			}
		}
	}
}

func TestEachGeminiModelGetsTheThinkingThatItTakes(t *testing.T) {
	for ask, want := range map[[2]string]string{
		{"gemini-3-pro-preview", "high"}:    `{"thinkingLevel":"HIGH"}`,
		{"models/gemini-2.5-flash", "high"}: `{"thinkingBudget":24576}`,
		{"gemini-2.5-flash", "none"}:        `{"thinkingBudget":0}`,
		{"gemini-2.5-pro", "none"}:          `{"thinkingBudget":128}`,
		{"gemini-2.5-pro", ""}:              `{}`,
		{"gemini-2.0-flash", "high"}:        `{}`,
	} {
		var req Request
		req.Provider.Model.ID, req.Reasoning.Effort = ask[0], ask[1]
		if got := string(private(geminiReasoning(req))); got != want {
			t.Errorf("%v: %s, want %s", ask, got, want)
		}
	}
}

func TestBuiltInToolsArePassedOver(t *testing.T) {
	block := func(index int, json string) string {
		return frames(fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":%s}`, index, json),
			fmt.Sprintf(`{"type":"content_block_stop","index":%d}`, index))
	}
	item := func(index int, json string) string {
		return frames(fmt.Sprintf(`{"type":"response.output_item.done","output_index":%d,"item":%s}`, index, json))
	}
	for dialect, stream := range map[protocol.Dialect]string{
		protocol.Anthropic: block(0, `{"type":"server_tool_use","id":"s","name":"web_search","input":{}}`) +
			block(1, `{"type":"web_search_tool_result","content":[{"type":"web_search_result"}]}`) +
			block(2, `{"type":"text","text":"hi"}`) +
			frames(`{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`, `{"type":"message_stop"}`),
		protocol.OpenAIResponses: item(0, `{"type":"reasoning","id":"rs_1","encrypted_content":"x"}`) +
			item(1, `{"type":"tool_search_call","arguments":{"paths":[]}}`) +
			item(2, `{"type":"message","content":[{"text":"hi"}]}`) + frames(`{"type":"response.completed","response":{}}`),
	} {
		if reply, failed := read(dialect, stream); failed != nil || len(reply.Parts) != 1 || reply.Parts[0].Text != "hi" {
			t.Errorf("%s: got %+v, %v", dialect, reply, failed)
		}
	}
}

func TestCallsThatShareAnIndexAndAnID(t *testing.T) {
	// Each fragment is an id, a name and arguments.
	for want, fragments := range map[string][][3]string{
		`f{"n":1} f{"n":2}`: {{"a", "f", ""}, {"", "", `{"n":1}`}, {"a", "f", ""}, {"", "", `{"n"`}, {"", "", `:2}`}},
		`f g{}`:             {{"a", "f", ""}, {"a", "g", "{}"}},
		`f{"n":{"m":1}}`:    {{"a", "f", `{"n":`}, {"a", "f", `{"m":1}}`}, {"a", "f", ""}},
		`f{"n":3}`:          {{"a", "f", `{"n":3}`}, {"a", "f", `{"n":3}`}},
	} {
		var stream string
		for _, f := range fragments {
			stream += frames(fmt.Sprintf(
				`{"choices":[{"delta":{"tool_calls":[{"id":%q,"function":{"name":%q,"arguments":%q}}]}}]}`, f[0], f[1], f[2]))
		}
		reply, _ := read(protocol.OpenAIChat, stream+frames(`{"choices":[{"finish_reason":"stop"}]}`, "[DONE]"))
		var got []string
		for _, p := range reply.Parts {
			got = append(got, p.Name+string(p.Arguments))
		}
		if diff := cmp.Diff(strings.Fields(want), got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestWhiteSpaceBesideACallIsNotSentToAnthropic(t *testing.T) {
	sent := toAnthropic(Message{Role: protocol.RoleAssistant, Parts: []Part{{Kind: Text, Text: "\n\n"}, {Kind: Call}}})
	if len(sent.Content) != 1 || sent.Content[0].Type != "tool_use" {
		t.Fatalf("got %+v", sent)
	}
}
