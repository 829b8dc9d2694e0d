package chaos

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

const (
	faultVariable  = "TURNDRILL_FAULT"
	windowVariable = "TURNDRILL_FAULT_WINDOW"
	// refusedName takes no count, since in a drill it closes the port until that is healed.
	refusedName = "refused_connection"
)

// Arming is a fault, its position, and for how many requests it is armed. Zero Times is always.
type Arming struct {
	Fault Fault
	At    fakes.Position
	Times int
	// For makes it an outage: it strikes every request for so long after its first. Times is then zero.
	For time.Duration
	// Then holds it back until the arming before it is spent.
	Then bool
}

// Spent reports whether the arming has run its course, having struck so many times since first.
func (a Arming) Spent(struck int, first time.Time) bool {
	if a.For > 0 {
		return struck > 0 && time.Since(first) >= a.For
	}
	return a.Times > 0 && struck >= a.Times
}

// Endless reports whether the arming is never spent.
func (a Arming) Endless() bool { return a.Times == 0 && a.For == 0 }

// SendsWait reports whether a stream on a dialect gets the fault's wait. A wait that goes in a
// header is lost to an error inside a stream.
func (a Arming) SendsWait(d wire.Dialect) bool {
	inHeader := a.Fault.header != nil && d.Traits().WaitInHeader
	return a.Fault.Wait > 0 && (!inHeader || !a.Fault.Placeable || a.At == fakes.AtHeaders)
}

// Waiting returns the arming with another wait, or an error if the wait would not be sent on one
// of the dialects that the arming may meet.
func (a Arming) Waiting(wait time.Duration, dialects []wire.Dialect) (Arming, error) {
	if a.Fault.Wait == 0 && a.Fault.Status == 0 {
		return a, fmt.Errorf("%s has no wait to set", a.Fault.Name)
	}
	a.Fault = a.Fault.Waiting(wait)
	for _, d := range dialects {
		if wait > 0 && a.Fault.On(d) && !a.SendsWait(d) {
			return a, fmt.Errorf("the wait would not be sent on %s, where it is a header and %s comes after the headers; "+
				"only gemini sends one inside a stream", d, a)
		}
	}
	return a, nil
}

// String returns the shortest form that ParseArming reads.
func (a Arming) String() string {
	spec := a.Fault.Name
	if a.Fault.Takes(a.At) && a.At != a.Fault.Default {
		spec += "@" + a.At.String()
	}
	switch {
	case a.For > 0:
		return spec + ":" + a.For.String()
	case a.Times == 0:
		return spec + ":always"
	case a.Times == a.Fault.usualTimes() || a.Fault.Name == refusedName:
		return spec
	}
	return spec + ":" + strconv.Itoa(a.Times)
}

func (f Fault) usualTimes() int {
	if f.Repeats {
		return 2
	}
	return 1
}

// ParseArming reads NAME[@POSITION][:once|:N|:always|:DURATION], as in reset@text:2 or overloaded:3s.
// The default is once, or twice for a fault that Repeats, at the fault's usual position.
// The only count for refused_connection is always.
func ParseArming(spec string) (Arming, error) {
	head, times, counted := strings.Cut(strings.Replace(strings.TrimSpace(spec), "@frame:", "@frame", 1), ":")
	name, position, positioned := strings.Cut(head, "@")
	if name == SqueezeName {
		return Arming{}, fmt.Errorf("%s holds for a whole run, so it takes no position or count", SqueezeName)
	}
	fault, err := Lookup(name)
	if err != nil {
		return Arming{}, err
	}
	arming := Arming{Fault: fault, At: fault.Default, Times: fault.usualTimes()}
	if positioned {
		if arming.At, err = fakes.ParsePosition(position); err != nil {
			return Arming{}, fmt.Errorf("fault %q: %w", spec, err)
		}
		if !fault.Takes(arming.At) && len(fault.Also) > 0 {
			return Arming{}, fmt.Errorf("fault %q: %s takes only the positions %v", spec, name, fault.Also)
		}
		if !fault.Takes(arming.At) {
			return Arming{}, fmt.Errorf("fault %q: %s takes no position", spec, name)
		}
	}
	switch {
	case !counted:
	case times == "once":
		arming.Times = 1
	case times == "always":
		arming.Times = 0
	case strings.HasSuffix(times, "s") || strings.HasSuffix(times, "m"):
		arming.Times = 0
		if arming.For, err = time.ParseDuration(times); err != nil || arming.For <= 0 {
			return Arming{}, fmt.Errorf("fault %q: an outage lasts for a time such as 3s or 500ms, not %q", spec, times)
		}
	default:
		if arming.Times, err = strconv.Atoi(times); err != nil || arming.Times < 1 {
			return Arming{}, fmt.Errorf("fault %q: the count must be once, always or a number from 1, not %q; a time is written as 3s",
				spec, times)
		}
	}
	if name == refusedName && counted && arming.Times > 0 {
		return Arming{}, fmt.Errorf("fault %q: a closed port sees no requests to count, so %s takes no count but always; to break that many connections, use reset:%s",
			spec, name, times)
	}
	return arming, nil
}

// Armed is all that a run was told to inject.
type Armed struct {
	Faults   []Arming
	Squeeze  Squeeze
	Warnings []string
}

// Arm reads the --fault and --window flags, or else their variables. Each flag or variable may
// list several faults with commas. A windowFlag of zero was not given; any other arms the squeeze.
// On an error nothing is armed.
func Arm(faultFlags []string, windowFlag int, getenv func(string) string) (Armed, error) {
	if windowFlag < 0 {
		return Armed{}, fmt.Errorf("--window must be a positive number of tokens, not %d", windowFlag)
	}
	specs, source := strings.Join(faultFlags, ","), "--fault"
	if len(faultFlags) == 0 {
		specs, source = getenv(faultVariable), faultVariable
	}
	armed, squeezed := Armed{Squeeze: Squeeze{windowFlag}}, false
	for spec := range strings.SplitSeq(specs, ",") {
		switch spec = strings.TrimSpace(spec); spec {
		case "":
		case SqueezeName:
			squeezed = true
		default:
			arming, err := ParseArming(spec)
			if err != nil {
				return Armed{}, fmt.Errorf("%s: %w", source, err)
			}
			armed.Faults = append(armed.Faults, arming)
		}
	}
	if squeezed && windowFlag == 0 {
		text := cmp.Or(strings.TrimSpace(getenv(windowVariable)), strconv.Itoa(DefaultSqueeze))
		window, err := strconv.Atoi(text)
		if err != nil || window <= 0 {
			window = DefaultSqueeze
			armed.Warnings = append(armed.Warnings, fmt.Sprintf("%s=%q is not a positive whole number; using the default, 250,000", windowVariable, text))
		}
		armed.Squeeze.Window = window
	}
	return armed, nil
}
