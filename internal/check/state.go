package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	stateMisreports = spec.Kind{
		ID: "state-misreports", Requirement: "SWITCH-3", Severity: spec.Minor,
		Title: "The session's state does not give the model, reasoning or ids in force",
		Why:   "The user interface shows settings other than those that are used.",
		Fix:   "Keep the settings in one place, change them all at once, and build the state and the header from there.",
	}
	transcriptIncomplete = spec.Kind{
		ID: "transcript-incomplete", Requirement: "REPLAY-1", Severity: spec.Critical,
		Title: "The stored transcript lacks part of a finished prompt",
		Why:   "The user's record of the conversation is lost.",
		Fix:   "Only append to the stored transcript. Let compaction change what is sent, and not what is kept.",
	}
	triggerWrong = spec.Kind{
		ID: "trigger-wrong", Requirement: "VALVE-1", Severity: spec.Major,
		Title: "The valve's trigger is not what the window and settings make it",
		Why:   "The valve breaks too early, or too late to help.",
		Fix:   "Use the smaller of the ceiling and trigger_percent of the current model's window, rounded down.",
	}
	valveStateWrong = spec.Kind{
		ID: "valve-state-wrong", Requirement: "VALVE-2", Severity: spec.Minor,
		Title: "The state is wrong about a pending rebuild or continuation",
		Why:   "A resumed session would compact again, or go on with a task that is done.",
		Fix:   "Clear needs_rebuild at the rebuild, and the continuation when a reply to it is committed.",
	}
)

var stateCheck = Check{
	Kinds: kinds(stateMisreports, transcriptIncomplete, triggerWrong, valveStateWrong, breakCountWrong,
		compactionCountWrong),
	Needs: needs(timeline.States), Run: checkStates,
}

// checkStates holds what a subject says of itself to what the record shows.
func checkStates(j *judge) {
	for _, state := range j.States {
		checkIdentity(j, state)
		checkStoredHistory(j, state)
		if j.has(protocol.CanSwitch) && !j.restartedBefore(state.At) {
			checkReports(j, state)
		}
		if j.has(protocol.CanValve) {
			checkValveState(j, state)
		}
	}
}

// identity is the part of the state that only a switch may change.
type identity struct {
	Session   string             `json:"session"`
	AgentID   string             `json:"agent_id"`
	Model     protocol.Model     `json:"model"`
	Reasoning protocol.Reasoning `json:"reasoning"`
}

func checkIdentity(j *judge, state timeline.State) {
	change := j.lastChange(state.At)
	expected := identity{j.Session.Session, j.Session.AgentID, state.Want.Model, state.Want.Reasoning}
	observed := identity{state.Session, state.AgentID, state.Model, state.Reasoning}
	if observed != expected {
		because := "that is in force"
		if j.lastSwitch(state.At).Refused && change != afterResume {
			because = "that it had before the switch which it refused"
		}
		j.flag(stateMisreports, state.At, "The session's state does not give the %s %s.",
			differingField(expected, observed), because).
			during(change).compare("state", expected, observed)
	}
	header := protocol.RunHeader{AgentID: j.Session.AgentID, Model: state.Want.Model, Reasoning: state.Want.Reasoning}
	if j.has(protocol.CanSwitch) && state.Header != header {
		j.flag(stateMisreports, state.At, "The run header does not give the model and reasoning in force.").
			during(change).compare("state.header", header, state.Header)
	}
}

func differingField(a, b identity) string {
	switch {
	case a.Session != b.Session || a.AgentID != b.AgentID:
		return "session or agent id"
	case a.Model.ID != b.Model.ID:
		return "model"
	case a.Model.Window != b.Model.Window:
		return "window"
	case a.Model != b.Model:
		return "description of the model"
	default:
		return "reasoning"
	}
}

func checkReports(j *judge, state timeline.State) {
	if len(state.Reports) != state.Prompts {
		j.flag(stateMisreports, state.At, "The state has %d reports after %d prompts.", len(state.Reports), state.Prompts)
		return
	}
	for i, report := range state.Reports {
		p := j.Prompts[i]
		expected := protocol.Report{Status: p.Outcome().Status, Model: p.Settings.Model, Reasoning: p.Settings.Reasoning}
		// Which model a report names once the chain was in play is the subject's choice.
		if len(j.Session.Providers) > 1 && j.troubled(p) {
			expected.Model = report.Model
		}
		// So is whether it gives the effort that was set or the one that the model took.
		if report.Reasoning.Effort == cappedEffort(j, expected.Reasoning.Effort, report.Model) {
			expected.Reasoning.Effort = report.Reasoning.Effort
		}
		if report != expected {
			j.flag(stateMisreports, state.At, "The report of prompt %d does not say how it ran.", p.Number).
				compare("state.reports", expected, report)
		}
	}
}

// checkStoredHistory wants all of every completed prompt in the stored transcript, in order.
func checkStoredHistory(j *judge, state timeline.State) {
	// Only the valve promises a whole transcript after compaction.
	if len(j.rebuilds) > 0 && !j.has(protocol.CanValve) {
		return
	}
	rest := state.History
	find := func(role protocol.Role, text string) bool {
		at := slices.IndexFunc(rest, func(m protocol.Message) bool {
			return m.Role == role && strings.Contains(m.Text, text)
		})
		if at < 0 {
			j.flag(transcriptIncomplete, state.At, "The stored transcript lacks the %s's %s.", role, quote(text)).
				during(cmp.Or(when(len(j.rebuilds) > 0, afterBreak), j.lastChange(state.At)))
			return false
		}
		// Parallel results may be stored in any order.
		if role != protocol.RoleTool {
			rest = rest[at+1:]
		}
		return true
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
				if ran(j, call) && !j.wedged(p) && call.Result.Content != "" {
					find(protocol.RoleTool, call.Marker)
				}
			}
		}
	}
}

func checkValveState(j *judge, state timeline.State) {
	change := j.lastChange(state.At)
	if trigger := j.Trigger(state.Want.Model); state.Trigger != trigger {
		j.flag(triggerWrong, state.At, "The state gives a trigger of %d, and the model and settings in force make it %d.",
			state.Trigger, trigger).during(cmp.Or(change, when(!j.lastSwitch(state.At).At.IsZero(), onAnotherWindow)))
	}
	checkCounters(j, change, counters{"The state",
		state.At, state.Prompts, state.MidturnBreaks, state.ProviderCompactions})
	if state.Prompts == 0 || !j.Prompts[state.Prompts-1].Completed() {
		return
	}
	p := j.Prompts[state.Prompts-1]
	due, sure := dueBreaks(j, p)
	pending := len(due) > 0 && last(due) == last(j.Work(p))
	if sure && (state.NeedsRebuild != pending || state.Continuation != "") {
		j.flag(valveStateWrong, state.At,
			"After prompt %d completed, the state has needs_rebuild %t and the continuation %s; it should have %t and none.",
			p.Number, state.NeedsRebuild, quote(state.Continuation), pending).during(change)
	}
}

func ran(j *judge, call *timeline.Call) bool {
	return slices.ContainsFunc(j.Runs, func(run timeline.ToolRun) bool { return run.Call.Is(call) })
}
