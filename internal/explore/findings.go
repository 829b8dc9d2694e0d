package explore

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
)

// replays is how often a shrunk schedule is run again, to tell a steady bug from a rare one.
const replays = 5

// group is the runs that went wrong for one cause. It keeps only the simplest of them.
type group struct {
	cause string
	met   int

	run      int
	schedule schedule
	result   reports.Case
}

func (g *group) add(run int, s schedule, result reports.Case) {
	g.met++
	order := func(run int, s schedule) []int { return []int{s.faultCount(), len(s.drill()), run} }
	if g.met == 1 || slices.Compare(order(run, s), order(g.run, g.schedule)) < 0 {
		g.run, g.schedule, g.result = run, s, result
	}
}

var particulars = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[0-9a-f]*[0-9][0-9a-f]*`)

// causesOf names what went wrong in a run: the kinds of its causes, or a name for an error or a crash.
// It is empty for a run that went well, or that only failed to land a fault.
func causesOf(result trial.Result) []string {
	var causes []string
	for _, f := range result.Findings {
		if f.FollowsFrom == "" && !slices.Contains(causes, f.Kind.ID) {
			causes = append(causes, f.Kind.ID)
		}
	}
	switch {
	case len(causes) > 0:
		return causes
	case result.Case.Verdict == reports.Error:
		return []string{clip.Text(particulars.ReplaceAllString(result.Case.Message, ""), 60)}
	case result.Crash != 0:
		return []string{"lost beside other runs"}
	default:
		return nil
	}
}

// examine shrinks and replays each group. Once ctx has ended, groups are reported as they were found.
func (e *explorer) examine(ctx context.Context) Outcome {
	outcome := Outcome{Drills: map[string]string{}}
	running := e.quietGroup()
	for _, g := range e.groups {
		running.Go(func() error {
			found, text := e.examineGroup(ctx, g)
			e.mu.Lock()
			defer e.mu.Unlock()
			outcome.Cases, outcome.Drills[found.ID] = append(outcome.Cases, found), text
			e.Progress(fmt.Sprintf("%d of %d findings shrunk", len(outcome.Cases), len(e.groups)))
			return nil
		})
	}
	_ = running.Wait() // no group returns an error
	return outcome
}

func (e *explorer) examineGroup(ctx context.Context, g *group) (found reports.Case, text string) {
	hash := fmt.Sprintf("%.3x", sha256.Sum256([]byte(g.cause)))
	found, tries := g.result, 0
	breaks := func(s schedule) bool {
		if ctx.Err() != nil {
			return false
		}
		tries++
		result := e.play(ctx, s, fmt.Sprintf("%s-%d", hash, tries))
		same := ctx.Err() == nil && slices.Contains(causesOf(result), g.cause)
		if same {
			found = result.Case
		}
		return same
	}
	smallest := shrink(g.schedule, breaks)
	repeats := &reports.Repeats{}
	for ; repeats.Runs < replays; repeats.Runs++ {
		if breaks(smallest) {
			repeats.Failed++
		} else if ctx.Err() != nil {
			break // A replay that was cut short shows nothing.
		}
	}
	found.ID, found.Profile, found.Custom = fmt.Sprintf("explore/%s-%s", found.Verdict, hash), "explore", true
	if at := slices.IndexFunc(found.Findings, func(f reports.Finding) bool { return f.Kind == g.cause }); at >= 0 {
		found.ID, found.Requirements = "explore/"+g.cause, []string{found.Findings[at].Requirement}
		// The run's other causes have cases of their own.
		found.Message = found.Findings[at].Harm
		found.Findings = slices.DeleteFunc(slices.Clone(found.Findings), func(f reports.Finding) bool {
			return f.Kind != g.cause && f.FollowsFrom != g.cause
		})
	}
	found.Title = fmt.Sprintf("Met in %s, shrunk to %s, and reproduced in %d of %d replays",
		counted(g.met, "run"), counted(smallest.faultCount(), "fault"), repeats.Failed, repeats.Runs)
	found.Repeats, found.Source, found.Line = repeats, "", 0
	if repeats.Runs == 0 {
		found.Title = fmt.Sprintf("Met in %s, with %s; the search was stopped before it was fully shrunk and replayed",
			counted(g.met, "run"), counted(smallest.faultCount(), "fault"))
		found.Repeats = nil
	}
	switch {
	case found.Verdict != reports.Fail && found.Verdict != reports.Error:
		found.Verdict, found.Message = reports.Inconclusive, "The subject's process was lost while this ran beside other runs, and not when it ran alone."
	case repeats.Runs == replays && repeats.Failed == 0 && found.Verdict == reports.Fail:
		found.Verdict, found.Message = reports.Inconclusive, "This did not happen again, so it may depend on load or on other sessions: "+found.Message
	}
	text = fmt.Sprintf("# %s\n# Found by turndrill explore with seed %d.\n%s",
		oneLine(found.Message), e.Seed, smallest.drill())
	found.Scenario = strings.Split(strings.TrimSpace(smallest.drill()), "\n")
	return found, text
}

// oneLine keeps a subject's words inside the comment of a file that will be executed.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || r == unicode.ReplacementChar {
			return ' '
		}
		return r
	}, clip.Text(text, 200))
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
