package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/pflag"
)

const (
	megabyte   = 1 << 20
	memoryGoal = 128 * megabyte
)

// schedule is how long each server is loaded with each request.
type schedule struct{ rounds, seconds int }

func benchServe(ctx context.Context, args []string) error {
	var plan schedule
	flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	flags.IntVar(&plan.rounds, "rounds", 5, "measure `N` rounds for each server and request, after one to warm up")
	flags.IntVar(&plan.seconds, "seconds", 2, "make each round `N` seconds long")
	binary := flags.String("turndrill", "", "measure the binary at `PATH`, instead of building one")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if plan.rounds < 1 || plan.seconds < 1 || flags.NArg() > 0 {
		return errors.New("serve takes only flags, and --rounds and --seconds must be at least 1")
	}
	dir, err := os.MkdirTemp("", "turndrill-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	theirs, err := startAimock(ctx, dir)
	if err != nil {
		return err
	}
	defer theirs.stop()
	if *binary == "" {
		if *binary, err = buildTurndrill(ctx, dir); err != nil {
			return err
		}
	}
	ours, err := startTurndrill(ctx, dir, *binary)
	if err != nil {
		return err
	}
	defer ours.stop()
	if err := checkStrictness(ctx, ours.url); err != nil {
		return err
	}
	return compareServers(ctx, dir, plan, ours, theirs)
}

func compareServers(ctx context.Context, dir string, plan schedule, ours, theirs *server) error {
	fmt.Printf("Chat, %d characters in %d chunks, %d connections; medians of %d rounds of %v; %s/%s, %d CPUs\n\n",
		replyChars, replyChunks, connections, plan.rounds, time.Duration(plan.seconds)*time.Second, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "request\tturndrill req/s\taimock req/s\tratio\tby round\tgoal")
	for _, w := range workloads() {
		rates, err := measure(ctx, dir, plan, w, ours, theirs)
		if err != nil {
			return err
		}
		var ratios []float64
		for i, rate := range rates[ours] {
			ratios = append(ratios, rate/rates[theirs][i])
		}
		our, their := median(rates[ours]), median(rates[theirs])
		fmt.Fprintf(table, "%s\t%.0f\t%.0f\t%.2f\t%.1f to %.1f\t%.1f, %s\n",
			w.name, our, their, our/their, slices.Min(ratios), slices.Max(ratios), w.goal, verdict(our/their >= w.goal))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	ours.stop()
	if peak, known := peakMemory(ours.cmd.ProcessState); known {
		fmt.Printf("\nturndrill's peak resident memory: %d MB; goal under %d MB, %s\n", peak/megabyte, memoryGoal/megabyte, verdict(peak < memoryGoal))
	}
	return nil
}

// measure returns each server's requests per second by round. The servers take turns to go
// first, so that other load on the machine falls on both alike.
func measure(ctx context.Context, dir string, plan schedule, w workload, servers ...*server) (map[*server][]float64, error) {
	rates := map[*server][]float64{}
	for round := range plan.rounds + 1 {
		for _, s := range servers {
			rate, err := measureRound(ctx, dir, plan.seconds, w, s.url)
			if err != nil {
				return nil, fmt.Errorf("%s, %s: %w", s.name, w.name, err)
			}
			if round > 0 {
				rates[s] = append(rates[s], rate)
			}
		}
		slices.Reverse(servers)
	}
	return rates, nil
}

func measureRound(ctx context.Context, dir string, seconds int, w workload, url string) (float64, error) {
	size, err := checkReply(ctx, url, w)
	if err != nil {
		return 0, err
	}
	summary, err := runWrk(ctx, dir, url+chatPath, w.body, seconds)
	if err != nil {
		return 0, err
	}
	// wrk leaves the requests in flight behind. This one queues after them, so that they are not
	// still taking the processor in the other server's round.
	if _, err := checkReply(ctx, url, w); err != nil {
		return 0, err
	}
	return summary.rate(size)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
