package serve

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// journalView is the body of the journal route. It leaves out headers and the query, where a
// careless client may have put a real key.
type journalView struct {
	// Dropped counts the oldest exchanges, which the journal let go to stay within its bound.
	Dropped   int            `json:"dropped"`
	Exchanges []exchangeView `json:"exchanges"`
}

type exchangeView struct {
	Seq      int          `json:"seq"`
	Received time.Time    `json:"received"`
	Ended    time.Time    `json:"ended,omitzero"`
	Dialect  wire.Dialect `json:"dialect"`
	Method   string       `json:"method"`
	Path     string       `json:"path"`
	Model    string       `json:"model,omitempty"`
	Stream   bool         `json:"stream"`
	Tokens   int          `json:"tokens"`
	// Body is the request's JSON, or a string if it was not JSON.
	Body          json.RawMessage `json:"body,omitempty"`
	Status        int             `json:"status"`
	Rejection     *rejectionView  `json:"rejection,omitempty"`
	Fault         *faultView      `json:"fault,omitempty"`
	Frames        []string        `json:"frames"`
	PlannedFrames int             `json:"planned_frames"`
	Text          string          `json:"text"`
	Abandoned     bool            `json:"abandoned,omitempty"`
}

type rejectionView struct {
	Rule    fakes.Rule `json:"rule"`
	Message string     `json:"message"`
}

type faultView struct {
	Name   string `json:"name"`
	Detail string `json:"detail"`
	WaitMS int64  `json:"wait_ms,omitempty"`
}

func newJournalView(exchanges []fakes.Exchange, dropped int) journalView {
	view := journalView{Dropped: dropped, Exchanges: make([]exchangeView, len(exchanges))}
	for i, e := range exchanges {
		view.Exchanges[i] = newExchangeView(e)
	}
	return view
}

func newExchangeView(e fakes.Exchange) exchangeView {
	req := e.Request
	path, _, _ := strings.Cut(req.URL, "?")
	// Errors about a bad key echo it.
	hideKey := strings.NewReplacer("provided: "+req.Key+".", "provided: [key].").Replace
	view := exchangeView{
		Seq: e.Seq, Received: e.Received, Ended: e.Ended, Dialect: req.Dialect, Method: req.Method, Path: path,
		Model: req.Model, Stream: req.Stream, Tokens: req.Tokens, Body: req.Body, Status: e.Status,
		Frames: make([]string, len(e.Frames)), PlannedFrames: e.PlannedFrames, Text: e.Sent.Text, Abandoned: e.Abandoned,
	}
	if len(req.Body) > 0 && !json.Valid(req.Body) {
		view.Body, _ = json.Marshal(string(req.Body)) // A string always encodes.
	}
	for i, frame := range e.Frames {
		view.Frames[i] = hideKey(string(frame.Data))
	}
	if e.Rejection != nil {
		view.Rejection = &rejectionView{e.Rejection.Rule, hideKey(e.Rejection.Message)}
	}
	if e.Fault != nil {
		view.Fault = &faultView{e.Fault.Name, e.Fault.Detail, e.Fault.Wait.Milliseconds()}
	}
	return view
}
