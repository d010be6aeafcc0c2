package enforce

import (
	"encoding/json"
	"testing"

	"mcplatch/cmd/internal/proxy/secrets"
	"mcplatch/internal/rawjson"
)

func FuzzArguments(f *testing.F) {
	f.Add(`{"a":["%41\\\"", "Z2hwX3g3S3EybU45cEw0dlI4c1Qxd1k2"]}`)
	f.Fuzz(func(t *testing.T, arguments string) {
		if raw := json.RawMessage(arguments); json.Valid(raw) {
			secrets.InJSON(raw, nil)
			if edited := rawjson.With(raw, "k", raw); !json.Valid(edited) || !json.Valid(withoutValues(raw, raw)) {
				t.Fatalf("%s is not JSON", edited)
			}
		}
	})
}
