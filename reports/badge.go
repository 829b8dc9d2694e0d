package reports

import (
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// White text on each of these has a contrast of at least 4.5 to 1.
const (
	badgeGreen = "#1a7f37"
	badgeAmber = "#9a6700"
	badgeRed   = "#cf222e"
	badgeGrey  = "#57606a"
)

// badgeMessage is green only for a certificate, and holds none of the subject's text.
func (r *Report) badgeMessage() (message, color string) {
	t := count(r.Cases)
	switch failing := t[Fail] + t[Inconclusive]; {
	case r.ExitCode() == 2:
		return "error", badgeRed
	case r.Incomplete:
		return "incomplete", badgeRed
	case failing > r.tolerated():
		return fmt.Sprintf("%d of %d failing", failing+t[KnownFailing], t.ran()), badgeRed
	case t.ran() == 0:
		return "nothing judged", badgeGrey
	case r.ExitCode() != 0:
		return "gate failed", badgeRed
	case failing > 0:
		return plural(failing+t[KnownFailing], "failure") + r.badgeSafe(), badgeAmber
	case t[KnownFailing] > 0:
		return plural(t[KnownFailing], "known failure") + r.badgeSafe(), badgeAmber
	case len(r.certified()) > 0:
		return plural(len(r.certified()), "profile") + " certified", badgeGreen
	}
	return fmt.Sprintf("%d passed", t[Pass]), badgeGrey
}

func (r *Report) badgeSafe() string {
	if safe := r.profilesWhere(func(p Profile) bool { return p.Safe }); len(safe) > 0 {
		return ", " + plural(len(safe), "profile") + " safe"
	}
	return ""
}

// badgeScope names the dialects that ran and the glue, in our words and never the subject's.
func (r *Report) badgeScope() (text string) {
	dialects := slices.DeleteFunc(dialectsRun(r.Cases), func(name string) bool {
		return !slices.Contains(protocol.Dialects(), protocol.Dialect(name))
	})
	if len(dialects) > 0 {
		text += " | " + dialectList(dialects)
	}
	glue := slices.DeleteFunc(r.Subject.supported(protocol.Glue), func(c protocol.Capability) bool {
		return !slices.Contains(protocol.Capabilities(), c)
	})
	if len(glue) > 0 {
		text += " | glue: " + joined(glue)
	}
	return text
}

func (r *Report) badge() []byte {
	// textLength fits the text to these widths, whatever font the viewer has.
	const labelWidth, padding, charWidth = 58, 6, 6
	message, color := r.badgeMessage()
	message += r.badgeScope()
	textWidth := charWidth * len(message)
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img" aria-label="turndrill: %[2]s">
  <title>turndrill: %[2]s</title>
  <clipPath id="round"><rect width="%[1]d" height="20" rx="3"/></clipPath>
  <g clip-path="url(#round)"><rect width="%[1]d" height="20" fill="%[3]s"/><rect width="%[4]d" height="20" fill="#32383f"/></g>
  <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
    <text x="6" y="14" textLength="46">turndrill</text>
    <text x="%[5]d" y="14" textLength="%[6]d">%[2]s</text>
  </g>
</svg>
`, labelWidth+textWidth+2*padding, message, color, labelWidth, labelWidth+padding, textWidth)
}
