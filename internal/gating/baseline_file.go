package gating

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/glob"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/oldids"
	"github.com/turndrill/turndrill/internal/userfile"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	flakyMark = "flaky"
	// inconclusiveKind stands in a baseline for a case that was inconclusive, and so has no finding.
	inconclusiveKind = string(reports.Inconclusive)

	dialectsLine     = "@dialects"
	capabilitiesLine = "@capabilities"

	// maxWildcardBytes bounds the time that matching takes. Lines that name one case do not count.
	maxWildcardBytes = 100_000
)

// Baseline lists the failures that are known, and what the subject declared when they were recorded.
type Baseline struct {
	path  string
	lines []line
}

// line is an entry, a record of the declaration, or else a comment or a blank line.
type line struct {
	text    string
	comment string

	glob glob.Glob
	// kinds are the failures that the entry excuses. With none, it excuses any.
	kinds []string
	flaky bool

	// record is dialectsLine or capabilitiesLine, and declared is the words after it.
	record   string
	declared []string
}

func (l line) isEntry() bool { return l.glob.String() != "" }

// ReadBaseline loads a baseline. Its lines may name any of the given kinds.
func ReadBaseline(path string, kinds []string) (*Baseline, error) {
	text, err := userfile.Read(path)
	if err != nil {
		return nil, err
	}
	vocabulary := append([]string{flakyMark, inconclusiveKind, reports.Unclassified}, kinds...)
	b, wildcardBytes := &Baseline{path: path}, 0
	for raw := range strings.Lines(text) {
		l, err := parseLine(strings.TrimSuffix(raw, "\n"), vocabulary)
		if !l.glob.Plain() {
			wildcardBytes += len(l.glob.String())
		}
		if wildcardBytes > maxWildcardBytes {
			err = fmt.Errorf("the globs with wildcards are together over the limit of %d KB", maxWildcardBytes/1000)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, len(b.lines)+1, err)
		}
		b.lines = append(b.lines, l)
	}
	return b, nil
}

func parseLine(text string, vocabulary []string) (l line, err error) {
	entry, comment := cutComment(text)
	l = line{text: text, comment: comment}
	fields := strings.Fields(entry)
	if len(fields) == 0 {
		return l, nil
	}
	// People put commas between the words of a list.
	rest := strings.Fields(strings.ToLower(strings.ReplaceAll(strings.Join(fields[1:], " "), ",", " ")))
	if strings.HasPrefix(fields[0], "@") {
		l.record, l.declared = strings.ToLower(strings.TrimSuffix(fields[0], ":")), rest
		return l, l.checkRecord()
	}
	if l.glob, err = glob.Compile(oldids.Current(fields[0])); err != nil {
		return l, err
	}
	if unknown := without(rest, vocabulary); len(unknown) > 0 {
		return l, fmt.Errorf("unexpected %.80q after %q; the nearest kind or mark is %q. "+
			"A line holds one glob without spaces, then optionally kinds, %q and a # comment",
			unknown[0], l.glob, nearest.Name(unknown[0], vocabulary), flakyMark)
	}
	l.kinds, l.flaky = set(without(rest, []string{flakyMark})), slices.Contains(rest, flakyMark)
	return l, nil
}

func cutComment(text string) (entry, comment string) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '#':
			return text[:i], strings.TrimSpace(text[i+1:])
		}
	}
	return text, ""
}

func (l line) checkRecord() error {
	noun, known := "dialect", words(protocol.Dialects())
	switch l.record {
	case dialectsLine:
	case capabilitiesLine:
		noun, known = "capability", words(protocol.Capabilities())
	default:
		return nearest.Unknown("line", l.record, []string{dialectsLine, capabilitiesLine})
	}
	if unknown := without(l.declared, known); len(unknown) > 0 {
		return nearest.Unknown(noun, unknown[0], known)
	}
	return nil
}

// declared gives the words that a record has for this run. A probed program and recorded traffic
// declare nothing, so they neither meet a record nor break one.
func declared(r *reports.Report, record string) (names []string, applies bool) {
	s := r.Subject
	if record == dialectsLine {
		names = words(s.Dialects)
	} else {
		names = words(slices.DeleteFunc(slices.Collect(maps.Keys(s.Capabilities)), func(c protocol.Capability) bool {
			return !s.Has(c) || !slices.Contains(protocol.Capabilities(), c)
		}))
	}
	return set(names), s.ProtocolVersion > 0 && r.Command != "probe" && r.Command != "check"
}

// format writes a line anew.
func format(first string, rest []string, comment string) string {
	text := strings.Join(append([]string{first}, rest...), " ")
	if comment != "" {
		text += "  # " + comment
	}
	return text
}
