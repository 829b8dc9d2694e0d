package reports

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/userfile"
)

const (
	flakyMark = "flaky"
	// baselineProblem starts each Problem that a baseline raises, so that the next can replace them.
	baselineProblem = "baseline "
	// Matching takes time exponential in the number of {a,b} groups.
	maxGlobGroups = 8
	maxGlobBytes  = 1000
	// maxSuggestions bounds the time spent on a file that is no baseline at all.
	maxSuggestions = 20
)

// Baseline is a list of the cases that are known to fail.
type Baseline struct {
	path  string
	lines []baselineLine
}

// baselineLine is an entry or, with no glob, a comment or blank line.
type baselineLine struct {
	text    string
	glob    string
	flaky   bool
	comment string
}

// ReadBaseline loads a baseline: a glob over case ids on each line, then optionally the word
// flaky, which lets its cases pass as well as fail. # starts a comment.
func ReadBaseline(path string) (*Baseline, error) {
	text, err := userfile.Read(path)
	if err != nil {
		return nil, err
	}
	return parseBaseline(path, text)
}

func parseBaseline(path, text string) (*Baseline, error) {
	b := &Baseline{path: path}
	for raw := range strings.Lines(text) {
		line, err := parseBaselineLine(strings.TrimSuffix(raw, "\n"))
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, len(b.lines)+1, err)
		}
		b.lines = append(b.lines, line)
	}
	return b, nil
}

func parseBaselineLine(text string) (baselineLine, error) {
	line := baselineLine{text: text}
	entry := text
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if text[i] == '#' {
			entry, line.comment = text[:i], strings.TrimSpace(text[i+1:])
			break
		}
	}
	words := strings.Fields(entry)
	if len(words) == 0 {
		return line, nil
	}
	line.glob = words[0]
	if words = words[1:]; len(words) > 0 && strings.EqualFold(words[0], flakyMark) {
		line.flaky, words = true, words[1:]
	}
	switch {
	case len(line.glob) > maxGlobBytes:
		return line, fmt.Errorf("the glob is longer than the limit of %d bytes", maxGlobBytes)
	case len(words) > 0:
		return line, fmt.Errorf("unexpected %.80q after %q; a line holds one glob without spaces, then optionally %q and a # comment", words[0], line.glob, flakyMark)
	case strings.Count(line.glob, "{")-strings.Count(line.glob, `\{`) > maxGlobGroups:
		return line, fmt.Errorf("the glob has more than the limit of %d {a,b} groups", maxGlobGroups)
	case !doublestar.ValidatePattern(line.glob):
		return line, fmt.Errorf(`bad glob %q: look for an unclosed [ or {, or a \ at the end`, line.glob)
	}
	return line, nil
}

// Globs lists the entries, in the file's order.
func (b *Baseline) Globs() (globs []string) {
	for _, line := range b.lines {
		if line.glob != "" {
			globs = append(globs, line.glob)
		}
	}
	return globs
}

// coverage is how one entry stands against a run.
type coverage struct {
	// ids are all that it matches.
	ids []string
	// fixed are those that pass although it says that they fail.
	fixed []string
	// needed are those that fail, are flaky, or of which this run tells nothing.
	needed []string
	// untried marks an entry that this run could not have matched.
	untried bool
}

// cover returns the coverage of each line of b, and every known id in order.
func (r *Report) cover(b *Baseline, allIDs []string) ([]coverage, []string) {
	verdictOf := map[string]Verdict{}
	for _, id := range allIDs {
		verdictOf[id] = ""
	}
	for _, c := range r.Cases {
		verdictOf[c.ID] = c.Verdict
	}
	ids := slices.Sorted(maps.Keys(verdictOf))
	covers := make([]coverage, len(b.lines))
	flaky := map[string]bool{}
	for i, line := range b.lines {
		covers[i].ids = line.match(ids)
		// A finding has no id until it is found, and part of a search may not reach it.
		unreached := line.isFinding() && len(covers[i].ids) == 0 && (r.Incomplete || r.oneShardOfSeveral())
		covers[i].untried = unreached || line.foreignTo(ids)
		for _, id := range covers[i].ids {
			flaky[id] = flaky[id] || line.flaky
		}
	}
	for i, line := range b.lines {
		cover := &covers[i]
		for _, id := range cover.ids {
			switch verdict := verdictOf[id]; {
			case verdict == Pass && !flaky[id]:
				cover.fixed = append(cover.fixed, id)
			case verdict == Pass && line.flaky, verdict != Pass && verdict != Unsupported:
				cover.needed = append(cover.needed, id)
			}
		}
	}
	return covers, ids
}

