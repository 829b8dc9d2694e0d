package drill

import (
	"regexp"
	"strings"
)

const quotes = `'"‘’“”`

// wordPattern matches a word or a remark. A quoted value may hold spaces and a #. It ends at the
// first closing quote that ends a word, so that quotes inside it seldom need care.
var wordPattern = regexp.MustCompile(
	`#.*|(\w+=)?(?:'(.*?)'|"(.*?)"|‘(.*?)’|“(.*?)”)\.?(?:[\s\pZ]|$)|[^\s\pZ#]+`)

// splitWords gives a line's words, without their quotes, and the remark after them.
func splitWords(raw string) (words []string, remark string) {
	for _, match := range wordPattern.FindAllStringSubmatch(raw, -1) {
		word := strings.Trim(match[0], quotes)
		if quoted := strings.Join(match[2:], ""); quoted != "" {
			word = match[1] + quoted
		}
		if strings.HasPrefix(match[0], "#") {
			remark = match[0]
		} else if strings.Trim(word, quotes+" \t\n") != "" {
			words = append(words, word)
		}
	}
	return words, remark
}

// spell writes words so that splitWords reads them back.
func spell(words []string) string {
	spelt := make([]string, len(words))
	for i, word := range words {
		if spelt[i] = word; strings.ContainsAny(word, " \t#") {
			name := optionName.FindString(word)
			spelt[i] = name + "'" + word[len(name):] + "'"
		}
	}
	return strings.Join(spelt, " ")
}

var optionName = regexp.MustCompile(`^\w+=`)
