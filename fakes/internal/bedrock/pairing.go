package bedrock

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

var idPattern = regexp.MustCompile(`^[a-zA-Z0-9_.:-]{1,64}$`)

// checkPairing wants one result for each call, all in the user's next message.
func checkPairing(req *wire.Request, p dialect.Provider) *dialect.Refusal {
	open := map[string]bool{}
	for i, message := range req.Messages {
		for _, part := range message.Parts {
			switch {
			case part.Kind != wire.Call && part.Kind != wire.Result:
				continue
			case req.RawTools == nil:
				return refuse(dialect.Shape,
					"The toolConfig field must be defined when using toolUse and toolResult content blocks.")
			case !idPattern.MatchString(part.ID) && !p.IssuedID(part.ID):
				return unsatisfied(dialect.ID, "messages."+strconv.Itoa(i+1)+".member.content.toolUseId",
					"satisfy regular expression pattern: "+idPattern.String())
			case part.Kind == wire.Call && open[part.ID]:
				return refuse(dialect.ID, "The toolUse blocks at messages.%d.content contain duplicate Ids: %s", i, part.ID)
			case part.Kind == wire.Result && !open[part.ID]:
				return refuse(dialect.Pairing, "The number of toolResult blocks at messages.%d.content exceeds "+
					"the number of toolUse blocks of previous turn.", i)
			case part.Kind == wire.Call:
				open[part.ID] = true
			default:
				delete(open, part.ID)
			}
		}
		if len(open) > 0 && (message.Role == wire.User || i == len(req.Messages)-1) {
			return refuse(dialect.Pairing, "Expected toolResult blocks at messages.%d.content for the following Ids: %s",
				i, strings.Join(slices.Sorted(maps.Keys(open)), ", "))
		}
	}
	return nil
}
