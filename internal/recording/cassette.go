package recording

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"go.yaml.in/yaml/v4"
)

// cassette has the fields of vcrpy, go-vcr and Ruby's VCR, which differ in little but names.
type cassette struct {
	Interactions     []interaction `yaml:"interactions"`
	HTTPInteractions []interaction `yaml:"http_interactions"`
}

type interaction struct {
	Request  message `yaml:"request"`
	Response message `yaml:"response"`
}

// message is a request or a response.
type message struct {
	Method  string            `yaml:"method"`
	URI     string            `yaml:"uri"`
	URL     string            `yaml:"url"`
	Headers map[string]values `yaml:"headers"`
	Body    body              `yaml:"body"`
	// Content and StatusCode are from vcrpy's recordings of httpx before version 6.
	Content    body `yaml:"content"`
	StatusCode int  `yaml:"status_code"`
	// ParsedBody is JSON written as YAML, as serializers that keep cassettes readable do.
	ParsedBody yaml.Node `yaml:"parsed_body"`
	// Status is a mapping with a code, except in go-vcr, which has Code beside it.
	Status yaml.Node `yaml:"status"`
	Code   int       `yaml:"code"`
}

// values is a header's one value, or its list of them.
type values []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (v *values) UnmarshalYAML(n *yaml.Node) error {
	items := n.Content
	if n.Kind == yaml.ScalarNode {
		items = []*yaml.Node{n}
	}
	for _, item := range items {
		text, err := scalar(item)
		if err != nil {
			return err
		}
		*v = append(*v, string(text))
	}
	return nil
}

// body is text, bytes in base64, or a mapping that holds either.
type body []byte

// UnmarshalYAML implements yaml.Unmarshaler.
func (b *body) UnmarshalYAML(n *yaml.Node) (err error) {
	if n.Kind != yaml.MappingNode {
		*b, err = scalar(n)
		return err
	}
	var held struct {
		String body   `yaml:"string"`
		Base64 string `yaml:"base64_string"`
	}
	if err = n.Decode(&held); err == nil && held.Base64 != "" {
		held.String, err = fromBase64(n, held.Base64)
	}
	*b = held.String
	return err
}

// scalar reads text or bytes. Ruby tags bytes with one "!", and the others with two.
func scalar(n *yaml.Node) ([]byte, error) {
	n = cmp.Or(n.Alias, n)
	if strings.TrimLeft(n.ShortTag(), "!") == "binary" {
		return fromBase64(n, n.Value)
	}
	return []byte(n.Value), nil
}

func fromBase64(n *yaml.Node, text string) ([]byte, error) {
	raw, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", n.Line, err)
	}
	return raw, nil
}

func readYAMLCassette(text string) ([]Entry, error) {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		return nil, fmt.Errorf("%w; as YAML: %w", errUnknownFormat, err)
	}
	if len(root.Content) == 0 || root.Content[0].Kind != yaml.MappingNode {
		return nil, errUnknownFormat
	}
	return readCassette(&root)
}

// readJSONCassette does not read the text as YAML, which lacks JSON's surrogate pairs.
func readJSONCassette(text string) ([]Entry, error) {
	var value any
	var root yaml.Node
	if err := cmp.Or(json.Unmarshal([]byte(text), &value), root.Encode(value)); err != nil {
		return nil, err
	}
	return readCassette(&root)
}

func readCassette(root *yaml.Node) ([]Entry, error) {
	var c cassette
	if err := root.Decode(&c); err != nil {
		return nil, fmt.Errorf("not a valid cassette: %w", err)
	}
	if c.Interactions == nil && c.HTTPInteractions == nil {
		return nil, errUnknownFormat
	}
	var entries []Entry
	for _, i := range append(c.Interactions, c.HTTPInteractions...) {
		var entry Entry
		var requestErr, responseErr error
		entry.Method, entry.URL = i.Request.Method, cmp.Or(i.Request.URI, i.Request.URL)
		entry.Header, entry.ResponseHeader, entry.Status = i.Request.header(), i.Response.header(), i.Response.status()
		entry.Body, requestErr = i.Request.bytes()
		entry.Response, responseErr = i.Response.bytes()
		if err := cmp.Or(requestErr, responseErr); err != nil {
			entry.Unreadable = "its parsed_body is not JSON: " + err.Error()
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func (m message) header() http.Header {
	header := http.Header{}
	for name, list := range m.Headers {
		header[http.CanonicalHeaderKey(name)] = list
	}
	return header
}

func (m message) status() int {
	var status struct {
		Code int `yaml:"code"`
	}
	if m.Status.Kind == yaml.MappingNode {
		_ = m.Status.Decode(&status) // With no code it counts as no response.
	}
	return cmp.Or(status.Code, m.Code, m.StatusCode)
}

func (m message) bytes() ([]byte, error) {
	if m.ParsedBody.IsZero() {
		return append(m.Body, m.Content...), nil
	}
	var value any
	if err := m.ParsedBody.Decode(&value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}
