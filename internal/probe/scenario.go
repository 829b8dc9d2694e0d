package probe

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// scenario is one fault and where it lands. The zero value is the control.
type scenario struct {
	chaos.Arming
	// step is the request of the healthy run on which it lands, from 1, and target is that request.
	step   int
	target *timeline.Request
	// numbered means that its name gives the step.
	numbered bool
	// misfit says why it can land on no request.
	misfit string
	// extra is set for a case that is more than one fault on the primary.
	extra string
}

func (s scenario) name() string {
	switch {
	case s.extra != "":
		return s.extra
	case s.Fault.Name == "":
		return "control"
	case s.numbered:
		return s.String() + "/request-" + strconv.Itoa(s.step)
	}
	return s.String()
}

var extraTitles = map[string]string{
	redelivered:  "A job that has succeeded is delivered again.",
	totalOutage:  "The primary and the fallback are both overloaded.",
	scriptFaults: "The script's own faults strike.",
}

// ExtraTitle says what happens in one of the Extras. It is empty for any other name.
func ExtraTitle(name string) string { return extraTitles[name] }

func (s scenario) describe(options *Options, dialect string) reports.Case {
	if s.target != nil {
		dialect = string(s.target.Request.Dialect)
	}
	c := reports.Case{ID: caseID(s.name(), dialect), Profile: "probe", Dialect: dialect, Requirements: s.requirements()}
	switch {
	case s.extra != "":
		c.Title, c.Rerun = extraTitles[s.extra], options.Rerun("--only", s.extra)
	case s.Fault.Name == "":
		c.Title, c.Rerun = "With no fault, the program does its work.", options.Rerun()
	case s.step > 1 || s.numbered:
		c.Title, c.Rerun = s.Fault.Summary, options.Rerun("--fault", s.String(), "--on", strconv.Itoa(s.step))
	default:
		c.Title, c.Rerun = s.Fault.Summary, options.Rerun("--fault", s.String())
	}
	return c
}

// build writes the case into a plan that has its setup.
func (s scenario) build(plan *trial.Plan, redeliver bool) error {
	if s.misfit != "" {
		plan.Exempt(s.misfit)
		return nil
	}
	arm := rig.Arm{Arming: s.Arming, Step: s.step, Onward: s.Fault.Repeats}
	if lasts(s.Arming) {
		arm.Times = 0
		// A request that has shrunk by a tenth is let through.
		if s.Fault.Class == protocol.ClassOverflow && s.target != nil {
			arm.Above = s.target.Request.Tokens * 9 / 10
		}
	}
	if s.extra == totalOutage {
		arm.Provider = rig.EveryProvider
	}
	if s.Fault.Name != "" {
		if err := plan.Arm(arm); err != nil {
			return err
		}
	}
	if err := plan.Prompt(rig.Ask{}); err != nil || !redeliver {
		return err
	}
	plan.Heal()
	return plan.Prompt(rig.Ask{Same: s.extra == redelivered, Continue: s.extra != redelivered})
}

func (s scenario) requirements() []string {
	switch class := s.Fault.Class; {
	case s.extra == redelivered:
		return []string{"CORE-3"}
	case s.Fault.Name == "":
		return []string{cmp.Or(map[string]string{scriptFaults: "CORE-4"}[s.extra], "CORE-6"), "CORE-9"}
	case class == "":
		return []string{"CORE-7"}
	case class == protocol.ClassStall:
		return []string{"RECOVERY-4"}
	case s.At.NeedsCall() && s.At != fakes.AtCall:
		return []string{"CORE-5", "CORE-4"}
	case s.At != fakes.AtHeaders || class == protocol.ClassLimit:
		return []string{"CORE-4"}
	case class == protocol.ClassEmpty:
		return []string{"RECOVERY-6"}
	case class == protocol.ClassOverflow:
		return []string{"CONTEXT-4", "CORE-2"}
	case class == protocol.ClassRefusal:
		return []string{"RECOVERY-2", "CORE-4"}
	case class == protocol.ClassAuth || class == protocol.ClassQuota || class == protocol.ClassInvalidRequest:
		return []string{"RECOVERY-2", "CORE-2"}
	case s.Fault.Wait > 0:
		return []string{"RECOVERY-1"}
	default:
		return []string{"RECOVERY-3", "CORE-2"}
	}
}

// inapplicable says why the fault cannot happen to its target, if it cannot.
func (s scenario) inapplicable() string {
	class := s.Fault.Class
	cutsAnyReply := class == protocol.ClassBrokenStream || class == protocol.ClassStall || class == protocol.ClassLimit
	switch request := s.target.Request; {
	case !s.Fault.On(request.Dialect):
		return fmt.Sprintf("It does not occur on %s.", request.Dialect)
	case !s.Fault.Reaches(request):
		return "It does not occur through Bedrock's InvokeModel."
	case !request.Stream && (s.Fault.StreamOnly || (s.At != fakes.AtHeaders && !cutsAnyReply)):
		return "It needs a stream, and the program asks for none."
	case s.Fault.Unmet(request, s.target.Reply) != nil:
		return fmt.Sprintf("It needs %s.", s.Fault.Needs.What)
	case s.At.NeedsCall() && len(s.target.Calls) == 0:
		return "It needs a tool call: name a tool with --tool, or give a --script."
	case !s.At.In(s.target.Reply):
		return fmt.Sprintf("No reply has the place %q.", s.At)
	}
	return ""
}

func (s scenario) fitsOneOf(requests []*timeline.Request) bool {
	return slices.ContainsFunc(requests, func(r *timeline.Request) bool {
		s.target = r
		return s.inapplicable() == ""
	})
}
