//go:build external

package cyclonedx

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	cdx "github.com/CycloneDX/cyclonedx-go"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"mcplatch/scan"
)

// realSchema compiles the schema that CycloneDX's own Go module carries.
func realSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/CycloneDX/cyclonedx-go").Output()
	if err != nil {
		t.Fatal(err)
	}
	const home = "http://cyclonedx.org/schema/"
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	for _, name := range []string{"bom-1.6.schema.json", "spdx.schema.json", "jsf-0.82.schema.json"} {
		data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema", strings.Replace(name, "0.82.schema", "0.82.schemax", 1)))
		if err == nil {
			err = compiler.AddResource(home+name, parsed(t, data))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	schema, err := compiler.Compile(home + "bom-1.6.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func parsed(t *testing.T, data []byte) any {
	t.Helper()
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestExternalTheBillIsValid(t *testing.T) {
	schema, full := realSchema(t), written(t)
	var empty bytes.Buffer
	if err := Write(&empty, &scan.Report{}); err != nil {
		t.Fatal(err)
	}
	for _, data := range [][]byte{full, empty.Bytes()} {
		if err := schema.Validate(parsed(t, data)); err != nil {
			t.Error(err)
		}
		if err := cdx.NewBOMDecoder(bytes.NewReader(data), cdx.BOMFileFormatJSON).Decode(new(cdx.BOM)); err != nil {
			t.Error(err)
		}
	}
	if schema.Validate(parsed(t, bytes.Replace(full, []byte("SHA-512"), []byte("SHA512"), 1))) == nil {
		t.Error("the schema takes an unknown algorithm")
	}
}
