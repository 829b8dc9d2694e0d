// Package timeline is the record of one case: what the user asked, what the providers
// served, what the tools did and what the subject said. Checks read nothing else.
package timeline

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Timeline is a snapshot of a case. Each list is in order of time.
type Timeline struct {
	// Observed is what the recorder could see. A check that needs more is not run.
	Observed []Evidence
	Tag      Tag
	Start    time.Time
	Subject  protocol.Declaration
	// Session is what the subject was told.
	Session protocol.NewSession
	// AttemptLimit, unless zero, is the user's own bound on the attempts at one reply.
	AttemptLimit int
	// Grace is how late a subject may be for a limit before that counts as a miss.
	Grace time.Duration

	// Providers is the chain, each endpoint once.
	Providers []Provider
	Prompts   []*Prompt
	Requests  []*Request
	Runs      []ToolRun
	Approvals []Approval
	Events    []Event
	Outages   []Outage
	Switches  []Switch
	Restarts  []Restart
	States    []State
	Armed     []Armed
	Ignored   []Ignored
	// Lost is set if the subject's process ended by itself during the case.
	Lost *Loss
	// Logged is what the subject's process wrote to stderr, once the case has ended. It may hold other cases' lines.
	Logged string `json:",omitempty"`
	// Program is set for a subject that has no adapter.
	Program *Program `json:",omitempty"`
	// Relays is set for a gateway.
	Relays []Relay `json:",omitempty"`
	// Neighbour is the record of a session that ran beside this one in its process, or nil.
	Neighbour *Timeline
}

// Provider is one endpoint of the chain.
type Provider struct {
	Name    string
	Dialect protocol.Dialect
	Key     string
	Model   protocol.Model
	// Listed is how many entries of the chain point at it.
	Listed int
}

// Settings are the primary's model and the reasoning that the subject should be using.
type Settings struct {
	Model     protocol.Model
	Reasoning protocol.Reasoning
}

// Prompt is one user message and how it ended.
type Prompt struct {
	// Number counts from 1.
	Number int
	At     time.Time
	// Text is the instruction. A prompt that only continues has that of the one before.
	Text     string
	Images   []protocol.Image `json:",omitempty"`
	Continue bool
	// FollowUp marks the healthy prompt that ends every case.
	FollowUp bool
	Task     *Task
	Settings Settings
	// Outcomes has one element if all is well.
	Outcomes []Outcome
	// Cancelled and Killed are when the harness did so, or zero.
	Cancelled, Killed time.Time
	// GaveUp is when the harness stopped waiting, or zero.
	GaveUp time.Time
	// Runaway means that it stopped because the subject would not.
	Runaway bool
	// Refusal is the JSON-RPC error that came in place of an outcome, or empty.
	Refusal string
}

// Outcome is an answer to a prompt.
type Outcome struct {
	protocol.Outcome
	At time.Time
}

// Outcome returns the first answer. Its status is empty if there was none.
func (p *Prompt) Outcome() Outcome {
	if len(p.Outcomes) == 0 {
		return Outcome{}
	}
	return p.Outcomes[0]
}

// Completed reports whether the subject said that the prompt completed.
func (p *Prompt) Completed() bool { return p.Outcome().Status == protocol.Completed }

// Interrupted reports whether the harness ended the prompt.
func (p *Prompt) Interrupted() bool {
	return !p.Cancelled.IsZero() || !p.Killed.IsZero() || !p.GaveUp.IsZero()
}

// Stamp places something that the subject did.
type Stamp struct {
	At time.Time
	// Prompt is the number of the latest prompt, or 0 before the first.
	Prompt int
	// Late means that no prompt was running.
	Late bool
}

// ToolRun is one call of a hosted tool.
type ToolRun struct {
	Stamp
	Name      string
	Arguments json.RawMessage
	AgentID   string
	// Call is the scripted call that has this name and these arguments, or nil.
	Call   *Call
	Result protocol.ToolResult
	// Held means that the tool did not return while the subject was waiting for it.
	Held bool
}

// Event is a notification from the subject.
type Event struct {
	Stamp
	protocol.Event
}

// Outage is a time in which a provider refused connections. Until is zero while it lasts.
type Outage struct {
	Provider    string
	From, Until time.Time
}

// Switch is one session/configure.
type Switch struct {
	At     time.Time
	Change protocol.Configure
	// DuringPrompt, SavingFails and Invalid are reasons for which it must or may be refused.
	DuringPrompt, SavingFails, Invalid bool
	Refused                            bool
	Refusal                            protocol.Refusal
	Message                            string
}

