package sdktest

import (
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// document is a request's body, for edits that an SDK's types would not allow.
type document struct {
	t    *testing.T
	text string
}

func (d *document) get(path string) string {
	value := gjson.Get(d.text, path)
	if !value.Exists() {
		d.t.Errorf("no %s in %s", path, d.text)
	}
	return value.Raw
}

func (d *document) keep(text string, err error) {
	if err != nil {
		d.t.Error(err)
	}
	d.text = text
}

// edit is one change to a body.
type edit = func(*document)

func set(path, raw string) edit {
	return func(d *document) { d.keep(sjson.SetRaw(d.text, path, raw)) }
}

// setEach gives several paths one value.
func setEach(raw string, paths ...string) edit {
	return func(d *document) {
		for _, path := range paths {
			d.get(path)
			set(path, raw)(d)
		}
	}
}

func remove(paths ...string) edit {
	return func(d *document) {
		for _, path := range paths {
			d.get(path)
			d.keep(sjson.Delete(d.text, path))
		}
	}
}

func duplicate(from, to string) edit { return func(d *document) { set(to, d.get(from))(d) } }

// arrange rebuilds an array. Each element is an index into the old one, or else JSON.
func arrange(path string, elements ...any) edit {
	return func(d *document) {
		var items []string
		for _, element := range elements {
			if i, isIndex := element.(int); isIndex {
				element = d.get(path + "." + strconv.Itoa(i))
			}
			items = append(items, element.(string))
		}
		set(path, "["+strings.Join(items, ",")+"]")(d)
	}
}

func all(edits ...edit) edit {
	return func(d *document) {
		for _, change := range edits {
			change(d)
		}
	}
}

func idOfLength(n int) string { return strconv.Quote(strings.Repeat("a", n)) }
