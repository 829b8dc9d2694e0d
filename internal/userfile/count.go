package userfile

import "strings"

// CountValues estimates how many values a YAML or JSON text holds, erring low, and stops once it is past
// most. The YAML library builds every node before any can be counted, at hundreds of bytes each.
// It also returns the line at which it stopped.
func CountValues(text string, most int) (values, line int) {
	// depth counts open brackets, and fresh means that a value may begin here.
	depth, fresh, i := 0, true, 0
	for ; i < len(text) && values <= most; i++ {
		c, endsWord := text[i], i+1 == len(text) || text[i+1] == ' ' || text[i+1] == '\n'
		switch {
		case c == ' ' || c == '\t' || c == '\n':
			fresh = fresh || c == '\n' && depth == 0
		case c == '#' && (i == 0 || text[i-1] == ' ' || text[i-1] == '\n'):
			i = endOfLine(text, i) - 1
		case depth > 0 && (c == ']' || c == '}'):
			depth, fresh = depth-1, false
		case depth > 0 && c == ',', c == ':' && (endsWord || depth > 0 && text[i-1] == '"'):
			fresh = true
		case !fresh:
		case c == '[' || c == '{':
			depth, values = depth+1, values+1
		case c == '-' && strings.HasPrefix(text[i:], "- "):
		case c == '&' || c == '!':
			// An anchor or a tag comes before its value.
			for i+1 < len(text) && strings.IndexByte(" \n,]}", text[i+1]) < 0 {
				i++
			}
		default:
			i, values, fresh = endOfQuoted(text, i), values+1, false
		}
	}
	return values, 1 + strings.Count(text[:min(i, len(text))], "\n")
}

func endOfLine(text string, i int) int {
	if n := strings.IndexByte(text[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(text)
}

// endOfQuoted indexes the last byte of the quoted text or indented block that opens at i, if one does.
func endOfQuoted(text string, i int) int {
	indent := func(from int) int { return len(text[from:]) - len(strings.TrimLeft(text[from:], " ")) }
	switch opening := text[i]; opening {
	case '"', '\'':
		for i++; i < len(text); i++ {
			if opening == '"' && text[i] == '\\' || opening == '\'' && strings.HasPrefix(text[i:], "''") {
				i++
			} else if text[i] == opening {
				break
			}
		}
	case '|', '>':
		own := indent(strings.LastIndexByte(text[:i], '\n') + 1)
		for i = endOfLine(text, i); i+1 < len(text) && (text[i+1] == '\n' || indent(i+1) > own); {
			i = endOfLine(text, i+1)
		}
		i--
	}
	return i
}
