package explore

import (
	"slices"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// faultClasses gives the odds of each class, so that one with many wordings does not crowd out
// the rest. The empty class is the harmless variations.
var faultClasses = []struct {
	class  protocol.ErrorClass
	weight int
}{
	{protocol.ClassBrokenStream, 24}, {protocol.ClassServer, 16}, {protocol.ClassOverloaded, 8}, {"", 18},
	{protocol.ClassRateLimit, 7}, {protocol.ClassConnection, 4}, {protocol.ClassAuth, 4}, {protocol.ClassQuota, 4},
	{protocol.ClassInvalidRequest, 5}, {protocol.ClassOverflow, 5}, {protocol.ClassUnknown, 3}, {protocol.ClassStall, 3},
	{protocol.ClassLimit, 5}, {protocol.ClassEmpty, 3}, {protocol.ClassRefusal, 2},
}

// appliesTo reports whether a fault can land on a subject, on a dialect.
func appliesTo(f chaos.Fault, declared protocol.Declaration, dialect protocol.Dialect) bool {
	return f.On(wire.Dialect(dialect)) && (!f.StreamOnly || declared.Has(protocol.CanStream)) &&
		(f.Cloud == "" || declared.Has(protocol.CanUseClouds)) &&
		(f.Class != protocol.ClassStall || declared.Has(protocol.CanLimitIdle))
}

func (g *generator) chooseKind(dialect protocol.Dialect) chaos.Fault {
	var classes []protocol.ErrorClass
	for _, odds := range faultClasses {
		classes = append(classes, slices.Repeat([]protocol.ErrorClass{odds.class}, odds.weight)...)
	}
	for {
		class := pick(g, classes...)
		kinds := slices.DeleteFunc(chaos.Catalogue(), func(f chaos.Fault) bool {
			return f.Class != class || !appliesTo(f, g.declared, dialect)
		})
		if len(kinds) > 0 {
			return pick(g, kinds...)
		}
	}
}

func (g *generator) chooseFault(r round) fault {
	var f fault
	dialect := g.dialect
	// A fault on a fallback can only land once something is wrong with the primary.
	if fallbacks := g.setup.Fallbacks; len(r.faults) > 0 && len(fallbacks) > 0 &&
		!fallbacks[0].SameBackend && g.chance(50) {
		f.Provider, dialect = rig.ProviderNames()[1], fallbacks[0].Dialect
	}
	f.Fault = g.chooseKind(dialect)
	f.At, f.Times, f.waitMS = f.Fault.Default, pick(g, 1, 1, 2, 0, 0), shortWait(f.Fault)
	if g.chance(65) && f.Provider == "" {
		f.Step, f.Onward = 1+g.IntN(r.ask.Steps+1), g.chance(40)
	}
	if f.Fault.Repeats {
		f.Times, f.Onward = 0, f.Step > 0
	}
	if f.Fault.Placeable && (f.Fault.Class == protocol.ClassBrokenStream || g.chance(35)) {
		f.At = pick(g, fakes.AtHeaders, fakes.AtPreamble, fakes.AtText, fakes.AtText, fakes.AtEnd,
			fakes.AtFrame(g.IntN(12)))
		if r.ask.Steps > 0 && f.Step <= r.ask.Steps && g.chance(45) {
			f.At = pick(g, fakes.AtArguments, fakes.AtCall)
		}
		if f.Provider == "" && g.showsReasoning(r) && g.chance(30) {
			f.At = pick(g, fakes.AtReasoning, fakes.AtReasoned)
		}
	}
	switch class := f.Fault.Class; {
	case g.theme == crowded && g.declared.Policy.Summarizes && class != "" && class != protocol.ClassConnection &&
		g.chance(35):
		f.Summary, f.Step, f.Onward, f.At = true, 0, false, f.Fault.Default
		f.Later = r.ask.Steps >= stepsToCompactTwice && g.chance(40)
	case class == protocol.ClassOverflow && g.theme != plain:
		f.Above, f.Times = 1_500, 0
	}
	// These cost real time at each firing, or let a sound subject ask the model again without end.
	slow := f.Fault.Class == protocol.ClassStall || f.Fault.Wait > 0
	if slow || f.Fault.Class == protocol.ClassLimit ||
		(f.Fault.Class == protocol.ClassBrokenStream && f.At != fakes.AtHeaders && f.At != fakes.AtText && f.Times == 0) {
		f.Times = 1
		if !slow && g.chance(50) {
			f.Times = 3
		}
	}
	return f
}

// shortWait keeps a fault's wait as short as still tells it from the configured backoff.
func shortWait(f chaos.Fault) int {
	switch {
	case f.Wait == 0:
		return 0
	case f.Class == "":
		return 3
	default:
		return 300
	}
}
