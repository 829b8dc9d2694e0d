package fakes

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/wire"
)

// overflowsWithOutput has the dialects that can count the output limit against the window. The limit in their
// words is what the output leaves for the input.
var overflowsWithOutput = map[wire.Dialect]wire.Problem{
	wire.Anthropic: wire.OverflowWithOutput, wire.OpenAIChat: wire.OverflowWithCompletion,
}

func (s *Server) handle(w http.ResponseWriter, r *http.Request) {
	received, cfg := time.Now(), s.config.Load()
	switch {
	case cfg.Control != nil && strings.HasPrefix(r.URL.Path, ControlPath):
		cfg.Control.ServeHTTP(w, r)
		return
	case cfg.isStray(r.URL.Path):
		http.NotFound(w, r)
		return
	case strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
		// On this status a client that prefers a websocket turns to HTTP at once. It has asked nothing yet.
		http.Error(w, "Websockets are not served. Use HTTP.", http.StatusUpgradeRequired)
		return
	}
	req := &wire.Request{Method: r.Method, URL: r.RequestURI, Header: r.Header}
	var err error
	req.Body, err = readBody(r)
	if errors.Is(err, errGone) {
		// The client gave up before it had asked anything.
		panic(http.ErrAbortHandler)
	}
	if cfg.Divert != nil {
		if other := cfg.Divert(req.Body); other != nil {
			s, cfg = other, other.config.Load()
		}
	}
	provider := dialect.Provider{Strict: dialect.Strict(cfg.Strict), Issuer: s.issuer.Load()}
	rule, refusal := cfg.validate(r, req, provider, err)
	exchange := Exchange{Request: req, Received: received}
	if rule != "" {
		exchange.Rejection = &Rejection{Rule: rule, Message: refusal.Message}
	}
	d := &Delivery{
		w: w, ctx: r.Context(), conn: r.Context().Value(connectionKey{}).(*connection),
		ownsConn: r.ProtoMajor == 1,
		req:      req, codec: codecOf(req), provider: provider, entry: s.journal.add(exchange, cfg.JournalBytes),
	}
	d.window, _ = cfg.window(req.Model)
	defer s.end(d, cfg)
	switch {
	case rule != "":
		d.sendError(refusal)
	case req.Listing:
		d.sendWhole(http.StatusOK, jsonType, cfg.listing(req), nil)
	case cfg.Respond == nil:
		d.deliver(Response{Reply: Fit(req, wire.Reply{Parts: []wire.Part{{Kind: wire.Text, Text: DefaultText}}})})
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

// validate decodes into req, and returns the rule that refuses it, if one does. A request with a
// wrong key is still decoded, so that the journal shows what was asked.
func (c *Config) validate(r *http.Request, req *wire.Request, p dialect.Provider, unread error) (Rule, wire.Error) {
	path, own := c.ownPath(r.URL.Path)
	routed := c.route(r, path, req) && own
	req.Key = codecOf(req).Key(r)
	worded := func(problem wire.Problem, limit int, cause string) wire.Error {
		return ErrorFor(req.Dialect, problem, wire.Facts{Request: req, Limit: limit, Cause: cause})
	}
	switch {
	case !routed:
		return RuleRoute, worded(wire.NoRoute, 0, r.URL.Path)
	case errors.Is(unread, errTooLarge):
		return RuleWindow, worded(wire.BodyTooLarge, MaxBodyBytes, "")
	case unread != nil:
		return RuleShape, worded(wire.BadJSON, 0, unread.Error())
	}
	refusal := decode(req, p)
	window, offered := c.window(req.Model)
	switch {
	case len(c.Keys) > 0 && !slices.Contains(c.Keys, req.Key):
		return RuleKey, worded(wire.BadKey, 0, "")
	case req.Model != "" && !offered:
		return RuleModel, worded(wire.NoModel, 0, "")
	case refusal != nil:
		return Rule(refusal.Rule), refusal.Error
	case window > 0 && req.Tokens > window && !req.Counting:
		return RuleWindow, worded(wire.Overflow, window, "")
	case c.Strict.OutputInWindow && window > 0 && req.Options.MaxOutputTokens > window-req.Tokens && !req.Counting:
		if problem, counts := overflowsWithOutput[req.Dialect]; counts {
			return RuleWindow, worded(problem, window-req.Options.MaxOutputTokens, "")
		}
	}
	return "", wire.Error{}
}

func decode(req *wire.Request, p dialect.Provider) *dialect.Refusal {
	if req.Listing && !req.Counting {
		return nil
	}
	body, err := jsontree.Parse(req.Body)
	defer body.Release()
	if err == nil && !body.IsObject() {
		err = errors.New("expected a JSON object")
	}
	if err != nil {
		facts := wire.Facts{Request: req, Cause: err.Error()}
		return &dialect.Refusal{Rule: dialect.Shape, Error: ErrorFor(req.Dialect, wire.BadJSON, facts)}
	}
	req.BrokenUnicode = body.LoneSurrogate() > 0 || !utf8.Valid(req.Body)
	refusal := codecOf(req).Decode(req, body, p)
	req.Tokens = dialect.InputTokens(req)
	if req.Counting {
		req.Messages, req.CacheMarkers = nil, nil
	}
	return refusal
}
