package gating

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/glob"
	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/internal/userfile"
	"github.com/turndrill/turndrill/reports"
)

// maxCommentChars keeps an entry readable in a review.
const maxCommentChars = 160

// NewBaseline is a baseline for a file that does not exist yet.
func NewBaseline(path string) *Baseline {
	return &Baseline{path: path, lines: []line{
		{text: "# Known failures. Each line has a glob over case ids, then the kinds of finding that it excuses."},
		{text: `# A glob with no kind excuses any failure. Add "flaky" if its cases may pass or fail.`},
		{text: "# The @ lines record what the subject declares, so that the gate notices if it declares less."},
		{},
	}}
}

// Update rewrites the file to excuse this run's failures, and nothing that the run showed to be fixed.
// Comments stay, as do entries that still hold and entries for cases of allIDs that did not run.
// It returns the entries, dialects and capabilities that the file has lost. Read it again to use it.
func (b *Baseline) Update(r *reports.Report, allIDs []string) (dropped []string, err error) {
	u := newUpdate(b, r, allIDs)
	lines := u.lines()
	// A rename would replace a link instead of the file behind it.
	path, err := filepath.EvalSymlinks(b.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		path, err = b.path, os.MkdirAll(filepath.Dir(b.path), 0o777)
	case slices.EqualFunc(lines, b.lines, func(text string, old line) bool { return text == old.text }):
		return nil, err
	}
	if err != nil {
		return nil, err
	}
	return u.dropped, userfile.Write(path, []byte(strings.Join(append(lines, ""), "\n")))
}

// update works out the new lines of a baseline.
type update struct {
	old    []line
	covers []coverage
	report *reports.Report
	cases  map[string]reports.Case
	// markedFlaky are the ids that an old line calls flaky.
	markedFlaky map[string]bool
	// entries are the lines of the new file that match each id.
	entries map[string][]line
	dropped []string
}

func newUpdate(b *Baseline, r *reports.Report, allIDs []string) *update {
	u := &update{
		old: b.lines, report: r, cases: casesByID(r),
		markedFlaky: map[string]bool{}, entries: map[string][]line{},
	}
	u.covers, _ = b.cover(r, allIDs)
	for i, l := range b.lines {
		for _, id := range u.covers[i].ids {
			u.markedFlaky[id] = u.markedFlaky[id] || l.flaky
		}
	}
	return u
}

func (u *update) lines() []string {
	// Entries that hold are settled first, so that no case gets a line which a later one makes needless.
	kept := make([]string, len(u.old))
	for i, l := range u.old {
		if l.isEntry() && u.holds(u.covers[i]) {
			kept[i] = u.keep(l, u.covers[i])
		}
	}
	var lines []string
	for i, l := range u.old {
		switch {
		case l.record != "":
			lines = append(lines, u.record(l))
		case !l.isEntry():
			lines = append(lines, l.text)
		case kept[i] != "":
			lines = append(lines, kept[i])
		default:
			lines = append(lines, u.narrow(l, u.covers[i])...)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(u.cases)) {
		if excusable(u.cases[id]) {
			lines = append(lines, u.add(id, line{})...)
		}
	}
	return u.withRecords(lines)
}

// newlyFlaky is true of a case that both passed and failed in this run, and is not yet marked.
func (u *update) newlyFlaky(id string) bool {
	c := u.cases[id]
	return excusable(c) && c.Flaky() && !u.markedFlaky[id]
}

func (u *update) holds(cover coverage) bool {
	return cover.untried ||
		len(cover.fixed) == 0 && len(cover.needed) > 0 && !slices.ContainsFunc(cover.needed, u.newlyFlaky)
}

// keep brings the kinds of an entry that holds up to date.
func (u *update) keep(l line, cover coverage) string {
	kinds := without(l.kinds, l.fixedKinds(cover))
	// A glob over several cases gains no kind, since that would excuse it in all of them.
	if len(cover.ids) == 1 && !cover.partial || len(kinds) == 0 && !cover.partial {
		kinds = set(kinds, cover.kinds)
	}
	if !slices.Equal(kinds, l.kinds) {
		l.kinds = kinds
		l.text = l.entryText(l.glob.String())
	}
	for _, id := range cover.ids {
		u.entries[id] = append(u.entries[id], l)
	}
	return l.text
}

// narrow replaces an entry that does not hold with a line for each case that still needs it.
func (u *update) narrow(l line, cover coverage) (lines []string) {
	for _, id := range cover.needed {
		lines = append(lines, u.add(id, l)...)
	}
	if len(cover.ids) != 1 || len(cover.needed) == 0 {
		u.dropped = append(u.dropped, l.glob.String())
	}
	return lines
}

// add returns a line for the case, unless it is excused already. from is the entry that it replaces, if any.
func (u *update) add(id string, from line) []string {
	c, entries := u.cases[id], u.entries[id]
	l := line{kinds: kindsOf(c), flaky: from.flaky || u.newlyFlaky(id), comment: from.comment}
	if !excusable(c) {
		l.kinds = from.kinds
	}
	unmet := func(kind string) bool {
		return !slices.ContainsFunc(entries, func(e line) bool { return e.excuses(kind) })
	}
	marked := slices.ContainsFunc(entries, func(e line) bool { return e.flaky })
	if len(entries) > 0 && !slices.ContainsFunc(l.kinds, unmet) && (marked || !l.flaky) {
		return nil
	}
	if l.comment == "" && excusable(c) {
		l.comment = comment(c)
	}
	u.entries[id] = append(entries, l)
	return []string{l.entryText(glob.Quote(id))}
}

func (l line) entryText(pattern string) string {
	if l.flaky {
		return format(pattern, slices.Concat(l.kinds, []string{flakyMark}), l.comment)
	}
	return format(pattern, l.kinds, l.comment)
}

func comment(c reports.Case) string {
	text := inert.Clip(inert.Line(strings.Join(strings.Fields(c.Message), " ")), maxCommentChars)
	// The replacement character would make the file read as not UTF-8.
	return strings.ReplaceAll(text, "\uFFFD", "?")
}

func (u *update) record(l line) string {
	now, applies := declared(u.report, l.record)
	if !applies || slices.Equal(now, set(l.declared)) {
		return l.text
	}
	u.dropped = append(u.dropped, without(l.declared, now)...)
	return format(l.record, now, l.comment)
}

// withRecords adds the records that the file lacks, below the comments that open it.
func (u *update) withRecords(lines []string) []string {
	var records []string
	for _, record := range []string{dialectsLine, capabilitiesLine} {
		now, applies := declared(u.report, record)
		if applies && !slices.ContainsFunc(u.old, func(l line) bool { return l.record == record }) {
			records = append(records, format(record, now, ""))
		}
	}
	if len(records) == 0 {
		return lines
	}
	// Comments with no blank line after them are about the entry that follows.
	at := slices.IndexFunc(lines, func(text string) bool { return !strings.HasPrefix(text, "#") })
	if at < 0 || strings.TrimSpace(lines[at]) != "" {
		at = -1
	}
	return slices.Insert(lines, at+1, append(records, "")...)
}
