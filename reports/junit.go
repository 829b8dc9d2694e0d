package reports

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/internal/inert"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

// junitRun has no count of skips, which the usual schema allows only on a suite.
type junitRun struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Skipped   int         `xml:"skipped,attr"`
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Skipped *junitOutcome `xml:"skipped"`
	Error   *junitOutcome `xml:"error"`
	Failure *junitOutcome `xml:"failure"`
}

type junitOutcome struct {
	Type    Verdict `xml:"type,attr,omitempty"`
	Message string  `xml:"message,attr"`
	Text    string  `xml:",chardata"`
}

// junit has a failure or an error exactly when the gate fails, so a CI page cannot disagree with the exit code.
func (r *Report) junit() ([]byte, error) {
	run := junitRun{junitCounts: junitCounts{Name: "turndrill", Time: seconds(r.DurationMS)}}
	add := func(name string, cases []Case) {
		suite := r.junitSuite(name, cases)
		run.Tests += suite.Tests
		run.Failures += suite.Failures
		run.Errors += suite.Errors
		run.Suites = append(run.Suites, suite)
	}
	names, cases := r.groups()
	byCause := r.compareByCause()
	for _, name := range names {
		slices.SortStableFunc(cases[name], byCause)
	}
	slices.SortStableFunc(names, func(a, b string) int { return byCause(cases[a][0], cases[b][0]) })
	for _, name := range names {
		add(name, cases[name])
	}
	var gate []Case
	for i, problem := range slices.Concat(r.runFaults(), r.Problems) {
		gate = append(gate, Case{ID: fmt.Sprintf("gate/problem-%d", i+1), Verdict: Fail, Message: problem})
	}
	if len(gate) > 0 {
		add("gate", gate)
	}
	data, err := xml.MarshalIndent(run, "", "  ")
	return slices.Concat([]byte(xml.Header), data, []byte("\n")), err
}

// compareByCause puts cases in the order of the summary: new causes, cases with no judgement, and the rest.
func (r *Report) compareByCause() func(a, b Case) int {
	var ids []string
	for _, g := range r.newCauses() {
		ids = append(ids, g.Cases...)
	}
	for _, c := range slices.Concat(r.unjudgedGroups()...) {
		ids = append(ids, c.ID)
	}
	// Places count up to zero, which is the place of a case that is not listed.
	place := map[string]int{}
	for i, id := range slices.Backward(ids) {
		place[id] = i - len(ids)
	}
	return func(a, b Case) int { return place[a.ID] - place[b.ID] }
}

// leadingCause is the first that no baseline excuses, or else the first. The case must have one.
func (c Case) leadingCause() Finding {
	causes := c.Defects()
	return causes[max(0, slices.IndexFunc(causes, func(f Finding) bool { return !f.Known }))]
}

func (r *Report) junitSuite(name string, cases []Case) junitSuite {
	suite := junitSuite{Timestamp: r.Started.UTC().Format("2006-01-02T15:04:05")}
	suite.Name, suite.Tests = "turndrill."+inert.Line(name), len(cases)
	var ms int64
	for _, c := range cases {
		ms += c.DurationMS
		test := junitCase{Name: inert.Line(c.ID), Class: suite.Name, Time: seconds(c.DurationMS)}
		message := inert.Line(inert.Clip(cmp.Or(c.harm(), c.Verdict.label()), maxLineChars))
		if len(c.Findings) > 0 && len(c.Defects()) > 0 {
			f := c.leadingCause()
			message = inert.Line(inert.Clip(fmt.Sprintf("%s %s: %s", f.Severity, f.Kind, f.Harm), maxLineChars))
		}
		switch {
		case c.Verdict == Pass:
		case !c.FailsGate(r.FailOn):
			reason := c.Verdict.label() + ": " + message
			if c.Verdict == Fail {
				reason = fmt.Sprintf("below --fail-on %s: %s", r.FailOn, message)
			}
			suite.Skipped++
			// Most readers take the reason from the attribute, and GitLab takes it from the text.
			test.Skipped = &junitOutcome{Message: reason, Text: reason}
		case c.Verdict.excusable():
			suite.Failures++
			test.Failure = &junitOutcome{Type: c.Verdict, Message: message, Text: c.text()}
		default:
			suite.Errors++
			test.Error = &junitOutcome{Type: Error, Message: message, Text: c.text()}
		}
		suite.Cases = append(suite.Cases, test)
	}
	suite.Time = seconds(ms)
	return suite
}

func seconds(ms int64) string { return fmt.Sprintf("%.3f", float64(ms)/1000) }
