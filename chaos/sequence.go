package chaos

import (
	"sync/atomic"

	"github.com/turndrill/turndrill/fakes"
)

// Sequence returns one fault for many responses. Each gets the first arming that has times left
// and lands on it. An arming that cannot land, for want of its dialect or position, is not spent.
func Sequence(armings ...Arming) fakes.Fault {
	return &sequence{armings, make([]atomic.Int64, len(armings))}
}

type sequence struct {
	armings []Arming
	spent   []atomic.Int64
}

// Inject implements fakes.Fault.
func (s *sequence) Inject(d *fakes.Delivery) {
	for i, arming := range s.armings {
		if !s.take(i) {
			continue
		}
		arming.Fault.At(arming.At).Inject(d)
		if d.Landed() {
			return
		}
		s.spent[i].Add(-1)
	}
}

func (s *sequence) take(i int) bool {
	for {
		spent, times := s.spent[i].Load(), int64(s.armings[i].Times)
		if times > 0 && spent >= times {
			return false
		}
		if s.spent[i].CompareAndSwap(spent, spent+1) {
			return true
		}
	}
}
