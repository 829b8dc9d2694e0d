package drill

import (
	"fmt"
	"strings"

	"github.com/turndrill/turndrill/internal/rig"
)

// maxPercent lets a reading be far over any window.
const maxPercent = 10_000

// reading is a number of tokens, or a share of the trigger.
type reading struct {
	value   int
	percent bool
}

func parseReading(word string) (reading, error) {
	digits, percent := strings.CutSuffix(word, "%")
	most := maxNumber
	if percent {
		most = maxPercent
	}
	value, err := parseNumber(digits, 0, most)
	return reading{value, percent}, err
}

func scriptOptions(s *rig.Script, readings *[]reading) options {
	return options{
		"parallel":       number(&s.Parallel, 0, maxNumber),
		"interleave":     flag(&s.Interleave),
		"no_arguments":   flag(&s.NoArguments),
		"tool_errors":    flag(&s.ToolErrors),
		"empty_results":  flag(&s.EmptyResults),
		"quiet":          flag(&s.Quiet),
		"result_tokens":  number(&s.ResultTokens, 0, maxNumber),
		"result_percent": number(&s.ResultPercent, 0, maxPercent),
		"chunks":         number(&s.AnswerChunks, 0, maxNumber),
		"reasoning":      choice(&s.Reasoning, "form of reasoning", rig.ReasoningForms()),
		"ids":            choice(&s.CallIDs, "form of id", rig.IDForms()),
		"cached":         flag(&s.Cached),
		"forgetful":      flag(&s.Forgetful),
		"awkward":        flag(&s.Awkward),
		"results":        choice(&s.Results, "form of result", rig.ResultForms()),
		"tool_ms":        number(&s.ToolMS, 0, maxNumber),
		"big_integers":   flag(&s.BigIntegers),
		"images":         number(&s.ImagePixels, 0, maxNumber),
		"mistake":        choice(&s.Mistake, "mistake", rig.Mistakes()),
		"readings":       list(readings, parseReading),
		"compact_at":     list(&s.CompactAt, func(word string) (int, error) { return parseNumber(word, 1, maxNumber) }),
	}
}

func (p *parser) script(words []string) (step, error) {
	var script rig.Script
	var readings []reading
	if err := scriptOptions(&script, &readings).read(words); err != nil {
		return nil, err
	}
	if lost := max(p.unusedScript, p.oneOffSet, p.shapesCalls); lost > 0 {
		return nil, fmt.Errorf("this replaces the script of line %d before any prompt has used it; put both on one line", lost)
	}
	if len(words) > 0 {
		p.unusedScript, p.scripted = p.number, p.number
	}
	if script.Parallel+script.ResultTokens+script.ResultPercent > 0 || script.CallIDs != "" || script.Mistake != "" ||
		script.Interleave || script.NoArguments || script.ToolErrors || script.EmptyResults || script.Quiet ||
		script.Results != "" || script.BigIntegers || script.ToolMS > 0 {
		p.shapesCalls = p.number
	}
	if len(readings)+len(script.CompactAt) > 0 || script.Mistake != "" {
		p.oneOffSet = p.number
	}
	for _, r := range readings {
		script.Readings, script.OfTrigger = append(script.Readings, r.value), append(script.OfTrigger, r.percent)
	}
	return always(func(p *player) { p.Script = script }), nil
}
