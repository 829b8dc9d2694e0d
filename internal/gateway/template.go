package gateway

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Launch is what the templates of command, env and files can use.
type Launch struct {
	Port int
	// Dir is a scratch folder, which holds the files.
	Dir    string
	Routes []Route
}

// start is how to start one process of the gateway.
type start struct {
	command, env []string
	files        map[string]string
}

// address is how the client asks for one route.
type address struct {
	path, model string
	header      http.Header
	// extra are members of the body beside the client's own.
	extra map[string]json.RawMessage
}

// filler fills templates with one value, and keeps the first error.
type filler struct {
	data any
	err  error
}

func (f *filler) fill(name, text string) string {
	var filled strings.Builder
	parsed, err := template.New(name).Parse(text)
	if err == nil {
		err = parsed.Execute(&filled, f.data)
	}
	if err != nil && f.err == nil {
		f.err = explain(err)
	}
	return filled.String()
}

var unknownField = regexp.MustCompile(`executing .* can't evaluate field (\w+) in type gateway\.(\w+)$`)

// explain lists the fields that there are, in the error for one that there is not.
func explain(err error) error {
	holders := []reflect.Type{reflect.TypeFor[Launch](), reflect.TypeFor[Route](), reflect.TypeFor[Provider]()}
	for _, holder := range holders {
		if found := unknownField.FindStringSubmatch(err.Error()); found != nil && found[2] == holder.Name() {
			var fields []string
			for field := range holder.Fields() {
				fields = append(fields, "."+field.Name)
			}
			return fmt.Errorf("%sthere is no .%s here; a %s has %s", strings.TrimSuffix(err.Error(), found[0]), found[1],
				strings.ToLower(holder.Name()), strings.Join(fields, ", "))
		}
	}
	return err
}

func (f *File) startFor(launch Launch) (start, error) {
	values := filler{data: launch}
	s := start{files: map[string]string{}}
	for _, word := range f.Command {
		s.command = append(s.command, values.fill("command", word))
	}
	for _, name := range slices.Sorted(maps.Keys(f.Env)) {
		s.env = append(s.env, name+"="+values.fill("env "+name, f.Env[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(f.Files)) {
		s.files[name] = values.fill(name, f.Files[name])
	}
	return s, values.err
}

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

func (f *File) addressOf(route Route) (address, error) {
	values := filler{data: route}
	a := address{header: http.Header{}}
	a.path, a.model = values.fill("path", f.Request.Path), values.fill("model", f.Request.Model)
	for _, name := range slices.Sorted(maps.Keys(f.Request.Headers)) {
		if !headerName.MatchString(name) {
			return a, fmt.Errorf("request: %q cannot be the name of a header", name)
		}
		// A header is one line, though its template may have many.
		a.header.Set(name, strings.Join(strings.Fields(values.fill("header "+name, f.Request.Headers[name])), " "))
	}
	body := strings.TrimSpace(values.fill("body", f.Request.Body))
	if values.err != nil {
		return a, values.err
	}
	if !strings.HasPrefix(a.path, "/") {
		return a, errors.New("request: path must begin with /, since the host is always the gateway that was started")
	}
	if err := json.Unmarshal([]byte(cmp.Or(body, "{}")), &a.extra); err != nil {
		return a, fmt.Errorf("request: body must give a JSON object, but gives %.200q", body)
	}
	for _, own := range []string{"model", "messages", "tools", "stream"} {
		if _, has := a.extra[own]; has {
			return a, fmt.Errorf("request: body cannot set %s, which the client does", own)
		}
	}
	return a, nil
}

// samplePort is a number that no other value of a sample holds.
const samplePort = 61234

// sampleRoute is a route for trying the templates. Nothing listens for it.
func (f *File) sampleRoute(change func(*driver.Route)) Route {
	shape := driver.Route{Retry: protocol.Retry{MaxAttempts: 2, BackoffMS: 40}, IdleMS: 60_000}
	var places []place
	for i, name := range []string{"primary", "fallback"} {
		shape.Providers = append(shape.Providers, driver.RoutedProvider{Name: name, Dialect: f.declaration().Dialects[0]})
		places = append(places, place{port: samplePort + i, key: "key-of-the-" + name})
	}
	if change != nil {
		change(&shape)
	}
	return f.describe("sample", shape, places)
}

// sample is all that the gateway would be told, at its start and in a request.
func (f *File) sample(change func(*driver.Route)) (string, error) {
	route := f.sampleRoute(change)
	s, err := f.startFor(Launch{Routes: []Route{route}})
	if err != nil {
		return "", err
	}
	a, err := f.addressOf(route)
	return fmt.Sprint(s, a.path, a.model, a.header, string(bytes.Join(sortedValues(a.extra), nil))), err
}

func sortedValues(members map[string]json.RawMessage) (values [][]byte) {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		values = append(values, members[name])
	}
	return values
}

// tryTemplates refuses a file that would not tell the gateway of something to which the cases then hold it.
func (f *File) tryTemplates() error {
	usual, err := f.sample(nil)
	if err != nil {
		return err
	}
	ignores := func(change func(*driver.Route)) bool {
		changed, _ := f.sample(change)
		return changed == usual
	}
	has := f.declaration().Has
	switch {
	case !strings.Contains(usual, strconv.Itoa(samplePort)):
		return errors.New("no template gives the primary's .URL, so the gateway would ask a real provider")
	case !strings.Contains(usual, "key-of-the-primary"):
		return errors.New("no template gives the primary's .Key")
	case has(protocol.CanFallback) && !strings.Contains(usual, strconv.Itoa(samplePort+1)):
		return errors.New("capabilities has fallback, but no template gives the .URL of the .Fallbacks")
	case has(protocol.CanRetry) && ignores(func(r *driver.Route) { r.Retry.MaxAttempts++ }):
		return errors.New("capabilities has retry, but no template uses .Attempts or .Retries")
	case has(protocol.CanRetry) && f.Policy.FixedBackoffMS == 0 && ignores(func(r *driver.Route) { r.Retry.BackoffMS++ }):
		return errors.New("capabilities has retry, so use .BackoffMS in a template, or give policy a fixed_backoff_ms")
	case has(protocol.CanLimitIdle) && ignores(func(r *driver.Route) { r.IdleMS++ }):
		return errors.New("capabilities has idle_timeout, but no template uses .IdleMS or .IdleSeconds")
	}
	_, err = f.sample(func(r *driver.Route) { r.Providers = r.Providers[:1] })
	return err
}

// readsRoutesAtStart reports whether the gateway knows only the routes that it was started with.
func (f *File) readsRoutesAtStart() bool {
	with, _ := f.startFor(Launch{Routes: []Route{f.sampleRoute(nil)}})
	without, _ := f.startFor(Launch{})
	return !reflect.DeepEqual(with, without)
}

// takesOneRoute reports whether the templates pass over every route but the first.
func (f *File) takesOneRoute() bool {
	route := f.sampleRoute(nil)
	one, _ := f.startFor(Launch{Routes: []Route{route}})
	two, _ := f.startFor(Launch{Routes: []Route{route, route}})
	return f.readsRoutesAtStart() && reflect.DeepEqual(one, two)
}
