package rig

import (
	"context"
	"slices"

	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// RouteOf gives the route that a plan will ask of a driver.Router.
func RouteOf(plan *Plan, options Options) driver.Route { return newStage(plan, options, "").route() }

func (s *stage) route() driver.Route {
	params, setup := s.sessionParams(""), s.plan.setup
	route := driver.Route{Retry: params.Retry, IdleMS: params.Timeouts.IdleMS}
	for i, dialect := range s.plan.Chain(s.recorder.Subject) {
		name := ProviderNames()[i]
		entry := driver.RoutedProvider{
			Name: name, Dialect: dialect, Model: s.modelsOf(name, dialect, setup.Window)[0].ID,
			Compatible: setup.ReasoningContent && dialect == protocol.OpenAIChat,
		}
		if i > 0 && setup.Fallbacks[i-1].SameBackend {
			entry.Model, entry.SameBackend = route.Providers[0].Model, true
		}
		route.Providers = append(route.Providers, entry)
	}
	return route
}

// borrow gives an endpoint for each entry of the chain. They are empty unless the driver has fakes of its own.
func (s *stage) borrow(ctx context.Context, options Options) (lent []driver.Endpoint, err error) {
	lent = make([]driver.Endpoint, 1+len(s.plan.setup.Fallbacks))
	switch owner := options.Driver.(type) {
	case driver.Router:
		lent, s.giveBack, err = owner.Reserve(ctx, driver.Reservation{
			Route: s.route(), Exclusive: options.Exclusive, Beside: options.beside,
		})
	case driver.Lender:
		servers, giveBack, err := owner.Lend(ctx, len(lent))
		if err != nil {
			return nil, err
		}
		s.giveBack = giveBack
		for i := range lent {
			lent[i].Server = servers[i]
		}
	}
	return lent, err
}

// BeyondAGateway says why a case cannot be put to a gateway through a plain client, or returns nothing.
func (p *Plan) BeyondAGateway(declared protocol.Declaration) string {
	if p.setup.MaxSteps > 0 {
		return "the limit on steps is the client's, not the gateway's"
	}
	notChat := func(dialect protocol.Dialect) bool { return dialect != protocol.OpenAIChat }
	if p.setup.ReasoningContent && !slices.ContainsFunc(p.Chain(declared), notChat) {
		return ""
	}
	cues := stepsOf[Cue](p)
	for i, cue := range cues {
		replayed := cue.Steps > 0 || i < len(cues)-1
		if replayed && cue.Script.Reasoning != "" {
			return "a Chat client has no field in which to return signed reasoning to a gateway"
		}
	}
	return ""
}
