package probe

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/timeline"
)

// printing is how a program shows an answer on stdout.
type printing int

const (
	unprinted printing = iota
	// reworked means that only the answer's first word can be found: the rest is escaped, cut up or in another case.
	reworked
	// verbatim allows for white space, since programs wrap and indent.
	verbatim
)

// times counts how often stdout shows a reply.
func (r *run) times(p printing, answer *timeline.Request) int {
	switch text := squash(answer.Text()); {
	case p == verbatim && text != "":
		return strings.Count(r.squashed, text)
	case p == reworked && answer.Marker != "":
		return strings.Count(r.lowered, answer.Marker)
	}
	return 0
}

// boundary is a line break, real or escaped, or the end of a quoted string.
var boundary = regexp.MustCompile(`[\n\r"']|\\[nr]`)

// joins reports whether stdout runs the text of a dead attempt into that of the next.
func (r *run) joins(dead, next *timeline.Request, healthy *run) bool {
	if strings.Contains(r.stdout, dead.Sent.Text+next.Sent.Text) {
		return true
	}
	before, _, shown := strings.Cut(r.lowered, next.Marker)
	at := strings.LastIndex(before, dead.Marker)
	if dead.Marker == "" || next.Marker == "" || !shown || at < 0 {
		return false
	}
	// The control shows how the program spells an answer, so anything else between the markers sets them apart.
	between := before[at+len(dead.Marker):]
	if !boundary.MatchString(between) && strings.Contains(healthy.lowered, between) {
		return true
	}
	// Wrapping breaks lines only between words.
	lastWord := dead.Sent.Text[strings.LastIndex(dead.Sent.Text, " ")+1:]
	return lastWord != "" && strings.HasSuffix(before, lastWord)
}

func squash(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)
}

// answers are the requests that got a finished text.
func (r *run) answers() []*timeline.Request {
	return slices.DeleteFunc(slices.Clone(r.Requests), func(q *timeline.Request) bool { return !q.Usable() || q.Text() == "" })
}

// delivered counts the finished answers that the run has to show for itself.
func (r *run) delivered(p printing) int {
	total, counted := 0, map[string]int{}
	for _, answer := range r.answers() {
		// With --answer all have one text, and each needs a showing of its own.
		if p == unprinted || r.times(p, answer) > counted[answer.Text()] {
			counted[answer.Text()]++
			total++
		}
	}
	return total
}

func (r *run) quote(text string) string { return fmt.Sprintf("%q", clip.Text(r.redact(text), 160)) }

var (
	wordPattern = regexp.MustCompile(`[\pL\pN_]+`)
	// noise is what differs from run to run (numbers and ids), or stands for a missing answer.
	noise = regexp.MustCompile(`\pN|^\w{21,}$|^(?i:null|none|nil|undefined)$`)
	// troubleWords are how programs say that something went wrong.
	troubleWords = regexp.MustCompile(`(?i)error|fail|warn|invalid|incomplete|unfinished|partial|truncat|\bcut\b|limit|length|max.?(output.?)?tokens|` +
		`refus|declin|block|filter|safety|empty|\bno (answer|content|output|reply|response|text)|\bnot\b|cannot|unable|` +
		`exception|unexpected|malformed|missing|required|retry|\bagain\b`)
)

// remarks are the lines of output that hold a word which neither the control nor the model used.
func (r *run) remarks(healthy *run) []string {
	usual := map[string]bool{}
	for _, word := range wordPattern.FindAllString(healthy.stdout+"\n"+healthy.stderr, -1) {
		usual[word] = true
	}
	// An answer may be cut anywhere, so any piece of one is the model's.
	said := ""
	for _, attempt := range r.attempts() {
		if text := attempt.Text(); !strings.Contains(said, text) {
			said += text + "\n"
		}
	}
	var remarks []string
	for line := range strings.Lines(r.stdout + "\n" + r.stderr) {
		if slices.ContainsFunc(wordPattern.FindAllString(line, -1), func(word string) bool {
			return !usual[word] && !noise.MatchString(word) && !strings.Contains(said, word)
		}) {
			remarks = append(remarks, strings.TrimSpace(line))
		}
	}
	return remarks
}
