package runtime

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/turndrill/turndrill/runtime/provider"
)

// Sizes are in bytes of content, and become tokens only to be compared with a window.
const (
	// bytesPerHundredTokens is a little under the usual four bytes a token, to err on the safe side.
	bytesPerHundredTokens = 380
	// partOverhead stands for the role and framing of one part.
	partOverhead = 24
	// imageSize stands for about 1,600 tokens, which is what a large image costs whatever its bytes.
	imageSize = 6000
	clipMark  = "\n[...]\n"
)

func tokensIn(size int) int { return int(int64(size)*100/bytesPerHundredTokens) + 1 }

// capacity is the size of the largest request that fits a window. An unknown one takes anything.
func capacity(window int) int {
	if window == 0 {
		return math.MaxInt32
	}
	return int(min(int64(window)*bytesPerHundredTokens/100, math.MaxInt32))
}

func requestSize(req provider.Request) int {
	size := len(req.System) + sizeOf(req.Messages...)
	for _, t := range req.Tools {
		size += partOverhead + len(t.Name) + len(t.Description) + len(t.Parameters)
	}
	return size
}

func sizeOf(messages ...provider.Message) int {
	size := contentSize(messages)
	for _, m := range messages {
		size += partOverhead * len(m.Parts)
	}
	return size
}

// contentSize leaves out the overhead, which is a guess, to tell for sure what a rebuild saves.
func contentSize(messages []provider.Message) int {
	size := 0
	for _, m := range messages {
		for _, p := range m.Parts {
			size += len(p.Text) + imageSize*len(p.Images)
			if p.Kind == provider.Call {
				size += len(p.Name) + len(p.Arguments)
			}
		}
	}
	return size
}

// clip cuts the middle out of a text longer than limit, between characters.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	keep := limit - len(clipMark)
	if keep <= 0 {
		return ""
	}
	head, tail := keep-keep/2, len(text)-keep/2
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return text[:head] + clipMark + text[tail:]
}

// fairShare is the largest limit on each length that keeps their sum within room, so that
// short texts stay whole and only the long ones are clipped.
func fairShare(lengths []int, room int) int {
	for i, length := range slices.Sorted(slices.Values(lengths)) {
		if share := room / (len(lengths) - i); length > share {
			return max(share, 0)
		}
		room -= length
	}
	return math.MaxInt32
}
