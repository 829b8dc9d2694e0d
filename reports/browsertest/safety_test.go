package browsertest

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/reports/internal/sample"
)

func TestHostileTextStaysText(t *testing.T) {
	r := sample.Poisoned()
	page := open(t, r, "")
	const acts = `/[\0\x1b\x9b\u202e\u2028]/.test(document.body.textContent + document.title)`
	page.want(acts, "false")
	page.click(".causes .open")
	page.wantCount("#detail .identity", 1)
	page.click("#clear")
	page.press(kb.Enter + kb.Home)
	for range r.Cases {
		id := page.eval(`document.querySelector(".identity code").textContent`)
		if !strings.HasPrefix(id, inert.Line(sample.Hostile)) {
			t.Errorf("the id shows as %q", id)
		}
		page.wantCount("img, script", 2)
		page.want(acts, "false")
		page.want("document.documentElement.scrollWidth <= innerWidth", "true")
		page.press(kb.ArrowDown)
	}
	page.want("window.injected", "undefined")
	last := page.eval(`document.querySelector(".identity code").textContent`)
	page.do(chromedp.Reload())
	page.wantCase(last)
}

func TestContentPolicyRefusesMarkupAndRequests(t *testing.T) {
	page := open(t, sample.Full(), "")
	page.want(`(async () => { document.body.innerHTML = "<b>"; })().catch((e) => e.name)`, "TypeError")
	page.want(`fetch("data:,x").then(() => "fetched", (e) => e.name)`, "TypeError")
	page.want(`performance.getEntriesByType("resource").length`, "0")
}
