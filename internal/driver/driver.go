// Package driver is what the rig needs of a subject, whatever kind of program it is. A driver turns these few calls
// into the subject's own terms: the adapter protocol on stdio, one run of a command, or another protocol.
package driver

import (
	"context"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Driver opens sessions of one subject. It must be safe for concurrent use.
type Driver interface {
	// Declaration says what the subject can do. Each capability that has an interface below commits the driver's
	// sessions to that interface.
	Declaration() protocol.Declaration
	// Traits say how the subject differs from an adapter.
	Traits() Traits
	Open(ctx context.Context, opening Opening) (Session, error)
}

// Lender is a driver whose subject stays up over many cases, and so must find its providers at the same addresses.
type Lender interface {
	// Lend waits for a set of fakes that no other case is using, with at least one for each provider of the case. The rig
	// resets and configures them in place of starting its own, and gives them back once the session has closed.
	Lend(ctx context.Context, providers int) (servers []*fakes.Server, giveBack func(), err error)
}

// Opening is all that a session starts from.
type Opening struct {
	// Params are the providers, tools and settings of the case. With Resume set, the session is one that was killed.
	Params protocol.NewSession
	// Fakes are the servers behind Params.Providers, one for each entry.
	Fakes []*fakes.Server
	Host  Host
	// Timeline returns a copy of the record so far, for a driver that keeps limits of its own.
	Timeline func() *timeline.Timeline
	// Exclusive asks for a process that no other case uses.
	Exclusive bool
	// ClosesPorts means that one of Fakes will refuse connections, so the subject must be given its very address.
	ClosesPorts bool
}

// Host takes what a subject sends during a session. Call its methods in the order in which things happened, and never
// after Close has returned. They do not block.
type Host interface {
	Event(protocol.Event)
	// Tool records a call of a hosted tool and returns its work. Run that on a goroutine of its own: it may block
	// until ctx ends, which must be when the session closes or its process is gone.
	Tool(ctx context.Context, call protocol.ToolCall) func() protocol.ToolResult
	// Approve records a request for approval, and returns the wait for the user's answer. Run that like a tool's work.
	Approve(ctx context.Context, call protocol.ToolCall) func() protocol.Approval
}

// Session is one conversation with the subject. The rig may call its other methods while Prompt is running.
type Session interface {
	// Prompt sends a prompt and waits for its outcome, or for ctx to end. It passes the outcome to answered before it
	// returns. It also passes on any second outcome, and one that comes late.
	Prompt(ctx context.Context, prompt protocol.Prompt, answered func(protocol.Outcome)) error
	// Close ends the session, and any process that was started for it alone.
	Close() error
}

// Canceller is the session of a subject that declares protocol.CanCancel.
type Canceller interface {
	// Cancel asks the subject to stop the running prompt.
	Cancel(ctx context.Context) error
}

// Configurer is the session of a subject that declares protocol.CanSwitch.
type Configurer interface {
	// Configure asks for another model or reasoning. A subject that turns the change down gives a *Refused.
	Configure(ctx context.Context, change protocol.Configure) error
}

// StateReader is the session of a subject that declares protocol.CanState.
type StateReader interface {
	State(ctx context.Context) (protocol.State, error)
}

// Killer is the session of a subject that declares protocol.CanResume. After Kill the rig closes the session, and
// opens it again with Params.Resume set.
type Killer interface {
	// Kill ends the session's process as kill -9 does. It returns once all that the process sent has reached the Host.
	Kill()
}

// Sharer is the session of a subject that declares room for two sessions or more.
type Sharer interface {
	// OpenBeside opens another session in the same process.
	OpenBeside(ctx context.Context, opening Opening) (Session, error)
}

// Logger is a session whose subject has a log that helps to explain a failure.
type Logger interface {
	// Stderr is the end of what was logged since the session opened. It is complete after Close.
	Stderr() string
	// Shared reports whether another case has used the process meanwhile, so that the log may hold that case's lines.
	Shared() bool
}

// Witness is a session that sees things which the Host has no method for, such as a program's exit status.
type Witness interface {
	// Amend adds them to a copy of the record. It is called for every copy, the last time after Close.
	Amend(*timeline.Timeline)
}
