package reports_test

import (
	"encoding/xml"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/turndrill/turndrill/internal/gating"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/reports/internal/sample"
)

func caseText(c reports.Case) string {
	var out strings.Builder
	c.WriteText(&out, false)
	return out.String()
}

func onGitHub(t *testing.T, r *reports.Report, stepSummary string) string {
	var out strings.Builder
	env := map[string]string{"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": stepSummary, "GITHUB_WORKSPACE": ".."}
	must(t, r.WriteGitHub(&out, func(name string) string { return env[name] }))
	return out.String()
}

func TestFailureLayout(t *testing.T) {
	equal(t, `FAIL  core/cut-arguments/anthropic  CORE-5
  1. critical unfinished-call-ran CORE-5
    lookup ran with {"topic":"al"}, but the provider never finished that call.

    0 ms  user     prompt "find alpha"
    9 ms  primary  request 1: 200, 3 of 7 frames
   11 ms  fault    stream ended cleanly inside the arguments
   14 ms  tool     lookup {"topic":"al"}   <-- here
   31 ms  subject  completed

  rerun: turndrill certify --run core/cut-arguments/anthropic -- node adapter.mjs
`, caseText(sample.CutArguments()))
}

func TestGoldenFormats(t *testing.T) {
	r := sample.Full()
	dir := written(t, r)
	for _, name := range []string{"junit.xml", "summary.md", "traffic/core_cut-arguments_anthropic.txt"} {
		golden(t, "testdata/golden/"+filepath.Base(name), fileText(t, dir, name))
	}
	drill := run("drill/outage/anthropic=pass", "drill/squeeze/anthropic=fail")
	drill.Command, drill.Subject.Name = "drill", "reference"
	golden(t, "testdata/golden/terminal.txt", caseText(r.Cases[0])+"\n"+summary(r)+"\n"+summary(drill))
}

func TestLongTimelineKeepsItsEndsAndTheHarm(t *testing.T) {
	c := reports.Case{ID: "a", Verdict: reports.Fail, Stderr: strings.Repeat("noise\n", 500) + "last words"}
	c.Findings = []reports.Finding{{Harm: "harm"}}
	for i := range 500 {
		c.Timeline = append(c.Timeline, reports.Entry{AtMS: int64(i), Lane: reports.LaneTool, Text: fmt.Sprintf("step %d.", i), Here: i == 250})
	}
	text := caseText(c)
	contains(t, text, "step 0.", "230 entries left out", "step 249.", "step 250.   <-- here", "239 entries left out", "step 499.", "last words")
	if lines := strings.Count(text, "\n"); lines > 55 {
		t.Errorf("%d lines", lines)
	}
}

var ownColor = regexp.MustCompile("\x1b\\[[0-9;]+m")

func TestColourChangesNoText(t *testing.T) {
	r := sample.Full()
	var painted strings.Builder
	r.WriteSummary(&painted, true)
	r.Cases[0].WriteText(&painted, true)
	contains(t, painted.String(), "\x1b[32mcertified (glue: fallback)\x1b[0m")
	equal(t, summary(r)+caseText(r.Cases[0]), ownColor.ReplaceAllString(painted.String(), ""))
}

func TestHostileTextStaysText(t *testing.T) {
	r := sample.Poisoned()
	r.Cases[0].Message = "::error::at the very start"
	r.Cases[1].ID = "::error::at the start of a line of the diff"
	dir := written(t, r)
	var terminal strings.Builder
	r.WriteSummary(&terminal, true)
	for _, c := range r.Cases {
		c.WriteText(&terminal, true)
	}
	gating.Diff(&terminal, sample.Full(), r)
	annotations := onGitHub(t, r, "")
	outputs := map[string]string{
		"terminal":    ownColor.ReplaceAllString(terminal.String(), ""),
		"annotations": regexp.MustCompile(`(?m)^::error title=[^:,]*(,file=[^:,]*,line=\d+)?::`).ReplaceAllString(annotations, "annotation "),
	}
	for _, name := range filesIn(t, dir) {
		outputs[name] = fileText(t, dir, name)
	}
	command := regexp.MustCompile(`(?m)^\s*::|##\w*\[`)
	for name, text := range outputs {
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\a\r\x1b\u009b\u202e\u2028\uffff\u00a0") {
			t.Errorf("%s has raw control characters", name)
		}
		switch filepath.Ext(name) {
		case ".xml", ".svg":
			must(t, xml.Unmarshal([]byte(text), new(struct{})))
			fallthrough
		case ".html":
			equal(t, false, strings.Contains(text, "<img") || strings.Contains(text, "<script>"))
		case ".md":
			unescaped := regexp.MustCompile(`\\.|<!-- -->|</?(details|summary)>`).ReplaceAllString(text, "")
			equal(t, false, strings.ContainsAny(unescaped, "<`[$"))
			equal(t, false, strings.Contains(unescaped, "|a"))
		case "", ".txt":
			equal(t, "", command.FindString(text))
		}
	}
	contains(t, outputs["terminal"], `\x1b[2J`, `\u202e`, `\::add-mask::g`)
	contains(t, annotations, "100%250A")
}

func TestGitHub(t *testing.T) {
	r := sample.Large(200)
	for i := range r.Cases {
		if findings := r.Cases[i].Findings; i > 10 && findings != nil {
			findings[0].Kind, findings[0].Severity = fmt.Sprint("kind-", i), reports.Major
		}
	}
	r.Cases[0].Custom, r.Cases[0].Source = true, format1
	r.Cases[100].Custom, r.Cases[100].Source = true, tempFile(t, "elsewhere.feature", "")
	step := tempFile(t, "step.md", "earlier\n")
	lines := strings.Split(strings.TrimSpace(onGitHub(t, r, step)), "\n")
	equal(t, 10, len(lines))
	contains(t, lines[0], "::error title=critical unfinished-call-ran%3A A tool call",
		",file=reports/"+format1+",line=7::lookup ran", "2 cases on anthropic", "%0Arerun: turndrill")
	contains(t, lines[1], "title=major kind-100%3A A tool call that was never finished ran::lookup")
	contains(t, lines[9], "10 more")
	equal(t, "earlier\n"+fileText(t, written(t, r), "summary.md")+"\n", fileText(t, step))

	var elsewhere strings.Builder
	must(t, r.WriteGitHub(&elsewhere, func(string) string { return "" }))
	equal(t, "", elsewhere.String())
}

func TestStepSummaryFitsGitHubsLimit(t *testing.T) {
	r := sample.Large(5000)
	for i := range r.Cases {
		r.Cases[i].Message = strings.Repeat("@", 1000)
		if i%10 == 1 {
			r.Cases[i].Verdict = reports.KnownFailing
		}
	}
	step := tempFile(t, "step.md", "")
	onGitHub(t, r, step)
	if size := len(fileText(t, step)); size > 1<<20 {
		t.Errorf("%d bytes", size)
	}
}
