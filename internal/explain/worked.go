package explain

import (
	"io/fs"
	"strings"
)

const hardenedGuide = "examples/ai-sdk-hardened/README.md"

// workedFix points to the section of the hardened example that is headed by the kind, if it has one.
func (c Catalogue) workedFix(kind string) string {
	guide, _ := fs.ReadFile(c.Guides, hardenedGuide) // with no guide there is no section
	for line := range strings.Lines(string(guide)) {
		if strings.HasPrefix(line, "#") && strings.Trim(line, "#` \r\n") == kind {
			return "A worked fix, in turndrill's repository:\n" + indented(hardenedGuide+"#"+kind)
		}
	}
	return ""
}
