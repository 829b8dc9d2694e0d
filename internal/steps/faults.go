package steps

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/phrase"
	"github.com/turndrill/turndrill/internal/rig"
)

const faultPhrase = "the {word} serves {word}" +
	"(| before the headers| as the first frame| after the preamble| inside the text| inside the arguments" +
	"| inside the last value| after a whole call| before the last frame| inside the reasoning| after the reasoning)" +
	"(| once| twice| {n} times| every time)" +
	"(| at step {n}| from step {n}| to summary requests| to later summary requests| above {n} tokens)" +
	"[, waiting {n} ms(| or twice the subject's own pause)]"

const momentPhrase = " during (?:a|the) " +
	"(stream|tool|first tool|approval|backoff|summary|later summary|wait|reasoning|pause|arguments|ending)[ of step {n}]"

func faultSteps() []Step {
	interrupt := func(text, doc string, action rig.Action) Step {
		return newStep("Given", text+momentPhrase, doc, func(w *world, a phrase.Args) error {
			moment, later := strings.CutPrefix(a[0], "later ")
			w.interruption = rig.Interruption{Action: action, During: rig.Moment(moment), Step: a.Int(1), Later: later}
			return nil
		})
	}
	hold := func(text, doc string, interruption rig.Interruption) Step {
		return newStep("Given", text, doc, func(w *world, _ phrase.Args) error {
			w.interruption = interruption
			return nil
		})
	}
	return []Step{
		newStep("Given", faultPhrase, "Arms a fault of `list --faults`: by default in its usual place, every time, at any step.", func(w *world, a phrase.Args) error {
			arm, err := parseArm(a)
			if err != nil {
				return err
			}
			return w.Arm(arm)
		}).validating(func(a phrase.Args) error {
			if _, err := parseArm(a); err != nil {
				return err
			}
			return oneOf(0, "provider", rig.ProviderNames())(a)
		}),
		newStep("Given", "every provider is healthy again", "Disarms all faults.", always((*world).Heal)),
		interrupt("the user will cancel", "In the next prompt. The wait is for a response, the pause follows the reasoning, "+
			"the ending follows the calls, and a later summary is not of the first compaction.", rig.Cancel),
		interrupt("the subject will be killed", "In the next prompt. The session then resumes in a new process.", rig.Kill),
		interrupt("the user will ask for a switch", "In the next prompt.", rig.TrySwitch),
		interrupt("another session will begin a task",
			"In the next prompt, in the same process. Its answer streams until that prompt has ended.", rig.Neighbour),
		hold("a tool will never return", "In the next prompt, with a tool limit of one second.",
			rig.Interruption{Action: rig.Wedge, During: rig.DuringTool}),
		hold("the provider holds its stream until text is shown", "In the next prompt, for three seconds at most.",
			rig.Interruption{Action: rig.Watch, During: rig.DuringStream}),
		newStep("Given", "saving will fail", "During the next switch.", func(w *world, _ phrase.Args) error {
			w.savingFails = true
			return nil
		}),
	}
}

func parseArm(a phrase.Args) (rig.Arm, error) {
	if strings.ContainsAny(a[1], "@:") {
		return rig.Arm{}, errors.New(`write the place and the count in words, as in "serves reset inside the text 3 times"`)
	}
	fault, err := chaos.Lookup(a[1])
	if err != nil {
		return rig.Arm{}, err
	}
	times := cmp.Or(map[string]int{" once": 1, " twice": 2}[a[3]], a.Int(4))
	if a[4] != "" && times == 0 {
		return rig.Arm{}, errors.New("a fault must be served at least once")
	}
	if fault.Name == "refused_connection" && times > 0 {
		return rig.Arm{}, fmt.Errorf("%s takes no count: the port stays closed until every provider is healthy again",
			fault.Name)
	}
	if a[9] != "" {
		if fault.Wait == 0 {
			return rig.Arm{}, fmt.Errorf("%s has no wait to set", fault.Name)
		}
		fault = fault.Waiting(time.Duration(a.Int(9)) * time.Millisecond)
	}
	at, placed := map[string]fakes.Position{
		" before the headers": fakes.AtHeaders, " as the first frame": fakes.AtFrame(0), " after the preamble": fakes.AtPreamble, " inside the text": fakes.AtText,
		" inside the arguments": fakes.AtArguments, " after a whole call": fakes.AtCall, " before the last frame": fakes.AtEnd,
		" inside the last value": fakes.AtLastValue,
		" inside the reasoning":  fakes.AtReasoning, " after the reasoning": fakes.AtReasoned,
	}[a[2]]
	if !placed {
		at = fault.Default
	} else if !fault.Takes(at) {
		return rig.Arm{}, fmt.Errorf("%s cannot be placed%s", fault.Name, a[2])
	}
	return rig.Arm{
		Arming:   chaos.Arming{Fault: fault, At: at, Times: times},
		Provider: a[0], Step: a.Int(6) + a.Int(7), Onward: a[7] != "", Summary: strings.Contains(a[5],
			"summary"), Above: a.Int(8),
		OutlastPause: a[10] != "", Later: strings.Contains(a[5], "later"),
	}, nil
}
