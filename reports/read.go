package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/oldids"
	"github.com/turndrill/turndrill/internal/spec"
)

// maxReportBytes leaves room for the traffic of hundreds of failed cases with full context windows.
const maxReportBytes = 512 << 20

// Read loads a report.json of at most 512 MB. It ignores fields that it does not know.
// Certificates and causes are worked out from the cases, whatever the file claims.
func Read(path string) (*Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; name the report.json in it", path)
	}
	tooLarge := fmt.Errorf("%s: larger than the limit of %d MB", path, maxReportBytes>>20)
	if info.Size() > maxReportBytes {
		return nil, tooLarge
	}
	// A pipe has no size, so the limit applies to the reading too.
	limited := &io.LimitedReader{R: file, N: maxReportBytes + 1}
	data, err := io.ReadAll(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if limited.N == 0 {
		return nil, tooLarge
	}
	report, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return report, nil
}

func decode(data []byte) (*Report, error) {
	var report Report
	// A type mismatch does not stop the decoding, so a newer format is still recognised as one.
	err := json.Unmarshal(data, &report)
	if report.Format > Format {
		return nil, fmt.Errorf("the report has format %d and this turndrill reads up to format %d; upgrade turndrill", report.Format, Format)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return nil, fmt.Errorf("not a turndrill report: line %d: %w", line, err)
	}
	if report.Format < 1 || err == nil && report.Cases == nil {
		return nil, errors.New(`not a turndrill report: expected an object with "format" and "cases"`)
	}
	if err != nil {
		return nil, fmt.Errorf("not a turndrill report: %w", err)
	}
	for i, c := range report.Cases {
		if c.ID == "" {
			return nil, fmt.Errorf("case %d has no id", i+1)
		}
		if !slices.Contains(verdicts, c.Verdict) {
			return nil, fmt.Errorf("case %q: %w", c.ID, nearest.Unknown("verdict", string(c.Verdict), verdicts))
		}
		if len(c.Findings) > 0 && (c.Verdict == Pass || c.Verdict == Unsupported) {
			return nil, fmt.Errorf("case %q has findings, so its verdict cannot be %q", c.ID, c.Verdict)
		}
		if c.Excused != "" && !c.Excused.excusable() {
			return nil, fmt.Errorf("case %q: a baseline cannot excuse the verdict %q", c.ID, c.Excused)
		}
		report.Cases[i].ID = oldids.Current(c.ID)
		for j, f := range c.Findings {
			c.Findings[j] = f.classified()
		}
	}
	if s := report.Shard; s != nil && (s.Index < 1 || s.Index > s.Count) {
		return nil, fmt.Errorf("there is no shard %d/%d", s.Index, s.Count)
	}
	if report.FailOn != "" && !slices.Contains(spec.Severities(), report.FailOn) {
		return nil, nearest.Unknown("fail_on", string(report.FailOn), spec.Severities())
	}
	report.Certify()
	return &report, nil
}

// encode returns report.json. Required lists are never null, which spares every consumer a check.
func (r *Report) encode() ([]byte, error) {
	out := *r
	out.Format = Format
	out.Subject.Dialects = copyOf(r.Subject.Dialects)
	out.Findings = Causes(r.Cases)
	out.Profiles = copyOf(r.Profiles)
	for i := range out.Profiles {
		out.Profiles[i].Dialects = copyOf(out.Profiles[i].Dialects)
	}
	out.Cases = copyOf(r.Cases)
	for i := range out.Cases {
		c := &out.Cases[i]
		c.Requirements, c.Findings, c.Traffic = copyOf(c.Requirements), copyOf(c.Findings), copyOf(c.Traffic)
		for j := range c.Findings {
			c.Findings[j].Diff = inert.Spaces(c.Findings[j].Diff)
		}
		for j := range c.Traffic {
			c.Traffic[j].Frames = copyOf(c.Traffic[j].Frames)
		}
	}
	data, err := json.MarshalIndent(out, "", "  ")
	return append(inert.JSON(data), '\n'), err
}

// copyOf is slices.Clone that never returns nil.
func copyOf[T any](list []T) []T { return append([]T{}, list...) }
