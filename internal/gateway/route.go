package gateway

import (
	"crypto/rand"
	"fmt"
	"net/netip"
	"strings"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const loopback = "127.0.0.1"

// Route is a chain of providers and its settings, as templates see it.
type Route struct {
	// Name is that of the primary too.
	Name string
	// Providers are the Primary and then the Fallbacks.
	Providers []Provider
	Primary   Provider
	Fallbacks []Provider
	// Attempts counts the requests to each provider, and Retries those after the first.
	Attempts, Retries int
	BackoffMS, IdleMS int
	IdleSeconds       float64
}

// Provider is a fake, as templates see it.
type Provider struct {
	// Name belongs to no other provider of any route.
	Name    string
	Dialect protocol.Dialect
	// Kind is the file's word for the dialect.
	Kind string
	// URL is made of Host, Port and Path.
	URL, Host  string
	Port       int
	Path       string
	Key, Model string
	Compatible bool
}

// place is where a fake listens, and the key that it wants.
type place struct {
	port        int
	prefix, key string
}

func (f *File) describe(name string, shape driver.Route, places []place) Route {
	route := Route{
		Name: name, Attempts: shape.Retry.MaxAttempts, Retries: shape.Retry.MaxAttempts - 1,
		BackoffMS: shape.Retry.BackoffMS, IdleMS: shape.IdleMS, IdleSeconds: float64(shape.IdleMS) / 1000,
	}
	for i, entry := range shape.Providers {
		vendor, at := f.Dialects[entry.Dialect], places[i]
		path := wire.Dialect(entry.Dialect).Traits().BasePath
		if vendor.Path != nil {
			path = *vendor.Path
		}
		provider := Provider{
			Name: name, Dialect: entry.Dialect, Kind: vendor.Kind, Host: loopback, Port: at.port, Path: at.prefix + path,
			Key: at.key, Model: entry.Model, Compatible: entry.Compatible,
		}
		provider.URL = fmt.Sprintf("http://%s:%d%s", provider.Host, provider.Port, provider.Path)
		if i > 0 {
			provider.Name += "-" + entry.Name
		}
		route.Providers = append(route.Providers, provider)
	}
	route.Primary, route.Fallbacks = route.Providers[0], route.Providers[1:]
	return route
}

// lane is a route with its fakes. It serves one case, once. Its names, URLs and keys are never used again, so whatever
// a gateway remembers about them, such as a cooldown, reaches no other case.
type lane struct {
	Route
	// wanted is what it was made for, and shape is the same for all lanes that can serve the same cases.
	wanted    driver.Route
	shape     string
	endpoints []driver.Endpoint
}

func shapeOf(route driver.Route) string { return fmt.Sprint(route) }

func (d *Driver) newLane(shape driver.Route) (*lane, error) {
	l := &lane{wanted: shape, shape: shapeOf(shape)}
	name := "td-" + strings.ToLower(rand.Text()[:10])
	var places []place
	for _, entry := range shape.Providers {
		if entry.SameBackend {
			l.endpoints, places = append(l.endpoints, l.endpoints[0]), append(places, places[0])
			continue
		}
		at := place{prefix: "/" + name, key: fmt.Sprintf("sk-dummy-%s-%s-0123456789abcdef", name, entry.Name)}
		server, err := fakes.Listen(loopback+":0", fakes.Config{Prefix: at.prefix})
		if err != nil {
			l.close()
			return nil, fmt.Errorf("starting a fake: %w", err)
		}
		at.port = int(netip.MustParseAddrPort(server.Addr()).Port())
		l.endpoints = append(l.endpoints, driver.Endpoint{Server: server, Prefix: at.prefix, Key: at.key})
		places = append(places, at)
	}
	l.Route = d.file.describe(name, shape, places)
	return l, nil
}

func (l *lane) close() {
	for _, endpoint := range l.endpoints {
		_ = endpoint.Server.Close() // a backend that is listed twice is closed twice
	}
}
