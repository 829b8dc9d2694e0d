package sdktest

import (
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// filler takes over half of compacting's window, so it fits twice only if compaction hides one.
var filler = strings.Repeat("word ", 500)

func compacting() fakes.Config {
	cfg := replying(wire.Part{Kind: wire.Compaction, Text: "They said a word."}, text("Go on."))
	cfg.Window = 1000
	return cfg
}

func TestResponsesCompaction(t *testing.T) {
	everyMode(t, func(t *testing.T, with settings) {
		s := start(t, with, compacting())
		s.say(filler)
		s.mustSend()
		issued := s.last().Reply.Parts
		s.say(filler)

		s.edit = remove("input.2")
		equal(t, "code without the item", s.mustFail().Code, "context_length_exceeded")
		s.edit = setEach(`"AAAA"`, "input.2.encrypted_content")
		equal(t, "code for a forged item", s.mustFail().Code, "invalid_encrypted_content")
		s.edit = nil
		s.mustSend()
		equal(t, "replay", s.received(wire.Assistant), issued)
		equal(t, "kind", issued[0].Kind, wire.Compaction)
	}, wire.OpenAIResponses)
}

func TestAnthropicCompaction(t *testing.T) {
	everyMode(t, func(t *testing.T, with settings) {
		s := start(t, with, compacting())
		long := anthropic.NewBetaUserMessage(anthropic.NewBetaTextBlock(filler))
		first, err := sendBeta(s, long)
		if err != nil {
			t.Fatal(err)
		}
		issued := s.last().Reply.Parts
		equal(t, "summary", first.Content[0].AsCompaction().Content, "They said a word.")

		const block = "messages.1.content.0"
		for want, changes := range map[string][]edit{
			// Null content is a compaction that failed, and stands for nothing.
			"prompt is too long": {remove(block), setEach("null", block+".content", block+".encrypted_content")},
			"encrypted_content":  {setEach(`"AAAA"`, block+".encrypted_content")},
			"compaction.content": {setEach(`""`, block+".content")},
		} {
			for _, s.edit = range changes {
				_, err := sendBeta(s, long, first.ToParam(), long)
				got, _ := s.explain(err)
				matches(t, got, failure{400, invalid, "", want})
			}
		}
		s.edit = nil
		if _, err := sendBeta(s, long, first.ToParam(), long); err != nil {
			t.Fatal(err)
		}
		equal(t, "replay", s.received(wire.Assistant), issued)
	}, wire.Anthropic)
}

func sendBeta(s *session, history ...anthropic.BetaMessageParam) (*anthropic.BetaMessage, error) {
	messages := s.client.(*anthropicClient).sdk.Beta.Messages
	params := anthropic.BetaMessageNewParams{Model: testModel, MaxTokens: 100, Messages: history, Betas: []anthropic.AnthropicBeta{anthropic.AnthropicBetaCompact2026_01_12}}
	if !s.stream {
		message, err := messages.New(s.t.Context(), params)
		checkFields(s.t, message)
		return message, err
	}
	stream := messages.NewStreaming(s.t.Context(), params)
	defer stream.Close()
	var message anthropic.BetaMessage
	for stream.Next() {
		checkFields(s.t, stream.Current())
		if err := message.Accumulate(stream.Current()); err != nil {
			return nil, err
		}
	}
	return &message, stream.Err()
}
