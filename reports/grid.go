package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// grid is the profile-by-dialect table that every summary shows.
type grid struct {
	Dialects []string
	Rows     []gridRow
	// Certifies means that the rows have a Status.
	Certifies bool
}

type gridRow struct {
	Group     string
	Cells     []gridCell
	Certified bool
	Status    string
}

type gridCell struct {
	Dialect     string
	Passed, Ran int
	Worst       Verdict
}

// Text is passed over run, or a dash if nothing ran.
func (c gridCell) Text() string {
	if c.Ran == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d", c.Passed, c.Ran)
}

// group is the case's row in the grid. Custom cases stay out of the rows that certify.
func (r *Report) group(c Case) string {
	if c.Custom && r.Command == commandCertify {
		return "(custom)"
	}
	return cmp.Or(c.Profile, r.Command, "(other)")
}

func (c Case) column() string { return cmp.Or(c.Dialect, "any") }

func (r *Report) groups() (names []string, cases map[string][]Case) {
	cases = map[string][]Case{}
	for _, c := range r.Cases {
		cases[r.group(c)] = append(cases[r.group(c)], c)
	}
	return slices.SortedFunc(maps.Keys(cases), compareProfiles), cases
}

// grid has a column only for dialects on which something ran.
func (r *Report) grid() grid {
	g := grid{Certifies: r.Command == commandCertify}
	for _, c := range r.Cases {
		if c.Verdict != Unsupported && !slices.Contains(g.Dialects, c.column()) {
			g.Dialects = append(g.Dialects, c.column())
		}
	}
	slices.Sort(g.Dialects)
	names, cases := r.groups()
	for _, name := range names {
		row := gridRow{Group: name}
		for _, dialect := range g.Dialects {
			t := tally{}
			for _, c := range cases[name] {
				if c.column() == dialect {
					t[c.Verdict]++
				}
			}
			row.Cells = append(row.Cells, gridCell{Dialect: dialect, Passed: t[Pass], Ran: t.ran(), Worst: t.worst()})
		}
		if g.Certifies {
			row.Certified, row.Status = r.status(name)
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

func (r *Report) status(profile string) (certified bool, status string) {
	i := slices.IndexFunc(r.Profiles, func(p Profile) bool { return p.Name == profile })
	if i < 0 {
		return false, "not part of a certificate"
	}
	p := r.Profiles[i]
	switch {
	case p.Certified:
		return true, "certified" + p.coverage()
	case p.Safe:
		return false, "safe" + p.coverage() + ", not certified: " + p.Reason
	}
	return false, "not certified: " + p.Reason
}

// coverage lists the extensions as --require writes them, and then the glue.
func (p Profile) coverage() (text string) {
	for _, extension := range p.Extensions {
		text += " +" + string(extension)
	}
	if len(p.Glue) > 0 {
		text += " (glue: " + joined(p.Glue) + ")"
	}
	return text
}

func (g grid) empty() bool { return len(g.Rows) == 0 || len(g.Dialects) == 0 && !g.Certifies }
