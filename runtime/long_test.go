package runtime

import (
	"context"
	"fmt"
	"runtime/metrics"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

const longSteps = 2000

// runLong runs the task under the squeeze, with a history file and a 4 KB result for each step.
func runLong(tb testing.TB, r *rig, onStep func()) {
	r.config.MaxSteps, r.config.Context.MaxContinuations, r.config.StateDir = longSteps+1, longSteps, tb.TempDir()
	r.tool = func(_ context.Context, call protocol.ToolCall) (protocol.ToolResult, error) {
		onStep()
		return protocol.ToolResult{Content: call.CallID + strings.Repeat("word ", 800)}, nil
	}
	r.prompt("the task", protocol.Completed)
	state := r.State()
	equal(tb, "messages", len(state.History), 2*longSteps+2)
	// 2,000 steps of 1,000 tokens reach a 45,000 trigger some 45 times.
	if state.MidturnBreaks < 40 || state.MidturnBreaks > 55 {
		tb.Fatalf("%d breaks", state.MidturnBreaks)
	}
}

func TestALongTaskFinishes(t *testing.T) {
	step := 0
	r := newRig(t, "a").script("a", func(_ context.Context, req provider.Request, _ func(provider.Event)) (provider.Reply, error) {
		part := call(step)
		if step++; step > longSteps {
			part = text("done")
		}
		return provider.Reply{Parts: []provider.Part{part}, InputTokens: requestSize(req) / 4}, nil
	})
	runLong(t, r, func() {})
}

// BenchmarkLongTask goes over HTTP. Its times and memory include the fake, which shares the process.
func BenchmarkLongTask(b *testing.B) {
	for _, dialect := range protocol.Dialects() {
		b.Run(string(dialect), func(b *testing.B) {
			const sample = longSteps / 4
			var early, late time.Duration
			var peak uint64
			for b.Loop() {
				var step atomic.Int64
				r, _ := onFakes(b, fakes.Config{Window: 250_000, JournalBytes: 1 << 20, Respond: func(req *wire.Request) fakes.Response {
					if len(req.Tools) == 0 || step.Add(1) > longSteps {
						return serves(wireText("done so far"))
					}
					return serves(wireCall("", fmt.Sprintf(`{"n":%d}`, step.Load())))
				}}, dialect)
				var times []time.Time
				runLong(b, r, func() { times, peak = append(times, time.Now()), max(peak, memoryHeld()) })
				early += times[sample].Sub(times[0])
				late += times[longSteps-1].Sub(times[longSteps-1-sample])
				r.Close()
				r.log = transcript{} // the rig's cleanup would keep it until the benchmark ends
			}
			b.ReportMetric(early.Seconds()*1000/float64(sample*b.N), "early-ms/step")
			b.ReportMetric(late.Seconds()*1000/float64(sample*b.N), "late-ms/step")
			b.ReportMetric(float64(peak)/1e6, "peak-MB")
		})
	}
}

// memoryHeld is all that Go has from the system and has not given back.
func memoryHeld() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
