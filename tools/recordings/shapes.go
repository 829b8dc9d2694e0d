package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// measureShapes has a fake give each real reply again, and compares the two. Replies with the
// output of built-in tools are left out, since the fakes give none.
func measureShapes(exchanges []exchange, results *tally) error {
	server, err := fakes.Listen("127.0.0.1:0", fakes.Config{JournalBytes: 1})
	if err != nil {
		return err
	}
	defer func() { _ = server.Close() }()
	counts := map[wire.Dialect]*fieldCounts{}
	for _, e := range exchanges {
		builtIn := slices.ContainsFunc(e.Reply.Parts, func(part wire.Part) bool { return part.Kind == wire.Media })
		if e.Fault != nil || !e.Sent.Stop || builtIn {
			continue
		}
		d := e.Request.Dialect
		own, err := replay(server, e, nil)
		if err != nil {
			return err
		}
		if counts[d] == nil {
			counts[d] = &fieldCounts{recorded: map[field]int{}, own: map[field]int{}, holders: map[string]int{}}
		}
		counts[d].add(objects(e.response), objects(own))
		if e.Request.Stream {
			if err := compareOrder(server, e, own, results); err != nil {
				return err
			}
		}
	}
	for d, c := range counts {
		c.compare(d, results)
	}
	return nil
}

func compareOrder(server *fakes.Server, e exchange, own []byte, results *tally) error {
	d, want := e.Request.Dialect, order(objects(e.response))
	same := order(objects(own)) == want
	results.count(usualOrder, d, unless(same, "%s", e.source))
	for _, fault := range chaos.Catalogue() {
		if !same && fault.Class == "" && fault.On(d) && !fault.Slow && fault.Name != "one_byte_writes" {
			varied, err := replay(server, e, fault.At(fault.Default))
			if err != nil {
				return err
			}
			same = order(objects(varied)) == want
		}
	}
	results.count(variedOrder, d, unless(same, "%s: %.300s", e.source, want))
	return nil
}

// greetings are the least requests that get a reply. Each takes the model and whether to stream.
var greetings = map[wire.Dialect]string{
	wire.Anthropic:       `{"model":%q,"stream":%t,"max_tokens":9,"messages":[{"role":"user","content":"Hi"}]}`,
	wire.OpenAIChat:      `{"model":%q,"stream":%t,"messages":[{"role":"user","content":"Hi"}]}`,
	wire.OpenAIResponses: `{"model":%q,"stream":%t,"input":"Hi"}`,
	wire.Bedrock:         `{"messages":[{"role":"user","content":[{"text":"Hi, %[1]s"}]}]}`,
	wire.Gemini:          `{"contents":[{"parts":[{"text":"Hi, %[1]s"}]}]}`,
}

// replay asks on the recording's own path, with a request that holds none of its signatures.
func replay(server *fakes.Server, e exchange, variation fakes.Fault) ([]byte, error) {
	if len(e.Frames) == 1 {
		// The service sent its text in one piece.
		e.Reply.ChunkChars = len(e.response)
	}
	server.Configure(fakes.Config{JournalBytes: 1, Respond: func(*wire.Request) fakes.Response {
		return fakes.Response{Reply: e.Reply, Fault: variation}
	}})
	body := fmt.Sprintf(greetings[e.Request.Dialect], e.Request.Model, e.Request.Stream)
	if e.Request.Dialect == wire.Anthropic && e.Request.Cloud != "" {
		body = strings.Replace(body, fmt.Sprintf(`"model":%q`, e.Request.Model), `"anthropic_version":"any"`, 1)
	}
	if e.Request.Cloud == wire.AWS {
		body = strings.Replace(body, fmt.Sprintf(`"stream":%t,`, e.Request.Stream), "", 1)
	}
	if e.Request.Options.StreamUsage {
		body = `{"stream_options":{"include_usage":true},` + body[1:]
	}
	address := "http://" + server.Addr() + e.Request.URL
	req, err := http.NewRequestWithContext(context.Background(), http.MethodPost, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Anthropic-Version", "2023-06-01")
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	own, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("replaying %s: %s", e.source, bytes.TrimSpace(own))
	}
	return own, err
}

// fieldCounts counts how often each field comes, and in how many real objects it could have.
type fieldCounts struct {
	recorded, own map[field]int
	holders       map[string]int
}

func (c *fieldCounts) add(recorded, own []object) {
	for _, o := range recorded {
		o.walk("", func(path string, inner object) {
			c.holders[path]++
			for name := range inner {
				c.recorded[field{path, name}]++
			}
		})
	}
	for _, o := range own {
		o.walk("", func(path string, inner object) {
			for name := range inner {
				c.own[field{path, name}]++
			}
		})
	}
}

// compare looks only inside objects that both sides send. Any other is counted once, as a field.
func (c *fieldCounts) compare(d wire.Dialect, results *tally) {
	sent := map[string]bool{}
	for f := range maps.Keys(c.own) {
		if sent[f.holder] = true; c.holders[f.holder] > 0 {
			results.count(fieldsReal, d, unless(c.recorded[f] > 0, "%s.%s", f.holder, f.name))
		}
	}
	for f, n := range c.recorded {
		if most := 3*n >= 2*c.holders[f.holder]; most && sent[f.holder] {
			results.count(fieldsSent, d, unless(c.own[f] > 0, "%s.%s", f.holder, f.name))
		}
	}
}
