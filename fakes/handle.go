package fakes

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

func (s *Server) handle(w http.ResponseWriter, r *http.Request) {
	received, cfg := time.Now(), s.config.Load()
	switch {
	case cfg.Control != nil && strings.HasPrefix(r.URL.Path, ControlPath):
		cfg.Control.ServeHTTP(w, r)
		return
	case cfg.isStray(r.URL.Path):
		http.NotFound(w, r)
		return
	}
	req := &wire.Request{Method: r.Method, URL: r.RequestURI, Header: r.Header}
	var err error
	req.Body, err = readBody(w, r)
	var tooLarge *http.MaxBytesError
	if err != nil && !errors.As(err, &tooLarge) {
		// The client gave up before it had asked anything.
		panic(http.ErrAbortHandler)
	}
	provider := dialect.Provider{Strict: dialect.Strict(cfg.Strict), Issuer: s.issuer.Load()}
	rule, refusal := cfg.validate(r, req, provider, tooLarge != nil)
	exchange := Exchange{Request: req, Received: received}
	if rule != "" {
		exchange.Rejection = &Rejection{Rule: rule, Message: refusal.Message}
	}
	d := &Delivery{
		w: w, ctx: r.Context(), conn: r.Context().Value(connectionKey{}).(*connection),
		req: req, codec: codecs[req.Dialect], provider: provider, entry: s.journal.add(exchange, cfg.JournalBytes),
	}
	d.window, _ = cfg.window(req.Model)
	defer s.end(d, cfg)
	switch {
	case rule != "":
		d.sendError(refusal)
	case req.Listing:
		d.sendWhole(http.StatusOK, jsonType, cfg.listing(req), nil)
	case cfg.Respond == nil:
		d.deliver(Response{Reply: wire.Reply{Parts: []wire.Part{{Kind: wire.Text, Text: DefaultText}}}})
	default:
		d.deliver(cfg.Respond(req))
	}
}

func (s *Server) end(d *Delivery, cfg *Config) {
	d.entry.update(func(e *Exchange) {
		e.Ended, e.Abandoned = time.Now(), d.hungUp && !d.conn.dropped.Load()
	})
	exchange := d.entry.snapshot()
	s.journal.settle(d.entry, exchange.Frames, cfg.JournalBytes)
	if cfg.OnEnd != nil {
		cfg.OnEnd(exchange)
	}
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > MaxBodyBytes {
		return nil, &http.MaxBytesError{Limit: MaxBodyBytes}
	}
	if r.ContentLength >= 0 {
		body := make([]byte, r.ContentLength)
		_, err := io.ReadFull(r.Body, body)
		return body, err
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
	if err != nil {
		return nil, err
	}
	return body, nil
}

// validate decodes into req, and returns the rule that refuses it, if one does. A request with a
// wrong key is still decoded, so that the journal shows what was asked.
func (c *Config) validate(r *http.Request, req *wire.Request, p dialect.Provider, tooLarge bool) (Rule, wire.Error) {
	routed := c.route(r, req)
	codec := codecs[req.Dialect]
	req.Key = codec.Key(r)
	if !routed {
		return RuleRoute, codec.NoRoute(r.Method, r.URL.Path)
	}
	if tooLarge {
		return RuleWindow, codec.TooLarge(MaxBodyBytes)
	}
	var refusal *dialect.Refusal
	if !req.Listing {
		refusal = decode(codec, req, p)
	}
	window, offered := c.window(req.Model)
	switch {
	case len(c.Keys) > 0 && !slices.Contains(c.Keys, req.Key):
		return RuleKey, codec.BadKey(req.Key)
	case req.Model != "" && !offered:
		return RuleModel, codec.NoModel(req.Model)
	case refusal != nil:
		return Rule(refusal.Rule), refusal.Error
	case window > 0 && req.Tokens > window:
		return RuleWindow, codec.Overflow(req.Tokens, window)
	}
	return "", wire.Error{}
}

func decode(codec dialect.Codec, req *wire.Request, p dialect.Provider) *dialect.Refusal {
	body, err := jsontree.Parse(req.Body)
	defer body.Release()
	if err == nil && !body.IsObject() {
		err = errors.New("expected a JSON object")
	}
	if err != nil {
		return &dialect.Refusal{Rule: dialect.Shape, Error: codec.BadJSON(err)}
	}
	refusal := codec.Decode(req, body, p)
	req.Tokens = dialect.InputTokens(req)
	return refusal
}
