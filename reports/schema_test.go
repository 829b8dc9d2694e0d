package reports_test

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/reports/internal/sample"
)

const schemaFile = "report.schema.json"

func TestSchemaFollowsTheTypes(t *testing.T) {
	schema, err := jsonschema.For[reports.Report](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[reports.Verdict]():  {Type: "string", Enum: []any{reports.Pass, reports.Fail, reports.Unsupported, reports.Inconclusive, reports.Error, reports.KnownFailing}},
		reflect.TypeFor[reports.Severity](): {Type: "string", Enum: []any{reports.Critical, reports.Unrated, reports.Major, reports.Minor}},
		reflect.TypeFor[reports.Lane]():     {Type: "string", Enum: []any{reports.LaneUser, reports.LaneSubject, reports.LaneProvider, reports.LaneTool, reports.LaneFault}},
	}})
	must(t, err)
	refine(schema, reflect.TypeFor[reports.Report](), fieldComments(t))
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "turndrill report.json"
	schema.Description = "The result of one run. Later releases may add fields without changing the format number."
	schema.Properties["format"].Const = new(any(reports.Format))
	// The first release wrote no findings, and its reports have the same format number.
	schema.Required = slices.DeleteFunc(schema.Required, func(name string) bool { return name == "findings" })
	schema.Properties["started"].Format = "date-time"
	data, err := json.MarshalIndent(schema, "", "  ")
	must(t, err)
	golden(t, schemaFile, string(data)+"\n")
}

// refine allows unknown fields, forbids null, and describes each field with its comment.
func refine(schema *jsonschema.Schema, of reflect.Type, comments map[string]string) {
	if len(schema.Types) == 2 && schema.Types[0] == "null" {
		schema.Type, schema.Types = schema.Types[1], nil
	}
	switch of.Kind() {
	case reflect.Pointer:
		refine(schema, of.Elem(), comments)
	case reflect.Slice:
		refine(schema.Items, of.Elem(), comments)
	case reflect.Map:
		refine(schema.AdditionalProperties, of.Elem(), comments)
	case reflect.Struct:
		schema.AdditionalProperties = nil
		for _, field := range reflect.VisibleFields(of) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if property := schema.Properties[name]; property != nil {
				property.Description = comments[of.Name()+"."+field.Name]
				refine(property, field.Type, comments)
			}
		}
	}
}

func fieldComments(t *testing.T) map[string]string {
	file, err := parser.ParseFile(token.NewFileSet(), "model.go", nil, parser.ParseComments)
	must(t, err)
	comments, owner := map[string]string{}, ""
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.TypeSpec:
			owner = node.Name.Name
		case *ast.Field:
			for _, name := range node.Names {
				comments[owner+"."+name.Name] = strings.Join(strings.Fields(node.Doc.Text()), " ")
			}
		}
	}
	return comments
}

func TestOutputMatchesTheSchema(t *testing.T) {
	var schema jsonschema.Schema
	must(t, json.Unmarshal([]byte(fileText(t, schemaFile)), &schema))
	resolved, err := schema.Resolve(nil)
	must(t, err)
	validate := func(text string) error {
		var document any
		must(t, json.Unmarshal([]byte(text), &document))
		return resolved.Validate(document)
	}
	for _, r := range []*reports.Report{sample.Full(), sample.Poisoned(), {Shard: &reports.Shard{Index: 1, Count: 3}}, {}} {
		must(t, validate(fileText(t, written(t, r), "report.json")))
	}
	fixture := fileText(t, filepath.FromSlash(format1))
	must(t, validate(fixture))
	refused(t, validate(strings.Replace(fixture, `"verdict": "pass"`, `"verdict": "fine"`, 1)), "fine")
}
