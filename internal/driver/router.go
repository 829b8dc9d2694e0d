package driver

import (
	"context"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Router is a driver whose subject may have to know a case's providers and settings before the case begins, since it
// reads them from a file when it starts.
type Router interface {
	// Foresee tells of cases that are about to run, one route for each, so that a single start can serve them all.
	// It returns an error if the subject cannot be started.
	Foresee(ctx context.Context, routes []Route) error
	// Reserve waits until the subject knows such a route, and returns an endpoint for each of its providers. The rig
	// configures their fakes in place of starting its own, and gives them back once the session has closed.
	Reserve(ctx context.Context, wanted Reservation) (endpoints []Endpoint, giveBack func(), err error)
}

// Reservation is what one session needs.
type Reservation struct {
	Route
	// Exclusive asks for a process that no other case uses meanwhile.
	Exclusive bool
	// Beside marks the second session of a case, for which the first is waiting.
	Beside bool
}

// Route is what a case asks of the subject's routing. Many cases ask for the same.
type Route struct {
	Providers []RoutedProvider
	Retry     protocol.Retry
	IdleMS    int
}

// RoutedProvider is one entry of a route's chain.
type RoutedProvider struct {
	Name    string
	Dialect protocol.Dialect
	Model   string
	// Compatible is as in protocol.Provider. SameBackend lists the primary's endpoint again.
	Compatible, SameBackend bool
}

// Endpoint is a fake as the subject has been told of it.
type Endpoint struct {
	Server *fakes.Server
	// Prefix is as in fakes.Config.
	Prefix, Key string
}
