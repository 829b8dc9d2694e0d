package probe

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	// askedWait is longer than the first backoff of the common SDKs, which is at most 2 s, so that
	// none honours it by luck.
	askedWait = 3 * time.Second
	// mostSteps is how many requests of a healthy run get faults without being asked for by number.
	mostSteps = 20
	// mostCases bounds a sweep.
	mostCases = 5000
)

// builtin is what runs when no fault is chosen.
var builtin = []string{
	"retry_after", "retry_after_ms", "retry_after_date",
	"server_error", "overloaded:always", "rate_limit:always", "reset",
	"auth_401:always", "auth_echo:always", "quota:always", "invalid_request:always", "context_overflow:always",
	"policy_block:always",
	"early_end", "early_end:always", "reset@text", "malformed_frame", "overloaded@preamble", "overloaded@text",
	"response_failed", "error_flat", "output_limit", "empty_answer:always",
	"stall", "stall_keepalive",
	"crlf", "no_space", "comments", "keepalives", "unknown_events", "one_byte_writes", "usage_only_chunk",
	"cut_frame", "bad_checksum",
	"early_end@arguments", "early_end@last-value", "output_limit@arguments", "output_limit@last-value", "reset@call",
}

func armings(specs ...string) []chaos.Arming {
	parsed := make([]chaos.Arming, len(specs))
	for i, spec := range specs {
		var err error
		if parsed[i], err = chaos.ParseArming(spec); err != nil {
			panic(err)
		}
	}
	return parsed
}

// Digest identifies the built-in faults.
func Digest() string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.Join(builtin, "\n"))))
}

// plan lists the cases that the options ask for. h is nil if the control did not work.
func plan(options *Options, h *healthyRun) ([]scenario, error) {
	chosen, named := options.Armed.Faults, len(options.Armed.Faults) > 0
	if !named {
		chosen = armings(builtin...)
	}
	if h != nil && options.On > len(h.Steps) {
		return nil, fmt.Errorf("--on %d: a healthy run makes only %s", options.On, plural(len(h.Steps), "request"))
	}
	var all []scenario
	for _, arming := range chosen {
		placed := place(arming, h, options.On)
		// A program with no tools has no use for a list of the faults that need one.
		if named || !arming.At.NeedsCall() || h.calls() {
			all = append(all, placed...)
		}
	}
	if options.Sweep && h != nil {
		swept := sweep(options, h)
		if len(swept) == 0 {
			return nil, errors.New("--sweep has no frame to break: its faults fit none of the program's replies")
		}
		all = append(all, swept...)
	}
	all = append(all, extras(options, h)...)
	if options.Only != "" {
		all = slices.DeleteFunc(all, func(s scenario) bool { return s.extra != options.Only })
		if len(all) == 0 && h != nil {
			return nil, fmt.Errorf("--only %s needs %s", options.Only, extraNeeds[options.Only])
		}
	}
	if len(all) > mostCases {
		return nil, fmt.Errorf("that makes %d cases, and the limit is %d; choose one request with --on", len(all), mostCases)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(s scenario) bool {
		repeated := seen[s.name()]
		seen[s.name()] = true
		return repeated
	}), nil
}

// place puts a fault on each request in turn. If it fits none, the one case says why.
func place(arming chaos.Arming, h *healthyRun, only int) []scenario {
	if arming.Fault.Wait > 0 && arming.Fault.Class != "" {
		arming.Fault = arming.Fault.Waiting(askedWait)
	}
	// A closed port is met by whichever request comes first.
	if h == nil || arming.Fault.Name == "refused_connection" {
		return []scenario{{Arming: arming}}
	}
	var placed []scenario
	misfit := ""
	for i, r := range h.requests {
		s := scenario{Arming: arming, step: i + 1, target: r}
		// With no position, this kind of fault cuts whatever the reply holds.
		if arming.Fault.Class == protocol.ClassLimit && arming.At == fakes.AtHeaders && len(r.Calls) > 0 &&
			arming.Fault.Takes(fakes.AtArguments) {
			s.At = fakes.AtArguments
		}
		s.numbered = s.step != h.usualStep(s.At)
		asked := s.step == only || (only == 0 && (s.step <= mostSteps || !s.numbered))
		reason := s.inapplicable()
		if reason == "" && arming.Fault.Repeats && !s.fitsOneOf(h.requests[i+1:]) {
			// No later request can take the fault either.
			if asked {
				misfit = "It must strike twice, and fits only one reply. A --script can give the program more steps."
			}
			break
		}
		if reason == "" && asked {
			placed = append(placed, s)
		} else if asked && (misfit == "" || !s.numbered) {
			misfit = reason
		}
	}
	if len(placed) == 0 {
		return []scenario{{Arming: arming, misfit: misfit}}
	}
	return placed
}

