package sdktest

import (
	"net/http"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2/bedrock"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/vertex"
	"github.com/openai/openai-go/v3/azure"
	openaioption "github.com/openai/openai-go/v3/option"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// variable is what probe and serve would export under a name.
func (s *session) variable(name string) string {
	for _, entry := range s.server.Environ(s.key) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	s.t.Fatalf("%s is not exported", name)
	return ""
}

// anthropicAccess points the SDK at the fake, as Anthropic itself or as a cloud.
func anthropicAccess(s *session) anthropicoption.RequestOption {
	switch s.cloud {
	case wire.AWS:
		return anthropicoption.Join(bedrock.WithConfig(awsConfig(s.variable("AWS_ACCESS_KEY_ID"))),
			anthropicoption.WithBaseURL(s.variable("ANTHROPIC_BEDROCK_BASE_URL")))
	case wire.Vertex:
		login := &google.Credentials{TokenSource: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: s.key})}
		region, project := s.variable("CLOUD_ML_REGION"), s.variable("ANTHROPIC_VERTEX_PROJECT_ID")
		// This SDK reads no variable for the address, and adds /v1 itself.
		return anthropicoption.Join(vertex.WithCredentials(s.t.Context(), region, project, login),
			anthropicoption.WithBaseURL(s.server.BaseURL(s.dialect)))
	}
	return anthropicoption.Join(anthropicoption.WithBaseURL(s.server.BaseURL(s.dialect)), anthropicoption.WithAPIKey(s.key))
}

func openAIAccess(s *session) []openaioption.RequestOption {
	if s.cloud == wire.Azure {
		return []openaioption.RequestOption{
			azure.WithEndpoint(s.variable("AZURE_OPENAI_ENDPOINT"), s.variable("OPENAI_API_VERSION")),
			azure.WithAPIKey(s.variable("AZURE_OPENAI_API_KEY")), azure.WithUnsafeAllowHTTP(),
		}
	}
	return []openaioption.RequestOption{openaioption.WithBaseURL(s.server.BaseURL(s.dialect)), openaioption.WithAPIKey(s.key)}
}

// everyCloud runs a test on each dialect that each cloud hosts, both streaming and not.
func everyCloud(t *testing.T, test func(t *testing.T, open func(fakes.Config) *session)) {
	for cloud, dialects := range map[wire.Cloud][]wire.Dialect{
		wire.Azure: {wire.OpenAIChat, wire.OpenAIResponses}, wire.Vertex: {wire.Gemini, wire.Anthropic}, wire.AWS: {wire.Anthropic},
	} {
		t.Run(string(cloud), func(t *testing.T) {
			everyMode(t, func(t *testing.T, with settings) {
				test(t, func(cfg fakes.Config) *session { return startOn(t, cloud, with, cfg) })
			}, dialects...)
		})
	}
}

func TestCloudsCarryAConversation(t *testing.T) {
	parts := []wire.Part{thinking("Hmm."), text(awkward), calling("weather", forecast)}
	everyCloud(t, func(t *testing.T, open func(fakes.Config) *session) {
		cfg := replying(parts...)
		cfg.Strict, cfg.Keys, cfg.Models = strictest, []string{testKey}, []fakes.Model{{ID: testModel}}
		s := open(cfg)
		got := s.mustSend()
		equal(t, "turn", got, turn{
			Text: awkward, Reasoning: "Hmm.", Calls: []call{{Name: "weather", Arguments: forecast}},
			Stop: stopWords[s.dialect][wire.StopCalls],
		}, butIDs, butUsage)
		req := s.last().Request
		equal(t, "request", []any{req.Cloud, req.Dialect, req.Stream}, []any{s.cloud, s.dialect, s.stream})
		s.answer(got.Calls)
		s.mustSend()
		equal(t, "the result's id", s.received(wire.User)[1].ID, got.Calls[0].ID)
	})
}

// Each SDK must report the status and the words that were served, before a stream and inside one.
func TestCloudsGiveEveryClassOfError(t *testing.T) {
	everyCloud(t, func(t *testing.T, open func(fakes.Config) *session) {
		for _, name := range []string{
			"auth_401", "quota", "invalid_request", "model_not_found", "context_overflow", "rate_limit", "overloaded",
			"server_error", "unclassified_error",
		} {
			for _, at := range []fakes.Position{fakes.AtHeaders, fakes.AtText} {
				s := open(serving(healthy, lookup(t, name).At(at)))
				_, err := s.send(t.Context())
				if err == nil {
					t.Fatalf("%s at %v went unnoticed", name, at)
				}
				served := s.last()
				got, _ := s.explain(err)
				if words := served.Fault.Message; got.Message != words && !strings.Contains(err.Error(), words) {
					t.Errorf("%s at %v: served %q, and the SDK says %v", name, at, words, err)
				}
				if served.Status != http.StatusOK {
					equal(t, name+": status", got.Status, served.Status)
				}
			}
		}
		equal(t, "refusal", open(serving(healthy, lookup(t, "policy_block").At(fakes.AtHeaders))).mustSend().Text, "")
		if _, err := open(serving(healthy, lookup(t, "reset").At(fakes.AtHeaders))).send(t.Context()); err == nil {
			t.Error("a reset went unnoticed")
		}
	})
}

func TestCloudsRefuseInTheirOwnWords(t *testing.T) {
	want := map[wire.Cloud]int{wire.Azure: 401, wire.Vertex: 401, wire.AWS: 403}
	everyCloud(t, func(t *testing.T, open func(fakes.Config) *session) {
		s := open(fakes.Config{Keys: []string{"sk-other"}})
		equal(t, "status for a wrong key", s.mustFail().Status, want[s.cloud])
	})
}

func TestBedrockOverHTTP2(t *testing.T) {
	s := start(t, settings{wire.Bedrock, true, testKey, testModel, 0}, serving(healthy, nil))
	s.transport.Protocols = new(http.Protocols)
	s.transport.Protocols.SetUnencryptedHTTP2(true)
	equal(t, "text", s.mustSend().Text, awkward)
}

func status(want int) func(*testing.T, settings, chaos.Fault) {
	return func(t *testing.T, with settings, fault chaos.Fault) {
		equal(t, "status", start(t, with, serving(healthy, fault.At(fault.Default))).mustFail().Status, want)
	}
}

// filtered holds the SDK's word for why the reply stopped.
func filtered(stop string) func(*testing.T, settings, chaos.Fault) {
	return func(t *testing.T, with settings, fault chaos.Fault) {
		equal(t, "class", fault.Class, protocol.ClassRefusal)
		equal(t, "stop", start(t, with, serving(healthy, fault.At(fault.Default))).mustSend().Stop, stop)
	}
}

// The SDK takes half a frame for the end of the stream, which is why the fault matters.
func cutFrame(t *testing.T, with settings, fault chaos.Fault) {
	s := broken(t, with, fault.At(fault.Default))
	equal(t, "turn", s.mustSend(), turn{Reasoning: "Hmm.", Text: s.last().Sent.Text})
}

func badChecksum(t *testing.T, with settings, fault chaos.Fault) {
	_, err := broken(t, with, fault.At(fault.Default)).send(t.Context())
	if err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("the SDK gave %v", err)
	}
}
