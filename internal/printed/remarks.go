package printed

import (
	"regexp"
	"slices"
	"strings"
)

var (
	wordPattern = regexp.MustCompile(`[\pL\pN_]+`)
	// noise is what differs from run to run: numbers and ids.
	noise = regexp.MustCompile(`\pN|^\w{21,}$|^[a-f]{4,}$`)
	// nothing is how a field says that it has no value.
	nothing = regexp.MustCompile(`^(null|none|nil|undefined|false|0)$`)
	// troubleWord is how programs say that something went wrong.
	troubleWord = regexp.MustCompile(`error|fail|warn|invalid|incomplete|unfinished|partial|truncat|limit|length|` +
		`max.?(output.?)?tokens|refus|declin|block|filter|safety|empty|cannot|unable|unavailable|exception|unexpected|` +
		`malformed|missing|required|retry|sorry|timeout|^(cut|no|not|couldn|again|wrong)$`)
	// alarmField names a field that reports trouble by having any value, as in "truncated": true.
	alarmField   = regexp.MustCompile(`error|fail|warn|incomplete|partial|truncat`)
	fallbackWord = regexp.MustCompile(`fallback|failover|backup|^falling$`)
)

// Habits are what a program prints when all is well.
type Habits struct {
	// words are the program's own, and pairs are those that stand side by side.
	words map[string]bool
	pairs map[[2]string]bool
	// varies holds the words that are followed by something else in each run, such as "id".
	varies map[string]bool
	// beforeAnswer holds the words that the model's text follows. The start of a line is "".
	beforeAnswer map[string]bool
}

// Learn takes the output of healthy runs, and all that the model said in them.
func Learn(said string, runs ...string) Habits {
	h := Habits{map[string]bool{}, map[[2]string]bool{}, map[string]bool{}, map[string]bool{}}
	model, seenIn := modelWords(said), map[string]int{}
	for _, run := range runs {
		for word := range wordSet(Read(run).plain) {
			seenIn[word]++
		}
	}
	for _, run := range runs {
		for line := range strings.Lines(Read(run).plain) {
			words := wordPattern.FindAllString(line, -1)
			for i, word := range words {
				if seenIn[word] < len(runs) && !model(word) {
					h.varies[previous(words, i)] = true
				}
			}
		}
	}
	for _, run := range runs {
		for line := range strings.Lines(Read(run).plain) {
			own, answerAfter := h.ownWords(line, model)
			for i, word := range own {
				h.words[word], h.pairs[[2]string{previous(own, i), word}] = true, true
			}
			if answerAfter >= 0 {
				h.beforeAnswer[previous(own, answerAfter)] = true
			}
		}
	}
	return h
}

// ownWords returns the words of a line that are the program's own and mean something, and how many of
// them come before the model's first, or -1.
func (h Habits) ownWords(line string, model func(string) bool) (own []string, beforeModel int) {
	beforeModel = -1
	words := wordPattern.FindAllString(line, -1)
	for i, word := range words {
		before := previous(words, i)
		switch {
		case model(word):
			if beforeModel < 0 {
				beforeModel = len(own)
			}
		case nothing.MatchString(word):
		case h.varies[before] && !troubleWord.MatchString(word):
		case noise.MatchString(word) && !alarmField.MatchString(before):
		default:
			own = append(own, word)
		}
	}
	return own, beforeModel
}

// Remarks are what a program said that it does not say when all is well. Each is a line, or empty.
type Remarks struct {
	// Trouble says that something went wrong. A field that is always there, such as "error": null, does not.
	Trouble string
	// Unclear has new words, none of them an English word for trouble.
	Unclear string
	// Answer has new text where the model's usually stands.
	Answer string
	// Fallback speaks of one.
	Fallback string
}

// Remarks reads the output of a run. said is all that the model said in it, and errors all that the
// provider's errors said.
func (h Habits) Remarks(output, said, errors string) Remarks {
	var remarks Remarks
	model, quoted := modelWords(said), wordSet(strings.ToLower(errors))
	for rawLine := range strings.Lines(output) {
		shown := strings.TrimSpace(rawLine)
		for line := range strings.Lines(Read(rawLine).plain) {
			own, _ := h.ownWords(line, model)
			fresh := slices.DeleteFunc(slices.Clone(own), func(word string) bool { return h.words[word] })
			if trouble := h.tellsOfTrouble(own); trouble && remarks.Trouble == "" {
				remarks.Trouble = shown
			} else if !trouble && len(fresh) > 0 && remarks.Unclear == "" {
				remarks.Unclear = shown
			}
			if slices.ContainsFunc(fresh, fallbackWord.MatchString) {
				remarks.Fallback = shown
			}
			// Only the last such line counts, since an error may take several. A stack trace is indented.
			if len(fresh) > 0 {
				if remarks.Answer = ""; h.answers(own, quoted) && !strings.HasPrefix(strings.TrimSpace(line), "at ") {
					remarks.Answer = shown
				}
			}
		}
	}
	return remarks
}

func (h Habits) tellsOfTrouble(own []string) bool {
	for i, word := range own {
		before := previous(own, i)
		familiar := before == "" || h.words[before]
		switch {
		case h.pairs[[2]string{before, word}]:
		case troubleWord.MatchString(word) && (!h.words[word] || familiar), alarmField.MatchString(before):
			return true
		}
	}
	return false
}

// answers reports whether new words stand in the answer's place, which are no complaint and no quoted error.
func (h Habits) answers(own []string, quoted map[string]bool) bool {
	for i := range own {
		end := i
		for end < len(own) && !h.words[own[end]] {
			end++
		}
		text := own[i:end]
		if h.beforeAnswer[previous(own, i)] && !slices.ContainsFunc(text, troubleWord.MatchString) &&
			slices.ContainsFunc(text, func(word string) bool { return !quoted[word] }) {
			return true
		}
	}
	return false
}

// emptyField is a field with no value, such as "error": null.
var emptyField = regexp.MustCompile(`(?i)["']?\w+["']?\s*[:=]\s*(null|none|false|""|''|\[\])`)

// TellsOfTrouble reports whether a text has a word for trouble that neither the usual one nor the model's words have.
func TellsOfTrouble(text, usual, said string) bool {
	text, usual = emptyField.ReplaceAllString(text, ""), emptyField.ReplaceAllString(usual, "")
	return Learn(said, usual).Remarks(text, said, "").Trouble != ""
}

// modelWords returns a test for the model's words. A reply may be cut or split anywhere, so pieces count too.
func modelWords(said string) func(string) bool {
	said = Read(said).plain
	whole := wordSet(said)
	return func(word string) bool {
		return whole[word] || (strings.Contains(said, word) && !troubleWord.MatchString(word))
	}
}

func wordSet(text string) map[string]bool {
	set := map[string]bool{}
	for _, word := range wordPattern.FindAllString(text, -1) {
		set[word] = true
	}
	return set
}

func previous(words []string, i int) string {
	if i == 0 {
		return ""
	}
	return words[i-1]
}
