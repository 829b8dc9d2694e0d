// Package phrase reads the sentences that features and drills share.
package phrase

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Phrase is a sentence with placeholders, which features and drills share.
type Phrase struct {
	// Text has {n} for a number, {list} for numbers, {word} for a name, {text} for the rest of the
	// sentence, [x] for an optional ending and (a|b) for a choice.
	Text    string
	Pattern *regexp.Regexp
}

const numberPattern = `(?:\d{1,3}(?:,\d{3})+|\d+|no|an?|one|two|three|four|five|six|seven|eight|nine|ten)`

// New compiles a phrase, anchored at both ends.
func New(text string) Phrase {
	pattern := strings.NewReplacer(
		"{n}", "("+numberPattern+")",
		"{list}", "("+numberPattern+"(?:(?:, | and )"+numberPattern+")*)",
		"{word}", `"?([\w@:-]+)"?`,
		"{text}", `["']?(.+?)["']?`,
		"[", "(?:", "]", ")?",
	).Replace(text)
	return Phrase{Text: text, Pattern: regexp.MustCompile("^" + pattern + "$")}
}

// Args are what a phrase's placeholders and choices matched.
type Args []string

// Match returns the phrase's arguments in a sentence.
func (p Phrase) Match(sentence string) (Args, bool) {
	match := p.Pattern.FindStringSubmatch(sentence)
	if match == nil {
		return nil, false
	}
	return match[1:], true
}

// Int is the argument that {n} matched.
func (a Args) Int(index int) int { return parseNumber(a[index]) }

var listSeparator = regexp.MustCompile(`, | and `)

// Ints is the argument that {list} matched.
func (a Args) Ints(index int) []int {
	var numbers []int
	for _, word := range listSeparator.Split(a[index], -1) {
		numbers = append(numbers, parseNumber(word))
	}
	return numbers
}

func parseNumber(word string) int {
	if word == "a" || word == "an" {
		return 1
	}
	if at := slices.Index(strings.Fields("no one two three four five six seven eight nine ten"), word); at >= 0 {
		return at
	}
	// The pattern lets only digits through. Too many of them give the largest value, which limits then refuse.
	number, _ := strconv.ParseInt(strings.ReplaceAll(word, ",", ""), 10, 32)
	return int(number)
}

// Shown is the phrase as the docs give it.
func (p Phrase) Shown() string { return strings.ReplaceAll(p.Text, "(?:", "(") }

// innermostGroup is a choice or an optional part that holds no other.
var innermostGroup = regexp.MustCompile(`\((?:\?:)?([^()\[\]]*)\)|\[([^()\[\]]*)\]`)

// Forms lists the phrase with each of its choices made, for comparing with a mistyped sentence.
func (p Phrase) Forms() []string {
	at := innermostGroup.FindStringSubmatchIndex(p.Text)
	if at == nil {
		return []string{p.Text}
	}
	choices := strings.Split(p.Text[max(at[2], at[4]):max(at[3], at[5])], "|")
	if p.Text[at[0]] == '[' {
		choices = append(choices, "")
	}
	var forms []string
	for _, choice := range choices {
		forms = append(forms, Phrase{Text: p.Text[:at[0]] + choice + p.Text[at[1]:]}.Forms()...)
	}
	return forms
}