func (l baselineLine) isFinding() bool { return strings.HasPrefix(l.glob, "explore/") }

// foreignTo lets certify, drill, probe and explore share a file.
func (l baselineLine) foreignTo(ids []string) bool {
	profile, _, _ := strings.Cut(l.glob, "/")
	return (slices.Contains(profileOrder, profile) || slices.Contains([]string{"custom", "drill", "probe", "explore"}, profile)) &&
		!slices.ContainsFunc(ids, func(id string) bool { return strings.HasPrefix(id, profile+"/") })
}

func (l baselineLine) match(sortedIDs []string) (matched []string) {
	if l.glob == "" {
		return nil
	}
	if !strings.ContainsAny(l.glob, `*?[{\`) {
		if _, found := slices.BinarySearch(sortedIDs, l.glob); found {
			return []string{l.glob}
		}
		return nil
	}
	for _, id := range sortedIDs {
		if doublestar.MatchUnvalidated(l.glob, id) {
			matched = append(matched, id)
		}
	}
	return matched
}

// ApplyBaseline turns the failed and inconclusive cases that b lists into known failures, adds
// a Problem for each stale entry, and withdraws any certificate. It replaces the effect of an
// earlier baseline.
//
// allIDs is every id of the suite. An entry is not stale for cases that this run left out.
func (r *Report) ApplyBaseline(b *Baseline, allIDs []string) {
	covers, ids := r.cover(b, allIDs)
	listed := map[string]bool{}
	var problems []string
	unknown := 0
	for i, cover := range covers {
		glob := b.lines[i].glob
		if glob == "" || cover.untried {
			continue
		}
		stale := func(format string, args ...any) {
			problems = append(problems, fmt.Sprintf("%s%s:%d: ", baselineProblem, b.path, i+1)+fmt.Sprintf(format, args...))
		}
		for _, id := range cover.ids {
			listed[id] = true
		}
		// One Problem a case, so that the shards' Problems add up to those of a whole run.
		for _, id := range cover.fixed {
			if id == glob {
				stale("%s now passes; remove the entry, or run with --update-baseline", id)
			} else {
				stale("%s now passes; narrow %q, or run with --update-baseline", id, glob)
			}
		}
		switch {
		case len(cover.ids) == 0 && b.lines[i].isFinding():
			stale("%q was not found by this search; remove the entry, or run with --update-baseline", glob)
		case len(cover.ids) == 0:
			if unknown++; unknown <= maxSuggestions && len(ids) > 0 {
				stale("%q matches no case; the nearest is %q", glob, nearest.Name(glob, ids))
			} else {
				stale("%q matches no case", glob)
			}
		case len(cover.fixed) == 0 && len(cover.needed) == 0:
			stale("%q matches no case that fails; remove the entry, or run with --update-baseline", glob)
		}
	}
	for i := range r.Cases {
		c := &r.Cases[i]
		c.Verdict, c.Excused = c.unexcused(), ""
		if listed[c.ID] && c.Verdict.excusable() {
			c.Verdict, c.Excused = KnownFailing, c.Verdict
		}
	}
	r.Problems = slices.DeleteFunc(r.Problems, func(p string) bool { return strings.HasPrefix(p, baselineProblem) })
	r.addProblems(problems...)
	r.noteIfNeedless(b)
	r.Baselined = true
	r.Certify()
}

// noteIfNeedless tells the reader when an empty baseline is all that withholds a certificate.
func (r *Report) noteIfNeedless(b *Baseline) {
	const note = "The baseline has no entries. A run without --baseline can certify, and one with it cannot."
	r.Notes = slices.DeleteFunc(r.Notes, func(n string) bool { return n == note })
	without := *r
	without.Baselined = false
	without.Certify()
	if len(without.certified()) > 0 && len(b.Globs()) == 0 {
		r.Notes = append(r.Notes, note)
	}
}
