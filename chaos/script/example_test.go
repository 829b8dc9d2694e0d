package script_test

import (
	"fmt"
	"log"
	"net/http"
	"strings"
	"testing"

	"github.com/turndrill/turndrill/chaos/script"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// ask stands for the code under test.
func ask(baseURL, question string) int {
	req, _ := http.NewRequest(http.MethodPost, baseURL+"/responses", strings.NewReader(fmt.Sprintf(`{"model":"small","input":%q}`, question)))
	req.Header.Set("Authorization", "Bearer sk-test")
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func ExampleLoad() {
	weather, err := script.Load("testdata/weather.yaml")
	if err != nil {
		log.Fatal(err)
	}
	server, err := fakes.Listen("127.0.0.1:0", weather.Config())
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	ask(server.BaseURL(wire.OpenAIResponses), "What is the weather?")
	call := server.Journal()[0].Reply.Parts[1]
	fmt.Println(call.Name, call.Arguments)
	// Output: weather {"city":"Zürich","days":1.0}
}

func TestStart(t *testing.T) {
	server := script.Start(t, `rules: [{reply: Hello, fault: "overloaded:2"}]`)
	url := server.BaseURL(wire.OpenAIResponses)
	if got := fmt.Sprint(ask(url, "hi"), ask(url, "hi"), ask(url, "hi")); got != "503 503 200" {
		t.Error(got)
	}
}

func TestAFaultWithNoCountStrikesEveryTime(t *testing.T) {
	url := script.Start(t, `rules: [{fault: server_error}]`).BaseURL(wire.OpenAIResponses)
	if got := fmt.Sprint(ask(url, "hi"), ask(url, "hi")); got != "500 500" {
		t.Error(got)
	}
}

type recordingTB struct {
	*testing.T
	errors chan string
}

func (r recordingTB) Errorf(format string, args ...any) { r.errors <- fmt.Sprintf(format, args...) }

func TestStartFailsTheTestOnAnUnmatchedRequest(t *testing.T) {
	tb := recordingTB{errors: make(chan string, 1)}
	t.Run("the test that fails", func(t *testing.T) {
		tb.T = t
		ask(script.Start(tb, `rules: [{when: {step: 9}, reply: late}]`).BaseURL(wire.OpenAIResponses), "surprise")
	})
	if len(tb.errors) != 1 || !strings.Contains(<-tb.errors, `"surprise"`) {
		t.Error("the unmatched request was not reported")
	}
}
