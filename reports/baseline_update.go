package reports

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/turndrill/turndrill/internal/inert"
)

const baselineHeader = `# Cases that are known to fail: one glob over case ids on each line.
# Put "flaky" after a glob whose cases may pass or fail.

`

// maxCommentChars keeps an entry readable in a review.
const maxCommentChars = 160

// UpdateBaseline rewrites the baseline at path, or creates it, to excuse this run's failures
// and nothing that it showed to be fixed. Comments stay, as do entries that still hold and
// entries for cases of allIDs that did not run. The report itself does not change.
func (r *Report) UpdateBaseline(path string, allIDs []string) error {
	b, err := ReadBaseline(path)
	missing := errors.Is(err, fs.ErrNotExist)
	if missing {
		b, err = parseBaseline(path, baselineHeader)
	}
	if err != nil {
		return err
	}
	lines := r.updatedLines(b, allIDs)
	if missing {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	} else {
		if slices.EqualFunc(lines, b.lines, func(text string, old baselineLine) bool { return text == old.text }) {
			return nil
		}
		// A rename would replace a link instead of the file behind it.
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return err
	}
	return writeFile(path, []byte(strings.Join(append(lines, ""), "\n")))
}

func (r *Report) updatedLines(b *Baseline, allIDs []string) []string {
	failing := map[string]Case{}
	for _, c := range r.Cases {
		if c.Verdict.failing() {
			failing[c.ID] = c
		}
	}
	covers, _ := r.cover(b, allIDs)
	markedFlaky := map[string]bool{}
	for i, line := range b.lines {
		for _, id := range covers[i].ids {
			markedFlaky[id] = markedFlaky[id] || line.flaky
		}
	}
	newlyFlaky := func(id string) bool { return failing[id].flaky() && !markedFlaky[id] }

	holds := make([]bool, len(b.lines))
	listed := map[string]bool{}
	for i, cover := range covers {
		holds[i] = cover.untried || len(cover.fixed) == 0 && len(cover.needed) > 0 && !slices.ContainsFunc(cover.needed, newlyFlaky)
		for _, id := range cover.ids {
			listed[id] = listed[id] || holds[i] && !newlyFlaky(id)
		}
	}

	var lines []string
	add := func(id, comment string) {
		if listed[id] {
			return
		}
		listed[id] = true
		line := literalGlob(id)
		if newlyFlaky(id) {
			line += " " + flakyMark
		}
		if comment == "" {
			comment = failing[id].baselineComment()
		}
		if comment != "" {
			line += "  # " + comment
		}
		lines = append(lines, line)
	}
	for i, line := range b.lines {
		if line.glob == "" || holds[i] {
			lines = append(lines, line.text)
			continue
		}
		for _, id := range covers[i].needed {
			add(id, line.comment)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(failing)) {
		add(id, "")
	}
	return lines
}

func (c Case) flaky() bool {
	return c.Repeats != nil && c.Repeats.Failed > 0 && c.Repeats.Failed < c.Repeats.Runs
}

func (c Case) baselineComment() string {
	comment := inert.Clip(inert.Line(strings.Join(strings.Fields(c.harm()), " ")), maxCommentChars)
	// The replacement character would make the file read as not UTF-8.
	return strings.ReplaceAll(comment, "\uFFFD", "?")
}

// literalGlob returns a glob for id that is one word of a baseline.
func literalGlob(id string) string {
	var glob strings.Builder
	for _, r := range id {
		switch {
		case strings.ContainsRune(`*?[]{}\#`, r):
			glob.WriteString(`\` + string(r))
		case unicode.IsSpace(r) || !unicode.IsPrint(r) || r == unicode.ReplacementChar:
			glob.WriteByte('?')
		default:
			glob.WriteRune(r)
		}
	}
	return glob.String()
}
