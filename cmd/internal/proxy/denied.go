package proxy

import (
	"context"
	"io"
	"time"

	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/scan/wire"
)

// A DeniedError says that the policy keeps a server from being started or contacted.
type DeniedError struct{ why string }

func (e *DeniedError) Error() string {
	return e.why + "; it was not started or contacted. Remove it from the client's config, or ask whoever keeps the policy"
}

// Tell gives the error to a client on stdio as the answer to its handshake. Clients
// show that, but not what a server writes to standard error before it ends.
func (e *DeniedError) Tell(ctx context.Context, in io.Reader, out io.Writer) {
	const patience, largest = 5 * time.Second, 1 << 20
	ctx, told := context.WithTimeout(ctx, patience)
	defer told()
	go func() {
		defer told()
		client, refusal := wire.Lines(io.NopCloser(in), nil, largest), rpc.Refuse(rpc.CodeRefused, "%v", e)
		for {
			m, err := client.Receive()
			if err == nil && m.IsRequest() {
				_, err = out.Write(append(refusal.Encode(m.ID, false), '\n'))
			}
			// A client whose server/discover is refused tries initialize next.
			if err != nil || m.Method == "initialize" {
				return
			}
		}
	}()
	<-ctx.Done()
}
