package responses

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/internal/jsontree"
	"github.com/turndrill/turndrill/fakes/internal/openai"
	"github.com/turndrill/turndrill/fakes/wire"
)

func decodeMessage(path, role string, content jsontree.Value) ([]wire.Part, *dialect.Refusal) {
	switch role {
	case "assistant":
		return decodeContent(path+".content", content, "output_text", "refusal")
	case "user", "system", "developer":
		return decodeContent(path+".content", content, "input_text", "input_image", "input_file", "input_audio")
	}
	return nil, openai.WrongValue(path+".role", role, "assistant", "system", "developer", "user")
}

func decodeContent(path string, content jsontree.Value, allowed ...string) ([]wire.Part, *dialect.Refusal) {
	if !content.IsString() && !content.IsArray() {
		return nil, openai.WrongType(path, "one of a string or array of objects", content)
	}
	parts := dialect.AppendText(nil, content.Str())
	for i, value := range content.Items() {
		switch kind := value.Get("type").Str(); {
		case !slices.Contains(allowed, kind):
			return nil, openai.WrongValue(fmt.Sprintf("%s[%d]", path, i), kind, allowed...)
		case kind == "refusal":
			parts = dialect.AppendText(parts, value.Get("refusal").Str())
		case value.Get("image_url").IsObject():
			return nil, openai.WrongType(fmt.Sprintf("%s[%d].image_url", path, i), "an image URL", value.Get("image_url"))
		case kind != "input_text" && kind != "output_text":
			parts = append(parts, dialect.MediaAt(kind, address(value)))
		case !value.Get("text").IsString():
			return nil, openai.WrongType(fmt.Sprintf("%s[%d].text", path, i), "a string", value.Get("text"))
		default:
			parts = dialect.AppendText(parts, value.Get("text").Str())
		}
	}
	return parts, openai.CheckLength(content.Str(), path)
}

func address(media jsontree.Value) string {
	return cmp.Or(media.Get("image_url").Str(), media.Get("file_data").Str(), media.Get("file_url").Str(),
		media.Get("file_id").Str())
}
