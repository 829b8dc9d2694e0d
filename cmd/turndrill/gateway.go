package main

import (
	"errors"

	"github.com/turndrill/turndrill/internal/gateway"
)

// openGateway reads the file of --gateway. The gateway itself starts once its cases are known.
func (s *subjectFlags) openGateway(command []string) (runningDriver, error) {
	if len(command) > 0 {
		return nil, errors.New("--gateway takes no command after --, since its file says how to start the gateway")
	}
	file, err := gateway.Load(s.gateway.path)
	if err != nil {
		return nil, err
	}
	return gateway.New(file, gateway.Options{KeepEnv: s.keepEnv, Isolate: s.isolate, Scale: s.scale})
}

// gatewayFlag refuses an empty name, as from a variable that is not set. That would otherwise certify the reference.
type gatewayFlag struct{ path string }

func (g *gatewayFlag) String() string { return g.path }
func (g *gatewayFlag) Type() string   { return "string" }

func (g *gatewayFlag) Set(path string) error {
	if path == "" {
		return errors.New("it needs a file, and was given an empty name")
	}
	g.path = path
	return nil
}
