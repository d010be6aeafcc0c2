package wire

import (
	"encoding/json"
	"iter"

	"mcplatch/internal/rawjson"
)

// Members yields the decoded keys and raw values of a JSON object, repeats
// included. Anything else has no members.
func Members(raw []byte) iter.Seq2[string, json.RawMessage] { return rawjson.Members(raw) }

// Elements yields the raw values of a JSON array. Anything else has none.
func Elements(raw []byte) iter.Seq[json.RawMessage] { return rawjson.Elements(raw) }

// Get follows a path of keys through nested objects, or returns nil. Letter
// case counts, and of a repeated key it takes the last, as clients do.
func Get(raw []byte, path ...string) json.RawMessage { return rawjson.Get(raw, path...) }

// Text returns the string at a path as for [Get], or "" if there is none.
func Text(raw []byte, path ...string) string { return rawjson.Text(raw, path...) }
