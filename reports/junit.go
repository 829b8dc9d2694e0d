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

func (r *Report) junitSuite(name string, cases []Case) junitSuite {
	suite := junitSuite{Timestamp: r.Started.UTC().Format("2006-01-02T15:04:05")}
	suite.Name, suite.Tests = "turndrill."+inert.Line(name), len(cases)
	var ms int64
	for _, c := range cases {
		ms += c.DurationMS
		test := junitCase{Name: inert.Line(c.ID), Class: suite.Name, Time: seconds(c.DurationMS)}
		message := inert.Line(inert.Clip(cmp.Or(c.harm(), c.Verdict.label()), maxLineChars))
		switch c.Verdict {
		case Pass:
		case Unsupported, KnownFailing:
			suite.Skipped++
			test.Skipped = &junitOutcome{Message: c.Verdict.label() + ": " + message}
		case Fail, Inconclusive:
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
