package protocol

import "testing"

func TestIDKey(t *testing.T) {
	for id, want := range map[string]string{
		`1`: "1", `"1"`: "1", `1.0`: "1", `1e0`: "1", `10E-1`: "1", `"\u0031"`: "1", `0.0`: "0",
		`1.5`: "1.5", `"01"`: "01", `9007199254740993`: "9007199254740993", `1e400`: "1e400", `null`: "", ``: "",
	} {
		if got := IDKey([]byte(id)); got != want {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}

func TestOlderRevision(t *testing.T) {
	for refused, want := range map[string]string{"2027-01-01": "2025-11-25", "2025-11-25": "2025-06-18", "2024-11-05": "", "": ""} {
		if got := OlderRevision(refused); got != want {
			t.Errorf("%s: got %q, want %q", refused, got, want)
		}
	}
}
