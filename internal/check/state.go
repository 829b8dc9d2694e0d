package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// checkStates holds what a subject says of itself to what the record shows.
func checkStates(j *judge) {
	for _, state := range j.States {
		var latest timeline.Switch
		var restart timeline.Restart
		for _, s := range j.Switches {
			if s.At.Before(state.At) {
				latest = s
			}
		}
		for _, r := range j.Restarts {
			if r.At.Before(state.At) {
				restart = r
			}
		}
		rule := func(otherwise string) string { return j.ruleAfter(latest, restart, otherwise) }
		j.checkIdentity(state, rule("SWITCH-3"), latest.Refused && restart.At.Before(latest.At))
		j.checkStoredHistory(state, rule("REPLAY-1"))
		if j.has(protocol.CanSwitch) && restart.At.IsZero() {
			j.checkReports(state)
		}
		if j.has(protocol.CanValve) {
			j.checkValveState(state, rule, !latest.At.IsZero())
		}
	}
}

// identity is the part of the state that only a switch may change.
type identity struct {
	Session, AgentID string
	Settings         timeline.Settings
}

func (j *judge) checkIdentity(state timeline.State, rule string, refused bool) {
	expected := identity{j.Session.Session, j.Session.AgentID, state.Want}
	observed := identity{state.Session, state.AgentID, timeline.Settings{Model: state.Model, Reasoning: state.Reasoning}}
	if observed != expected {
		because := "that is in force"
		if refused {
			because = "that it had before the switch which it refused"
		}
		j.flag(rule, state.At, "The session's state does not give the %s %s.", differingField(expected, observed), because).compare("state", expected, observed)
	}
	header := protocol.RunHeader{AgentID: j.Session.AgentID, Model: state.Want.Model, Reasoning: state.Want.Reasoning}
	if j.has(protocol.CanSwitch) && state.Header != header {
		j.flag(rule, state.At, "The run header does not give the model and reasoning in force.").compare("state.header", header, state.Header)
	}
}

func differingField(a, b identity) string {
	switch {
	case a.Session != b.Session || a.AgentID != b.AgentID:
		return "session or agent id"
	case a.Settings.Model.ID != b.Settings.Model.ID:
		return "model"
	case a.Settings.Model.Window != b.Settings.Model.Window:
		return "window"
	case a.Settings.Model != b.Settings.Model:
		return "description of the model"
	default:
		return "reasoning"
	}
}

func (j *judge) checkReports(state timeline.State) {
	if len(state.Reports) != state.Prompts {
		j.flag("SWITCH-3", state.At, "The state has %d reports after %d prompts.", len(state.Reports), state.Prompts)
		return
	}
	for i, report := range state.Reports {
		p := j.Prompts[i]
		expected := protocol.Report{Status: p.Outcome().Status, Model: p.Settings.Model, Reasoning: p.Settings.Reasoning}
		// Which model a report names once the chain was in play is the subject's choice.
		if len(j.Session.Providers) > 1 && j.troubled(p) {
			expected.Model = report.Model
		}
		if report != expected {
			j.flag("SWITCH-3", state.At, "The report of prompt %d does not say how it ran.", p.Number).compare("state.reports", expected, report)
		}
	}
}

// checkStoredHistory wants all of every completed prompt in the stored transcript, in order.
func (j *judge) checkStoredHistory(state timeline.State, rule string) {
	rest := state.History
	find := func(role protocol.Role, text string) bool {
		at := slices.IndexFunc(rest, func(m protocol.Message) bool { return m.Role == role && strings.Contains(m.Text, text) })
		if at < 0 {
			if len(j.rebuilds) > 0 && j.has(protocol.CanValve) {
				rule = "VALVE-2"
			}
			j.flag(rule, state.At, "The stored transcript lacks the %s's %s.", role, quote(text))
			return false
		}
		// Parallel results may be stored in any order.
		if role != protocol.RoleTool {
			rest = rest[at+1:]
		}
		return true
	}
	// Only the valve promises a whole transcript after compaction.
	if len(j.rebuilds) > 0 && !j.has(protocol.CanValve) {
		return
	}
	for _, p := range j.Prompts[:state.Prompts] {
		if !p.Completed() || (!p.Continue && !find(protocol.RoleUser, p.Text)) {
			continue
		}
		for _, r := range j.Work(p) {
			if !r.Good() || (r.Text() != "" && !find(protocol.RoleAssistant, r.Text())) {
				continue
			}
			for _, call := range r.Calls {
				if !j.wedged(p) && call.Result.Content != "" {
					find(protocol.RoleTool, call.Marker)
				}
			}
		}
	}
}

func (j *judge) checkValveState(state timeline.State, rule func(string) string, switched bool) {
	if trigger := j.Trigger(state.Want.Model); state.Trigger != trigger {
		broken := "VALVE-1"
		if switched {
			broken = "CONTEXT-5"
		}
		j.flag(rule(broken), state.At, "The state gives a trigger of %d, and the model and settings in force make it %d.", state.Trigger, trigger)
	}
	j.checkCounters(rule("VALVE-5"), rule("VALVE-6"), "The state", state.Prompts, state.MidturnBreaks, state.ProviderCompactions, state.At)
	if state.Prompts == 0 {
		return
	}
	p := j.Prompts[state.Prompts-1]
	if !p.Completed() {
		return
	}
	due, sure := j.dueBreaks(p)
	pending := len(due) > 0 && last(due) == last(j.Work(p))
	if sure && (state.NeedsRebuild != pending || state.Continuation != "") {
		j.flag(rule("VALVE-2"), state.At, "After prompt %d completed, the state has needs_rebuild %t and the continuation %s; it should have %t and none.",
			p.Number, state.NeedsRebuild, quote(state.Continuation), pending)
	}
}
