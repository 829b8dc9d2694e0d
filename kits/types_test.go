package kits

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
)

var update = flag.Bool("update", false, "rewrite the kits' types")

const generated = "Written by `make docs` from runtime/protocol/schema.json, which describes each field. Do not edit."

// language says how one language spells the schema's types.
type language struct {
	file, header string
	// scalars has "object" too, for an object whose fields are free.
	scalars map[string]string
	// These are formats. A member is one value of an enum.
	list, mapping, enum, member, record, required, optional string
}

var languages = []language{{
	file:   "node/types/protocol.d.ts",
	header: "// " + generated + "\n",
	scalars: map[string]string{
		"string": "string", "integer": "number", "number": "number", "boolean": "boolean",
		"object": "Record<string, unknown>",
	},
	list: "%s[]", mapping: "{ [key in %s]?: %s }",
	enum: "\nexport type %s =%s;\n", member: "\n  | %s",
	record: "\nexport interface %s {\n%s}\n", required: "  %s: %s;\n", optional: "  %s?: %s;\n",
}, {
	file: "python/turndrill/protocol.py",
	header: `"""` + generated + `"""

# ruff: noqa
# fmt: off

from typing import TYPE_CHECKING, Any, Literal, TypedDict

if TYPE_CHECKING:
    from typing_extensions import NotRequired  # Python 3.10 lacks it
`,
	scalars: map[string]string{
		"string": "str", "integer": "int", "number": "float", "boolean": "bool", "object": "dict[str, Any]",
	},
	// Some fields, such as "class" and "from", are Python keywords, so the class syntax will not do.
	list: "list[%s]", mapping: "dict[%s, %s]",
	enum: "\n%s = Literal[%s\n]\n", member: "\n    %s,",
	record:   "\n%[1]s = TypedDict(\"%[1]s\", {\n%[2]s})\n",
	required: "    %q: %q,\n", optional: "    %q: \"NotRequired[%s]\",\n",
}}

func (l language) typeOf(s *jsonschema.Schema) string {
	switch {
	case s.Ref != "":
		return path.Base(s.Ref)
	case s.Items != nil:
		return fmt.Sprintf(l.list, l.typeOf(s.Items))
	case s.PropertyNames != nil:
		return fmt.Sprintf(l.mapping, l.typeOf(s.PropertyNames), l.typeOf(s.AdditionalProperties))
	}
	return l.scalars[s.Type]
}

func (l language) define(name string, s *jsonschema.Schema) string {
	var body strings.Builder
	for _, value := range s.Enum {
		fmt.Fprintf(&body, l.member, strconv.Quote(fmt.Sprint(value)))
	}
	if len(s.Enum) > 0 {
		return fmt.Sprintf(l.enum, name, body.String())
	}
	for _, field := range slices.Sorted(maps.Keys(s.Properties)) {
		format := l.optional
		if slices.Contains(s.Required, field) {
			format = l.required
		}
		fmt.Fprintf(&body, format, field, l.typeOf(s.Properties[field]))
	}
	return fmt.Sprintf(l.record, name, body.String())
}

func TestTheKitsTypesFollowTheSchema(t *testing.T) {
	text, err := os.ReadFile("../runtime/protocol/schema.json")
	if err != nil {
		t.Fatal(err)
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(text, &schema); err != nil {
		t.Fatal(err)
	}
	declaration := schema.Defs["Declaration"]
	declaration.Required = slices.DeleteFunc(declaration.Required, func(field string) bool {
		return field == "protocol_version" // the kits add it
	})
	for _, l := range languages {
		want := l.header
		for _, name := range slices.Sorted(maps.Keys(schema.Defs)) {
			want += l.define(name, schema.Defs[name])
		}
		if *update {
			if err := os.WriteFile(l.file, []byte(want), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		got, _ := os.ReadFile(l.file)
		if diff := cmp.Diff(want, string(got)); diff != "" {
			t.Errorf("%s is out of date; run `make docs` (-want +got):\n%s", l.file, diff)
		}
	}
}
