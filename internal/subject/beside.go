package subject

import (
	"context"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// OpenBeside opens a second session in the process of an exclusive one, for a case that needs
// two at once. The subject must have declared room for both.
func (s *Session) OpenBeside(ctx context.Context, params protocol.NewSession, h Handler) (*Session, error) {
	s.pool.mu.Lock()
	s.worker.load++
	s.pool.mu.Unlock()
	return s.pool.openOn(ctx, s.worker, params, h)
}
