package probe

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/turndrill/turndrill/internal/nearest"
)

// The placeholders stand for what is known only once a run has begun.
const (
	primaryURL, primaryKey   = "{{url}}", "{{key}}"
	fallbackURL, fallbackKey = "{{fallback-url}}", "{{fallback-key}}"
	servicePort              = "{{port}}"
	scratchDir               = "{{dir}}"
	jobID                    = "{{job}}"
)

var (
	placeholders       = []string{primaryURL, primaryKey, fallbackURL, fallbackKey, servicePort, scratchDir, jobID}
	placeholderPattern = regexp.MustCompile(`\{\{[\w-]+\}\}`)
	// singleBraces is a placeholder as it is most often mistyped.
	singleBraces = regexp.MustCompile(`(?:^|[^{$])(\{(?:url|key|fallback-url|fallback-key|port|dir|job)\})`)
)

// values maps placeholders to what they stand for.
type values map[string]string

// fill leaves alone any other text in double braces.
func (v values) fill(text string) string {
	return placeholderPattern.ReplaceAllStringFunc(text, func(name string) string {
		if value, known := v[name]; known {
			return value
		}
		return name
	})
}

func (v values) fillAll(texts []string) []string {
	filled := make([]string, len(texts))
	for i, text := range texts {
		filled[i] = v.fill(text)
	}
	return filled
}

// checkPlaceholders refuses a mistyped one, which would otherwise reach the program as it stands.
func checkPlaceholders(text string) error {
	if found := singleBraces.FindStringSubmatch(text); found != nil {
		return fmt.Errorf("a placeholder has double braces, as in {%s}", found[1])
	}
	for _, name := range placeholderPattern.FindAllString(text, -1) {
		if !slices.Contains(placeholders, name) {
			return nearest.Unknown("placeholder", name, placeholders)
		}
	}
	return nil
}
