package protocol

import (
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
)

var update = flag.Bool("update", false, "rewrite schema.json from the Go types")

type schema = jsonschema.Schema

// methods names the types of each method. A result of "" makes it a notification.
var methods = []struct{ name, params, result string }{
	{MethodInitialize, "InitializeParams", "Declaration"},
	{MethodNew, "NewSession", "Empty"},
	{MethodPrompt, "Prompt", "Outcome"},
	{MethodToolCall, "ToolCall", "ToolResult"},
	{MethodApprove, "ToolCall", "Approval"},
	{MethodClose, "SessionRef", "Empty"},
	{MethodEvent, "Event", ""},
	{MethodCancel, "SessionRef", "Empty"},
	{MethodConfigure, "Configure", "Empty"},
	{MethodState, "SessionRef", "State"},
}

func TestSchemaMatchesTheTypes(t *testing.T) {
	want, err := json.MarshalIndent(readSource(t).schema(), "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	want = append(want, '\n')
	if *update {
		if err := os.WriteFile("schema.json", want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile("schema.json")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), string(got)); diff != "" {
		t.Errorf("schema.json is stale; run go test ./runtime/protocol -update\n%s", diff)
	}
}

// source is this package as written, since reflection sees neither comments nor constants.
type source struct {
	types     map[string]*ast.TypeSpec
	constants map[string]string           // by Go name
	members   map[string][]*ast.ValueSpec // by type
}

func readSource(t *testing.T) source {
	t.Helper()
	src := source{map[string]*ast.TypeSpec{}, map[string]string{}, map[string][]*ast.ValueSpec{}}
	names, _ := filepath.Glob("*.go")
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.GenDecl); ok {
				src.add(decl)
			}
		}
	}
	return src
}

func (src source) add(decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			spec.Doc = decl.Doc
			src.types[spec.Name.Name] = spec
		case *ast.ValueSpec:
			src.constants[spec.Names[0].Name] = types.ExprString(spec.Values[0])
			if spec.Type != nil {
				spec.Doc = decl.Doc
				kind := types.ExprString(spec.Type)
				src.members[kind] = append(src.members[kind], spec)
			}
		}
	}
}

func (src source) schema() *schema {
	root := &schema{
		Schema:      "https://json-schema.org/draft/2020-12/schema",
		Title:       "turndrill adapter protocol, version " + strconv.Itoa(Version),
		Description: "One JSON-RPC 2.0 message, as a line on an adapter's stdin or stdout. Unknown fields are ignored.",
		Defs:        map[string]*schema{"Empty": {Type: "object", Description: "The result of a request that has nothing to report."}},
	}
	for name, spec := range src.types {
		root.Defs[name] = src.define(spec)
	}
	id := func() *schema { return &schema{Types: []string{"integer", "string"}} }
	for _, m := range methods {
		fields := map[string]*schema{"method": constant(m.name), "params": ref(m.params)}
		if m.result == "" {
			root.AnyOf = append(root.AnyOf, envelope(m.name+" notification", fields, "method", "params"))
			continue
		}
		fields["id"] = id()
		result := ref(m.result)
		if m.result == "Empty" {
			result.MaxProperties = new(0) // or any wrong result would pass as this one
		}
		root.AnyOf = append(root.AnyOf,
			envelope(m.name+" request", fields, "id", "method", "params"),
			envelope(m.name+" response", map[string]*schema{"id": id(), "result": result}, "id", "result"))
	}
	failure := &schema{
		Type: "object", Required: []string{"code", "message"},
		Properties: map[string]*schema{"code": {Type: "integer"}, "message": {Type: "string"}},
		If:         &schema{Properties: map[string]*schema{"code": constant(CodeRefused)}},
		Then:       &schema{Properties: map[string]*schema{"data": ref("Refusal")}},
	}
	root.AnyOf = append(root.AnyOf, envelope("error response", map[string]*schema{"id": id(), "error": failure}, "id", "error"))
	return root
}

func envelope(title string, fields map[string]*schema, required ...string) *schema {
	fields["jsonrpc"] = constant("2.0")
	return &schema{Title: title, Type: "object", Properties: fields, Required: append([]string{"jsonrpc"}, required...)}
}

func constant(value any) *schema { return &schema{Const: &value} }

func ref(name string) *schema { return &schema{Ref: "#/$defs/" + name} }

func (src source) define(spec *ast.TypeSpec) *schema {
	object, ok := spec.Type.(*ast.StructType)
	s := &schema{Type: "string", Description: src.prose(spec.Doc, object)}
	if !ok {
		members := src.members[spec.Name.Name]
		if doc := src.prose(members[0].Doc, nil); !strings.HasPrefix(doc, "The ") {
			s.Description += " " + doc
		}
		for _, member := range members {
			value := src.constants[member.Names[0].Name]
			s.Enum = append(s.Enum, strings.Trim(value, `"`))
			if member.Comment != nil {
				s.Description += "\n" + value + ": " + src.prose(member.Comment, nil)
			}
		}
		return s
	}
	s.Type, s.Properties = "object", map[string]*schema{}
	for _, field := range object.Fields.List {
		name, optional := wireName(field)
		property := typeSchema(field.Type)
		property.Description = src.prose(field.Doc, object)
		s.Properties[name], s.PropertyOrder = property, append(s.PropertyOrder, name)
		if !optional {
			s.Required = append(s.Required, name)
		}
	}
	return s
}

func wireName(field *ast.Field) (name string, optional bool) {
	name, _, optional = strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
	return name, optional
}

func typeSchema(expr ast.Expr) *schema {
	switch expr := expr.(type) {
	case *ast.StarExpr:
		return typeSchema(expr.X)
	case *ast.ArrayType:
		return &schema{Type: "array", Items: typeSchema(expr.Elt)}
	case *ast.MapType:
		return &schema{Type: "object", PropertyNames: typeSchema(expr.Key), AdditionalProperties: typeSchema(expr.Value)}
	}
	name := types.ExprString(expr)
	basic := map[string]string{"string": "string", "int": "integer", "bool": "boolean", "json.RawMessage": "object"}
	if basic[name] != "" {
		return &schema{Type: basic[name]}
	}
	return ref(name)
}

var goName = regexp.MustCompile(`\b[A-Z]\w+(\.[A-Z]\w+)?`)

// prose rewrites a comment with the names that the wire has for fields and constants.
func (src source) prose(doc *ast.CommentGroup, within *ast.StructType) string {
	return goName.ReplaceAllStringFunc(strings.Join(strings.Fields(doc.Text()), " "), func(word string) string {
		object, prefix, name := within, "", word
		if owner, field, dotted := strings.Cut(word, "."); dotted && src.types[owner] != nil {
			object, _ = src.types[owner].Type.(*ast.StructType)
			prefix, name = owner+".", field
		}
		if object != nil {
			for _, field := range object.Fields.List {
				if wire, _ := wireName(field); field.Names[0].Name == name {
					return prefix + wire
				}
			}
		}
		if value, ok := src.constants[word]; ok {
			return value
		}
		return word
	})
}
