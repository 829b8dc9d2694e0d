package sdktest

import (
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
	"google.golang.org/genai"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

func TestTokenCounts(t *testing.T) {
	for d, count := range map[wire.Dialect]func(*session) (int64, error){
		wire.Anthropic: func(s *session) (int64, error) {
			got, err := s.client.(*anthropicClient).sdk.Messages.CountTokens(t.Context(), anthropic.MessageCountTokensParams{
				Model: testModel, Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(awkward))},
			})
			if err != nil {
				return 0, err
			}
			return got.InputTokens, nil
		},
		wire.OpenAIResponses: func(s *session) (int64, error) {
			got, err := s.client.(*responsesClient).sdk.Responses.InputTokens.Count(t.Context(), responses.InputTokenCountParams{
				Model: openai.String(testModel), Input: responses.InputTokenCountParamsInputUnion{OfString: openai.String(awkward)},
			})
			if err != nil {
				return 0, err
			}
			return got.InputTokens, nil
		},
		wire.Gemini: func(s *session) (int64, error) {
			got, err := s.client.(*geminiClient).sdk.Models.CountTokens(t.Context(), testModel, genai.Text(awkward), nil)
			if err != nil {
				return 0, err
			}
			return int64(got.TotalTokens), nil
		},
	} {
		const perPart = 3
		got, err := count(start(t, settings{dialect: d, key: testKey, model: testModel}, fakes.Config{}))
		if err != nil || got != int64(fakes.EstimateTokens(awkward)+perPart) {
			t.Errorf("%s counted %d, %v", d, got, err)
		}
	}
}
