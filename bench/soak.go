package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/reports"
)

// soak runs the whole suite again and again, each time in another order, and every other time
// with all cores kept busy. A case that applies and does not pass is an error, and so is anything left behind.
func soak(ctx context.Context, args []string) error {
	flags := pflag.NewFlagSet("soak", pflag.ContinueOnError)
	runs := flags.Int("runs", 200, "how often to run the suite")
	if err := flags.Parse(args); err != nil {
		return err
	}
	return inWorkshop(ctx, func(w workshop) error {
		temp := filepath.Join(w.dir, "temp")
		if err := os.Mkdir(temp, 0o700); err != nil {
			return err
		}
		troubles := 0
		for run := 1; run <= *runs; run++ {
			busy := run%2 == 0
			stop := keepBusy(ctx, busy)
			took, report, err := w.report(ctx, []string{"TMPDIR=" + temp}, "certify", "--seed", strconv.Itoa(run))
			stop()
			if err != nil {
				return err
			}
			found := append(changedVerdicts(report), w.leftovers(temp)...)
			troubles += len(found)
			fmt.Printf("run %3d, busy %-5t %5.1f s, %d cases, %d troubles %s\n", run, busy, took.took.Seconds(), len(report.Cases), len(found), strings.Join(found, "\n"))
		}
		if troubles > 0 {
			return fmt.Errorf("%d changed verdicts or leftovers in %d runs", troubles, *runs)
		}
		fmt.Printf("No changed verdict and nothing left behind in %d runs.\n", *runs)
		return nil
	})
}

func keepBusy(ctx context.Context, busy bool) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	for range runtime.NumCPU() {
		go func() {
			for busy && ctx.Err() == nil {
				for range 1_000_000 {
					continue
				}
			}
		}()
	}
	return stop
}

func changedVerdicts(report *reports.Report) (changed []string) {
	for _, c := range report.Cases {
		if c.Verdict != reports.Pass && !c.Exempt {
			var text strings.Builder
			c.WriteText(&text, false)
			changed = append(changed, text.String())
		}
	}
	return changed
}

// leftovers finds temporary files, and on Linux processes, that outlived a run. A port cannot
// outlive its process.
func (w workshop) leftovers(temp string) []string {
	left, _ := filepath.Glob(filepath.Join(temp, "*"))
	programs, _ := filepath.Glob("/proc/[0-9]*/exe")
	for _, link := range programs {
		if target, _ := os.Readlink(link); target == w.binary {
			left = append(left, link)
		}
	}
	return left
}
