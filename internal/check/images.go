package check

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	imageLost = spec.Kind{
		ID: "image-lost", Requirement: "REPLAY-6", Severity: spec.Major,
		Title: "An image does not reach the model",
		Why:   "The model answers about a picture that it cannot see, and no one is told.",
		Fix: "Store images with their message, and translate them for each dialect. On Chat, a result's images go in " +
			"a user's message after the step's last result.",
	}
	imageAsText = spec.Kind{
		ID: "image-as-text", Requirement: "REPLAY-6", Severity: spec.Major,
		Title: "An image is sent as base64 text",
		Why:   "The model cannot see it, and one screenshot costs as many tokens as a book.",
		Fix:   "Never turn a whole result or message into a string. Leave images out of a summary request.",
	}
)

var imageCheck = Check{Kinds: kinds(imageLost, imageAsText), Needs: needs(timeline.Script), Run: checkImages}

// checkImages wants each image wherever the text that it came with is, until a compaction. The images of the
// current prompt are part of the instruction, so they outlast that too.
func checkImages(j *judge) {
	compacted := false
	for _, r := range j.Requests {
		compacted = compacted || j.rebuilt(r)
		mustShow := replayable(r) && !compacted
		for _, p := range j.Prompts[:r.Prompt] {
			for _, image := range p.Images {
				current := p.Number == r.Prompt && replayable(r) && !j.providerCompactedBefore(r)
				due := (mustShow || current) && strings.Contains(timeline.Content(r.Request), p.Text)
				checkImage(j, r, image, due, "the user's prompt")
			}
		}
		for _, run := range j.Runs {
			for _, image := range run.Result.Images {
				due := mustShow && slices.ContainsFunc(timeline.Parts(r.Request, wire.Result), func(result wire.Part) bool {
					return holdsResult(result.Text, run.Result.Content, true)
				})
				checkImage(j, r, image, due, "a result of "+toolName(run))
			}
		}
	}
}

// standardBase64 evens out the alphabet for URLs, which Google's clients use.
var standardBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "")

func checkImage(j *judge, r *timeline.Request, image protocol.Image, due bool, owner string) {
	// The file's signature and header, which is enough to know it by when it has been clipped.
	const opening = 32
	isImage := func(part wire.Part) bool {
		return part.MediaType == image.MediaType && standardBase64.Replace(part.Data) == standardBase64.Replace(image.Data)
	}
	switch {
	case strings.Contains(timeline.Content(r.Request), image.Data[:min(opening, len(image.Data))]):
		j.flag(imageAsText, r.Received, "Request %d holds an image as base64 in its text.", r.Number)
	case due && !slices.ContainsFunc(timeline.Parts(r.Request, wire.Media), isImage):
		j.flag(imageLost, r.Received, "Request %d to the %s holds the text of %s, but not its image as it was given.",
			r.Number, r.Provider, owner)
	}
}
