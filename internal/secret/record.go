package secret

import (
	"reflect"
	"slices"
)

var (
	// identities are the fields that turndrill fills itself and matches on later. They stay as they
	// are, even if some variable's value is a word in them.
	identities = []string{"ID", "Profile", "Dialect", "Kind", "FollowsFrom", "Requirement", "Requirements", "NotJudged",
		"Cases", "Dialects", "Digest", "Selection"}
	commandLines = []string{"Command", "Rerun"}
)

// Record masks every text of the struct that record points to, however deep, so that a new field is
// covered from the start. A secret that one text shows by name is masked in all the others too.
func (m *Masker) Record(record any) {
	root := reflect.ValueOf(record)
	// The cases of a report share most of their texts, so each is read once.
	masked := map[string]string{}
	rewrite(root, func(text string) string {
		if _, seen := masked[text]; !seen {
			masked[text] = ""
			m.learnFrom(text)
		}
		return text
	}, nil)
	for text := range masked {
		masked[text] = m.Text(text)
	}
	rewrite(root, func(text string) string { return masked[text] }, m.Args)
}

func rewrite(v reflect.Value, text func(string) string, args func([]string) []string) {
	switch v.Kind() {
	case reflect.Pointer:
		rewrite(v.Elem(), text, args)
	case reflect.Slice:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			rewrite(v.Index(i), text, args)
		}
	case reflect.String:
		// A string with a type of its own is one of a fixed set, such as a verdict.
		if v.Type() == reflect.TypeFor[string]() {
			v.SetString(text(v.String()))
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			isList := field.Type == reflect.TypeFor[[]string]()
			switch {
			case !field.IsExported():
			case slices.Contains(identities, field.Name) && (isList || value.Kind() == reflect.String):
			case isList && args != nil && slices.Contains(commandLines, field.Name):
				value.Set(reflect.ValueOf(args(value.Interface().([]string))))
			default:
				rewrite(value, text, args)
			}
		}
	default:
	}
}
