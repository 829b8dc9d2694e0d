package drill

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// maxWaitMS is under the silence at which the rig gives up, so that a subject that honours a
// wait is never failed for it.
const maxWaitMS = 10_000

// maxOutage bounds how long a drill can keep a prompt waiting.
const maxOutage = time.Minute

// setWait is a wait that a line sets.
type setWait struct {
	line int
	arm  rig.Arm
}

func (p *parser) arm(words []string) (step, error) {
	return p.armOn(rig.Arm{Provider: p.chain[0]}, words)
}

// then arms a fault that waits for the one before it, by default on the same providers.
func (p *parser) then(words []string) (step, error) {
	switch {
	case p.lastArm == nil:
		return nil, errors.New("this follows the fault of an arm line, and none is armed")
	case p.lastArm.Endless() || p.lastArm.Fault.Name == "refused_connection" && p.lastArm.For == 0:
		return nil, fmt.Errorf("this would never strike, since %s does not end; give that a count or a time",
			p.lastArm.Arming)
	}
	return p.armOn(rig.Arm{Provider: p.lastArm.Provider, Arming: chaos.Arming{Then: true}}, words)
}

func (p *parser) armOn(arm rig.Arm, words []string) (step, error) {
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
	arming.Then = arm.Then
	arm.Arming = arming
	from, wait, after := 0, 0, ""
	err = options{
		"on": text(&arm.Provider), "step": number(&arm.Step, 1, maxNumber), "from": number(&from, 1, maxNumber),
		"summary": flag(&arm.Summary), "above": number(&arm.Above, 0, maxNumber), "wait": number(&wait, 1, maxWaitMS),
		"after": text(&after), "later": flag(&arm.Later),
		"body": valued(func(body string) (err error) {
			arm.Fault, err = arm.Fault.WithBody(body)
			return err
		}),
	}.read(words[1:])
	if arm.Provider != rig.EveryProvider {
		err = cmp.Or(err, p.ownEndpoint(arm.Provider))
	}
	switch {
	case err != nil:
		return nil, err
	case arm.Step > 0 && from > 0:
		return nil, errors.New("give step or from, not both")
	case arm.Later && !arm.Summary:
		return nil, errors.New("later goes only with summary")
	case arm.For > maxOutage:
		return nil, fmt.Errorf("an outage lasts at most %.0fs; :always lasts until a heal line", maxOutage.Seconds())
	case wait > 0:
		if arm.Arming, err = arm.Waiting(time.Duration(wait)*time.Millisecond, nil); err != nil {
			return nil, err
		}
		p.waits = append(p.waits, setWait{p.number, arm})
	}
	arm.Step, arm.Onward = arm.Step+from, from > 0
	p.slow = p.slow || arm.Fault.Wait > 0 || arm.For > 0
	p.armsPrimary = p.armsPrimary || arm.Provider == p.chain[0] || arm.Provider == rig.EveryProvider
	p.armings, p.lastArm = append(p.armings, describeArm(arm)), &arm
	if after != "" {
		return p.armAfter(arm, after)
	}
	return func(p *player) error { return p.Arm(arm) }, nil
}

// checkWaits refuses a wait that would not be sent on every dialect that its provider may speak.
func (p *parser) checkWaits() error {
	// The first release's explore saved waits that were never sent. What such a drill shows does not depend on them.
	if strings.Contains(p.Text, "\n# Found by turndrill explore with seed ") {
		return nil
	}
	for _, w := range p.waits {
		spoken := protocol.Dialects()
		if w.arm.Provider == p.chain[0] || len(p.chain) == 1 {
			spoken = p.Dialects()
		} else if pinned := p.pinned[w.arm.Provider]; pinned != "" {
			spoken = []protocol.Dialect{pinned}
		}
		for _, dialect := range spoken {
			if _, err := w.arm.Waiting(w.arm.Fault.Wait, []wire.Dialect{wire.Dialect(dialect)}); err != nil {
				return p.at(w.line, err)
			}
		}
	}
	return nil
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
	add(arm.Then, "once the fault before it is over")
	add(arm.SendsWait(wire.Anthropic), "with a wait of %s", arm.Fault.Wait)
	return strings.Join(parts, ", ")
}

func (p *parser) heal(words []string) (step, error) {
	if len(words) > 0 {
		return nil, errors.New("it disarms every fault, and takes no argument")
	}
	p.lastArm = nil
	return always((*player).Heal), nil
}

func (p *parser) cancel(words []string) (step, error) {
	return p.interrupt(rig.Cancel, words, rig.Moments()...)
}

func (p *parser) kill(words []string) (step, error) {
	if len(words) > 0 {
		return p.interrupt(rig.Kill, words, rig.Moments()...)
	}
	p.open()
	p.armings = append(p.armings, "kill between prompts")
	return always((*player).Restart), nil
}

func (p *parser) wedge(words []string) (step, error) {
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
	err := cmp.Or(choice(&i.During, "moment", moments).set(words[0]),
		options{"step": number(&i.Step, 1, maxNumber), "later": flag(&i.Later)}.read(words[1:]))
	switch {
	case err != nil:
		return nil, err
	case i.Later && i.During != rig.DuringSummary:
		return nil, errors.New("later goes only with summary")
	case p.prepared > 0:
		return nil, fmt.Errorf("a prompt takes one cancel, kill, wedge or overlap, and line %d has prepared one",
			p.prepared)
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
