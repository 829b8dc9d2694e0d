// Package chaos is the catalogue of faults that the fakes can inject, and the context squeeze.
package chaos

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Fault is an entry of the catalogue.
type Fault struct {
	Name, Summary string
	// Class is how a runtime should class it. It is empty for a harmless variation.
	Class protocol.ErrorClass
	// Dialects are those on which it can happen. Empty means all.
	Dialects []wire.Dialect
	// Cloud is set on a fault that only a cloud's hosting of the dialect has.
	Cloud wire.Cloud
	// StreamOnly means that it leaves a response that is not a stream alone.
	StreamOnly bool
	// Needs is nil for a fault that changes any response which has its position.
	Needs *Need
	// Repeats means that it shows only by coming again, so that it strikes twice unless it is given a count.
	Repeats bool
	// Default is its usual position.
	Default fakes.Position
	// Placeable means that it can go at any position. A fault ignores a position that it does not take.
	Placeable bool
	// Also lists the positions besides Default that a fault which is not Placeable can take.
	Also []fakes.Position
	// Wait is the wait that it asks for, or its pause. It is zero for a fault that has neither.
	Wait time.Duration
	// Limit is the most input tokens that an overflow error says are allowed: see Above.
	Limit int
	fakes.Traits
	// Status is set on a fault with a chosen status, such as http_503. Those are not in the catalogue.
	Status int

	// header spells the wait, on the dialects that have a header for it.
	header waitForm
	inject func(*fakes.Delivery, placed)
}

func only(dialects ...wire.Dialect) []wire.Dialect { return dialects }

var catalogue = sync.OnceValue(func() []Fault {
	faults := slices.Concat(
		serverErrors(), rateLimits(), accountErrors(), requestErrors(), overflows(), misleadingErrors(), errorForms(),
		transportFaults(), replyChangers(), variations(), serviceQuirks(), vendorQuirks(), bedrockFaults(), cloudFaults(),
		gatewayErrors(), vendorOverflows(),
	)
	for i, fault := range faults {
		if slices.Equal(fault.Dialects, wire.Dialects()) {
			faults[i].Dialects = nil
		}
	}
	return faults
})

// Catalogue lists every fault.
func Catalogue() []Fault { return slices.Clone(catalogue()) }

// Lookup finds a fault by name. The error for an unknown name gives the nearest.
func Lookup(name string) (Fault, error) {
	for _, fault := range catalogue() {
		if fault.Name == name {
			return fault, nil
		}
	}
	if strings.HasPrefix(name, statusPrefix) {
		return lookupStatus(name)
	}
	return Fault{}, nearest.Unknown("fault", name, append(names(), SqueezeName))
}

func names() []string {
	var all []string
	for _, fault := range catalogue() {
		all = append(all, fault.Name)
	}
	return all
}

// On reports whether the fault can happen on a dialect.
func (f Fault) On(d wire.Dialect) bool { return len(f.Dialects) == 0 || slices.Contains(f.Dialects, d) }

// Reaches reports whether the fault can happen to a request. Through Bedrock's InvokeModel a reply
// has Anthropic's shapes, but only the framing and errors that Bedrock has.
func (f Fault) Reaches(req *wire.Request) bool {
	isShape := f.Class == "" && !f.StreamOnly
	return f.On(req.Dialect) && (req.Cloud != wire.AWS || f.On(wire.Bedrock) || isShape)
}

// Waiting returns the fault with another wait. Forms that count whole seconds round it up.
func (f Fault) Waiting(wait time.Duration) Fault {
	f.Wait = wait
	return f
}

// Above returns the fault for use on requests of more than so many tokens. An overflow error then
// names that limit. Without one it names three quarters of the request.
func (f Fault) Above(tokens int) Fault {
	f.Limit = tokens
	return f
}

// Takes reports whether the fault can be placed at a position.
func (f Fault) Takes(position fakes.Position) bool {
	return f.Placeable || position == f.Default || slices.Contains(f.Also, position)
}

// At returns the fault placed for a response. It does not land on a dialect that it is not On.
func (f Fault) At(position fakes.Position) fakes.Fault {
	if !f.Takes(position) {
		position = f.Default
	}
	return placed{f, position}
}

type placed struct {
	Fault
	position fakes.Position
}

// Inject implements fakes.Fault.
func (p placed) Inject(d *fakes.Delivery) {
	req := d.Request()
	if p.inject != nil && p.Reaches(req) && (req.Stream || !p.StreamOnly) && p.Unmet(req, d.Carried()) == nil {
		p.inject(d, p)
	}
}

func (p placed) landing(detail string) fakes.Landing {
	return fakes.Landing{Name: p.Name, Detail: detail, Class: string(p.Class), Traits: p.Traits}
}
