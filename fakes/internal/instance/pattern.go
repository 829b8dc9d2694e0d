package instance

import (
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// matching returns a string that a pattern matches, as long as least if repeating can make it so.
// It reports false for no pattern, and for one that Go cannot read.
func matching(pattern string, least int) (string, bool) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if pattern == "" || err != nil {
		return "", false
	}
	short := sample(tree, new(int))
	return sample(tree, new(max(0, least-utf8.RuneCountInString(short)))), true
}

// sample spends spare repeats on the first repetitions that can take them.
func sample(tree *syntax.Regexp, spare *int) string {
	switch tree.Op {
	case syntax.OpLiteral:
		return string(tree.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		return readable(tree.Rune)
	case syntax.OpCapture, syntax.OpAlternate:
		return sample(tree.Sub[0], spare)
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		times, extra := tree.Min, *spare
		if tree.Op == syntax.OpPlus {
			times = 1
		}
		if tree.Op == syntax.OpRepeat && tree.Max >= 0 {
			extra = min(extra, tree.Max-tree.Min)
		}
		*spare -= extra
		once := sample(tree.Sub[0], new(int))
		return strings.Repeat(once, min(times+extra, mostBytes/max(len(once), 1)))
	case syntax.OpConcat:
		var text strings.Builder
		for _, part := range tree.Sub {
			if text.Len() < mostBytes {
				text.WriteString(sample(part, spare))
			}
		}
		return text.String()
	default:
		return ""
	}
}

// readable picks a character from a class, given as pairs of first and last: a visible one if it can.
func readable(ranges []rune) string {
	for i := 0; i < len(ranges); i += 2 {
		if ranges[i+1] >= '0' {
			return string(max(ranges[i], '0'))
		}
	}
	return string(ranges[:min(len(ranges), 1)])
}
