package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/turndrill/turndrill/reports"
)

// soak runs the whole suite again and again, each time in another order. Rounds of one run alternate with rounds of two
// at once, which keep the cores busy. A case that applies and does not pass is an error. So is one whose verdict is not that
// of the first run, and anything left behind.
func soak(ctx context.Context, args []string) error {
	flags := pflag.NewFlagSet("soak", pflag.ContinueOnError)
	runs := flags.Int("runs", 200, "how often to run the suite")
	firstSeed := flags.Int("first-seed", 1, "count the seeds up from `N`, so that a soak can be split")
	if err := flags.Parse(args); err != nil {
		return err
	}
	return inWorkshop(ctx, func(w workshop) error {
		temp := filepath.Join(w.dir, "temp")
		if err := os.Mkdir(temp, 0o700); err != nil {
			return err
		}
		troubles := 0
		var first *reports.Report
		for done, together := 0, 1; done < *runs; done, together = done+together, 3-together {
			together = min(together, *runs-done)
			started := time.Now()
			round, err := w.certifyTogether(ctx, temp, *firstSeed+done, together)
			if err != nil {
				return err
			}
			first = cmp.Or(first, round[0])
			found := w.leftovers(temp)
			for _, report := range round {
				found = append(found, changedVerdicts(first, report)...)
			}
			troubles += len(found)
			fmt.Printf("run %3d, %d at once, %5.1f s, %d troubles %s\n",
				done+together, together, time.Since(started).Seconds(), len(found), strings.Join(found, "\n"))
		}
		if troubles > 0 {
			return fmt.Errorf("%d changed verdicts or leftovers in %d runs", troubles, *runs)
		}
		fmt.Printf("No changed verdict and nothing left behind in %d runs.\n", *runs)
		return nil
	})
}

// certifyTogether returns the reports of so many runs, whose seeds count up from the first.
func (w workshop) certifyTogether(ctx context.Context, temp string, firstSeed, runs int) ([]*reports.Report, error) {
	round := make([]*reports.Report, runs)
	var group errgroup.Group
	for i := range runs {
		group.Go(func() (err error) {
			_, round[i], err = w.report(ctx, []string{"TMPDIR=" + temp}, "certify", "--seed", strconv.Itoa(firstSeed+i))
			return err
		})
	}
	return round, group.Wait()
}

func changedVerdicts(first, report *reports.Report) (changed []string) {
	unseen := map[string]reports.Verdict{}
	for _, c := range first.Cases {
		unseen[c.ID] = c.Verdict
	}
	for _, c := range report.Cases {
		if c.Verdict != unseen[c.ID] || c.Verdict != reports.Pass && !c.Exempt {
			var text strings.Builder
			c.WriteText(&text, false)
			changed = append(changed, text.String())
		}
		delete(unseen, c.ID)
	}
	for id := range unseen {
		changed = append(changed, id+" did not run")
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
