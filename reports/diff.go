package reports

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/turndrill/turndrill/internal/inert"
)

// change is a heading of a diff.
type change int

const (
	worsened change = iota
	improved
	altered
	changeKinds
)

// Diff prints what changed between two runs, and reports whether anything got worse: a case
// stopped passing, began to fail or became an error, or a certificate was lost. A baseline makes
// no case better or worse. A passing case that is gone counts only if the suite is the same.
func Diff(w io.Writer, before, after *Report) (worse bool) {
	var lines [changeKinds][]string
	for _, name := range before.certified() {
		if !slices.Contains(after.certified(), name) {
			lines[worsened] = append(lines[worsened], "profile "+name+": no longer certified")
		}
	}
	for _, name := range after.certified() {
		if !slices.Contains(before.certified(), name) {
			lines[improved] = append(lines[improved], "profile "+name+": now certified")
		}
	}
	old, now := before.casesByID(), after.casesByID()
	either := maps.Clone(old)
	maps.Copy(either, now)
	for _, id := range slices.Sorted(maps.Keys(either)) {
		was, is := old[id], now[id]
		if was.standing() == is.standing() {
			continue
		}
		kind := classify(was.unexcused(), is.unexcused(), before.Suite.Digest == after.Suite.Digest)
		lines[kind] = append(lines[kind], fmt.Sprintf("%s: %s -> %s", id, was.standing(), is.standing()))
		if kind == worsened && is.harm() != "" {
			lines[kind] = append(lines[kind], "  "+inert.Clip(is.harm(), maxLineChars))
		}
	}

	t := &terminal{}
	afterFacts := after.identity()
	for i, fact := range before.identity() {
		if fact != afterFacts[i] {
			t.line(plain(fmt.Sprintf("%s: %q -> %q", fact.Name, fact.Value, afterFacts[i].Value)))
		}
	}
	section := func(heading string, lines ...string) {
		if t.text.Len() > 0 {
			t.line()
		}
		t.line(plain(heading))
		for _, line := range lines {
			t.line(plain("  " + line))
		}
	}
	for kind, heading := range [changeKinds]string{"Worse:", "Better:", "Changed:"} {
		if len(lines[kind]) > 0 {
			section(heading, lines[kind]...)
		}
	}
	worse = len(lines[worsened]) > 0
	switch {
	case worse:
		section("The new run is worse.")
	case len(lines[improved])+len(lines[altered]) > 0:
		section("Nothing got worse.")
	default:
		section("No verdict changed.")
	}
	t.flush(w)
	return worse
}

func (r *Report) casesByID() map[string]Case {
	byID := make(map[string]Case, len(r.Cases))
	for _, c := range r.Cases {
		byID[c.ID] = c
	}
	return byID
}

// standing includes the broken requirement, so that failing in a new way shows as a change.
func (c Case) standing() string {
	switch {
	case c.ID == "":
		return "absent"
	case c.Verdict.failing() && len(c.Findings) > 0 && c.Findings[0].Requirement != "":
		return c.Verdict.label() + " (" + c.Findings[0].Requirement + ")"
	}
	return c.Verdict.label()
}

// classify takes "" for a case that is absent.
func classify(was, is Verdict, sameSuite bool) change {
	switch {
	case was == is, is == "" && !sameSuite:
		return altered
	case was == Pass, is == Error, is.failing() && !was.failing() && was != Error:
		return worsened
	case is == Pass && was != "":
		return improved
	}
	return altered
}
