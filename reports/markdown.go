package reports

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/inert"
)

// maxMarkdownRows keeps the summary well under the 1 MiB that GitHub takes from a step.
const maxMarkdownRows = 100

func (r *Report) markdown() []byte {
	out := &bytes.Buffer{}
	fmt.Fprintf(out, "## turndrill: %s\n\n**%s** %s.\n\n%s; %s\n", markdownText(r.Subject.heading()),
		r.gate(), r.totals(), markdownText(r.circumstances()), markdownText(r.scope()))
	if causes := r.newCauses(); len(causes) > 0 {
		fmt.Fprintf(out, "\n### Findings: %s\n", markdownText(severityCounts(causes)))
		markdownCauses(out, causes)
	}
	if groups := r.unjudgedGroups(); len(groups) > 0 {
		out.WriteString("\n### Not judged\n")
		markdownTable(out, []string{"Verdict", "Cases", "Example", "Reason"}, groups, func(cases []Case) []string {
			return []string{cases[0].Verdict.label(), spread(cases), cases[0].ID, cases[0].Message}
		})
	}
	markdownList(out, "Problems", r.Problems)
	markdownGrid(out, r.grid())
	if causes := r.causesWhere(sighting.known); len(causes) > 0 {
		fmt.Fprintf(out, "\n<details><summary>%s</summary>\n", plural(len(causes), "known finding"))
		markdownCauses(out, causes)
		out.WriteString("\n</details>\n")
	}
	markdownList(out, "Notes", r.notes())
	return out.Bytes()
}

func markdownText(text string) string { return inert.Markdown(inert.Clip(text, maxLineChars)) }

func markdownRow(out *bytes.Buffer, cells ...string) {
	out.WriteString("| " + strings.Join(cells, " | ") + " |\n")
}

func markdownHeader(out *bytes.Buffer, cells ...string) {
	out.WriteString("\n")
	markdownRow(out, cells...)
	markdownRow(out, slices.Repeat([]string{"---"}, len(cells))...)
}

func markdownGrid(out *bytes.Buffer, g grid) {
	if g.empty() {
		return
	}
	header := []string{"Passed/run"}
	for _, dialect := range g.Dialects {
		header = append(header, markdownText(dialect))
	}
	if g.Certifies {
		header = append(header, "Certificate")
	}
	markdownHeader(out, header...)
	for _, row := range g.Rows {
		cells := []string{markdownText(row.Group)}
		for _, cell := range row.Cells {
			cells = append(cells, strongIf(cell.Worst.failsGate(), cell.Text()))
		}
		if g.Certifies {
			cells = append(cells, strongIf(row.Certified, markdownText(row.Status)))
		}
		markdownRow(out, cells...)
	}
}

func strongIf(strong bool, text string) string {
	if strong {
		return "**" + text + "**"
	}
	return text
}

func markdownCauses(out *bytes.Buffer, causes []causeGroup) {
	header := []string{"Severity", "Finding", "Kind", "Requirement", "Cases", "Example"}
	markdownTable(out, header, causes, func(g causeGroup) []string {
		example := g.example()
		return []string{
			string(g.Severity), g.Title, g.Kind, g.Requirement, g.spread(),
			example.ID + ": " + inert.Clip(example.finding.Harm, maxExampleChars),
		}
	})
}

// markdownTable has a row for each item. Its cells are plain text.
func markdownTable[T any](out *bytes.Buffer, header []string, items []T, row func(T) []string) {
	markdownHeader(out, header...)
	for i, item := range items {
		if i == maxMarkdownRows {
			fmt.Fprintf(out, "\n… and %s, listed in report.html.\n", plural(len(items)-i, "other"))
			return
		}
		cells := row(item)
		for j, cell := range cells {
			cells[j] = markdownText(cell)
		}
		markdownRow(out, cells...)
	}
}

func markdownList(out *bytes.Buffer, heading string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(out, "\n### %s\n\n", heading)
	}
	for _, item := range firstFew(items) {
		fmt.Fprintf(out, "- %s\n", inert.Markdown(item))
	}
}
