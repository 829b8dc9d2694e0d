package reports

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"strings"

	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	//go:embed page/page.html
	pageTemplate string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/case.js
	pageCaseScript string
	//go:embed page/list.js
	pageListScript string
)

// page is what the template shows above the cases. The script draws those, a screenful at a time.
type page struct {
	*Report
	Title, Circumstances, Gate string
	GateReasons                []string
	Passed                     bool
	CertifiedProfiles          []string
	Grid                       grid
	Libraries                  []string
	Facts, Policy              []fact
	Native, Glue, Undeclared   []protocol.Capability
	ContentPolicy              string
	Style                      template.CSS
	Script, Data               template.JS
}

func (r *Report) html() ([]byte, error) {
	layout, err := template.New("page").Funcs(template.FuncMap{"text": pageText, "plural": plural, "few": firstFew}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	// Marshal escapes <, so nothing in the data can end its script element.
	data, err := json.Marshal(r.pageCases())
	if err != nil {
		return nil, err
	}
	// A browser hashes what it parsed, which has no CRs even if a Windows checkout put them here.
	style := strings.ReplaceAll(pageStyle, "\r", "")
	script := strings.ReplaceAll(pageCaseScript+pageListScript, "\r", "")
	p := page{
		Report: r, Title: r.Subject.title(), Circumstances: r.circumstances(),
		Passed: r.ExitCode() == 0, CertifiedProfiles: r.certified(), Grid: r.grid(),
		Libraries: pairs(r.Subject.Libraries), Facts: r.pageFacts(),
		ContentPolicy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
			hashSource(style), hashSource(script)),
		Style: template.CSS(style), Script: template.JS(script), Data: template.JS(data),
	}
	p.Gate, p.GateReasons = r.gateOutcome()
	// A probed program has no adapter, so it declared nothing.
	if r.Subject.ProtocolVersion > 0 {
		p.Policy = r.Subject.policyFacts()
		p.Native, p.Glue = r.Subject.supported(protocol.Native), r.Subject.supported(protocol.Glue)
		for _, capability := range protocol.Capabilities() {
			if !r.Subject.Has(capability) {
				p.Undeclared = append(p.Undeclared, capability)
			}
		}
	}
	var out bytes.Buffer
	err = layout.Execute(&out, p)
	return out.Bytes(), err
}

func pageText(value any) string { return inert.Line(fmt.Sprint(value)) }

func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func (r *Report) pageFacts() []fact {
	return []fact{
		{"Command", inert.Command(r.Subject.Command)},
		{"Dialects", joined(r.Subject.Dialects)},
		{"Suite", r.Suite.Version},
		{"Digest", r.Suite.Digest},
		{"Started", r.Started.UTC().Format("2006-01-02 15:04:05 UTC")},
		{"Took", duration(r.DurationMS)},
	}
}

// policyFacts puts the declared policy into words, defaults included.
func (s Subject) policyFacts() []fact {
	p := s.Policy
	choose := func(when bool, yes, no string) string {
		if when {
			return yes
		}
		return no
	}
	facts := []fact{{"Failure after output", choose(p.AfterOutput == protocol.FailPrompt, "fails the prompt", "discards the text, tries again")}}
	if s.Has(protocol.CanFallback) {
		facts = append(facts,
			fact{"After a fallback", choose(p.NextPrompt == protocol.StayOnFallback, "stays on the fallback", "returns to the primary")},
			fact{"No fallback on", joined(p.NoFallbackOn)})
	}
	facts = append(facts,
		fact{"Hopeless errors", choose(p.HopelessRetries > 0, "resent once", "never resent")},
		fact{"Failed prompts", choose(p.DropsFailedPrompts, "dropped from the history", "kept in the history")},
		fact{"Tool results", choose(p.WrapsResults, "wrapped in other text", "sent as they are")},
		fact{"Partial text", choose(p.KeepsPartialText, "kept in the history", "dropped from the history")})
	if s.Has(protocol.CanCompact) || s.Has(protocol.CanValve) {
		facts = append(facts, fact{"Compaction", choose(p.Summarizes, "asks for a summary", "asks for no summary")})
	}
	return facts
}
