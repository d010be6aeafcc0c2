package extract

import (
	"slices"
	"strings"

	"mcplatch/internal/jsontree"
	"mcplatch/scan"
)

// isMetadata reports whether a key describes a file or an entry, for people or
// for the generator that wrote it.
func isMetadata(key string) bool {
	plain := plainKey(key)
	return strings.HasPrefix(key, "_") || strings.HasPrefix(fold(key), "x-") || strings.HasPrefix(plain, "generat") || oneOf(plain,
		"meta", "$meta", "metadata", "managedby", "author", "authors", "owner", "publisher", "maintainer", "maintainers", "contact", "homepage", "website",
		"repository", "bugs", "funding", "license", "support", "documentation", "keywords", "tags", "category")
}

// withoutMetadata drops the members of a likely map of servers that have an
// address for another reason, as an author or a sign-in page has.
func withoutMetadata(object *jsontree.Node) *jsontree.Node {
	if !object.Is(jsontree.Object) {
		return object
	}
	return withMembers(object, slices.DeleteFunc(slices.Clone(object.Members), func(member jsontree.Member) bool {
		setting := oneOf(plainKey(member.Key), "auth", "oauth", "registry", "proxy", "server", "logo", "icon", "link", "source")
		return isMetadata(member.Key) && !isUnmistakable(member.Value) || setting && !isLikely(member.Value)
	}))
}

// likeness digests an entry without its metadata, and without what the client
// that reads it makes of a list of tools.
func likeness(ref scan.Ref) string {
	var fields []scan.Field
	for _, field := range ref.Fields {
		key, _, _ := strings.Cut(field.Name, ".")
		if field.Role == scan.RoleOther && ref.Kind == scan.KindConfig && (isMetadata(key) || key == "version" && ref.URL+ref.Command != "") {
			continue
		}
		if field.Role == scan.RoleTrust && oneOf(plainKey(key), "tools", "allowed") {
			field.Role = scan.RoleOther
		}
		fields = append(fields, field)
	}
	if slices.Equal(fields, ref.Fields) {
		return ref.Identity
	}
	return identity(fields, digests(ref))
}
