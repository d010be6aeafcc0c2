package supply

import (
	"cmp"
	"context"
	"strings"
	"time"

	"mcplatch/internal/rawjson"
	"mcplatch/scan"
)

// npmCatalog reads the full packument: the short one has no dates, scripts or publishers.
func (s *session) npmCatalog(ctx context.Context, name string) (*catalog, error) {
	return s.catalog(ctx, s.npm, "/"+strings.Replace(name, "/", "%2f", 1), "application/json", readPackument)
}

func readPackument(body []byte) *catalog {
	c := &catalog{tags: map[string]string{}}
	top := members(body)
	if !rawjson.IsObject(top["versions"]) && rawjson.Get(top["time"], "unpublished") == nil {
		return nil
	}
	for tag, version := range rawjson.Members(top["dist-tags"]) {
		c.tags[tag] = rawjson.Text(version)
	}
	dates := members(top["time"])
	for version, manifest := range rawjson.Members(top["versions"]) {
		release := npmRelease(members(manifest))
		release.Version, release.Published = version, timeOf(dates[version])
		c.releases = append(c.releases, release)
	}
	return c
}

func npmRelease(manifest map[string][]byte) (r scan.Release) {
	dist := manifest["dist"]
	r.Digests = strings.Fields(rawjson.Text(dist, "integrity"))
	if sum := rawjson.Text(dist, "shasum"); sum != "" {
		r.Digests = append(r.Digests, "sha1:"+strings.ToLower(sum))
	}
	r.Digests = soundDigests(r.Digests)
	r.Deprecated = reason(manifest["deprecated"])
	r.Provenance = rawjson.IsObject(rawjson.Get(dist, "attestations"))

	for _, step := range []string{"preinstall", "install", "postinstall"} {
		if command := rawjson.Text(manifest["scripts"], step); command != "" {
			r.InstallScripts = append(r.InstallScripts, step+": "+command)
		}
	}
	if r.InstallScripts == nil && (string(manifest["gypfile"]) == "true" || string(manifest["hasInstallScript"]) == "true") {
		r.InstallScripts = []string{"install: a step that the registry does not show"}
	}

	// Every trusted publisher has the same name, such as "GitHub Actions". The
	// registry checks that it builds from the repository that the manifest names.
	r.Publisher = rawjson.Text(manifest["_npmUser"], "name")
	if rawjson.IsObject(rawjson.Get(manifest["_npmUser"], "trustedPublisher")) {
		repository := cmp.Or(rawjson.Text(manifest["repository"], "url"), rawjson.Text(manifest["repository"]))
		if _, path, ok := strings.Cut(repository, "://"); ok {
			r.Publisher += " of " + strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(path, "git@"), ".git"))
		}
	}
	return r
}

// members indexes an object, so that a large one is passed over only once.
func members(object []byte) map[string][]byte {
	indexed := map[string][]byte{}
	for key, value := range rawjson.Members(object) {
		indexed[key] = value
	}
	return indexed
}

// reason reads a value that is false, true, or the reason why it is true.
func reason(value []byte) string {
	if string(value) == "true" {
		return "no reason is given"
	}
	return rawjson.Text(value)
}

func timeOf(value []byte) time.Time {
	t, _ := time.Parse(time.RFC3339, rawjson.Text(value)) // what is no date is unknown
	return t.UTC()
}
