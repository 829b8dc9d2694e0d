package protocol

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"os"
	"regexp"
	"strings"
	"testing"
)

func readManual(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/adapters.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func validator(t *testing.T) func(line string) error {
	t.Helper()
	resolved, err := readSource(t).schema().Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return func(line string) error {
		var message any
		if err := json.Unmarshal([]byte(line), &message); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		return resolved.Validate(message)
	}
}

func TestSchemaAcceptsTheManualsExchange(t *testing.T) {
	validate := validator(t)
	lines := regexp.MustCompile(`(?m)^[<>] (\{.*)$`).FindAllStringSubmatch(readManual(t), -1)
	if len(lines) < 10 {
		t.Fatalf("found %d messages in the manual", len(lines))
	}
	for _, line := range lines {
		if err := validate(line[1]); err != nil {
			t.Errorf("%s: %v", line[1], err)
		}
	}
}

func TestSchemaRefusesWrongMessages(t *testing.T) {
	validate := validator(t)
	for _, rest := range []string{
		`"id":1,"result":{"status":"done"}`,
		`"id":1,"result":{"protocol_version":1,"name":"x","dialects":["gemini"],"capabilities":{"fly":"native"}}`,
		`"id":1,"method":"tool/call","params":{"session":"s","name":"x","arguments":"{}"}`,
		`"method":"session/event","params":{"type":"text"}`,
		`"id":1,"error":{"code":-32000,"message":"no","data":{"type":"tired"}}`,
	} {
		if validate(`{"jsonrpc":"2.0",`+rest+`}`) == nil {
			t.Errorf("accepted %s", rest)
		}
	}
}

func TestListsAreWhole(t *testing.T) {
	src := readSource(t)
	for name, list := range map[string]any{
		"Dialect": Dialects(), "Capability": Capabilities(), "ErrorClass": ErrorClasses(),
		"Status": Statuses(), "EventType": EventTypes(), "Option": OptionNames(),
	} {
		if got, want := fmt.Sprint(list), fmt.Sprint(src.define(src.types[name]).Enum); got != want {
			t.Errorf("the list of %s is %s, and its constants are %s", name, got, want)
		}
	}
	declared := 0
	for name := range src.constants {
		if strings.HasPrefix(name, "Method") {
			declared++
		}
	}
	if declared != len(methods) {
		t.Errorf("the schema has %d of %d methods", len(methods), declared)
	}
}

func TestManualNamesEveryFieldAndValue(t *testing.T) {
	src, manual := readSource(t), readManual(t)
	var names []string
	for _, value := range src.constants {
		names = append(names, strings.Trim(value, `"`))
	}
	for _, spec := range src.types {
		if object, ok := spec.Type.(*ast.StructType); ok {
			for _, field := range object.Fields.List {
				name, _ := wireName(field)
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		if !regexp.MustCompile("[`.]" + regexp.QuoteMeta(name) + "[`.]").MatchString(manual) {
			t.Errorf("docs/adapters.md does not mention `%s`", name)
		}
	}
}
