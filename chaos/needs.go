package chaos

import (
	"slices"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// Need is something without which a variation would leave a response as it was. The variation then does not land, so
// that no case passes on it.
type Need struct {
	// What follows "it needs", as in "a reply with a tool call".
	What string
	// OfClient means that it is the client's own choice. A client that never makes it can never meet the variation.
	OfClient bool
	// TwoCalls and Reasoning say what a task of text and single calls must add to meet it. On Chat, only a provider
	// that wants its reasoning_content back sends reasoning, or signs a call.
	TwoCalls, Reasoning bool

	met func(*wire.Request, wire.Reply) bool
}

// SecondStrike is what a fault that Repeats still needs once it has struck, worded as a Need's What.
const SecondStrike = "a second strike, since an id that comes once is no repeat: a count of two or more, and two replies that it fits"

func (f Fault) needing(need Need) Fault {
	f.Needs = &need
	return f
}

// Unmet returns the fault's need if a request and its reply do not meet it, and otherwise nil.
func (f Fault) Unmet(req *wire.Request, reply wire.Reply) *Need {
	if f.Needs == nil || f.Needs.met(req, reply) {
		return nil
	}
	return f.Needs
}

func ofReply(what string, met func(*wire.Request, wire.Reply) bool) Need {
	return Need{What: "a reply with " + what, met: met}
}

func ofClient(what string, met func(*wire.Request) bool) Need {
	return Need{What: "a client that " + what, OfClient: true, met: func(req *wire.Request, _ wire.Reply) bool { return met(req) }}
}

var (
	aCall       = ofReply("a tool call", func(_ *wire.Request, r wire.Reply) bool { return has(r, wire.Call) })
	aCallToSign = Need{What: aCall.What, Reasoning: true, met: aCall.met}
	twoCalls    = Need{What: "a reply with two tool calls", TwoCalls: true, met: func(_ *wire.Request, r wire.Reply) bool {
		return slices.IndexFunc(r.Parts, isCall) != lastIndex(r.Parts, isCall)
	}}
	callsToJoin = Need{What: "a reply with a tool call, or on Gemini two", TwoCalls: true, met: func(req *wire.Request, r wire.Reply) bool {
		return twoCalls.met(req, r) || has(r, wire.Call) && !req.Dialect.Traits().WholeCalls
	}}
	someReasoning = Need{What: "a reply with reasoning", Reasoning: true, met: func(_ *wire.Request, r wire.Reply) bool {
		return has(r, wire.Reasoning)
	}}
	textAndACall = ofReply("text and a tool call", func(_ *wire.Request, r wire.Reply) bool {
		return has(r, wire.Text) && has(r, wire.Call)
	})
	twoKindsOfPart = ofReply("two of reasoning, text and calls", func(_ *wire.Request, r wire.Reply) bool {
		return slices.ContainsFunc(r.Parts, func(part wire.Part) bool { return part.Kind != r.Parts[0].Kind })
	})
	textToSplit = ofReply("text, and on Responses a tool call too", func(req *wire.Request, r wire.Reply) bool {
		return has(r, wire.Text) && (req.Dialect != wire.OpenAIResponses || has(r, wire.Call))
	})
	textOrAStream = ofReply("text, unless it is a stream", func(req *wire.Request, r wire.Reply) bool {
		return req.Stream || has(r, wire.Text)
	})
	somethingInPieces = ofReply("text, reasoning or, except on Gemini, a call's arguments", func(req *wire.Request, r wire.Reply) bool {
		return slices.ContainsFunc(r.Parts, func(part wire.Part) bool {
			return part.Text != "" || len(part.Arguments) > len("{}") && !req.Dialect.Traits().WholeCalls
		})
	})

	acceptedGzip = ofClient("accepts gzip", fakes.AcceptsGzip)
	askedUsage   = ofClient("asks for usage, if it streams on Chat", func(req *wire.Request) bool {
		return req.Dialect != wire.OpenAIChat || !req.Stream || req.Options.StreamUsage
	})
	bedrockStream = ofClient("streams, if it is on Bedrock", func(req *wire.Request) bool {
		return req.Dialect != wire.Bedrock || req.Stream
	})
)

func isCall(part wire.Part) bool { return part.Kind == wire.Call }

func has(reply wire.Reply, kind wire.Kind) bool {
	return slices.ContainsFunc(reply.Parts, func(part wire.Part) bool { return part.Kind == kind })
}
