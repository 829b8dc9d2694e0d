package main

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/reports"
)

const preface = `# Scoreboard

The defects that turndrill finds in real runtimes, worst first. Each runtime is unmodified, and used as its documentation shows.

- ✗ found; a link leads to a [reproduction](reproductions.md)
- (✗) found only as the consequence of another defect
- ○ found, and [by design](#by-design)
- ✓ passes a case in which another runtime shows it; a blank was not tested for it

`

const method = `
## Method

` + "`make scoreboard`" + ` writes this page from one run of each subject against [fake providers](fakes.md).
` + "`turndrill explain KIND`" + ` says why a defect matters and how to fix it, and each subject's page says how it is set up.
Its baseline lists every failing case, the minor ones included.
The table is no ranking: a runtime that offers more is tested for more.

The checks find the defects and rate them. The [triage](../examples/triage.yaml), which says what is by design and what causes
each critical defect, is model-labelled. No maintainer has confirmed it.
`

func scoreboardPage(subjects []*subject) string {
	unmodified := slices.DeleteFunc(slices.Clone(subjects), func(s *subject) bool { return s.Modified })
	var page strings.Builder
	page.WriteString(preface)
	writeTable(&page, unmodified)
	for _, s := range subjects {
		if s.partial {
			fmt.Fprintf(&page, "\n%s ran only a selection of the suite.\n", s.title())
		}
	}
	writeDesign(&page, unmodified)
	for _, s := range subjects {
		if s.Modified {
			writeModified(&page, s)
		}
	}
	return page.String() + method
}

func writeTable(page *strings.Builder, subjects []*subject) {
	var cases []reports.Case
	page.WriteString("| Defect |")
	for _, s := range subjects {
		fmt.Fprintf(page, " %s |", s.link())
		cases = append(cases, s.cases...)
	}
	fmt.Fprintf(page, "\n|---|%s\n", strings.Repeat(":-:|", len(subjects)))
	causes := reports.Causes(cases)
	// Within a severity, the defect that most subjects have comes first.
	slices.SortStableFunc(causes, func(a, b reports.Cause) int {
		if order := a.Severity.Compare(b.Severity); order != 0 {
			return order
		}
		return showing(subjects, b.Kind) - showing(subjects, a.Kind)
	})
	causes = slices.DeleteFunc(causes, isMinor)
	for i, cause := range causes {
		if i == 0 || causes[i-1].Severity != cause.Severity {
			fmt.Fprintf(page, "| **%s** |%s\n", strings.ToUpper(string(cause.Severity)), strings.Repeat(" |", len(subjects)))
		}
		fmt.Fprintf(page, "| %s `%s` |", inert.Markdown(cause.Title), cause.Kind)
		for _, s := range subjects {
			fmt.Fprintf(page, " %s |", s.cell(cause))
		}
		page.WriteString("\n")
	}
	page.WriteString("| **MINOR**: kinds of waste or strictness |")
	for _, s := range subjects {
		fmt.Fprintf(page, " %d |", len(s.causes)-len(slices.DeleteFunc(slices.Clone(s.causes), isMinor)))
	}
	page.WriteString("\n")
}

func isMinor(cause reports.Cause) bool { return cause.Severity == reports.Minor }

func showing(subjects []*subject, kind string) (count int) {
	for _, s := range subjects {
		if s.shows(kind) {
			count++
		}
	}
	return count
}

// cell takes the cause as all the subjects together show it.
func (s *subject) cell(cause reports.Cause) string {
	found := s.shows(cause.Kind)
	_, reproduced := s.Reproduce[cause.Kind]
	switch {
	case found && reproduced:
		return fmt.Sprintf("[✗](reproductions.md#%s)", anchor(s, cause.Kind))
	case found && s.Design[cause.Kind] != "":
		return "○"
	case found:
		return "✗"
	case s.suffers(cause.Kind):
		return "(✗)"
	case s.clearOf(cause):
		return "✓"
	}
	return ""
}

// suffers counts consequences too.
func (s *subject) suffers(kind string) bool {
	return slices.ContainsFunc(s.cases, func(c reports.Case) bool {
		return slices.ContainsFunc(c.Findings, func(f reports.Finding) bool { return f.Kind == kind })
	})
}

// clearOf asks more than that the defect was not found: the subject must have passed a case that exposes it in another.
func (s *subject) clearOf(cause reports.Cause) bool {
	return slices.ContainsFunc(s.cases, func(c reports.Case) bool {
		return c.Verdict == reports.Pass && slices.Contains(cause.Cases, c.ID) && !slices.Contains(c.NotJudged, cause.Kind)
	})
}

func writeDesign(page *strings.Builder, subjects []*subject) {
	page.WriteString("\n## By design\n\n")
	for _, s := range subjects {
		for _, cause := range s.causes {
			if reason := s.Design[cause.Kind]; reason != "" {
				fmt.Fprintf(page, "- %s, `%s`: %s\n", s.Name, cause.Kind, reason)
			}
		}
	}
}

func writeModified(page *strings.Builder, s *subject) {
	var certified []string
	for _, profile := range s.profiles {
		if profile.Certified {
			certified = append(certified, "`"+profile.Name+"`")
		}
	}
	fmt.Fprintf(page, "\n## With glue: %s\n\n%s adds code of its own to a library, so it stands apart. It shows %d defects",
		s.Name, s.link(), len(s.causes))
	if len(certified) > 0 {
		fmt.Fprintf(page, ", and is certified on %s", strings.Join(certified, ", "))
	}
	page.WriteString(".\n")
}

func (s *subject) title() string { return inert.Markdown(s.Name + " " + s.Version) }

func (s *subject) link() string {
	if s.Page == "" {
		return s.title()
	}
	return fmt.Sprintf("[%s](%s)", s.title(), path.Join("..", s.Page))
}
