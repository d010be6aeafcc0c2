//go:build external

package cyclonedx

import (
	"bytes"
	"testing"

	"mcplatch/cmd/internal/cyclonedx/cyclonedxtest"
	"mcplatch/scan"
)

func TestExternalTheBillIsValid(t *testing.T) {
	full := written(t)
	var empty bytes.Buffer
	if err := Write(&empty, &scan.Report{}); err != nil {
		t.Fatal(err)
	}
	for _, data := range [][]byte{full, empty.Bytes()} {
		if err := cyclonedxtest.Validate(t, data); err != nil {
			t.Error(err)
		}
	}
	if cyclonedxtest.Validate(t, bytes.Replace(full, []byte("SHA-512"), []byte("SHA512"), 1)) == nil {
		t.Error("the schema takes an unknown algorithm")
	}
}
