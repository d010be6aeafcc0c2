//go:build external

package pin

import (
	"os"
	"path/filepath"
	"testing"

	"mcplatch/internal/external"
	"mcplatch/scan"
	"mcplatch/scan/wire"
)

func TestExternalRealToolsSurviveTheLock(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(external.Data(t, "tools/honest"), "*.json"))
	count := 0
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var sent []scan.Definition
		for raw := range wire.Elements(wire.Get(data, "tools")) {
			sent = append(sent, tool(wire.Text(raw, "name"), string(raw)))
		}
		count += len(sent)
		redacted, _ := Redact(sent)
		for _, difference := range Diff(roundTrip(t, scan.Pin{Identity: "i", Definitions: redacted}).Definitions, sent) {
			t.Errorf("%s: %s drifts from its own pin", filepath.Base(file), difference.Name)
		}
	}
	if t.Logf("%d tools of %d servers", count, len(files)); count == 0 {
		t.Error("no tools were read")
	}
}
