package wrap

import (
	"strings"

	"mcplatch/scan"
)

// takeHeaders removes an entry's headers. It returns the proxy's flags that send
// them, and the variables that those read, all as JSON strings.
func takeHeaders(o *object) (flags, variables []string) {
	for _, key := range []string{"headers", "http_headers", "bearer_token_env_var", "env_http_headers"} {
		value := o.node.Get(key)
		if value == nil {
			continue
		}
		if key == "bearer_token_env_var" {
			flags, variables = append(flags, quote("--bearer-env"), quote(value.Text)), append(variables, quote(value.Text))
		}
		for _, header := range value.Members {
			if key == "env_http_headers" {
				flags, variables = append(flags, quote("--header-env"), quote(header.Key+"="+header.Value.Text)), append(variables, quote(header.Value.Text))
			} else {
				flags = append(flags, quote("--header"), quote(header.Key+": "+header.Value.Text))
			}
		}
		o.remove(key)
	}
	return flags, variables
}

// restoreHeaders undoes [takeHeaders], after the key that holds the URL.
func restoreHeaders(o *object, ref scan.Ref, after string) {
	var literal, fromVariables []string
	for _, field := range ref.Fields {
		name, named := strings.CutPrefix(field.Name, "env_http_headers.")
		switch member := quote(name) + ":" + o.gap() + quote(field.Value); {
		case field.Role == scan.RoleHeader:
			literal = append(literal, member)
		case field.Role == scan.RoleForward && named:
			fromVariables = append(fromVariables, member)
		case field.Role == scan.RoleForward && field.Name == "bearer_token_env_var":
			o.addAfter(after, field.Name, quote(field.Value))
		}
	}
	if len(fromVariables) > 0 {
		o.addAfter(after, "env_http_headers", o.nested(fromVariables))
	}
	if key := "headers"; len(literal) > 0 {
		if ref.Client == "Codex" {
			key = "http_headers"
		}
		o.addAfter(after, key, o.nested(literal))
	}
}
