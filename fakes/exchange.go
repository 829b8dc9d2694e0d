package fakes

import (
	"time"

	"github.com/turndrill/turndrill/fakes/wire"
)

// Exchange is the journal's record of one request and what was served for it.
// Progress is recorded just before each write, so that it precedes any reaction to it.
type Exchange struct {
	// Seq counts the server's requests from 1.
	Seq      int
	Request  *wire.Request
	Received time.Time
	// Ended is when the response ended or the client hung up. It is zero until then.
	Ended time.Time
	// Status is zero if no headers were sent.
	Status int
	// Rejection is set if validation refused the request. No responder saw it then.
	Rejection *Rejection
	// Reply is as issued: after any fault that changes it, with ids, signatures, stop reason
	// and usage filled in. A faithful replay of it decodes to equal parts.
	Reply wire.Reply
	// Frames is what was written. A response that is not a stream has one frame.
	Frames []Frame
	// PlannedFrames is how many frames the reply has when nothing goes wrong.
	PlannedFrames int
	Sent          Sent
	// Fault is set once a fault has taken effect.
	Fault *Landing
	// Abandoned means that the client hung up before the response ended.
	Abandoned bool
}

// Frame is one event of a stream, or a whole body.
type Frame struct {
	At   time.Time
	Data []byte
}

// Sent is how much of a reply has been written.
type Sent struct {
	// Frames counts the planned frames written whole.
	Frames int
	// Output means that some text, reasoning or part of a call went out.
	Output bool
	Text   string
	// Whole indexes the reply's parts whose content went out in full.
	Whole []int
	// Stop means that the stop reason went out, and End that every frame did.
	Stop, End bool
	// Usage means that the input tokens were reported.
	Usage bool
}

// Landing is the proof that a fault took effect.
type Landing struct {
	Name string
	At   time.Time
	// Detail says what happened, as in "stream ended cleanly inside the arguments".
	Detail string
	// Message is the error text that the provider gave, if any.
	Message string
	// Wait is how long after At the provider asked the client to wait.
	Wait time.Duration
	// UntilDate means that the wait was given as a date, which is in whole seconds.
	UntilDate bool `json:",omitempty"`
	// Class is how a runtime should class it, as a protocol.ErrorClass. It is empty for a harmless variation.
	Class string
	Traits
	// Error is the error as a Decoder read it. The server leaves it nil.
	Error *wire.Error `json:",omitempty"`
}

// Traits are what a judge needs to know of a fault besides its class.
type Traits struct {
	// Misleading means that the error's words suggest another class than its own.
	Misleading bool
	// Slow means that the reply takes long, but is never idle for long.
	Slow bool
	// Hole means that the reply runs on to its normal end with some of its text lost.
	Hole bool
}

// Rejection is a request refused as the real provider would refuse it.
type Rejection struct {
	Rule    Rule
	Message string
	// Error is the whole error, as a Decoder words it. The server leaves it out, having sent it.
	Error wire.Error `json:",omitzero"`
}

// Rule is the family of validation that refused a request.
type Rule string

// The families.
const (
	RuleRoute     Rule = "route"
	RuleKey       Rule = "key"
	RuleModel     Rule = "model"
	RuleShape     Rule = "shape" // bad JSON, unknown fields, empty content, order of roles
	RulePairing   Rule = "pairing"
	RuleID        Rule = "id"
	RuleReasoning Rule = "reasoning"
	RuleWindow    Rule = "window" // the context window, or a limit on size
)
