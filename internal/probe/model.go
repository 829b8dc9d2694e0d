package probe

import (
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/chaos/script"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/timeline"
)

const (
	// answerText follows a marker. Its wide characters are there to be split between writes.
	answerText = " says that the naïve café by the harbour sells 🍋 tarts until sundown."
	// spareAttempts tells a program with too many attempts from one that never stops.
	spareAttempts = 10
)

// model answers a program from the user's script, or else with one sentence and perhaps one call.
type model struct {
	options *Options
	stage   rig.Stage
	// known is empty in the first healthy run.
	known []landmark
	// playsFaults means that the script's own faults strike.
	playsFaults bool

	// run is nil without a script. unmatched counts the requests that it had no rule for.
	run       *script.Run
	unmatched int

	// The rest is of the current job.
	aim     *aim
	replies int
	called  bool
	tries   map[try]int
	// struck holds the replies that met a fault, by their request's content. A retry gets the same reply, so that
	// it does not use up a rule that has "times".
	struck map[string]wire.Reply
}

// try is what the attempts at one reply have in common.
type try struct {
	step int
	route
}

func (m *model) Begin(prompt *timeline.Prompt, cue rig.Cue) {
	if earlier := m.stage.Record.Prompts; cue.Same || cue.Continue {
		prompt.Text = earlier[len(earlier)-1].Text
	} else {
		prompt.Text = jobPrefix + newJobID()
	}
	// An incident runs on from one job to the next.
	if m.options.Script != nil && (m.run == nil || !m.playsFaults) && m.unmatched == 0 {
		m.run = m.options.Script.Begin()
	}
	m.aim, m.called, m.tries, m.struck = newAim(m.known), false, map[try]int{}, map[string]wire.Reply{}
}

// newJobID is a UUID, which any service takes. It is random, since a service may remember the jobs of earlier probes.
func newJobID() string {
	var b [16]byte
	rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// Recognise places a request by its words alone, which is all there is for one that gets refused.
func (m *model) Recognise(request *wire.Request, record *timeline.Request) {
	m.place(request, record, "")
}

func (m *model) place(request *wire.Request, record *timeline.Request, reply string) {
	if m.aim != nil && len(m.known) > 0 {
		record.Step = m.aim.find(request, reply)
		record.Thread = m.known[record.Step-1].thread
	}
}

func (m *model) Answer(request *wire.Request, record *timeline.Request) rig.Answer {
	if m.aim == nil {
		// A service is asking before it has been given a job.
		return rig.Answer{Aside: true, Reply: wire.Reply{Parts: []wire.Part{{Kind: wire.Text, Text: fakes.DefaultText}}}}
	}
	response := m.respond(request, record)
	answer := rig.Answer{Reply: response.Reply, Header: response.Header}
	if m.playsFaults {
		answer.Fault = response.Fault
	}
	for _, part := range answer.Reply.Parts {
		if part.Kind == wire.Call {
			call := &timeline.Call{ID: part.Name + part.Arguments, Name: part.Name, Arguments: part.Arguments}
			record.Calls = append(record.Calls, call)
		}
	}
	m.place(request, record, outline(answer.Reply, record.Marker))
	if answer.Step = record.Step; answer.Step == 0 {
		return answer
	}
	m.aim.answered[answer.Step-1] = true
	answer.Faulted = func() {
		m.aim.answered[answer.Step-1] = false
		m.struck[timeline.Content(request)] = answer.Reply
	}
	attempt := try{answer.Step, routeOf(record.Provider, request)}
	if m.tries[attempt]++; m.tries[attempt] > m.options.MaxAttempts+spareAttempts {
		m.stage.Halt()
	}
	return answer
}

func (m *model) respond(request *wire.Request, record *timeline.Request) fakes.Response {
	if m.run == nil {
		return fakes.Response{Reply: fakes.FitFormat(request, wire.Reply{Parts: []wire.Part{m.plainPart(request, record)}})}
	}
	content := timeline.Content(request)
	if reply, retry := m.struck[content]; retry && !m.playsFaults {
		delete(m.struck, content)
		return fakes.Response{Reply: reply}
	}
	response := m.run.Config.Respond(request)
	if outline(response.Reply, "") == script.NoMatchText {
		m.unmatched++
	}
	return response
}

func (m *model) plainPart(request *wire.Request, record *timeline.Request) wire.Part {
	options := m.options
	offered := slices.Contains(request.Tools, options.Tool) && !request.Options.ToolsOff
	m.replies++
	switch {
	case offered && (!m.called || len(timeline.Parts(request, wire.Result)) == 0):
		m.called = true
		return wire.Part{Kind: wire.Call, Name: options.Tool, Arguments: options.ToolArguments}
	case options.Answer != "":
		return wire.Part{Kind: wire.Text, Text: options.Answer}
	}
	record.Marker = fmt.Sprintf("turndrill%03d", m.replies)
	return wire.Part{Kind: wire.Text, Text: record.Marker + answerText}
}

// Amend says where the run has left the script, and whether the script's faults struck.
func (m *model) Amend(t *timeline.Timeline) {
	t.Program = &timeline.Program{}
	if m.run == nil {
		return
	}
	if m.unmatched > 0 {
		t.Program.OffScript = m.run.Problems()[0]
	}
	if m.playsFaults && m.options.Script.HasFaults() {
		struck := slices.ContainsFunc(t.Requests, func(r *timeline.Request) bool { return r.Fault != nil })
		t.Armed = append(t.Armed, timeline.Armed{Name: "the script's faults", Landed: struck})
		if problems := m.run.Problems(); m.unmatched == 0 && len(problems) > 0 {
			t.Armed = append(t.Armed, timeline.Armed{Name: "the script, in which " + problems[0]})
		}
	}
}
