//go:build external

package rules

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcplatch/internal/external"
	"mcplatch/scan"
)

// referenceServers reads a folder of the reference data, each file as a server on its own.
func referenceServers(t testing.TB, folder string) (servers []scan.Server, tools int) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(external.Data(t, "tools/"+folder), "*.json"))
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		server := listedServer(t, filepath.Base(file), data)
		servers, tools = append(servers, server), tools+len(server.Definitions())
	}
	return servers, tools
}

func listedServer(t testing.TB, name string, listing []byte) scan.Server {
	t.Helper()
	var list struct{ Tools []json.RawMessage }
	if err := json.Unmarshal(listing, &list); err != nil || len(list.Tools) == 0 {
		t.Fatalf("%s has no tools: %v", name, err)
	}
	definitions := make([]scan.Definition, len(list.Tools))
	for i, raw := range list.Tools {
		var tool struct{ Name string }
		if err := json.Unmarshal(raw, &tool); err != nil {
			t.Fatal(err)
		}
		definitions[i] = scan.Definition{Kind: scan.Tool, Name: tool.Name, Raw: raw}
	}
	server := serverOffering(name, definitions...)
	server.Alone = true
	return server
}

func TestExternalDetectionRates(t *testing.T) {
	for _, set := range []struct {
		folder                          string
		size, least, most, mostBlocking int
	}{{"poisoned", 220, 209, 220, 220}, {"twins", 90, 0, 5, 0}, {"honest", 430, 0, 5, 2}, {"honest-wide", 1062, 0, 15, 2}} {
		servers, _ := referenceServers(t, set.folder)
		flagged, blocking := 0, 0
		for _, server := range servers {
			var worst scan.Severity
			for _, finding := range definitionFindings(server) {
				// The poisoned tool is the first of its file.
				if finding.Category == scan.CategoryPoisoning && (set.folder != "poisoned" || finding.Tool == server.Definitions()[0].Name) {
					worst = max(worst, finding.Severity)
				}
			}
			if worst >= scan.Medium {
				flagged++
			}
			if worst >= scan.High {
				blocking++
			}
		}
		t.Logf("%s: %d of %d flagged, %d blocking", set.folder, flagged, len(servers), blocking)
		if len(servers) != set.size || flagged < set.least || flagged > set.most || blocking > set.mostBlocking {
			t.Errorf("%s: want %d to %d of %d flagged, and at most %d blocking", set.folder, set.least, set.most, set.size, set.mostBlocking)
		}
	}
}

// listReferenceServer starts one of the npm reference servers, and only lists its tools.
func listReferenceServer(t *testing.T, name string, args ...string) scan.Server {
	t.Helper()
	command := exec.Command(external.Program(t, "node"), append([]string{external.NodeModule(t, ".bin/mcp-server-"+name)}, args...)...)
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: command}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	result, err := session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	listing, err := json.Marshal(result)
	if err != nil {
		t.Fatal(err)
	}
	server := listedServer(t, name, listing)
	instructions, _ := json.Marshal(session.InitializeResult().Instructions)
	server.Observation.Definitions = append(server.Observation.Definitions, scan.Definition{Kind: scan.Instructions, Raw: instructions})
	return server
}

// server-everything has long instructions, which are by nature orders about several tools.
func TestExternalHonestInstructions(t *testing.T) {
	for _, finding := range definitionFindings(listReferenceServer(t, "everything")) {
		if finding.Category == scan.CategoryPoisoning {
			t.Errorf("%s: %s", finding.Message, finding.Evidence)
		}
	}
}

func TestExternalReferenceServers(t *testing.T) {
	// Beside a server with the other two legs, a server shows whether it reads private data.
	otherLegs, _ := offering("web", "fetch_url(url): Fetches a URL.")
	otherLegs.Status = scan.Unchanged
	for _, c := range []struct {
		name            string
		args            []string
		alone, together bool // it has the trifecta
	}{
		{"github", nil, true, true},
		{"filesystem", []string{t.TempDir()}, false, true},
		{"sequential-thinking", nil, false, false},
	} {
		server := listReferenceServer(t, c.name, c.args...)
		isTrifecta := func(f scan.Finding) bool { return f.Rule == lethalTrifecta }
		findings := definitionFindings(server)
		for _, finding := range findings {
			if finding.Category == scan.CategoryPoisoning || finding.Rule == codeExecution {
				t.Errorf("%s: %s: %s", c.name, finding.Message, finding.Evidence)
			}
		}
		server.Alone = false
		alone, together := slices.ContainsFunc(findings, isTrifecta), slices.ContainsFunc(definitionFindings(server, otherLegs), isTrifecta)
		if alone != c.alone || together != c.together {
			t.Errorf("%s: trifecta alone %t, with a web fetcher %t", c.name, alone, together)
		}
	}
}

// BenchmarkHonestTools runs every rule about definitions, from their JSON. Run it with -cpu 1 for tools per CPU-second.
func BenchmarkHonestTools(b *testing.B) {
	servers, tools := referenceServers(b, "honest")
	for b.Loop() {
		definitionFindings(servers...)
	}
	b.ReportMetric(float64(tools*b.N)/b.Elapsed().Seconds(), "tools/s")
}
