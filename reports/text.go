package reports

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/internal/inert"
)

// These keep one failure to about a screen. report.json and report.html have the rest.
const (
	maxLineChars   = 400
	maxBlockLines  = 40
	maxStderrLines = 12
	maxFindings    = 8
	// A timeline longer than maxEntries keeps its two ends and what surrounds the harm.
	maxEntries  = 40
	edgeEntries = 4
	beforeHarm  = 16
	afterHarm   = 6
)

// WriteText prints the case: verdict and harm, then the evidence, then the way to run it again.
func (c Case) WriteText(w io.Writer, color bool) {
	t := &terminal{color: color}
	t.line(span{strings.ToUpper(c.Verdict.label()), bold + ";" + c.Verdict.style()}, plain("  "), span{c.ID, bold}, plain("  "+c.requirement()))
	if len(c.Findings) == 0 || c.Findings[0].Harm != c.harm() {
		t.block("  ", inert.Lines(c.harm()), nil)
	}
	t.findings(c.Findings)
	if c.Repeats != nil && c.Repeats.Failed > 0 {
		t.line(plain(fmt.Sprintf("  Failed in %d of %s.", c.Repeats.Failed, plural(c.Repeats.Runs, "run"))))
	}
	t.timeline(c.Timeline, c.marks())
	if lines := inert.Lines(c.Stderr); len(lines) > 0 {
		title := "  stderr:"
		if len(lines) > maxStderrLines {
			title, lines = fmt.Sprintf("  stderr, last %d lines:", maxStderrLines), lines[len(lines)-maxStderrLines:]
		}
		t.line()
		t.line(span{title, dim})
		t.block("    ", lines, nil)
	} else if c.SharedStderr != "" {
		t.line()
		t.line(span{"  The subject wrote to stderr among other cases. Rerun this one to see its part.", dim})
	}
	if len(c.Rerun) > 0 {
		t.line()
		t.line(span{"  rerun: ", dim}, plain(inert.Command(c.Rerun)))
	}
	t.flush(w)
}

func (c Case) text() string {
	var text strings.Builder
	c.WriteText(&text, false)
	return text.String()
}

func (t *terminal) block(indent string, lines []string, styleOf func(string) style) {
	for i, line := range lines {
		if i == maxBlockLines {
			t.line(span{indent + "… " + plural(len(lines)-i, "more line"), dim})
			return
		}
		text := plain(inert.Clip(line, maxLineChars))
		if styleOf != nil {
			text.style = styleOf(line)
		}
		t.line(plain(indent), text)
	}
}

// diffStyle is for a diff from what was expected to what was observed, so the + lines are the wrong ones.
func diffStyle(line string) style {
	switch {
	case strings.HasPrefix(line, "-"):
		return green
	case strings.HasPrefix(line, "+"):
		return red
	}
	return ""
}

func (t *terminal) findings(findings []Finding) {
	for i, f := range findings {
		if i == maxFindings {
			t.line(span{"  … " + plural(len(findings)-i, "more finding"), dim})
			return
		}
		if i > 0 && findings[i-1].Diff != "" {
			t.line()
		}
		t.line(span{"  " + f.label(i), bold})
		t.block("    ", inert.Lines(f.Harm), nil)
		if lines := inert.Lines(inert.Spaces(f.Diff)); len(lines) > 0 {
			t.line()
			t.block("      ", lines, diffStyle)
		}
	}
}

// label heads the finding at the given index.
func (f Finding) label(index int) string {
	f = f.classified()
	label := strings.TrimSpace(fmt.Sprintf("%d. %s %s %s", index+1, f.Severity, f.Kind, f.Requirement))
	if f.FollowsFrom != "" {
		label += ", a consequence of " + f.FollowsFrom
	}
	if f.Known {
		label += ", in the baseline"
	}
	return label
}

// marks gives the words to put beside each entry of the timeline at which a finding happened.
func (c Case) marks() map[int]string {
	marks := map[int]string{}
	for i := range c.Findings[:min(len(c.Findings), maxFindings)] {
		switch at := c.harmAt(i); {
		case at < 0:
		case len(c.Findings) == 1:
			marks[at] = "here"
		default:
			marks[at] = cmp.Or(marks[at], "here:") + " " + strconv.Itoa(i+1)
		}
	}
	return marks
}

// party is the name shown beside an entry.
func (e Entry) party() string {
	if e.Lane == LaneProvider && e.Actor != "" {
		return inert.Clip(e.Actor, 24)
	}
	return string(e.Lane)
}

func (t *terminal) timeline(entries []Entry, marks map[int]string) {
	if len(entries) == 0 {
		return
	}
	timeWidth, partyWidth := 3, len(LaneSubject)
	for _, e := range entries {
		timeWidth = max(timeWidth, len(strconv.FormatInt(e.AtMS, 10)))
		partyWidth = max(partyWidth, width(e.party()))
	}
	here := -1
	if len(marks) > 0 {
		here = slices.Min(slices.Collect(maps.Keys(marks)))
	}
	t.line()
	for i := 0; i < len(entries); i++ {
		hidden := 0
		for marks[i+hidden] == "" && !entryShown(i+hidden, here, len(entries)) {
			hidden++
		}
		if hidden == 1 {
			hidden = 0
		}
		leftOut := hidden
		for _, e := range entries[i : i+hidden+1] {
			leftOut += e.Skipped
		}
		if leftOut > 0 {
			t.line(span{fmt.Sprintf("  %*s     %d entries left out", timeWidth, "…", leftOut), dim})
		}
		i += hidden
		e := entries[i]
		party, mark := plain(pad(e.party(), partyWidth)), span{}
		if e.Lane == LaneFault {
			party.style = yellow
		}
		if marks[i] != "" {
			mark = span{"   <-- " + marks[i], bold + ";" + red}
		}
		t.line(span{fmt.Sprintf("  %*d ms  ", timeWidth, e.AtMS), dim}, party, plain("  "+inert.Clip(e.Text, maxLineChars)), mark)
	}
}

func entryShown(i, here, total int) bool {
	if here < 0 {
		return i < maxEntries/2 || i >= total-maxEntries/2
	}
	return total <= maxEntries || i < edgeEntries || i >= total-edgeEntries || here-beforeHarm <= i && i <= here+afterHarm
}
