package drill

import (
	"fmt"
	"sync"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/evidence"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Prefaces holds, for each case of a run, what a reader should know before its timeline: what was
// armed, how the controls went, and the budget that the subject reported. The zero value is ready.
type Prefaces struct {
	mu   sync.Mutex
	byID map[string]preface
}

type preface struct {
	armed    []string
	dialects []protocol.Dialect
	// state is the first that the subject gave, or nil.
	state *timeline.State
}

// Spec is d.Spec, with its preface noted when it has played.
func (p *Prefaces) Spec(d Drill, dialect protocol.Dialect, armed chaos.Armed) trial.Spec {
	spec := d.Spec(dialect, armed)
	spec.Observe = func(t *timeline.Timeline) { p.note(spec.Case.ID, d.announce(armed), t) }
	return spec
}

func (d Drill) announce(armed chaos.Armed) []string {
	lines := d.AnnounceSqueeze(armed)
	for _, arming := range armed.Faults {
		lines = append(lines, "armed: "+describeArm(rig.Arm{Arming: arming, Provider: rig.ProviderNames()[0]}))
	}
	for _, arming := range d.armings {
		lines = append(lines, "armed: "+arming)
	}
	if len(lines) == 0 {
		return []string{"nothing armed"}
	}
	return lines
}

func (p *Prefaces) note(id string, armed []string, t *timeline.Timeline) {
	noted := preface{armed: armed}
	seen := map[protocol.Dialect]bool{}
	for _, provider := range t.Providers {
		if !seen[provider.Dialect] {
			seen[provider.Dialect], noted.dialects = true, append(noted.dialects, provider.Dialect)
		}
	}
	if len(t.States) > 0 {
		noted.state = &t.States[0]
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byID == nil {
		p.byID = map[string]preface{}
	}
	p.byID[id] = noted
}

// Add puts a case's preface at the head of its timeline, so that every form of report has it.
func (p *Prefaces) Add(c *reports.Case, harness *trial.Harness) {
	p.mu.Lock()
	noted := p.byID[c.ID]
	p.mu.Unlock()
	// No provider was started, and the case's message says why.
	if len(noted.dialects) == 0 {
		return
	}
	var entries []reports.Entry
	add := func(lane reports.Lane, text string) { entries = append(entries, reports.Entry{Lane: lane, Text: text}) }
	for _, dialect := range noted.dialects {
		control := harness.Control(dialect)
		verdict := string(control.Case.Verdict)
		if control.Worked && control.Case.Verdict != reports.Pass {
			verdict = "did the work, but with a flaw"
		}
		text := fmt.Sprintf("control on %s, with no fault: %s", dialect, verdict)
		if control.Case.Message != "" {
			text += ". " + control.Case.Message
		}
		add(reports.LaneUser, text)
	}
	for _, text := range noted.armed {
		add(reports.LaneUser, text)
	}
	if state := noted.state; state != nil {
		say := message.NewPrinter(language.English).Sprintf
		text := say("reports window %d", state.Model.Window)
		if state.Trigger > 0 {
			text += say(", trigger %d", state.Trigger)
		}
		add(reports.LaneSubject, text)
	}
	evidence.Prepend(c, entries)
}
