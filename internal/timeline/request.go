package timeline

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Thread names the conversation that a request belongs to. Each has a history of its own. A recorder may use any
// other name for a title, a router or a sub-agent.
type Thread string

const (
	// MainThread is the conversation with the user.
	MainThread Thread = ""
	// SummaryThread holds the requests that ask for a summary of the main one.
	SummaryThread Thread = "summary"
)

// Request is one exchange with a provider, with what the harness knows about it.
type Request struct {
	fakes.Exchange
	// Number counts the case's requests from 1, over all providers.
	Number   int
	Provider string
	Prompt   int
	Late     bool
	Thread   Thread
	// Step is the request of a healthy run that it repeats, from 1. Only the requests of a Program have one.
	Step int `json:",omitempty"`
	// Marker begins the text of its reply.
	Marker string
	// Calls are the scripted calls of its reply, in order.
	Calls []*Call
	// Class is how it failed, or empty.
	Class protocol.ErrorClass
	// Mistake means that the reply ends in a call that cannot run. It is judged as one that
	// stopped short, since a subject may answer that call, ask again or give up.
	Mistake bool
	// Held means that the harness held the reply back to cancel or kill.
	Held bool
	// LeftOpen means that the subject was done with a cancelled or stalled response, and did not hang up.
	LeftOpen bool `json:",omitempty"`
	// Window is the one that the provider enforced, and Trigger the valve's for that model.
	Window, Trigger int
	// TurnState is the value of that header in the response.
	TurnState string
}

// IsWork reports whether it asks the model to go on with the main conversation.
func (r *Request) IsWork() bool { return r.Thread == MainThread && !r.Request.Listing }

// IsSummary reports whether it asks for a summary.
func (r *Request) IsSummary() bool { return r.Thread == SummaryThread }

// Asks reports whether its reply holds the call, whole or not.
func (r *Request) Asks(call *Call) bool { return slices.ContainsFunc(r.Calls, call.Is) }

// Good reports whether a whole, healthy reply was served.
func (r *Request) Good() bool { return r.Class == "" && r.Sent.End && !r.Held }

// AllGood reports whether every one of the requests was served a whole, healthy reply.
func AllGood(requests []*Request) bool {
	return !slices.ContainsFunc(requests, func(r *Request) bool { return !r.Good() })
}

// StoppedShort reports whether the provider itself ended the reply without an answer.
func (r *Request) StoppedShort() bool {
	return r.Class == protocol.ClassLimit || r.Class == protocol.ClassRefusal || r.Class == protocol.ClassEmpty
}

// Usable reports whether a subject may take the reply as finished. Once the stop reason is
// out nothing is missing, so taking the reply and trying again are both sound.
func (r *Request) Usable() bool { return r.Good() || (r.Sent.Stop && !r.StoppedShort() && !r.Held) }

// Failed reports whether the provider or the connection failed.
func (r *Request) Failed() bool { return r.Class != "" && !r.StoppedShort() }

// InStream reports whether the response began as a success.
func (r *Request) InStream() bool { return r.Status == 200 }

// Text is the text of the reply as issued.
func (r *Request) Text() string {
	var text strings.Builder
	for _, part := range r.Reply.Parts {
		if part.Kind == wire.Text {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}

// CallAt returns the scripted call that the reply's part at index holds, or nil.
func (r *Request) CallAt(index int) *Call {
	if r.Reply.Parts[index].Kind != wire.Call {
		return nil
	}
	before := 0
	for _, part := range r.Reply.Parts[:index] {
		if part.Kind == wire.Call {
			before++
		}
	}
	if before >= len(r.Calls) {
		return nil
	}
	return r.Calls[before]
}

// Delivered reports whether the call's arguments went out in full.
func (r *Request) Delivered(call *Call) bool {
	return slices.ContainsFunc(r.Sent.Whole, func(index int) bool { return r.CallAt(index).Is(call) })
}

// Reading is the input that the reply reported, or 0 if it reported none.
func (r *Request) Reading() int {
	if !r.Sent.Usage || r.Reply.Usage == nil {
		return 0
	}
	return r.Reply.Usage.Input
}

// Content joins all that a model could read in a request.
func Content(request *wire.Request) string {
	var content strings.Builder
	content.Grow(len(request.Body))
	content.WriteString(request.System)
	for _, message := range request.Messages {
		for _, part := range message.Parts {
			content.WriteByte('\n')
			content.WriteString(part.Text)
			content.WriteString(part.Arguments)
		}
	}
	return content.String()
}

// ClassOf is how an exchange failed, or empty.
func ClassOf(exchange fakes.Exchange) protocol.ErrorClass {
	if rejection := exchange.Rejection; rejection != nil {
		switch rejection.Rule {
		case fakes.RuleWindow:
			return protocol.ClassOverflow
		case fakes.RuleKey:
			return protocol.ClassAuth
		default:
			return protocol.ClassInvalidRequest
		}
	}
	if exchange.Fault == nil {
		return ""
	}
	class := protocol.ErrorClass(exchange.Fault.Class)
	if class == protocol.ClassBrokenStream && exchange.Status == 0 {
		return protocol.ClassConnection
	}
	return class
}
