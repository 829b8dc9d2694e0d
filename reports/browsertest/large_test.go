package browsertest

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/reports/internal/sample"
)

func TestFiveThousandCases(t *testing.T) {
	page := open(t, sample.Large(5000), "#view=cases")
	page.wantText("#count", "5,000 cases, worst first")
	page.want(`document.querySelectorAll("*").length < 1000`, "true")
	page.press("/" + kb.Enter + kb.End)
	page.wantCase("core/case-04999/anthropic")
	page.wantText(`[aria-selected="true"] > [title]`, "core/case-04999/anthropic")
	page.want(`new Promise((done) => {
		const list = document.getElementById("list");
		list.addEventListener("scroll", () => list.scrollTop === 0 && done(document.querySelector(".row").id));
		list.scrollTop = 0;
	})`, "row-0")
	page.press("/case-0432")
	page.wantText("#count", "10 of 5,000 cases")
}

func TestLongTimelineOpensAtItsFindings(t *testing.T) {
	r := sample.Large(1)
	c := &r.Cases[0]
	c.Timeline, c.Findings = nil, []reports.Finding{{Harm: "late", Entry: 701}, {Harm: "early", Entry: 6}}
	for i := range 1000 {
		c.Timeline = append(c.Timeline, reports.Entry{Lane: reports.LaneSubject, Text: fmt.Sprint(i)})
	}
	page := open(t, r, "#case="+c.ID)
	page.wantCount(".lanes .text", 301)
	page.wantText(".here .text, .gap .what", "… 5 left out|5|… 544 left out|700")
	page.click(".timeline > .button")
	page.wantCount(".lanes tbody tr", 1000)
}

func BenchmarkLoadFiveThousandCases(b *testing.B) {
	page := open(b, sample.Large(5000), "#view=cases")
	for b.Loop() {
		page.do(chromedp.Reload())
		page.wantText("#count", "5,000 cases, worst first")
	}
}
