package sdktest

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
)

// fieldRecord is how the Anthropic and OpenAI SDKs record what a field held on the wire.
type fieldRecord interface {
	Raw() string
	Valid() bool
}

// leftOut are the fields that the SDKs' types call required, and that recorded replies often lack.
var leftOut = regexp.MustCompile(`^Response\.access_programs$|TextBlock\.citations$|` +
	`(Message|Delta|DeltaEvent)\.(container|diagnostics|context_management)$|` +
	`Usage\.(speed|server_tool_use|output_tokens_details|iterations|fallback_credit)$|DeltaUsage\.\w*input_tokens$|` +
	`ArgumentsDoneEvent\.name$`)

// checkFields fails the test if a decoded value lacks a required field, or has one of a wrong type.
func checkFields(t *testing.T, decoded any) {
	t.Helper()
	for _, flaw := range flaws(reflect.ValueOf(decoded)) {
		t.Error(flaw)
	}
}

func flaws(v reflect.Value) []string {
	var found []string
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return flaws(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			found = append(found, flaws(v.Index(i))...)
		}
	case reflect.Struct:
		if variant := v.MethodByName("AsAny"); variant.IsValid() {
			return flaws(variant.Call(nil)[0])
		}
		records := v.FieldByName("JSON")
		if !records.IsValid() {
			return nil
		}
		for field, value := range v.Fields() {
			if record := records.FieldByName(field.Name); field.IsExported() && record.IsValid() {
				found = append(found, fieldFlaws(v.Type(), field, value, record.Interface().(fieldRecord))...)
			}
		}
	}
	return found
}

func fieldFlaws(owner reflect.Type, field reflect.StructField, value reflect.Value, record fieldRecord) []string {
	name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
	name = owner.Name() + "." + name
	required := strings.Contains(field.Tag.Get("api")+options, "required") || field.Tag.Get("default") != ""
	switch raw := record.Raw(); {
	case record.Valid():
		return flaws(value)
	case raw == "" && required && !leftOut.MatchString(name):
		return []string{name + " is missing"}
	case raw != "" && raw != "null":
		return []string{name + " cannot be " + raw}
	}
	return nil
}

func TestFlawsAreFound(t *testing.T) {
	var chunk openai.ChatCompletionChunk
	if err := json.Unmarshal([]byte(`{"id":"a","created":{},"model":"m","choices":[{"delta":{}}]}`), &chunk); err != nil {
		t.Fatal(err)
	}
	equal(t, "flaws", flaws(reflect.ValueOf(chunk)), []string{
		"ChatCompletionChunkChoice.index is missing", "ChatCompletionChunk.created cannot be {}", "ChatCompletionChunk.object is missing",
	})
}
