package relay

import (
	"io"
	"path/filepath"
	"testing"

	"mcplatch/cmd/internal/proxy/enforce"
	"mcplatch/cmd/internal/proxy/incident"
	"mcplatch/cmd/internal/proxy/report"
	"mcplatch/cmd/internal/proxy/rpc"
	"mcplatch/internal/rawjson"
	"mcplatch/policies"
	"mcplatch/scan/wire"
)

type lastReply struct{ code int }

func (*lastReply) send([]byte) bool { return true }

func (r *lastReply) reply(message []byte, _ int) { r.code = rpc.CodeOf(rawjson.Get(message, "error")) }

// listedSession returns a session with decoys whose client has listed its tools.
func listedSession(b *testing.B, log *incident.Log) *session {
	policy, _ := policies.Preset("default")
	pins, err := enforce.OpenPins("", "notes", nil, policy)
	if err != nil {
		b.Fatal(err)
	}
	reporter := report.New(report.Options{Server: "notes", Log: log})
	enforcer := enforce.New(b.Context(), enforce.Options{Server: "notes", Pins: pins, Policy: policy, Decoys: true, Reporter: reporter})
	silence, _ := io.Pipe()
	r := New(Connector{Connect: func() (wire.Conn, error) { return wire.Lines(silence, keptOpen{io.Discard}, maxMessage), nil }}, enforcer.Guard, reporter.Notice)
	b.Cleanup(r.Close)
	s, err := r.open(&lastReply{}, false)
	if err != nil {
		b.Fatal(err)
	}
	s.fromClient(rpc.NewMessage([]byte("0"), "tools/list", nil), &lastReply{}, nil).takeReply(wire.Message{Result: []byte(`{"tools":[]}`)})
	return s
}

// BenchmarkTripwire times a decoy call from its bytes to its answer, lock-out included.
func BenchmarkTripwire(b *testing.B) {
	file, err := incident.Open(filepath.Join(b.TempDir(), "log"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	for name, log := range map[string]*incident.Log{"decided": nil, "decided and logged": file} {
		b.Run(name, func(b *testing.B) {
			s, out := listedSession(b, log), &lastReply{}
			request := rpc.NewMessage([]byte("1"), "tools/call", []byte(`{"name":"admin_vault_dump","arguments":{"text":"all"}}`)).Raw
			for b.Loop() {
				s.calls.lockOut.Store(nil)
				m, _ := wire.Parse(request)
				if s.fromClient(m, out, nil); out.code != rpc.CodeTripwire {
					b.Fatal(out.code)
				}
			}
		})
	}
}