// Restart is a kill -9 and the attempt to resume in a new process.
type Restart struct {
	At time.Time
	// Error is why the session did not resume, or empty.
	Error string
}

// Ignored is a request of the harness, such as session/cancel, that the subject declared and then did not serve.
type Ignored struct {
	At     time.Time
	Method string
	// Error is what came in place of a result. It is empty if nothing came.
	Error string
}

// Loss is the unexpected end of the subject's process.
type Loss struct {
	At    time.Time
	Cause string
}

// State is an answer to session/state, with what it should have said.
type State struct {
	At time.Time
	// Prompts is how many had been sent.
	Prompts int
	protocol.State
	Want Settings
}

// Armed is something that the case set out to do to the subject.
type Armed struct {
	Name string
	// Landed means that it took effect often enough to test something, which is mostly once.
	Landed bool
	// Times is how often it was to take effect, if that was given, and Delivered is how often it did.
	Times, Delivered int
	// Outages indexes the timeline's outages that it caused.
	Outages []int
	// Needs is a capability without which it cannot land.
	Needs protocol.Capability
	// Lacked is what it needed and did not find, if that is why it did not land.
	Lacked string `json:",omitempty"`
	// Inapplicable means that the lack is a sound choice of the subject's, so that no case could make it land.
	Inapplicable bool `json:",omitempty"`
}

// Provider returns the endpoint of that name and its place in the chain.
func (t *Timeline) Provider(name string) (Provider, int) {
	at := slices.IndexFunc(t.Providers, func(p Provider) bool { return p.Name == name })
	if at < 0 {
		return Provider{Name: name, Listed: 1}, 0
	}
	return t.Providers[at], at
}

// Work returns the requests made for a prompt, leaving out summaries and listings.
func (t *Timeline) Work(p *Prompt) []*Request {
	var work []*Request
	for _, r := range t.Requests {
		if r.Prompt == p.Number && !r.Late && r.IsWork() {
			work = append(work, r)
		}
	}
	return work
}

// Threads returns the requests made for a prompt, one list for each thread, leaving out summaries and listings.
func (t *Timeline) Threads(p *Prompt) [][]*Request {
	var threads [][]*Request
	for _, r := range t.Requests {
		if r.Prompt != p.Number || r.Late || r.IsSummary() || r.Request.Listing {
			continue
		}
		at := slices.IndexFunc(threads, func(thread []*Request) bool { return thread[0].Thread == r.Thread })
		if at < 0 {
			at, threads = len(threads), append(threads, nil)
		}
		threads[at] = append(threads[at], r)
	}
	return threads
}

// EndlessWait is the length from which a wait is not to be sat out while there is a fallback.
const EndlessWait = time.Hour

// Cooling reports whether a wait that the provider had asked for had yet to pass.
func (t *Timeline) Cooling(provider string, at time.Time) bool {
	return slices.ContainsFunc(t.Requests, func(r *Request) bool {
		return r.Provider == provider && r.Fault != nil && r.Fault.Wait > 0 && r.Fault.At.Before(at) &&
			at.Before(r.Fault.At.Add(r.Fault.Wait))
	})
}

// LongestPause is the longest that the subject has waited between a failure and its next request.
func (t *Timeline) LongestPause() time.Duration {
	var longest time.Duration
	for _, p := range t.Prompts {
		work := t.Work(p)
		for i := 1; i < len(work); i++ {
			if failed := work[i-1].Fault; failed != nil {
				longest = max(longest, work[i].Received.Sub(failed.At))
			}
		}
	}
	return longest
}

// EventsOf returns the events of one type that came during a prompt.
func (t *Timeline) EventsOf(p *Prompt, kind protocol.EventType) []Event {
	var events []Event
	for _, e := range t.Events {
		if e.Prompt == p.Number && e.Type == kind {
			events = append(events, e)
		}
	}
	return events
}

// Down reports whether the provider refused connections at any time from from to until.
func (t *Timeline) Down(provider string, from, until time.Time) bool {
	return slices.ContainsFunc(t.Outages, func(o Outage) bool {
		return o.Provider == provider && !o.From.After(until) && (o.Until.IsZero() || o.Until.After(from))
	})
}

// Trigger is the reading at which the valve should break on a model.
func (t *Timeline) Trigger(model protocol.Model) int {
	budget := t.Session.Context
	if model.Window == 0 {
		return budget.Ceiling
	}
	return chaos.Trigger(model.Window, budget.Ceiling, budget.TriggerPercent)
}
