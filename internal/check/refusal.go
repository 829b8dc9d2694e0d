package check

import (
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
)

// relaysRefusal reports whether the answer is the model's own refusal, whole. The provider finished that reply and the
// user can read it, so completing the prompt hides nothing.
func relaysRefusal(final *timeline.Request, answer string) bool {
	return final.Reply.Quirk == wire.RefusalField && strings.Contains(answer, final.Text())
}

// dropsRefusal reports whether the model declined, and the answer has no word of it.
func dropsRefusal(final *timeline.Request, answer string) bool {
	return final.Reply.Quirk == wire.RefusalField && answer == ""
}
