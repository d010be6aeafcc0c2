package signin

import (
	"cmp"
	"strings"

	"mcplatch/scan"
)

// ClientOf returns the client that a server's entry names under oauth or auth.
// Clients spell the keys in several ways. Variables are left as written.
func ClientOf(ref scan.Ref) Client {
	var client Client
	for _, field := range ref.Fields {
		section, key, _ := strings.Cut(strings.ToLower(field.Name), ".")
		if section != "oauth" && section != "auth" || field.Role == scan.RoleEnv || field.Role == scan.RoleHeader {
			continue
		}
		switch strings.ReplaceAll(strings.TrimRight(key, ".[]0123456789"), "_", "") {
		case "clientid":
			client.ID = field.Value
		case "clientsecret":
			client.Secret = field.Value
		case "callbackport":
			client.Redirect = cmp.Or(client.Redirect, RedirectAt(field.Value))
		case "redirecturi":
			client.Redirect = field.Value
		case "scope", "scopes":
			client.Scopes = append(client.Scopes, strings.Fields(field.Value)...)
		}
	}
	return client
}
