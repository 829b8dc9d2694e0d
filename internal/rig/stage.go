package rig

import (
	"sync"
	"time"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/timeline"
)

// stage is the side of the rig that the subject meets. The fakes' goroutines and the driver's share it with the
// goroutine that plays the case.
type stage struct {
	plan   *Plan
	traits driver.Traits
	limits limits

	// mu guards the rest. The parts have no locks of their own.
	mu        sync.Mutex
	providers []*provider
	// giveBack is set if the providers' servers are the driver's.
	giveBack    func()
	model       Model
	placer      placer
	interrupter interrupter
	watchdog    *watchdog
	recorder    *recorder
	compactions compactionCount
	// toolTime is how long each tool of the latest prompt takes.
	toolTime time.Duration
	// quickErrors spares the tools that fail that time.
	quickErrors bool
	// lastCallFirst makes the tools of a step finish in reverse, if they run side by side.
	lastCallFirst bool
	// hangUps has a channel for each response that only the subject can end. It is closed when that happens.
	hangUps map[*wire.Request]chan struct{}
	// nudges moves a cancelled reply on by a frame.
	nudges chan struct{}
	// textShown is closed by the next text event.
	textShown chan struct{}
}

func newStage(plan *Plan, options Options, tag timeline.Tag) *stage {
	s := &stage{plan: plan, traits: options.Driver.Traits(), interrupter: interrupter{holds: make(chan hold, 1)}}
	s.hangUps, s.nudges = map[*wire.Request]chan struct{}{}, make(chan struct{})
	s.limits = newLimits(plan, s.traits.Limits, options.Scale)
	s.watchdog = newWatchdog(s.limits)
	s.recorder = newRecorder(tag, options.Driver, s.limits)
	if plan.Model != nil {
		s.model = plan.Model(Stage{Record: &s.recorder.Timeline, Halt: s.watchdog.halt})
	} else {
		s.model = &conversation{record: &s.recorder.Timeline, nullable: plan.firstScript.Awkward}
	}
	return s
}

func (s *stage) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// beginPrompt puts a prompt on record, and readies every part for it.
func (s *stage) beginPrompt(cue Cue) *timeline.Prompt {
	s.mu.Lock()
	defer s.mu.Unlock()
	recorder := s.recorder
	prompt := &timeline.Prompt{
		Number: len(recorder.Prompts) + 1, At: time.Now(), FollowUp: cue.FollowUp, Continue: cue.Continue,
		Settings: recorder.settings, Task: &timeline.Task{},
	}
	cue.Script.Readings = cue.Script.readingsUnder(recorder.Trigger(recorder.settings.Model))
	s.model.Begin(prompt, cue)
	recorder.Prompts = append(recorder.Prompts, prompt)
	s.interrupter.Interruption, s.interrupter.reached = cue.Interrupt, false
	// A slow tool is meant to outlast the idle limit, so it slows down with it.
	s.toolTime = times(time.Duration(cue.Script.ToolMS)*time.Millisecond, s.limits.pauseScale)
	s.quickErrors, s.lastCallFirst = cue.Script.QuickErrors, cue.Script.LastCallFirst
	s.watchdog.begin(len(prompt.Task.Steps))
	return prompt
}

// abandon records that the rig stops waiting for a prompt, unless that has ended.
func (s *stage) abandon(prompt *timeline.Prompt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(prompt.Outcomes) == 0 {
		prompt.GaveUp = time.Now()
	}
}

// gaveUp reports whether the rig stopped waiting for the latest prompt.
func (s *stage) gaveUp() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	prompt := s.recorder.prompt()
	return prompt != nil && !prompt.GaveUp.IsZero()
}

// snapshot returns a copy of the record that nothing changes afterwards.
func (s *stage) snapshot() *timeline.Timeline {
	var exchanges []exchange
	for _, p := range s.providers {
		for _, journalled := range p.server.Journal() {
			exchanges = append(exchanges, exchange{p, journalled})
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range exchanges {
		s.register(e.provider, e.Request)
	}
	t := s.recorder.copy(s.providers, exchanges)
	if witness, ok := s.model.(driver.Witness); ok {
		witness.Amend(t)
	}
	t.Armed = append(t.Armed, s.placer.deliveries(t)...)
	return t
}
