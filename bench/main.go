// Bench measures turndrill against its speed goals. Run it from the root of the repository.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/pflag"
)

// benchmark is a subcommand. Its run gets the arguments after its name.
type benchmark struct {
	name, summary string
	run           func(ctx context.Context, args []string) error
}

var benchmarks = []benchmark{
	{"serve", "Requests per second and memory of turndrill serve, beside aimock", benchServe},
	{"suite", "Time and memory of certify and drill, and how they scale", benchSuite},
	{"explore", "Runs per second and memory of explore, and the whole sweep", benchExplore},
	{"release", "Cases and runs per second, beside a build of the last release", benchRelease},
	{"discovery", "How many mutants explore finds in 300 runs", benchDiscovery},
	{"soak", "The whole suite 200 times, most of them two at once", soak},
}

func main() {
	chosen := slices.IndexFunc(benchmarks, func(b benchmark) bool { return len(os.Args) > 1 && b.name == os.Args[1] })
	if chosen < 0 {
		fmt.Fprint(os.Stderr, "Usage: go run ./bench NAME [flags]\n\n")
		for _, b := range benchmarks {
			fmt.Fprintf(os.Stderr, "  %-10s %s\n", b.name, b.summary)
		}
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := benchmarks[chosen].run(ctx, os.Args[2:])
	stop()
	if err != nil && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// verdict is how a figure stands against its goal. A miss is reported, and is not an error.
func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}
