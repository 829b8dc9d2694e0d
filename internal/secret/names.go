package secret

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// longestName is far above any real name, and bounds the look back from a separator.
const longestName = 80

var (
	secretWords = strings.Fields("key keys apikey token secret secrets password passwd pass passphrase " +
		"credential credentials authorization auth cookie bearer pat dsn")
	// secretEnding is for a name whose words run together, as in PGPASSWORD.
	secretEnding = regexp.MustCompile(`(token|secret|password|(api|ai|access|secret|private)key)$`)
	// aboutWords end a name that only says something about a secret, as TOKEN_FILE does.
	aboutWords = strings.Fields("file path dir folder url uri endpoint host port name id env var limit count budget " +
		"sock socket type mode method provider scheme region header enabled length size ms ttl usage error status echo")
	// plainWords make a key something else, as in prompt_cache_key.
	plainWords = strings.Fields("cache idempotency public sort partition max min no page pagination")

	nameWord = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)
)

// isSecretName reports whether a variable, flag, header or field of this name holds a secret.
func isSecretName(name string) bool {
	lower := strings.ToLower(name)
	if !slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(lower, word) }) {
		return false
	}
	secret, last := false, ""
	for _, word := range nameWord.FindAllString(name, -1) {
		if last = strings.ToLower(word); slices.Contains(plainWords, last) && !secret &&
			!strings.Contains(lower, "pass") {
			return false
		}
		secret = secret || slices.Contains(secretWords, last) || secretEnding.MatchString(last)
	}
	return secret && !slices.Contains(aboutWords, last) && !strings.HasSuffix(name, "_401")
}

func isNameByte(c byte) bool {
	return c == '_' || c == '-' || c == '.' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

func plainName(name string) bool {
	return len(name) <= longestName && !strings.ContainsFunc(name, func(r rune) bool {
		return r > unicode.MaxASCII || !isNameByte(byte(r))
	})
}

// isDummy recognises the keys that turndrill makes up. Where one turns up is evidence. probe's placeholders
// for them must stay in a rerun command.
func isDummy(value string) bool {
	return strings.HasPrefix(value, "sk-dummy") || strings.HasPrefix(value, "sk-turnd") ||
		placeholder.MatchString(value)
}

var placeholder = regexp.MustCompile(`^\{\{(key|fallback-key|job)(\}\})?$`)

var filePath = regexp.MustCompile(`^(/[a-z]+/|\.{1,2}/|~/|[A-Za-z]:\\)|\.(json|pem|txt|ya?ml|[mc]?js|ts|py)$`)

func isPath(value string) bool { return filePath.MatchString(value) }

// canBeSecret rules out switches, counts, references to variables, and what is already masked.
func canBeSecret(value string) bool {
	_, notNumber := strconv.ParseFloat(value, 64)
	nothing := []string{"", "true", "false", "null", "none", "nil", "undefined", "on", "off"}
	return !slices.Contains(nothing, strings.ToLower(value)) && (notNumber != nil || len(value) >= shortestValue) &&
		!isDummy(value) && !variableUse.MatchString(value) && !strings.HasPrefix(value, Mark)
}

var variableUse = regexp.MustCompile(`^\$([A-Z_]+|\{\w+\})?$`)

// isWord reports whether a value could as well be an ordinary word, as in "bad key: expired".
func isWord(value string) bool {
	return ordinaryWord.MatchString(value)
}

var ordinaryWord = regexp.MustCompile(`^([A-Za-z][a-z]{0,14}|[A-Z]{0,6})[.:!?]*$`)
