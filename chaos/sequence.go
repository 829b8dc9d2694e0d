package chaos

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

// Sequence returns one fault for many responses. Each gets the first arming that is due and lands
// on it. An arming that cannot land, for want of its dialect or position, is not spent.
func Sequence(armings ...Arming) fakes.Fault { return NewIncident(armings...) }

// Incident is a sequence of faults that can say how far it has got. Several servers may share one.
type Incident struct {
	armings []Arming
	// Aimed, if set, says whether the arming at an index may strike a response.
	Aimed func(index int, d *fakes.Delivery) bool

	mu   sync.Mutex
	uses []use
}

// use counts the responses that an arming has struck, or is about to.
type use struct {
	count int
	first time.Time
	// misfit says why it could not land on the latest response that it was due for.
	misfit string
}

// NewIncident is Sequence with its own type.
func NewIncident(armings ...Arming) *Incident {
	return &Incident{armings: armings, uses: make([]use, len(armings))}
}

// Inject implements fakes.Fault.
func (s *Incident) Inject(d *fakes.Delivery) {
	for i, arming := range s.armings {
		if s.Aimed != nil && !s.Aimed(i, d) || !s.take(i) {
			continue
		}
		arming.Fault.At(arming.At).Inject(d)
		if d.Landed() {
			return
		}
		s.mu.Lock()
		s.uses[i].count--
		s.uses[i].misfit = arming.misfit(d.Request(), d.Carried())
		s.mu.Unlock()
	}
}

func (a Arming) misfit(req *wire.Request, reply wire.Reply) string {
	switch need := a.Fault.Unmet(req, reply); {
	case !a.Fault.On(req.Dialect):
		return fmt.Sprintf(": it occurs only on %v, and the client spoke %s", a.Fault.Dialects, req.Dialect)
	case a.Fault.StreamOnly && !req.Stream:
		return ": it needs a stream, and the client asked for none"
	case need != nil:
		return ": it needs " + need.What
	}
	path, _, _ := strings.Cut(req.URL, "?")
	return fmt.Sprintf(": it has no place in the reply that was sent on the route %.200q", path)
}

// Struck reports whether any of the faults has.
func (s *Incident) Struck() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.uses, func(u use) bool { return u.count > 0 })
}

func (s *Incident) take(i int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	spent := func(i int) bool { return s.armings[i].Spent(s.uses[i].count, s.uses[i].first) }
	if spent(i) || s.armings[i].Then && i > 0 && !spent(i-1) {
		return false
	}
	if s.uses[i].count++; s.uses[i].count == 1 {
		s.uses[i].first = time.Now()
	}
	return true
}

// Before returns a responder that gives the incident each response first, and then the response's own fault.
func (s *Incident) Before(respond fakes.Responder) fakes.Responder {
	return func(req *wire.Request) fakes.Response {
		response := respond(req)
		response.Fault = firstToLand{s, response.Fault}
		return response
	}
}

type firstToLand struct{ first, second fakes.Fault }

// Inject implements fakes.Fault.
func (f firstToLand) Inject(d *fakes.Delivery) {
	if f.first.Inject(d); f.second != nil && !d.Landed() {
		f.second.Inject(d)
	}
}

// Problems names each arming that has not struck yet, or not as often as its count says.
func (s *Incident) Problems() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var problems []string
	for i, arming := range s.armings {
		if struck := s.uses[i].count; struck == 0 {
			problems = append(problems, fmt.Sprintf("%s was armed and never struck%s", arming, s.uses[i].misfit))
		} else if struck < arming.Times {
			problems = append(problems, fmt.Sprintf("%s struck only %d of its %d times", arming, struck, arming.Times))
		}
	}
	return problems
}

// Unrepeated names each fault that Repeats and has struck just once, in all of the incidents together.
func Unrepeated(incidents ...*Incident) []string {
	strikes := map[string]int{}
	for _, s := range incidents {
		s.mu.Lock()
		for i, arming := range s.armings {
			if arming.Fault.Repeats {
				strikes[arming.Fault.Name] += s.uses[i].count
			}
		}
		s.mu.Unlock()
	}
	var problems []string
	for name, count := range strikes {
		if count == 1 {
			problems = append(problems, fmt.Sprintf("%s struck only once. It needs %s", name, SecondStrike))
		}
	}
	slices.Sort(problems)
	return problems
}
