package browsertest

import (
	"testing"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/reports/internal/sample"
)

func TestPageOpensOnRankedFindings(t *testing.T) {
	page := open(t, flawed(), "")
	page.wantText("#findings", "5 findings, worst first: 1 critical, 2 major, 2 minor")
	page.wantText(".causes .title",
		"Title of tool-ran-twice|Title of bad-id|Title of late-break|Title of early-break|Title of slow-retry")
	page.wantInSight(".causes > :nth-child(3) .title")

	const first = ".causes > :first-child "
	page.wantText(first+":is(.severity, .example, .tally, .dialects)",
		"critical|Harm of tool-ran-twice.|2 cases|anthropic, gemini")
	kind, known := check.FindKind("tool-ran-twice")
	if !known {
		t.Fatal("the catalogue lacks tool-ran-twice")
	}
	page.wantText(first+":is(.why, .fix)", kind.Why+"|"+kind.Fix)
	page.wantText(first+".consequences li", "Title of extra-text (major)")
	page.wantText(first+".rerun > *", "turndrill certify --run "+twice+" -- node 'my adapter.mjs'|Copy")
	page.click(first + ".rerun button")
	page.want("getSelection()", "turndrill certify --run "+twice+" -- node 'my adapter.mjs'")

	page.click(first + ".open")
	page.wantRows(twice, "fallback/after-call/gemini")
	page.wantCase(twice)
	page.travel(-1)
	page.wantInSight("#findings")
}

func TestNewFailuresStandOutFromTheBaseline(t *testing.T) {
	r := flawed()
	r.Baselined = true
	for i, c := range r.Cases {
		if c.Verdict == reports.Fail && c.ID != "valve/early/gemini" {
			r.Cases[i].Verdict, r.Cases[i].Excused = reports.KnownFailing, reports.Fail
		}
	}
	page := open(t, r, "")
	page.wantText(".causes > :is(:first-child, :nth-child(4)) .flag", "in the baseline|1 new")
	page.click(".causes > :nth-child(4) summary")
	page.click(".causes > :nth-child(4) .open")
	page.wantCase("valve/early/gemini")
}

func TestWhatWasNotJudged(t *testing.T) {
	page := open(t, flawed(), "")
	page.wantText(".unjudged span", "Proved nothing. For example: The stream never stalled.|"+
		"Not looked for: unseen-kind|Not run: the subject does not declare resume")
	page.click(".unjudged .unsupported a")
	page.wantRows("resume/kill/anthropic")
	page.travel(-1)
	page.click(".unjudged :nth-child(2) > a")
	page.wantRows("core/answer/openai-responses")
	page.click("#row-0")
	page.wantText(".not-judged li", "unseen-kind")
}

func TestCertificate(t *testing.T) {
	page := open(t, sample.Full(), "#view=certificate")
	page.wantText("h1, .libraries li", "sample-agent 2.3.0|sample-core 2.3.0|sample-providers 1.9.4")
	page.wantText("#certificate", "Certified for 1 of 5 profiles")
	page.wantInSight("#certificate")
	page.wantText("#grid tbody tr:nth-child(2) > :not(.status)", "fallback|1/1|1/1")
	page.want(`document.querySelector("#grid .status.pass").textContent.startsWith("certified")`, "true")
	page.wantText(".capabilities .glue", "fallback")
	page.want(`/stays on the fallback/.test(document.querySelector(".declaration").textContent)`, "true")
	page.click(`#grid [href="#profile=recovery&dialect=openai-chat"]`)
	page.wantRows("recovery/retry-after/openai-chat")
}

func TestEmptyProbe(t *testing.T) {
	page := open(t, &reports.Report{Command: "probe"}, "#view=cases")
	page.wantText(".gate > *, #findings, #certificate, #detail",
		"Gate failed|no case was judged|No findings|Results|This run has no cases.")
}

func TestReportOfTheFirstRelease(t *testing.T) {
	r, err := reports.Read("../testdata/format-1/report.json")
	if err != nil {
		t.Fatal(err)
	}
	page := open(t, r, "")
	page.wantText(".causes > :first-child .severity", "unrated")
	page.click(".causes .open")
	page.wantCount("#detail .identity", 1)

	page = open(t, r, "#case=context/long-task/anthropic")
	page.wantText(".here :is(.number, .text)", `1|lookup {"topic":"al"}`)
	page.wantText(".plot thead th, .reading:first-child :is(th, .value)",
		"Sent or reported, whichever is larger|step 1|35,000")
}
