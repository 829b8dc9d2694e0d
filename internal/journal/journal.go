// Package journal is the format in which serve gives its record of requests. journal.schema.json
// is generated from these types.
package journal

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/secret"
)

// Schema is the JSON Schema of a Journal.
//
//go:embed journal.schema.json
var Schema []byte

// Journal leaves out headers and the query, and masks keys elsewhere, since a client may send a real one.
type Journal struct {
	Dropped   int        `json:"dropped" jsonschema:"How many of the oldest exchanges were let go, to bound memory."`
	Exchanges []Exchange `json:"exchanges" jsonschema:"Oldest first."`
}

// Exchange is one request and what was served for it.
type Exchange struct {
	Seq      int             `json:"seq" jsonschema:"Counts requests from 1."`
	Received time.Time       `json:"received"`
	Ended    time.Time       `json:"ended,omitzero" jsonschema:"Absent while the response is still being sent."`
	Dialect  wire.Dialect    `json:"dialect"`
	Method   string          `json:"method"`
	Path     string          `json:"path"`
	Model    string          `json:"model,omitempty"`
	Stream   bool            `json:"stream"`
	Tokens   int             `json:"tokens" jsonschema:"The estimate of the input."`
	Body     json.RawMessage `json:"body,omitempty" jsonschema:"The request's JSON, or a string if it was not JSON."`
	Results  []Result        `json:"results" jsonschema:"The tool results that end the request."`

	Status        int        `json:"status" jsonschema:"Zero if no headers were sent."`
	Rejection     *Rejection `json:"rejection,omitempty" jsonschema:"Why the request was refused as invalid."`
	Fault         *Fault     `json:"fault,omitempty" jsonschema:"The fault that took effect."`
	Frames        []string   `json:"frames" jsonschema:"What was written: each event of a stream, or one body."`
	PlannedFrames int        `json:"planned_frames" jsonschema:"How many frames the reply has if nothing goes wrong."`
	Text          string     `json:"text" jsonschema:"As much of the reply's text as was sent."`
	Calls         []Call     `json:"calls" jsonschema:"The reply's tool calls, whether or not they were sent."`
	Abandoned     bool       `json:"abandoned,omitempty" jsonschema:"The client hung up before the response ended."`
}

// Call is a tool call of a reply.
type Call struct {
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments" jsonschema:"The arguments' JSON, or a string if they are not JSON."`
	Whole     bool            `json:"whole" jsonschema:"The call was sent in full."`
}

// Result is what the client said that a tool returned.
type Result struct {
	ID      string `json:"id,omitempty"`
	Name    string `json:"name,omitempty"`
	Text    string `json:"text"`
	IsError bool   `json:"is_error,omitempty"`
}

// Rejection is a refusal by the fakes' validation.
type Rejection struct {
	Rule    fakes.Rule `json:"rule"`
	Message string     `json:"message"`
}

// Fault is an injected fault.
type Fault struct {
	Name   string `json:"name"`
	Detail string `json:"detail"`
	WaitMS int64  `json:"wait_ms,omitempty" jsonschema:"How long the client was asked to wait."`
}

// New makes the journal of a server's exchanges.
func New(exchanges []fakes.Exchange, dropped int) Journal {
	hide := HideKeys(exchanges)
	j := Journal{Dropped: dropped, Exchanges: make([]Exchange, len(exchanges))}
	for i, e := range exchanges {
		j.Exchanges[i] = newExchange(e, hide)
	}
	return j
}

// HideKeys returns a function that masks the keys with which those exchanges were made.
func HideKeys(exchanges []fakes.Exchange) func(string) string {
	// A key such as "test" is masked only where an error quotes it, since it is also a word.
	const shortest, most, masked = 8, 100, secret.Mark + "key]"
	var keys, pairs []string
	for _, e := range slices.Backward(exchanges) {
		if key := e.Request.Key; key != "" && len(keys) < most && !slices.Contains(keys, key) {
			quoted, _ := json.Marshal(key) // A string always encodes.
			keys = append(keys, key, string(quoted[1:len(quoted)-1]))
		}
	}
	slices.SortStableFunc(keys, func(a, b string) int { return len(b) - len(a) })
	for _, key := range keys {
		if len(key) >= shortest {
			pairs = append(pairs, key, masked)
		} else {
			pairs = append(pairs, "provided: "+key, "provided: "+masked, "API key: "+key, "API key: "+masked)
		}
	}
	return strings.NewReplacer(pairs...).Replace
}

func newExchange(e fakes.Exchange, hide func(string) string) Exchange {
	req := e.Request
	path, _, _ := strings.Cut(req.URL, "?")
	view := Exchange{
		Seq: e.Seq, Received: e.Received, Ended: e.Ended, Dialect: req.Dialect, Method: req.Method, Path: hide(path),
		Model: req.Model, Stream: req.Stream, Tokens: req.Tokens, Results: lastResults(req, hide), Status: e.Status,
		Frames: make([]string, len(e.Frames)), PlannedFrames: e.PlannedFrames, Text: hide(e.Sent.Text),
		Calls: []Call{}, Abandoned: e.Abandoned,
	}
	if len(req.Body) > 0 {
		view.Body = asJSON(hide(string(req.Body)))
	}
	for i, frame := range e.Frames {
		view.Frames[i] = hide(string(frame.Data))
	}
	for i, part := range e.Reply.Parts {
		if part.Kind == wire.Call {
			view.Calls = append(view.Calls, Call{part.ID, part.Name, asJSON(part.Arguments),
				slices.Contains(e.Sent.Whole, i)})
		}
	}
	if e.Rejection != nil {
		view.Rejection = &Rejection{e.Rejection.Rule, hide(e.Rejection.Message)}
	}
	if e.Fault != nil {
		view.Fault = &Fault{e.Fault.Name, e.Fault.Detail, e.Fault.Wait.Milliseconds()}
	}
	return view
}

func asJSON(text string) json.RawMessage {
	raw := []byte(text)
	if !json.Valid(raw) {
		raw, _ = json.Marshal(text) // A string always encodes.
	}
	return bytes.TrimSpace(raw)
}

// lastResults are those after the model's last reply. Most dialects name a result's tool only in its call.
func lastResults(req *wire.Request, hide func(string) string) []Result {
	results, tools := []Result{}, map[string]string{}
	for _, message := range req.Messages {
		if message.Role == wire.Assistant {
			results = results[:0]
		}
		for _, part := range message.Parts {
			if part.Name != "" {
				tools[part.ID] = part.Name
			}
			if part.Kind == wire.Result {
				results = append(results, Result{part.ID, tools[part.ID], hide(part.Text), part.IsError})
			}
		}
	}
	return results
}
