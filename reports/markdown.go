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
	fmt.Fprintf(out, "## turndrill: %s\n\n**%s** %s.\n\n%s\n", markdownText(r.Subject.heading()), r.gate(), r.totals(), markdownText(r.circumstances()))
	markdownGrid(out, r.grid())
	markdownList(out, "Problems", r.Problems)

	var failed, known []Case
	for _, c := range worstFirst(r.Cases) {
		if c.Verdict.failsGate() {
			failed = append(failed, c)
		} else if c.Verdict == KnownFailing {
			known = append(known, c)
		}
	}
	if len(failed) > 0 {
		out.WriteString("\n### Failures\n")
		markdownCases(out, failed)
	}
	if len(known) > 0 {
		fmt.Fprintf(out, "\n<details><summary>%s</summary>\n", plural(len(known), "known failure"))
		markdownCases(out, known)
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

func markdownCases(out *bytes.Buffer, cases []Case) {
	markdownHeader(out, "Verdict", "Case", "Requirement", "Harm")
	for i, c := range cases {
		if i == maxMarkdownRows {
			fmt.Fprintf(out, "\n… and %s, listed in report.html.\n", plural(len(cases)-i, "other"))
			return
		}
		markdownRow(out, markdownText(c.Verdict.label()), markdownText(c.ID), markdownText(c.requirement()), markdownText(c.harm()))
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
