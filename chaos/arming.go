package chaos

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/fakes"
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
}

// String returns the shortest form that ParseArming reads.
func (a Arming) String() string {
	spec := a.Fault.Name
	if a.Fault.Takes(a.At) && a.At != a.Fault.Default {
		spec += "@" + a.At.String()
	}
	switch {
	case a.Times == 0:
		return spec + ":always"
	case a.Times == 1 || a.Fault.Name == refusedName:
		return spec
	}
	return spec + ":" + strconv.Itoa(a.Times)
}

// ParseArming reads NAME[@POSITION][:once|:N|:always], as in reset@text:2 or stall@frame:3:always.
// The default is once, at the fault's usual position. The only count for refused_connection is always.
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
	arming := Arming{Fault: fault, At: fault.Default, Times: 1}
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
	case !counted || times == "once":
	case times == "always":
		arming.Times = 0
	default:
		if arming.Times, err = strconv.Atoi(times); err != nil || arming.Times < 1 {
			return Arming{}, fmt.Errorf("fault %q: the count must be once, always or a number from 1, not %q", spec, times)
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
