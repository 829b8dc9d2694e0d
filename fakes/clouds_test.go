package fakes_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// sendTo sends a body to a path, with one header, and returns what the journal has of it.
func sendTo(t *testing.T, path, header, body string) fakes.Exchange {
	t.Helper()
	server := start(t, fakes.Config{})
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+server.Addr()+path, strings.NewReader(body))
	if name, value, found := strings.Cut(header, ": "); found {
		req.Header.Set(name, value)
	}
	response, err := client.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	return server.Journal()[0]
}

func TestCloudRoutes(t *testing.T) {
	const (
		messages = `"messages":[{"role":"user","content":"Hi"}]}`
		claude   = `{"anthropic_version":"v","max_tokens":9,` + messages
		converse = `{"messages":[{"role":"user","content":[{"text":"Hi"}]}]}`
		contents = `{"contents":[{"role":"user","parts":[{"text":"Hi"}]}]}`
		project  = "/v1/projects/p/locations/l/publishers/"
		bearer   = "Authorization: Bearer k"
		signed   = "Authorization: AWS4-HMAC-SHA256 Credential=k/20260101/us-east-1/bedrock/aws4_request, Signature=0"
	)
	for _, c := range []struct{ path, header, body, want string }{
		{"/openai/deployments/d/chat/completions?api-version=1", "Api-Key: k", `{` + messages, "azure openai-chat d false"},
		{"/v1/deployments/d/chat/completions", "Api-Key: k", `{"model":"m",` + messages, "azure openai-chat d false"},
		{"/models/chat/completions", bearer, `{"model":"m",` + messages, "azure openai-chat m false"},
		{"/openai/v1/responses", bearer, `{"model":"m","input":"Hi"}`, "azure openai-responses m false"},
		{project + "google/models/m:streamGenerateContent?alt=sse", bearer, contents, "vertex gemini m true"},
		{"/v1beta1/publishers/google/models/m:countTokens", "X-Goog-Api-Key: k", contents, "vertex gemini m false"},
		{project + "anthropic/models/c@1:rawPredict", bearer, claude, "vertex anthropic c@1 false"},
		{project + "anthropic/models/count-tokens:rawPredict", bearer, `{"model":"c",` + messages, "vertex anthropic c false"},
		{"/model/c/invoke-with-response-stream", signed, claude, "aws anthropic c true"},
		{"/model/arn%3Aaws%2Fm%3A0/converse-stream", signed, converse, " bedrock arn:aws/m:0 true"},
		{"/model/m:0/count-tokens", bearer, `{"input":{"converse":` + converse + `}}`, " bedrock m:0 false"},
	} {
		e := sendTo(t, c.path, c.header, c.body)
		r := e.Request
		got := fmt.Sprintf("%s %s %s %t", r.Cloud, r.Dialect, r.Model, r.Stream)
		if got != c.want || r.Key != "k" || e.Rejection != nil {
			t.Errorf("%s: %q with the key %q, and %+v", c.path, got, r.Key, e.Rejection)
		}
	}
	wantRejection(t, sendTo(t, "/model/titan/invoke", signed, `{"inputText":"Hi"}`), fakes.RuleRoute, "Unknown operation")
	wantRejection(t, sendTo(t, "/model/c/invoke", signed, `{"stream":true,`+claude[1:]), fakes.RuleShape, "stream: Extra")
	wantRejection(t, sendTo(t, project+"anthropic/models/c:rawPredict", bearer, `{"max_tokens":9,`+messages),
		fakes.RuleShape, "anthropic_version")
}

func TestBedrockValidation(t *testing.T) {
	const tools = `"toolConfig":{"tools":[{"toolSpec":{"name":"f","inputSchema":{"json":{}}}}]},`
	message := func(role wire.Role, blocks ...string) string {
		return fmt.Sprintf(`{"role":%q,"content":[%s]}`, role, strings.Join(blocks, ","))
	}
	use := func(id string) string { return `{"toolUse":{"toolUseId":"` + id + `","name":"f","input":{}}}` }
	result := func(id string) string { return `{"toolResult":{"toolUseId":"` + id + `","content":[{"text":"ok"}]}}` }
	says := func(blocks ...string) string { return "," + message(wire.Assistant, blocks...) }
	hears := func(blocks ...string) string { return "," + message(wire.User, blocks...) }
	forged := `{"reasoningContent":{"reasoningText":{"text":"hm","signature":"AAAA"}}}`
	for _, c := range []struct {
		settings, rest string
		rule           fakes.Rule
		words          string
	}{
		{tools, says(use("a.b:1"), use("b")) + hears(result("b"), result("a.b:1")), "", ""},
		{"", says(use("a")) + hears(result("a")), fakes.RuleShape, "toolConfig field must be defined"},
		{tools, says(use("a"), use("b")) + hears(result("a")) + hears(result("b")), fakes.RulePairing, "Ids: b"},
		{tools, says(use("a")), fakes.RulePairing, "Ids: a"},
		{tools, says(use("a")) + hears(result("a"), result("a")), fakes.RulePairing, "exceeds"},
		{tools, says(use("a"), use("a")), fakes.RuleID, "duplicate"},
		{tools, says(use(strings.Repeat("x", 65))), fakes.RuleID, "pattern"},
		{tools, hears(use("a")), fakes.RuleShape, "cannot contain"},
		{"", says(), fakes.RuleShape, "is empty"},
		{"", says(`{"text":""}`), fakes.RuleShape, "is blank"},
		{"", says(`{"text":" "}`), fakes.RuleShape, "non-whitespace"},
		{"", says(`{"type":"text","text":"a"}`), fakes.RuleShape, "must set one of"},
		{"", says(forged, `{"text":"a"}`), fakes.RuleReasoning, "following errors: messages.1.content.0: Invalid `signature`"},
		{`"toolConfig":{"tools":[]},`, "", fakes.RuleShape, "toolConfig.tools"},
		{strings.Replace(tools, `"name"`, `"description":"","name"`, 1), "", fakes.RuleShape, "description"},
		{strings.Replace(tools, `"f"`, `"a.b"`, 1), "", fakes.RuleShape, "name"},
		{strings.Replace(tools, `"tools"`, `"toolChoice":{"none":{}},"tools"`, 1), "", fakes.RuleShape, "ToolChoice"},
		{`"system":[{"text":""}],`, "", fakes.RuleShape, "system.1"},
		{`"inferenceConfig":{"maxTokens":0},`, "", fakes.RuleShape, "maxTokens"},
	} {
		body := `{` + c.settings + `"messages":[` + message(wire.User, `{"text":"Hi"}`) + c.rest + `]}`
		wantRejection(t, sendTo(t, "/model/us.anthropic.claude/converse", "", body), c.rule, c.words)
	}
	opening := `{"messages":[` + message(wire.Assistant, `{"text":"Hi"}`) + hears(`{"text":"Hi"}`) + `]}`
	wantRejection(t, sendTo(t, "/model/us.anthropic.claude/converse", "", opening), "", "")
	wantRejection(t, sendTo(t, "/model/amazon.nova/converse", "", opening), fakes.RuleShape, "must start with a user")
}
