//go:build external

package extract_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcplatch/internal/external"
	"mcplatch/scan"
)

func TestExternalReferenceConfigs(t *testing.T) {
	for _, set := range []string{"real", "written"} {
		cases, err := filepath.Glob(filepath.Join(external.Data(t, "configs/"+set), "*", "expected.json"))
		if err != nil || len(cases) == 0 {
			t.Fatalf("no %s cases: %v", set, err)
		}
		for _, expected := range cases {
			dir := filepath.Dir(expected)
			var got []string
			for _, ref := range readDir(t, filepath.Join(dir, "tree")).Refs {
				if ref.Kind != scan.KindLink {
					got = append(got, ref.Name+"|"+ref.URL+"|"+ref.Command)
				}
			}
			slices.Sort(got)
			if want := expectedServers(t, expected); !slices.Equal(got, want) {
				t.Errorf("%s:\n got %s\nwant %s", filepath.Base(dir), strings.Join(got, ", "), strings.Join(want, ", "))
			}
		}
	}
}

func expectedServers(t *testing.T, file string) (servers []string) {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var expected struct {
		Servers []struct{ Name, URL, Command string }
	}
	if err := json.Unmarshal(data, &expected); err != nil {
		t.Fatal(err)
	}
	for _, server := range expected.Servers {
		servers = append(servers, server.Name+"|"+server.URL+"|"+server.Command)
	}
	slices.Sort(servers)
	return servers
}
