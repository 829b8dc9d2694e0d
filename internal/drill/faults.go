package drill

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// maxWaitMS is under the silence at which the rig gives up, so that a subject that honours a
// wait is never failed for it.
const maxWaitMS = 10_000

func (p *parser) arm(words []string) (step, error) {
	if len(words) == 0 {
		return nil, errors.New("a fault must follow; `turndrill list --faults` shows them")
	}
	if words[0] == chaos.SqueezeName {
		return nil, fmt.Errorf("%s is armed by a squeeze line", chaos.SqueezeName)
	}
	arming, err := chaos.ParseArming(clipped(words[0]))
	if err != nil {
		return nil, err
	}
	arm, from, wait := rig.Arm{Arming: arming, Provider: p.chain[0]}, 0, 0
	err = options{
		"on": text(&arm.Provider), "step": number(&arm.Step, 1, maxNumber), "from": number(&from, 1, maxNumber),
		"summary": flag(&arm.Summary), "above": number(&arm.Above, 0, maxNumber), "wait": number(&wait, 1, maxWaitMS),
	}.read(words[1:])
	switch err = cmp.Or(err, p.ownEndpoint(arm.Provider)); {
	case err != nil:
		return nil, err
	case arm.Step > 0 && from > 0:
		return nil, errors.New("give step or from, not both")
	case wait > 0 && arm.Fault.Wait == 0:
		return nil, fmt.Errorf("%s has no wait to set", arm.Fault.Name)
	case wait > 0:
		arm.Fault = arm.Fault.Waiting(time.Duration(wait) * time.Millisecond)
	}
	arm.Step, arm.Onward = arm.Step+from, from > 0
	stalls := arm.Fault.Class == protocol.ClassStall
	p.implied.shortIdle, p.slow = p.implied.shortIdle || stalls, p.slow || arm.Fault.Wait > 0
	if arm.Provider == p.chain[0] {
		p.faults = append(p.faults, arm.Fault)
	}
	p.armings = append(p.armings, describeArm(arm))
	return func(p *player) error { return p.Arm(arm) }, nil
}

func describeArm(arm rig.Arm) string {
	parts := []string{arm.String()}
	add := func(when bool, format string, args ...any) {
		if when {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(arm.Onward, "from step %d", arm.Step)
	add(arm.Step > 0 && !arm.Onward, "at step %d", arm.Step)
	add(arm.Summary, "for summary requests")
	add(arm.Above > 0, "above %d tokens", arm.Above)
	add(arm.Fault.Wait > 0, "with a wait of %s", arm.Fault.Wait)
	return strings.Join(parts, ", ")
}

func (p *parser) heal(words []string) (step, error) {
	if len(words) > 0 {
		return nil, errors.New("it disarms every fault, and takes no argument")
	}
	return func(p *player) error { return p.Heal() }, nil
}

func (p *parser) cancel(words []string) (step, error) {
	return p.interrupt(rig.Cancel, words, rig.DuringStream, rig.DuringTool, rig.DuringBackoff, rig.DuringSummary)
}

func (p *parser) kill(words []string) (step, error) {
	p.implied.saved = true
	if len(words) > 0 {
		return p.interrupt(rig.Kill, words, rig.DuringStream, rig.DuringTool)
	}
	p.open()
	p.armings = append(p.armings, "kill between prompts")
	return func(p *player) error { return p.Restart() }, nil
}

func (p *parser) wedge(words []string) (step, error) {
	p.implied.shortTools = true
	return p.interrupt(rig.Wedge, append([]string{string(rig.DuringTool)}, words...), rig.DuringTool)
}

func (p *parser) overlap(words []string) (step, error) {
	return p.interrupt(rig.Neighbour, words, rig.DuringStream, rig.DuringTool)
}

// interrupt prepares something for the next prompt, at the moment that the first word names.
func (p *parser) interrupt(action rig.Action, words []string, moments ...rig.Moment) (step, error) {
	if len(words) == 0 {
		return nil, fmt.Errorf("a moment must follow: one of %v", moments)
	}
	i := rig.Interruption{Action: action}
	err := cmp.Or(choice(&i.During, "moment", moments).set(words[0]), options{"step": number(&i.Step, 1, maxNumber)}.read(words[1:]))
	switch {
	case err != nil:
		return nil, err
	case p.prepared > 0:
		return nil, fmt.Errorf("a prompt takes one cancel, kill, wedge or overlap, and line %d has prepared one", p.prepared)
	}
	p.prepared = p.number
	described := i.String()
	if i.Step > 0 && i.During != rig.DuringBackoff {
		described += fmt.Sprintf(", at step %d", i.Step)
	}
	p.armings = append(p.armings, described)
	return func(p *player) error {
		p.interruption = i
		return nil
	}, nil
}