// usualStep is the request that a fault's plain name stands for: the first call or the answer.
func (h *healthyRun) usualStep(at fakes.Position) int {
	for i, r := range h.requests {
		if at.NeedsCall() && len(r.Calls) > 0 {
			return i + 1
		}
	}
	return h.answer
}

func (h *healthyRun) calls() bool {
	return h != nil && len(h.requests[h.usualStep(fakes.AtCall)-1].Calls) > 0
}

// sweep breaks every reply after each of its frames, with the chosen faults that can go anywhere.
func sweep(options *Options, h *healthyRun) []scenario {
	faults := options.Armed.Faults
	if len(faults) == 0 {
		faults = armings("early_end")
	}
	var all []scenario
	for _, arming := range faults {
		for i, r := range h.requests {
			if !arming.Fault.Placeable || (options.On != 0 && options.On != i+1) {
				continue
			}
			for frame := range min(r.PlannedFrames, mostCases+1) {
				arming.At = fakes.AtFrame(frame)
				if s := place(arming, h, i+1)[0]; s.misfit == "" {
					all = append(all, s)
				}
			}
		}
	}
	return all
}

// The cases that are no fault of the catalogue.
const (
	redelivered  = "redelivered"
	totalOutage  = "total-outage"
	scriptFaults = "script"
)

// Extras names the cases that Options.Only can choose.
func Extras() []string { return []string{redelivered, totalOutage, scriptFaults} }

var extraNeeds = map[string]string{
	redelivered:  "--redeliver",
	totalOutage:  "a fallback, as in --env 'BACKUP_URL={{fallback-url}}'",
	scriptFaults: "a --script that has faults",
}

// extras has the cases that a flag or the script asks for, whatever faults are chosen. The total outage is
// built in, so chosen faults replace it.
func extras(options *Options, h *healthyRun) []scenario {
	var all []scenario
	if options.Redeliver {
		all = append(all, scenario{extra: redelivered})
	}
	if options.hasFallback() && h != nil && len(options.Armed.Faults) == 0 && options.On == 0 {
		all = append(all, scenario{extra: totalOutage, Arming: armings("overloaded:always")[0], step: h.answer})
	}
	if options.Script != nil && options.Script.HasFaults() {
		all = append(all, scenario{extra: scriptFaults})
	}
	return all
}

// IDs lists the cases that the built-in faults and the chosen ones can make, whatever the program's dialect and
// requests.
func IDs(chosen []chaos.Arming) []string {
	names := append(Extras(), scenario{}.name())
	for _, arming := range append(armings(builtin...), chosen...) {
		names = append(names, arming.String())
		for step := range mostSteps {
			names = append(names, scenario{Arming: arming, step: step + 1, numbered: true}.name())
		}
	}
	var ids []string
	for _, name := range names {
		for _, dialect := range protocol.Dialects() {
			ids = append(ids, caseID(name, string(dialect)))
		}
	}
	return ids
}

func caseID(name, dialect string) string { return "probe/" + name + "/" + cmp.Or(dialect, "unknown") }

// lasts reports whether an error would come again however often the same request were sent. Were it armed only
// once, a program that resent the request would be rewarded.
func lasts(arming chaos.Arming) bool {
	return arming.Times == 1 && (check.Hopeless(arming.Fault.Class) || arming.Fault.Class == protocol.ClassOverflow)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
