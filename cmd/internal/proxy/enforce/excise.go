package enforce

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"mcplatch/internal/rawjson"
	"mcplatch/scan"
	"mcplatch/scan/rules"
)

const (
	marker = "[mcplatch took out a passage here that held orders for the model. The user can read it with `mcplatch incidents`.]"
	// maxPassages is how many may be taken out of one result. With more, it is not worth saving.
	maxPassages = 100
	// maxNesting is how deep JSON and base64 inside a string are edited in their own form.
	maxNesting = 3
)

// An excision replaces the passages of one result that hold orders with a marker.
type excision struct {
	screen *rules.Screen
	taken  int
	spared bool // some of the result's data is left
}

// withoutOrders returns a result without its offending passages, or nil if that
// leaves nothing worth passing on. Orders in keys stay, so the caller must check it again.
func withoutOrders(result json.RawMessage) json.RawMessage {
	e := excision{screen: screens.Get().(*rules.Screen)}
	defer screens.Put(e.screen)
	if rest := e.inJSON(result, 0); e.spared && e.taken <= maxPassages {
		return rest
	}
	return nil
}

// inJSON edits the string values. All else keeps its bytes.
func (e *excision) inJSON(raw []byte, depth int) []byte {
	edited := make([]byte, 0, len(raw)+len(marker))
	copied, key := 0, ""
	for t := rawjson.Next(raw, 0); t.Kind != rawjson.End && e.taken <= maxPassages; t = rawjson.Next(raw, t.After) {
		if t.Kind != rawjson.String {
			continue
		}
		value := rawjson.Unescape(string(raw[t.From:t.To]))
		if next := rawjson.Next(raw, t.After); slices.Contains(raw[t.After:next.From], ':') {
			key = value
			continue
		}
		spared := e.spared
		if rest := e.inValue(key, value, depth); rest != value {
			edited = appendEscaped(append(edited, raw[copied:t.From]...), rest)
			copied = t.To
		}
		if depth == 0 && (key == "type" || key == "mimeType" || key == "uri" || key == "resultType" || key == "cacheScope") {
			e.spared = spared // these only label the data
		}
	}
	return append(edited, raw[copied:]...)
}

// appendEscaped quotes a piece at a time, since quoting takes three copies of its text.
func appendEscaped(to []byte, text string) []byte {
	for text != "" {
		end := len(text)
		if end > windowSize {
			end = breakBefore(text, windowSize)
		}
		quoted := rawjson.Quote(text[:end])
		to, text = append(to, quoted[1:len(quoted)-1]...), text[end:]
	}
	return to
}

// inValue keeps base64 and JSON well-formed, since a client may parse them.
func (e *excision) inValue(key, value string, depth int) string {
	if depth == maxNesting {
		return e.inText(value)
	}
	if start := strings.TrimSpace(value); (strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[")) && rawjson.Valid([]byte(value)) {
		return string(e.inJSON([]byte(value), depth+1))
	}
	if key != "blob" && key != "data" {
		return e.inText(value)
	}
	decoded, err := base64.StdEncoding.DecodeString(value)
	if err != nil {
		return e.inText(value)
	}
	if !utf8.Valid(decoded) {
		e.spared = true
		return value
	}
	if rest := e.inValue("", string(decoded), depth+1); rest != string(decoded) {
		return base64.StdEncoding.EncodeToString([]byte(rest))
	}
	return value
}

func (e *excision) inText(text string) string {
	var parts []string
	copied := 0
	spare := func(part string) string {
		e.spared = e.spared || strings.TrimSpace(part) != ""
		return part
	}
	for offset, window := range windows(text) {
		for _, passage := range e.screen.Passages(scan.CallResult, window) {
			if start := offset + passage.Start; start >= copied { // or the last window had it too
				parts = append(parts, spare(text[copied:start]), marker)
				e.taken++
			}
			copied = max(copied, offset+passage.End)
		}
	}
	return strings.Join(append(parts, spare(text[copied:])), "")
}
