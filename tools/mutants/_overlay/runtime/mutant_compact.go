package runtime

import (
	"math"
	"slices"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

const clearedResult = "[old result cleared]"

func (r *run) commitIfSmaller(o outline, rebuilt []provider.Message) (bool, error) {
	if contentSize(rebuilt) >= contentSize(o.view) {
		return false, nil
	}
	return true, r.commit(record{Rebuilt: rebuilt})
}

// latestStep is never dropped: with no summary, nothing else says how far the work has come.
func latestStep(o outline, space room) []provider.Message {
	if o.step == nil {
		return nil
	}
	least := sizeOf(o.step[0]) + (partOverhead+leastStepRoom)*len(o.step[1].Parts)
	return fitStep(o.step, max(space.step, least))
}

// trimOldSteps keeps the instruction and as many of its latest steps as fill half the trigger.
func (r *run) trimOldSteps(o outline, space room) []provider.Message {
	kept := latestStep(o, space)
	limit := min(space.step, capacity(r.trigger())/2-o.required)
	for end := len(o.view) - len(o.step); kept != nil && end >= 2 && o.view[end-1].Role == protocol.RoleTool; end -= 2 {
		step := fitStep(o.view[end-2:end], math.MaxInt32)
		if sizeOf(kept...)+sizeOf(step...) > limit {
			break
		}
		kept = slices.Concat(step, kept)
	}
	return slices.Concat([]provider.Message{o.prompt}, kept)
}

// clearOldResults keeps every message, and empties the results of all steps but the latest. It
// trims once that no longer frees enough.
func (r *run) clearOldResults(o outline, space room) []provider.Message {
	older := editParts(o.view[:len(o.view)-len(o.step)], func(_ provider.Message, p *provider.Part) bool {
		if p.Kind == provider.Result && len(p.Text) > len(clearedResult) {
			p.Text = clearedResult
		}
		return !tiedToOldHistory(*p)
	})
	cleared := slices.Concat(older, latestStep(o, space))
	if contentSize(cleared) >= contentSize(o.view) || sizeOf(older...) > capacity(r.trigger())/2 {
		return r.trimOldSteps(o, space)
	}
	return cleared
}
