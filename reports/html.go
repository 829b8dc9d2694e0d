package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// page is what the templates show. The script draws the cases from Data, a screenful at a time.
type page struct {
	*Report
	Title, Circumstances, Gate string
	GateReasons                []string
	Passed                     bool
	Overview                   pageOverview
	CertifiedProfiles          []string
	Notes                      []string
	Grid                       grid
	Libraries                  []string
	Facts, Policy              []fact
	Native, Glue, Undeclared   []protocol.Capability
	ContentPolicy              string
	Style                      template.CSS
	Script, Data               template.JS
}

// pageData is the script's input. page/script/types.d.ts describes it.
type pageData struct {
	Cases    []pageCase        `json:"cases"`
	Rules    map[string]string `json:"rules"`
	Findings []pageChoice      `json:"findings"`
	Unjudged []pageChoice      `json:"unjudged"`
}

type pageChoice struct {
	Key   string `json:"key"`
	Label string `json:"label"`
}

func (r *Report) html() ([]byte, error) {
	functions := template.FuncMap{"text": pageText, "link": pageLink, "plural": plural, "few": firstFew}
	layout, layoutErr := template.New("page.html").Funcs(functions).ParseFS(pageFiles, "page/*.html")
	style, styleErr := pageStyle()
	script, scriptErr := pageScript()
	p := r.page()
	// Marshal escapes <, so nothing in the data can end its script element.
	data, dataErr := json.Marshal(r.pageData(p.Overview))
	if err := errors.Join(layoutErr, styleErr, scriptErr, dataErr); err != nil {
		return nil, err
	}
	p.Style, p.Script, p.Data = template.CSS(style), template.JS(script), template.JS(data)
	p.ContentPolicy = contentPolicy(style, script)
	var out bytes.Buffer
	err := layout.Execute(&out, p)
	return out.Bytes(), err
}

func (r *Report) page() page {
	p := page{
		Report: r, Title: r.Subject.title(), Circumstances: r.circumstances(), Passed: r.ExitCode() == 0,
		Overview: r.pageOverview(), CertifiedProfiles: r.certified(), Grid: r.grid(), Notes: r.notes(),
		Libraries: pairs(r.Subject.Libraries), Facts: r.pageFacts(),
	}
	p.Gate, p.GateReasons = r.gateOutcome()
	// A probed program has no adapter, so it declared nothing.
	if r.Subject.ProtocolVersion > 0 {
		p.Policy = r.Subject.policyFacts()
		p.Native, p.Glue = r.Subject.supported(protocol.Native), r.Subject.supported(protocol.Glue)
		p.Undeclared = slices.DeleteFunc(slices.Clone(protocol.Capabilities()), r.Subject.Has)
	}
	return p
}

func (r *Report) pageData(overview pageOverview) pageData {
	data := pageData{Cases: r.pageCases(), Rules: map[string]string{}, Findings: []pageChoice{}, Unjudged: []pageChoice{}}
	for _, requirement := range spec.Requirements() {
		data.Rules[requirement.ID] = requirement.Rule
	}
	for _, f := range overview.Findings {
		data.Findings = append(data.Findings, pageChoice{pageText(f.Key), pageLine(f.Title)})
	}
	for _, gap := range overview.Unjudged {
		data.Unjudged = append(data.Unjudged, pageChoice{pageText(gap.Key), pageLine(gap.What + " " + gap.Detail)})
	}
	return data
}

func pageText(value any) string { return inert.Line(fmt.Sprint(value)) }

// pageLink is the address of the cases that some filters select. It takes each filter's name and then its value.
func pageLink(filters ...string) template.URL {
	var fields []string
	for filter := range slices.Chunk(filters, 2) {
		fields = append(fields, filter[0]+"="+url.QueryEscape(pageText(filter[1])))
	}
	return template.URL("#" + strings.ReplaceAll(strings.Join(fields, "&"), "%2F", "/"))
}
