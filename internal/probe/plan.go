package probe

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// askedWait is longer than the first backoff of the common SDKs, which is at most 2 s, so that
// none honours it by luck.
const askedWait = 3 * time.Second

// builtin is what runs when no fault is chosen. An error that no wait cures is armed for good,
// since a program that resent it would otherwise be rewarded.
var builtin = []string{
	"retry_after", "retry_after_ms", "retry_after_date",
	"server_error", "overloaded:always", "rate_limit:always", "reset",
	"auth_401:always", "auth_echo:always", "quota:always", "invalid_request:always", "context_overflow:always", "policy_block:always",
	"early_end", "reset@text", "malformed_frame", "overloaded@preamble", "overloaded@text", "response_failed", "error_flat",
	"output_limit", "empty_answer:always",
	"stall", "stall_keepalive",
	"crlf", "no_space", "comments", "keepalives", "unknown_events", "one_byte_writes", "usage_only_chunk",
	"early_end@arguments", "reset@call",
}

// scenario is one fault and where it lands. The zero value is the control.
type scenario struct {
	chaos.Arming
	// onCall aims it at the reply that calls the tool, rather than at the answer.
	onCall bool
}

func builtinArmings() []chaos.Arming {
	armings := make([]chaos.Arming, len(builtin))
	for i, spec := range builtin {
		var err error
		if armings[i], err = chaos.ParseArming(spec); err != nil {
			panic(err)
		}
	}
	return armings
}

func scenariosOf(armings []chaos.Arming, tool bool) []scenario {
	var scenarios []scenario
	for _, arming := range armings {
		if arming.Fault.Wait > 0 && arming.Fault.Class != "" {
			arming.Fault = arming.Fault.Waiting(askedWait)
		}
		if slices.ContainsFunc(scenarios, func(s scenario) bool { return s.String() == arming.String() }) {
			continue
		}
		scenarios = append(scenarios, scenario{arming, arming.At == fakes.AtArguments || arming.At == fakes.AtCall})
		// This fault takes no position: it cuts whatever the reply holds.
		if tool && arming.Fault.Name == "output_limit" {
			scenarios = append(scenarios, scenario{arming, true})
		}
	}
	return scenarios
}

func plan(options Options) []scenario {
	tool := options.Tool != ""
	if len(options.Armed.Faults) > 0 {
		return scenariosOf(options.Armed.Faults, tool)
	}
	return slices.DeleteFunc(scenariosOf(builtinArmings(), tool), func(s scenario) bool { return s.onCall && !tool })
}

// IDs lists every case that the built-in faults and the chosen ones can make, on any dialect.
func IDs(chosen []chaos.Arming) []string {
	var ids []string
	for _, s := range append(scenariosOf(append(builtinArmings(), chosen...), true), scenario{}) {
		for _, dialect := range wire.Dialects() {
			ids = append(ids, s.id(dialect))
		}
	}
	return ids
}

// Digest identifies the built-in faults.
func Digest() string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.Join(builtin, "\n"))))
}

func (s scenario) isControl() bool { return s.Fault.Name == "" }

func (s scenario) name() string {
	switch {
	case s.isControl():
		return "control"
	case s.onCall && !s.Fault.Placeable:
		return strings.Replace(s.String(), s.Fault.Name, s.Fault.Name+"@arguments", 1)
	}
	return s.String()
}

func (s scenario) id(dialect wire.Dialect) string {
	return "probe/" + s.name() + "/" + cmp.Or(string(dialect), "unknown")
}

func (s scenario) describe(options Options, dialect wire.Dialect) reports.Case {
	c := reports.Case{ID: s.id(dialect), Profile: "probe", Dialect: string(dialect), Requirements: s.requirements()}
	if s.isControl() {
		c.Title, c.Rerun = "With no fault, the program does its work.", options.Rerun("")
	} else {
		c.Title, c.Rerun = s.Fault.Summary, options.Rerun(s.String())
	}
	return c
}

func (s scenario) requirements() []string {
	switch class := s.Fault.Class; {
	case s.isControl():
		return []string{"CORE-6", "CORE-9"}
	case class == "":
		return []string{"CORE-7"}
	case class == protocol.ClassStall:
		return []string{"RECOVERY-4"}
	case s.onCall && s.At != fakes.AtCall:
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

// inapplicable says why the fault cannot happen to a request of the control, if it cannot.
func (s scenario) inapplicable(target *timeline.Request) string {
	if target == nil {
		return "It needs a tool call: name a tool with --tool."
	}
	transport := s.Fault.Class == protocol.ClassBrokenStream || s.Fault.Class == protocol.ClassStall
	switch request := target.Request; {
	case !s.Fault.On(request.Dialect):
		return fmt.Sprintf("It does not occur on %s.", request.Dialect)
	case !request.Stream && (s.Fault.StreamOnly || (s.At != fakes.AtHeaders && !transport)):
		return "It needs a stream, and the program asks for none."
	}
	return ""
}
