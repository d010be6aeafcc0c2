package relay

import (
	"context"
	"io"
	"time"

	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/scan/wire"
)

// TurnAway answers the handshake of a client on stdio with a refusal. Clients show
// that, but not what a server writes to standard error before it ends.
func TurnAway(ctx context.Context, in io.Reader, out io.Writer, refusal *rpc.Refusal) {
	const patience, largest = 5 * time.Second, 1 << 20
	ctx, told := context.WithTimeout(ctx, patience)
	defer told()
	go func() {
		defer told()
		client := wire.Lines(io.NopCloser(in), nil, largest)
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
