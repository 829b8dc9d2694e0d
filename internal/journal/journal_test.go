package journal

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

var update = flag.Bool("update", false, "rewrite journal.schema.json")

func TestSchemaFollowsTheTypes(t *testing.T) {
	schema, err := jsonschema.For[Journal](&jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): {}},
	})
	if err != nil {
		t.Fatal(err)
	}
	loosen(schema)
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "The journal of turndrill serve"
	want, err := json.MarshalIndent(schema, "", "  ")
	if want = append(want, '\n'); err == nil && *update {
		err = os.WriteFile("journal.schema.json", want, 0o644)
	} else if strings.ReplaceAll(string(Schema), "\r\n", "\n") != string(want) {
		t.Error("journal.schema.json is out of date; run make docs")
	}
	if err != nil {
		t.Fatal(err)
	}
}

// loosen allows the fields that later releases may add, and forbids null, which is never written.
func loosen(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if len(schema.Types) == 2 {
		schema.Type, schema.Types = schema.Types[1], nil
	}
	schema.AdditionalProperties = nil
	loosen(schema.Items)
	for _, property := range schema.Properties {
		loosen(property)
	}
}
