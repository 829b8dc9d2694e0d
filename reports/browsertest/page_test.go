package browsertest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/reports/internal/sample"
)

var (
	screenshots = flag.String("screenshots", "", "folder in which TestSchemes leaves pictures")
	reportFile  = flag.String("report", "", "report.json for TestSchemes to show in place of the sample")
	shownCase   = flag.String("case", "context/long-task/anthropic", "case for TestSchemes to show")
)

func TestCertificateAndCase(t *testing.T) {
	page := open(t, sample.Full(), "#case=context/long-task/anthropic")
	page.wantText("h1, .libraries li", "sample-agent 2.3.0|sample-core 2.3.0|sample-providers 1.9.4")
	page.wantText("#certificate", "Certified for 1 of 5 profiles")
	page.wantText("#grid tbody tr:nth-child(2) > *", "fallback|1/1|1/1|certified")
	page.wantText(".tag.glue", "fallback")
	page.want(`/stays on the fallback/.test(document.querySelector(".declaration").textContent)`, "true")

	page.wantCase("context/long-task/anthropic")
	page.wantText(".finding p", "CONTEXT-2The instruction is missing after compaction.|CONTEXT-1lookup ran twice.")
	page.wantText(".diff .fail", `-     "find alpha",`)
	page.wantText(".scenario b", "Given|When|Then")
	page.wantText(".lanes th", "ms|user|subject|primary|fallback|tools|what happened")
	page.wantText(".lanes .mark", "user|primary|primary|tools|subject|fallback")
	page.wantText(".lanes .fault .what", "faultstream ended cleanly inside the arguments")
	page.wantText(".lanes .here .what", `harmlookup {"topic":"al"}`)
	page.wantText(".stderr", "compacting 14 messages\ndone")
	page.wantText(".rerun pre", "turndrill certify --run core/cut-arguments/anthropic -- node adapter.mjs")
	page.want(`document.querySelector(".plot").ariaLabel`, "7 requests, the largest of 90,000 tokens; window 128,000; trigger 80,000; breaks after: 3, 6")
	page.want(`[...document.querySelectorAll(".bar")].map((bar) => bar.getBBox().y < document.querySelector("path.trigger").getBBox().y)`,
		"false,false,true,false,false,true,false")

	page.do(chromedp.Navigate(page.eval(`document.querySelector(".facts a").href`)))
	page.want(`document.body.textContent.includes("POST /v1/messages")`, "true")
}

func TestFilterAndSearch(t *testing.T) {
	page := open(t, sample.Full(), "")
	const ids = ".row > [title]"
	page.wantText("#count", "11 cases, worst first")
	page.wantCase("recovery/cancel/anthropic")

	page.click(".chip.fail")
	page.click(".chip.inconclusive")
	page.wantText(ids, "context/long-task/anthropic|core/cut-arguments/anthropic|recovery/stall/anthropic")
	page.click("#row-2")
	page.wantCase("recovery/stall/anthropic")

	page.click(`.cell[data-group="recovery"][data-dialect="openai-chat"]`)
	page.wantText(ids, "recovery/retry-after/openai-chat")
	page.click("#clear")
	page.wantCount(ids, 11)

	page.press("TWICE context-1")
	page.wantText(ids, "context/long-task/anthropic")
	page.wantText(".chip.fail, .chip.pass", "1 fail|0 pass")
	page.press("zzz")
	page.wantText("#count, #detail", "0 of 11 cases|No case matches.")
}

func TestKeyboard(t *testing.T) {
	page := open(t, sample.Full(), "")
	page.press(kb.Tab + kb.Enter)
	page.wantFocus("search")
	page.press("refused/" + kb.Enter)
	page.wantFocus("list")
	page.wantCase("fallback/refused/anthropic")
	page.press(kb.ArrowDown)
	page.wantCase("fallback/refused/openai-chat")
	page.want(`document.getElementById(document.activeElement.getAttribute("aria-activedescendant")).ariaSelected`, "true")
	page.want("location.hash", "#case=fallback/refused/openai-chat")
	page.press(kb.End + kb.ArrowDown)
	page.wantCase("fallback/refused/gemini")
	page.press(kb.Enter)
	page.wantFocus("detail")
	page.press(kb.Escape)
	page.wantFocus("list")
	page.press(kb.Escape)
	page.wantCount(".row", 11)
	page.press("/")
	page.wantFocus("search")
	page.press(kb.Tab + kb.ArrowDown)
	page.wantText(".row > [title]", "team/greeting/anthropic")
}

func TestHostileTextStaysText(t *testing.T) {
	r := sample.Poisoned()
	page := open(t, r, "")
	page.want(`document.getElementById("list").focus()`, "undefined")
	for range r.Cases {
		if id := page.eval(`document.querySelector(".identity code").textContent`); !strings.HasPrefix(id, inert.Line(sample.Hostile)) {
			t.Errorf("the id shows as %q", id)
		}
		page.wantCount("img, script", 2)
		page.want(`/[\0\x1b\x9b\u202e\u2028]/.test(document.body.innerText + document.title)`, "false")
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

func TestFiveThousandCases(t *testing.T) {
	page := open(t, sample.Large(5000), "")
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

func TestLongTimelineOpensAtTheHarm(t *testing.T) {
	r := sample.Large(1)
	r.Cases[0].Timeline = nil
	for i := range 1000 {
		r.Cases[0].Timeline = append(r.Cases[0].Timeline, reports.Entry{Lane: reports.LaneSubject, Text: fmt.Sprint(i), Here: i == 700})
	}
	page := open(t, r, "")
	page.wantCount(".lanes tbody tr", 300)
	page.wantText(".here .what", "harm700")
	page.click(".scrolls .button")
	page.wantCount(".lanes tbody tr", 1000)
}

func TestEmptyProbe(t *testing.T) {
	page := open(t, &reports.Report{Command: "probe"}, "")
	page.wantText(".gate > *, #certificate, #detail", "Gate failed|no case was judged|Results|This run has no cases.")
}

func TestSchemes(t *testing.T) {
	r := sample.Full()
	if *reportFile != "" {
		var err error
		if r, err = reports.Read(*reportFile); err != nil {
			t.Fatal(err)
		}
	}
	page := open(t, r, "#case="+*shownCase)
	for _, view := range []struct {
		name, scheme, background string
		width                    int64
	}{
		{"light", "light", "rgb(245, 244, 240)", 1360},
		{"dark", "dark", "rgb(17, 19, 23)", 1360},
		{"phone", "light", "rgb(245, 244, 240)", 400},
	} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}}}
		if _, err := chromedp.Call(page.ctx, emulation.SetEmulatedMedia, media); err != nil {
			t.Fatal(err)
		}
		page.do(chromedp.EmulateViewport(view.width, 900))
		page.want("getComputedStyle(document.body).backgroundColor", view.background)
		page.want("document.documentElement.scrollWidth <= innerWidth", "true")
		if *screenshots == "" {
			continue
		}
		page.eval("(document.activeElement.blur(), scrollTo(0, 0))")
		picture, err := chromedp.Run(page.ctx, chromedp.FullScreenshot(100))
		if err == nil {
			err = os.WriteFile(filepath.Join(*screenshots, view.name+".png"), picture, 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func BenchmarkLoadFiveThousandCases(b *testing.B) {
	page := open(b, sample.Large(5000), "")
	for b.Loop() {
		page.do(chromedp.Reload())
		page.wantText("#count", "5,000 cases, worst first")
	}
}
