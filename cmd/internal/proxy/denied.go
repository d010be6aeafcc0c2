package proxy

import (
	"context"
	"io"

	"mcplatch/cmd/internal/proxy/relay"
	"mcplatch/cmd/internal/proxy/rpc"
)

// A DeniedError says that the policy keeps a server from being started or contacted.
type DeniedError struct{ why string }

func (e *DeniedError) Error() string {
	return e.why + "; it was not started or contacted. Remove it from the client's config, or ask whoever keeps the policy"
}

// Tell gives a client on stdio the reason why the proxy cannot start, as the answer to its handshake.
func Tell(ctx context.Context, in io.Reader, out io.Writer, why error) {
	relay.TurnAway(ctx, in, out, rpc.Refuse(rpc.CodeRefused, "%v", why))
}
