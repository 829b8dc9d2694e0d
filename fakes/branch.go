package fakes

import (
	"net/http"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
)

// Branch returns a server on the same port, with its own configuration, journal and signatures.
// cfg.Prefix must be under ControlPath, and the Control handler of s must pass on what arrives there.
// A branch needs no closing, and cannot Refuse.
func (s *Server) Branch(cfg Config) *Server {
	branch := &Server{addr: s.addr, closed: true}
	branch.Configure(cfg)
	branch.issuer.Store(dialect.NewIssuer())
	return branch
}

// ServeHTTP answers a request that the Control handler of a branch's parent passes on.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handle(w, r) }
