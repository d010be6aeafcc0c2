package proxy

import (
	"net/url"
	"os"
	"slices"
	"strings"

	"mcplatch/internal/redact"
	"mcplatch/scan/text"
)

// credentialsOf returns the user's secrets that the server is given and might
// quote, which no record may hold.
func credentialsOf(u Upstream) []string {
	given := slices.Concat(os.Environ(), u.Command)
	if address, err := url.Parse(u.URL); err == nil {
		password, _ := address.User.Password()
		given = append(given, "password="+password)
		for name, values := range address.Query() {
			given = append(given, name+"="+values[0])
		}
	}
	var found []string
	for i, redacted := range text.RedactArgs(given) {
		if redacted != given[i] {
			found = append(found, redact.MaskedPart(given[i], redacted))
		}
	}
	for _, values := range u.Header {
		for _, value := range values {
			found = append(found, value, value[strings.LastIndexByte(value, ' ')+1:])
		}
	}
	return found
}

// valuesOf returns everything that the user gives the server. A definition may
// quote such a value where the lock file has it redacted.
func valuesOf(u Upstream) []string {
	found := slices.Concat(credentialsOf(u), u.Command)
	for _, assignment := range os.Environ() {
		_, value, _ := strings.Cut(assignment, "=")
		found = append(found, value)
	}
	return found
}
