package drill

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/internal/nearest"
)

// maxNumber is above any window, and keeps sums and products far from overflow.
const maxNumber = 100_000_000

// option reads one word of a command: a bare name, or NAME=VALUE.
type option struct {
	takesValue bool
	set        func(value string) error
}

// options are those of one command, by name.
type options map[string]option

func (o options) read(words []string) error {
	var seen []string
	for _, word := range words {
		name, value, hasValue := strings.Cut(word, "=")
		opt, known := o[name]
		switch {
		case !known && wholeNumber.MatchString(name):
			return fmt.Errorf("a number needs a name before it, as in NAME=%s; the options are %s",
				name, strings.Join(slices.Sorted(maps.Keys(o)), ", "))
		case !known:
			return nearest.Unknown("option", clipped(name), slices.Sorted(maps.Keys(o)))
		case opt.takesValue && value == "":
			return fmt.Errorf("%s needs a value, as in %[1]s=VALUE with no spaces", name)
		case hasValue && !opt.takesValue:
			return fmt.Errorf("%s takes no value", name)
		// Only "options" adds up.
		case slices.Contains(seen, name) && name != "options":
			return fmt.Errorf("%s is given twice", name)
		}
		if err := opt.set(value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if !slices.Contains(seen, name) {
			seen = append(seen, name)
		}
	}
	return nil
}

func flag(target *bool) option {
	return option{set: func(string) error {
		*target = true
		return nil
	}}
}

func valued(set func(string) error) option { return option{takesValue: true, set: set} }

func text(target *string) option {
	return valued(func(value string) error {
		*target = value
		return nil
	})
}

func number(target *int, least, most int) option {
	return valued(func(value string) (err error) {
		*target, err = parseNumber(value, least, most)
		return err
	})
}

func choice[S ~string](target *S, kind string, known []S) option {
	return valued(func(value string) (err error) {
		*target, err = oneOf(value, kind, known)
		return err
	})
}

func oneOf[S ~string](value, kind string, known []S) (S, error) {
	if !slices.Contains(known, S(value)) {
		return "", nearest.Unknown(kind, clipped(value), known)
	}
	return S(value), nil
}

var (
	wholeNumber = regexp.MustCompile(`^(\d+|\d{1,3}([,_]\d{3})+)$`)
	// groupedInList finds 35,000 in a list, where it would be read as 35 and 0.
	groupedInList = regexp.MustCompile(`(^|,)\d{1,3},\d{3}(,|$)`)
	noGrouping    = strings.NewReplacer(",", "", "_", "")
)

func parseNumber(word string, least, most int) (int, error) {
	n, err := strconv.Atoi(noGrouping.Replace(word))
	if err != nil || !wholeNumber.MatchString(word) || n < least || n > most {
		return 0, fmt.Errorf("%q is not a whole number from %d to %d", clipped(word), least, most)
	}
	return n, nil
}

// list reads values with commas between them.
func list[T any](target *[]T, parse func(string) (T, error)) option {
	return valued(func(value string) error {
		if groupedInList.MatchString(value) {
			return fmt.Errorf("commas separate the values of %q; write thousands as 35000 or 35_000", clipped(value))
		}
		for word := range strings.SplitSeq(value, ",") {
			element, err := parse(word)
			if err != nil {
				return err
			}
			*target = append(*target, element)
		}
		return nil
	})
}

// cutBare takes the first word off, unless it is an option.
func cutBare(words []string, o options) (bare string, rest []string) {
	if len(words) == 0 || strings.Contains(words[0], "=") {
		return "", words
	}
	if _, isOption := o[words[0]]; isOption {
		return "", words
	}
	return words[0], words[1:]
}
