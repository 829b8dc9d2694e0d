package mutants

import (
	"cmp"
	"context"
	_ "embed"
	"maps"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/reports"
)

// ShortcutsFile is where the shortcuts are kept, from the root of the module.
const ShortcutsFile = "tools/mutants/shortcuts.txt"

const shortcutsHeading = "# Each mutant, and the quickest scenarios that catch it. `make mutants FLAGS=--update` writes this file.\n"

//go:embed shortcuts.txt
var savedShortcuts string

// Shortcuts maps a mutant's name to a few scenarios that were enough to catch it. They only save
// time: a mutant that gets past its shortcut is tried on all the cases of its requirements.
type Shortcuts map[string][]string

// SavedShortcuts returns those of ShortcutsFile, for the mutants that still exist.
func SavedShortcuts() Shortcuts {
	saved, all := Shortcuts{}, All()
	for line := range strings.Lines(savedShortcuts) {
		words := strings.Fields(line)
		if len(words) > 1 && slices.ContainsFunc(all, func(m Mutant) bool { return m.Name == words[0] }) {
			saved[words[0]] = words[1:]
		}
	}
	return saved
}

// String is the text of ShortcutsFile.
func (s Shortcuts) String() string {
	var text strings.Builder
	text.WriteString(shortcutsHeading)
	for _, name := range slices.Sorted(maps.Keys(s)) {
		text.WriteString(name + " " + strings.Join(s[name], " ") + "\n")
	}
	return text.String()
}

// Try runs the mutant on its shortcut, and on all the cases of its requirements unless that
// catches it. whole reports which run it returns.
func (b *Bench) Try(ctx context.Context, m Mutant, shortcut []string) (run Run, whole bool, err error) {
	if len(shortcut) > 0 {
		var flags []string
		for _, scenario := range shortcut {
			flags = append(flags, "--run", scenario)
		}
		if m.Hangs {
			flags = append(flags, "--timeout-scale", "0.1")
		}
		// An error here may only mean that a scenario was renamed.
		run, err = b.Certify(ctx, m.Name, append(flags, m.dialectFlags()...)...)
		if err == nil && len(m.Escapes(run)) == 0 {
			return run, false, nil
		}
	}
	run, err = b.Certify(ctx, m.Name, m.Selection()...)
	return run, true, err
}

// Shortcut picks the scenarios of FoundBy, and enough others of the run to catch the mutant on each of
// its dialects and under each of its requirements, preferring those that cover the most in the least time.
func (m Mutant) Shortcut(run Run) (picked []string) {
	catches, waits := map[string][]string{}, map[string]int64{}
	for _, c := range m.CaughtBy(run) {
		catches[Scenario(c)] = slices.Concat(catches[Scenario(c)], c.Requirements, []string{c.Dialect, Scenario(c)})
	}
	for _, c := range run.Cases {
		waits[Scenario(c)] = max(waits[Scenario(c)], c.DurationMS)
	}
	open := slices.Concat(m.Requirements, m.FoundBy)
	for _, dialect := range m.OccursOn() {
		open = append(open, string(dialect))
	}
	leftBy := func(scenario string) []string {
		return slices.DeleteFunc(slices.Clone(open), func(goal string) bool { return slices.Contains(catches[scenario], goal) })
	}
	for {
		maps.DeleteFunc(catches, func(scenario string, _ []string) bool { return len(leftBy(scenario)) == len(open) })
		if len(catches) == 0 {
			return picked
		}
		best := slices.MinFunc(slices.Sorted(maps.Keys(catches)), func(a, b string) int {
			return cmp.Or(len(leftBy(a))-len(leftBy(b)), cmp.Compare(waits[a], waits[b]))
		})
		picked, open = append(picked, best), leftBy(best)
	}
}

// Scenario is a case's id without its dialect.
func Scenario(c reports.Case) string { return strings.TrimSuffix(c.ID, "/"+c.Dialect) }
