package reports

import (
	"io"
	"maps"
	"strings"

	"github.com/turndrill/turndrill/internal/inert"
)

// maxListed is how many notes or problems a summary spells out.
const maxListed = 10

// WriteSummary prints the end of a run: the subject, the causes of its failures, what passed where,
// and whether the gate held. justExcused are the ids of cases that have just entered the baseline.
func (r *Report) WriteSummary(w io.Writer, color bool, justExcused ...string) {
	t := &terminal{color: color}
	t.line(span{inert.Clip(r.Subject.heading(), maxLineChars), bold})
	t.line(span{r.circumstances(), dim})
	t.line(span{inert.Clip(r.scope(), maxLineChars), dim})
	t.causes(r, justExcused)
	t.grid(r.grid())
	t.list(span{"note: ", dim}, r.notes())
	t.list(span{"problem: ", red}, r.Problems)
	t.line()
	t.line(plain(r.totals()))
	outcome := green
	if r.ExitCode() != 0 {
		outcome = red
	}
	t.line(span{r.gate(), bold + ";" + outcome})
	t.flush(w)
}

// notes adds to the run's own notes what could not be looked for in any case.
func (r *Report) notes() []string {
	ran, blind := 0, map[string]int{}
	for _, c := range r.Cases {
		if verdict := c.Unexcused(); verdict == Pass || verdict == Fail {
			ran++
			for _, kind := range c.NotJudged {
				blind[kind]++
			}
		}
	}
	maps.DeleteFunc(blind, func(_ string, cases int) bool { return cases < ran })
	if len(blind) == 0 {
		return r.Notes
	}
	return append(copyOf(r.Notes), plural(len(blind), "kind")+
		" of finding could not be judged, since this subject does not show the evidence. "+
		"The report.json that --out writes lists them under not_judged.")
}

func (t *terminal) grid(g grid) {
	if g.empty() {
		return
	}
	const corner = "passed/run"
	nameWidth := len(corner)
	widths := make([]int, len(g.Dialects))
	for _, row := range g.Rows {
		nameWidth = max(nameWidth, width(row.Group))
		for i, cell := range row.Cells {
			widths[i] = max(widths[i], width(cell.Dialect), len(cell.Text()))
		}
	}
	header := []string{pad(corner, nameWidth)}
	for i, dialect := range g.Dialects {
		header = append(header, pad(dialect, widths[i]))
	}
	t.line()
	t.line(span{"  " + strings.Join(header, "  "), dim})
	for _, row := range g.Rows {
		spans := []span{plain("  " + pad(row.Group, nameWidth) + "  ")}
		for i, cell := range row.Cells {
			spans = append(spans, span{pad(cell.Text(), widths[i]), cell.Worst.style()}, plain("  "))
		}
		status := plain(row.Status)
		if row.Certified {
			status.style = green
		}
		t.line(append(spans, status)...)
	}
}

func (t *terminal) list(label span, items []string) {
	if len(items) > 0 {
		t.line()
	}
	for _, item := range firstFew(items) {
		t.line(label, plain(item))
	}
}

func firstFew(items []string) []string {
	var shown []string
	for i, item := range items {
		if i == maxListed {
			return append(shown, "… and "+plural(len(items)-i, "other")+", listed in report.json")
		}
		shown = append(shown, inert.Clip(item, 4*maxLineChars))
	}
	return shown
}
