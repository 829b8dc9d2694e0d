package runtime

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

func picture(name string) []protocol.Image {
	data := base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\n" + name))
	return []protocol.Image{{MediaType: "image/png", Data: data}}
}

func shows(images []protocol.Image) func(context.Context, protocol.ToolCall) (protocol.ToolResult, error) {
	return func(context.Context, protocol.ToolCall) (protocol.ToolResult, error) {
		return protocol.ToolResult{Content: "shot", Images: images}, nil
	}
}

func (r *rig) promptWith(images []protocol.Image) {
	r.t.Helper()
	outcome, err := r.open().Start(context.Background(), protocol.Prompt{Text: "look", Images: images})
	equal(r.t, "error", err, nil)
	equal(r.t, "status", (<-outcome).Status, protocol.Completed)
}

func TestImagesReachEveryDialectAfterAResume(t *testing.T) {
	asked, found := picture("asked"), picture("found")
	forms := map[protocol.Dialect]string{
		protocol.Anthropic:       `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"%s"}}`,
		protocol.OpenAIChat:      `{"type":"image_url","image_url":{"url":"data:image/png;base64,%s"}}`,
		protocol.OpenAIResponses: `{"type":"input_image","image_url":"data:image/png;base64,%s","detail":"auto"}`,
		protocol.Gemini:          `{"inlineData":{"mimeType":"image/png","data":"%s"}}`,
	}
	for dialect, form := range forms {
		t.Run(string(dialect), func(t *testing.T) {
			step := serves(wireCall("", `{"n":1}`), wireCall("", `{"n":2}`))
			r, servers := onFakes(t, inTurn(step, forbidden, serves(wireText("done")), forbidden, serves(wireText("done"))),
				protocol.Anthropic, dialect)
			r.tool, r.config.StateDir = shows(found), t.TempDir()
			r.promptWith(asked)
			r.resume().prompt("again", protocol.Completed)
			body := string(accepted(t, servers[1])[1].Request.Body)
			equal(t, "the prompt's", strings.Count(body, fmt.Sprintf(form, asked[0].Data)), 1)
			equal(t, "the results'", strings.Count(body, fmt.Sprintf(form, found[0].Data)), 2)
			history := r.State().History
			equal(t, "history", [][]protocol.Image{history[0].Images, history[2].Images}, [][]protocol.Image{asked, found})
		})
	}
}

func TestARebuildKeepsTheImagesInHandIfTheyFit(t *testing.T) {
	for window, kept := range map[int]int{250_000: 1, 5000: 0} {
		r := breaking(newRig(t, "a"))
		r.config.Providers[0].Model.Window, r.tool = window, shows(picture("found"))
		r.promptWith(picture("asked"))
		sent := r.last().Messages
		equal(t, "the prompt's", sent[1].Images(), picture("asked"))
		equal(t, "the result's", len(sent[3].Images()), kept)
		equal(t, "warnings", len(r.eventsOf(protocol.EventWarning)), 1-kept)
	}
}

func TestABadImageNeverEntersTheHistory(t *testing.T) {
	good := picture("x")[0]
	for _, bad := range []protocol.Image{
		{MediaType: "image/tiff", Data: good.Data}, {MediaType: "image/jpeg", Data: good.Data},
		{MediaType: "image/png", Data: "data:image/png;base64," + good.Data}, {MediaType: "image/png"},
	} {
		r := newRig(t, "a").script("a", reads(1, call(1)), says("done")).open()
		_, err := r.Start(context.Background(), protocol.Prompt{Text: "look", Images: []protocol.Image{bad}})
		contains(t, refusal(t, err).Field, "images[0]")
		r.tool = shows([]protocol.Image{bad})
		r.prompt("go", protocol.Completed)
		equal(t, "images", r.last().Messages[2].Images(), nil)
		contains(t, r.last().Messages[2].Parts[0].Text, "shot", "left out")
	}
}

func TestCacheMarkersMoveWithTheEndOfTheRequest(t *testing.T) {
	for _, on := range []bool{true, false} {
		step := serves(thinks, wireCall("", "{}"))
		r, servers := onFakes(t, inTurn(step, step, step, step, step, serves(wireText("done"))), protocol.Anthropic)
		r.config.Options.CacheMarkers = on
		r.prompt("go", protocol.Completed)
		for i, e := range accepted(t, servers[0]) {
			var body struct{ Messages []json.RawMessage }
			equal(t, "error", json.Unmarshal(e.Request.Body, &body), nil)
			marker := []byte("cache_control")
			equal(t, "marked at the end", bytes.Contains(body.Messages[len(body.Messages)-1], marker), on)
			equal(t, "markers", bytes.Count(e.Request.Body, marker), map[bool]int{true: min(2+i, 3)}[on])
		}
	}
}

func TestAModelsCapLowersTheEffortOnlyWhileOnThatModel(t *testing.T) {
	r := newRig(t, "a", "b").script("a", says("hi"), says("hi"), says("hi"), fails(protocol.ClassAuth))
	r.script("b", says("hi"))
	r.config.Reasoning.Effort, r.config.Providers[1].Model.MaxEffort = "xhigh", "low"
	r.open()
	for _, highest := range []string{"max", "high", "", ""} {
		model := protocol.Model{ID: "m", Provider: "a", MaxEffort: highest}
		equal(t, "error", r.Configure(protocol.Configure{Model: &model}), nil)
		r.prompt("go", protocol.Completed)
	}
	var sent []string
	for _, req := range r.requests {
		sent = append(sent, req.Reasoning.Effort)
	}
	equal(t, "efforts", sent, []string{"xhigh", "high", "xhigh", "xhigh", "low"})
	equal(t, "setting", r.State().Reasoning.Effort, "xhigh")
}

func TestARequestLargerThanAWholeQuotaIsShrunkAndNotWaitedOut(t *testing.T) {
	for quota, shrunk := range map[int]bool{10_000: true, 1_000_000: false} {
		limited := failsWith(&provider.Error{Class: protocol.ClassRateLimit, TokenQuota: quota})
		r := newRig(t, "a").script("a", reads(1, call(1)), limited, says("done"))
		r.tool = returns(strings.Repeat("x", 100_000))
		r.prompt("go", protocol.Completed)
		equal(t, "shrunk", requestSize(r.last()) < 50_000, shrunk)
	}
}
