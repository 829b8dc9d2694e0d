package reports

import (
	"cmp"
	"slices"

	"github.com/turndrill/turndrill/internal/inert"
)

// unjudgedGap is one reason for which the run says nothing about some cases, or about a kind of defect in them.
type unjudgedGap struct {
	// Key names it in the page's address.
	Key string
	// Verdict is that of its cases. It is empty for a kind that was not looked for.
	Verdict      Verdict
	What, Detail string
	Count        int
}

// unjudgedGaps counts the cases of each gap. The worst verdict comes first, and then the gap with the most cases.
func (r *Report) unjudgedGaps() []unjudgedGap {
	var gaps []unjudgedGap
	places := map[string]int{}
	for _, c := range r.Cases {
		for _, gap := range c.unjudgedGaps() {
			if _, seen := places[gap.Key]; !seen {
				places[gap.Key], gaps = len(gaps), append(gaps, gap)
			}
			gaps[places[gap.Key]].Count++
		}
	}
	rank := func(gap unjudgedGap) int { return cmp.Or(gap.Verdict, Pass).rank() }
	slices.SortStableFunc(gaps, func(a, b unjudgedGap) int { return cmp.Or(rank(a)-rank(b), b.Count-a.Count) })
	return gaps
}

func (c Case) unjudgedGaps() []unjudgedGap {
	verdict, message := c.Unexcused(), inert.Clip(c.Message, maxExampleChars)
	gap := func(key, what, detail string) []unjudgedGap {
		return []unjudgedGap{{Key: key, Verdict: verdict, What: what, Detail: detail}}
	}
	switch {
	case verdict == Error:
		return gap("error", "Could not be run.", "For example: "+message)
	case verdict == Inconclusive:
		return gap("inconclusive", "Proved nothing.", "For example: "+message)
	case c.exempt():
		return gap("exempt", "Not applicable", "to the subject's dialects, or to the way it works")
	case verdict == Unsupported:
		return gap(cmp.Or(message, "unsupported"), "Not run:", message)
	}
	var gaps []unjudgedGap
	for _, kind := range c.NotJudged {
		gaps = append(gaps, unjudgedGap{Key: kind, What: "Not looked for:", Detail: cmp.Or(pageKind(kind).Title, kind)})
	}
	return gaps
}
