//go:build external

// Package cyclonedxtest checks a bill of materials against CycloneDX's own schema and decoder.
package cyclonedxtest

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	cdx "github.com/CycloneDX/cyclonedx-go"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Validate returns what is wrong with a bill.
func Validate(t *testing.T, bill []byte) error {
	t.Helper()
	return errors.Join(realSchema(t).Validate(parsed(t, bill)), cdx.NewBOMDecoder(bytes.NewReader(bill), cdx.BOMFileFormatJSON).Decode(new(cdx.BOM)))
}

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
