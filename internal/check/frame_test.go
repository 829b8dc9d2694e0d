package check

import (
	"testing"

	"github.com/segmentio/encoding/json"
)

func TestASchemaMayBeRestatedButNotLoseItsDefinitions(t *testing.T) {
	const author = `{"type":"object","properties":{"desk":{"type":"string"}}}`
	const given = `{"properties":{"author":{"$ref":"#/$defs/A"}},"$defs":{"A":` + author + `}}`
	read := func(text string) schema {
		var s schema
		if err := json.Unmarshal([]byte(text), &s); err != nil {
			t.Fatal(err)
		}
		return s.inlined(s, mostReferences)
	}
	for sent, lost := range map[string]string{
		given: "",
		`{"properties":{"author":` + author + `}}`:                                 "",
		`{"properties":{"author":{"ref":"#/defs/A"}},"defs":{"A":` + author + `}}`: "",
		`{"properties":{"author":{"anyOf":[` + author + `,{"type":"null"}]}}}`:     "",
		`{"properties":{"author":{"$ref":"#/$defs/A"}}}`:                           "its parameter author.desk",
		`{"properties":{"author":{}}}`:                                             "its parameter author.desk",
	} {
		if got := read(given).lostIn(read(sent), ""); got != lost {
			t.Errorf("%s lacks %q, want %q", sent, got, lost)
		}
	}
}
