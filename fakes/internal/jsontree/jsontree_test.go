package jsontree

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

// rebuild makes what encoding/json would decode.
func rebuild(v Value) any {
	switch {
	case v.IsObject():
		object := map[string]any{}
		for field := range v.Fields() {
			object[field.Key()] = rebuild(field)
		}
		return object
	case v.IsArray():
		array := []any{}
		for _, item := range v.Items() {
			array = append(array, rebuild(item))
		}
		return array
	case v.IsString():
		return v.Str()
	}
	var scalar any
	_ = json.Unmarshal(v.Raw(), &scalar)
	return scalar
}

func FuzzAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		` {"a":[1,-2.5e3,true,false,null,{}],"\u0062\n":"é\"\\\/\ud83c\udf0d\ud800","a":[[]]} `, `"x"`, ``, `{"a"}`, `{"a":1,}`, `[1,]`,
		`[1 2]`, `{1:2}`, `[}`, `{"a":1}}`, `{"a":1} x`, `[,]`, `01`, `"\x"`, "\"a\nb\"", `{"a"::1}`, `nul`, `"\ud800\u0041\b\f\r\t"`, `"\u+123"`, `"\u12"`,
	} {
		f.Add(seed)
	}
	f.Fuzz(agree)
}

func agree(t *testing.T, text string) {
	v, err := Parse([]byte(text))
	if valid := json.Valid([]byte(text)); valid != (err == nil) && len(text) <= MaxDepth {
		t.Fatalf("valid is %t, but Parse gave %v", valid, err)
	}
	defer v.Release()
	var want any
	if err != nil || !utf8.ValidString(text) || json.Unmarshal([]byte(text), &want) != nil {
		return
	}
	if diff := cmp.Diff(want, rebuild(v)); diff != "" || v.JSON() != strings.TrimSpace(text) {
		t.Errorf("raw %q\n%s", v.JSON(), diff)
	}
}

// Strings are read a word at a time, so each byte is tried at each place in a word.
func TestEveryByteAtEveryOffset(t *testing.T) {
	for offset := range 2 * wordBytes {
		plain := strings.Repeat("a", offset)
		for c := range 256 {
			char := string([]byte{byte(c)})
			for _, inside := range []string{plain + char, `\n` + plain + char, plain + `\` + char, `\n` + plain + `\` + char + plain, plain + `\u00e` + char, `\ud83c\udf0d` + plain + "é" + char} {
				for _, text := range []string{`"` + inside, `"` + inside + `"`, `{"` + inside + `":["` + inside + `z","\t and some more to follow"]}`} {
					agree(t, text)
				}
			}
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) []byte { return []byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)) }
	if _, err := Parse(nested(MaxDepth)); err != nil {
		t.Error(err)
	}
	for _, text := range [][]byte{nested(MaxDepth + 1), []byte("[" + strings.Repeat("0,", MaxValues) + "0]")} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%d bytes past a limit were accepted", len(text))
		}
	}
}

func TestLongRunsHideNothing(t *testing.T) {
	for at := range 200 {
		for special, valid := range map[string]bool{`\n`: true, `\u00e9`: true, "é": true, "\n": false, `"`: false, `\x`: false} {
			for _, lead := range []string{"", `\t`} {
				text := []byte(`{"k":"` + lead + strings.Repeat("a", at) + special + strings.Repeat("b", 200) + `"}`)
				value, err := Parse(text)
				if (err == nil) != valid {
					t.Fatalf("%q: %v", text, err)
				}
				var want struct{ K string }
				if json.Unmarshal(text, &want) == nil && value.Get("k").Str() != want.K {
					t.Fatalf("%q read as %q", text, value.Get("k").Str())
				}
				value.Release()
			}
		}
	}
}
