// Package cloud serves the vendors' dialects as the clouds host them: Azure OpenAI, Vertex AI and
// Bedrock's InvokeModel. Each has its own paths, keys and errors around the vendor's bodies.
package cloud

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/bedrock"
	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

var (
	// An Azure client that takes its address from OPENAI_BASE_URL puts the deployment under /v1.
	azurePath = regexp.MustCompile(
		`^(?:/(?:openai|v1)/deployments/([^/]+)|/openai/v1|/openai|/models)/(chat/completions|responses)$`)
	// With an API key, a path on Vertex has no project.
	vertexPath = regexp.MustCompile(
		`^/v1(?:beta1)?(?:/projects/[^/]+/locations/[^/]+)?/publishers/(google|anthropic)/models/([^/]+):(\w+)$`)
)

// Route reports whether a path is a cloud's endpoint. Only then does it fill in what the URL says.
func Route(r *http.Request, path string, req *wire.Request) bool {
	return r.Method == http.MethodPost && (routeAzure(path, req) || routeVertex(r, path, req) || routeInvoke(path, req))
}

func routeAzure(path string, req *wire.Request) bool {
	match := azurePath.FindStringSubmatch(path)
	if match == nil {
		return false
	}
	req.Cloud, req.Dialect, req.Model = wire.Azure, wire.OpenAIChat, match[1]
	if match[2] == "responses" {
		req.Dialect = wire.OpenAIResponses
	}
	return true
}

func routeVertex(r *http.Request, path string, req *wire.Request) bool {
	match := vertexPath.FindStringSubmatch(path)
	if match == nil {
		return false
	}
	model, counts := match[2], false
	switch match[1] + ":" + match[3] {
	case "google:generateContent":
		req.Dialect = wire.Gemini
	case "google:streamGenerateContent":
		req.Dialect, req.Stream = wire.Gemini, r.URL.Query().Get("alt") == "sse"
	case "google:countTokens":
		req.Dialect, counts = wire.Gemini, true
	case "anthropic:rawPredict", "anthropic:streamRawPredict":
		if req.Dialect = wire.Anthropic; model == "count-tokens" {
			model, counts = "", true
		}
	default:
		return false
	}
	req.Cloud, req.Model, req.Listing, req.Counting = wire.Vertex, model, counts, counts
	return true
}

// routeInvoke takes only Anthropic's models. The bodies of others are in formats that are not served.
func routeInvoke(path string, req *wire.Request) bool {
	model, action := bedrock.SplitPath(path)
	if action != "invoke" && action != "invoke-with-response-stream" ||
		!strings.Contains(model, "anthropic.") && !bytes.Contains(req.Body, []byte(`"anthropic_version"`)) {
		return false
	}
	req.Cloud, req.Dialect, req.Model, req.Stream = wire.AWS, wire.Anthropic, model, action != "invoke"
	return true
}

// Hosting returns a vendor's codec as a cloud serves it. With no cloud it is the vendor's own.
func Hosting(cloud wire.Cloud, vendor dialect.Codec) dialect.Codec {
	switch cloud {
	case wire.Azure:
		return azure{vendor}
	case wire.Vertex:
		return vertex{vendor}
	case wire.AWS:
		return invoke{vendor}
	}
	return vendor
}
