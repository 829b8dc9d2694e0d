package fakes

import (
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/instance"
	"github.com/turndrill/turndrill/fakes/wire"
)

// Fit returns the reply as a model that obeys the request would give it. It follows the tool
// choice, answers in JSON if that was asked for, and stops at the output limit. A server with no
// responder fits its answer. A Responder that wants the same calls Fit itself.
func Fit(req *wire.Request, reply wire.Reply) wire.Reply {
	return fitLimit(req, FitFormat(req, fitChoice(req, withKinds(reply))))
}

// FitFormat is the part of Fit that answers in JSON. Text that is JSON already is left as it is.
// Other text becomes a value that fits the request's schema, with the text in its strings.
func FitFormat(req *wire.Request, reply wire.Reply) wire.Reply {
	reply = withKinds(reply)
	text, at := dialect.JoinText(reply.Parts), dialect.First(reply.Parts, wire.Text)
	calls := dialect.First(reply.Parts, wire.Call) >= 0
	if !req.Options.JSONAnswer || at < 0 || calls || json.Valid([]byte(text)) {
		return reply
	}
	answer := wire.Part{Kind: wire.Text, Text: instance.Of(req.Options.AnswerSchema, text)}
	reply.Parts = slices.Insert(without(reply.Parts, wire.Text), at, answer)
	return reply
}

func without(parts []wire.Part, kind wire.Kind) []wire.Part {
	return slices.DeleteFunc(slices.Clone(parts), func(part wire.Part) bool { return part.Kind == kind })
}

func fitChoice(req *wire.Request, reply wire.Reply) wire.Reply {
	options, calls := req.Options, 0
	allowed := func(name string) bool { return len(options.CallOneOf) == 0 || slices.Contains(options.CallOneOf, name) }
	before := len(reply.Parts)
	reply.Parts = slices.DeleteFunc(slices.Clone(reply.Parts), func(part wire.Part) bool {
		if part.Kind != wire.Call {
			return false
		}
		if options.ToolsOff || !allowed(part.Name) || options.SerialCalls && calls > 0 {
			return true
		}
		calls++
		return false
	})
	text := dialect.JoinText(reply.Parts)
	tool := slices.IndexFunc(req.Offered, func(tool wire.Tool) bool { return !tool.BuiltIn && allowed(tool.Name) })
	switch {
	case calls > 0:
	case options.MustCall && tool >= 0 && (reply.Stop == "" || reply.Stop == wire.StopCalls):
		arguments := text
		if !strings.HasPrefix(text, "{") || !json.Valid([]byte(text)) {
			arguments = instance.Arguments(req.Offered[tool].Parameters, text)
		}
		reply.Parts = append(without(reply.Parts, wire.Text),
			wire.Part{Kind: wire.Call, Name: req.Tools[tool], Arguments: arguments})
	case len(reply.Parts) < before:
		if reply.Stop == wire.StopCalls {
			reply.Stop = wire.StopEnd
		}
		if text == "" {
			reply.Parts = append(reply.Parts, wire.Part{Kind: wire.Text, Text: DefaultText})
		}
	}
	return reply
}

func fitLimit(req *wire.Request, reply wire.Reply) wire.Reply {
	left := req.Options.MaxOutputTokens
	for i, part := range reply.Parts {
		tokens, _ := dialect.OutputTokens(reply.Parts[i : i+1])
		if req.Options.MaxOutputTokens <= 0 || part.Kind == wire.Compaction {
			continue
		}
		if tokens <= left {
			left -= tokens
			continue
		}
		room := left * dialect.BytesPerToken
		part.Text, part.Arguments = firstBytes(part.Text, room), firstBytes(part.Arguments, room-len(part.Name))
		reply.Parts, reply.Stop, reply.CutCall = slices.Clone(reply.Parts[:i]), wire.StopLength, false
		if part.Text != "" || part.Arguments != "" {
			reply.Parts, reply.CutCall = append(reply.Parts, part), part.Kind == wire.Call
		}
		break
	}
	return reply
}

// firstBytes keeps whole characters.
func firstBytes(text string, n int) string {
	return strings.ToValidUTF8(text[:max(0, min(n, len(text)))], "")
}
