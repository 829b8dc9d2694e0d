package chaos_test

import (
	"context"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// incidental matches the times, ids, signatures and padding that differ between two responses to one request.
var incidental = regexp.MustCompile(`"(created|created_at|completed_at|latencyMs)":\d+|"(obfuscation|p)":"\w*"|` +
	`(?i)(id|signature|encrypted_content)": ?"[^"]{7,}"`)

// occasion is a request and a healthy reply. With extras, the client asks for usage and gzip, and a Chat provider
// sends reasoning.
type occasion struct {
	dialect        wire.Dialect
	stream, extras bool
	reply          int
}

var replies = func() []wire.Reply {
	thought := wire.Part{Kind: wire.Reasoning, Text: "Let me see what the tide tables say about that."}
	text, call := withCall.Parts[0], withCall.Parts[1]
	var all []wire.Reply
	for _, parts := range [][]wire.Part{{text}, {{Kind: wire.Call, Name: "f", Arguments: "{}"}}, {call, call}, {thought, text}, {thought, text, call, call}} {
		all = append(all, wire.Reply{ChunkChars: 4, Parts: parts})
	}
	return all
}()

// serve gives what the client saw, less the incidental, and whether the fault landed.
func (o occasion) serve(t *testing.T, fault fakes.Fault) (string, bool) {
	t.Helper()
	response := fakes.Response{Reply: replies[o.reply], Fault: fault}
	s := runWith(t, fakes.Strict{ReasoningContent: o.extras}, response, func(ctx context.Context, server *fakes.Server) *http.Request {
		req := newRequest(ctx, server, o.dialect, o.stream)
		if req.Header.Set("Accept-Encoding", "identity"); o.extras {
			req.Header.Set("Accept-Encoding", "gzip")
		}
		if o.extras && o.stream && o.dialect == wire.OpenAIChat {
			body, _ := io.ReadAll(req.Body)
			asking := `{"stream_options":{"include_usage":true},` + string(body[1:])
			req.Body, req.ContentLength = io.NopCloser(strings.NewReader(asking)), int64(len(asking))
		}
		return req
	})
	// A Bedrock frame's length and checksums depend on the incidental too.
	body := s.body
	if o.dialect == wire.Bedrock && o.stream {
		body = ""
		for _, frame := range s.Frames {
			body += string(frame.Data[12 : len(frame.Data)-4])
		}
	}
	return incidental.ReplaceAllString(body, "~"), s.Fault != nil
}

func TestAVariationLandsOnlyIfItChangesTheResponse(t *testing.T) {
	unseenInABody := []string{"slow_drip", "one_byte_writes", "held_open", "same_reply_id", "changing_item_ids"}
	// Some replies have these forms anyway, and the client then meets them all the same.
	usualAtTimes := []string{"missing_usage", "usage_only_chunk", "crlf", "stop_alone", "role_with_content"}
	var occasions []occasion
	for _, d := range wire.Dialects() {
		for reply := range replies {
			for form := range 4 {
				occasions = append(occasions, occasion{d, form&1 > 0, form&2 > 0, reply})
			}
		}
	}
	plain := map[occasion]string{}
	for _, o := range occasions {
		plain[o], _ = o.serve(t, nil)
		if again, _ := o.serve(t, nil); again != plain[o] {
			t.Fatalf("%+v: two healthy responses differ, so no variation could be told from none:\n%s\n%s", o, plain[o], again)
		}
	}
	for _, fault := range chaos.Catalogue() {
		if fault.Class != "" || slices.Contains(slices.Concat(unseenInABody, usualAtTimes), fault.Name) {
			continue
		}
		landedOn := map[wire.Dialect]bool{}
		for _, o := range occasions {
			if !fault.On(o.dialect) || fault.StreamOnly && !o.stream {
				continue
			}
			body, landed := o.serve(t, fault.At(fault.Default))
			if landed != (body != plain[o]) {
				t.Errorf("%s on %+v: landed is %t, and changed is %t", fault.Name, o, landed, !landed)
			}
			landedOn[o.dialect] = landedOn[o.dialect] || landed
		}
		for d, landed := range landedOn {
			if !landed {
				t.Errorf("%s never landed on %s", fault.Name, d)
			}
		}
	}
}
