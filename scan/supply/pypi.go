package supply

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"mcplatch/internal/artifact"
	"mcplatch/internal/rawjson"
	"mcplatch/scan"
)

// pypiCatalog prefers the simple API. A mirror that has it only as HTML often has the older JSON one.
func (s *session) pypiCatalog(ctx context.Context, name string) (*catalog, error) {
	read := func(body []byte) *catalog { return readSimpleIndex(name, body) }
	listed, err := s.catalog(ctx, s.pypi, "/simple/"+name+"/", "application/vnd.pypi.simple.v1+json", read)
	if errors.Is(err, errUnreadable) || statusOf(err) == http.StatusNotAcceptable {
		if older, failed := s.catalog(ctx, s.pypi, "/pypi/"+name+"/json", "application/json", readProject); failed == nil && len(older.releases) > 0 {
			return older, nil
		}
	}
	return listed, err
}

func readSimpleIndex(name string, body []byte) *catalog {
	top := members(body)
	if !bytes.HasPrefix(top["files"], []byte("[")) {
		return nil
	}
	c := &catalog{attested: map[string]string{}}
	var versions []string
	files := map[string][]map[string][]byte{}
	for raw := range rawjson.Elements(top["files"]) {
		file := members(raw)
		version := versionOfFile(name, rawjson.Text(file["filename"]))
		if files[version] == nil && version != "" {
			versions = append(versions, version)
		}
		files[version] = append(files[version], file)
	}
	for _, version := range versions {
		c.addFiles(version, files[version])
	}
	switch status := rawjson.Text(top["project-status"], "status"); status {
	case "quarantined":
		c.warnings = []scan.Advisory{{ID: "a quarantine by PyPI", Malware: true, Summary: rawjson.Text(top["project-status"], "reason")}}
	case "archived", "deprecated":
		for i := range c.releases {
			c.releases[i].Deprecated = cmp.Or(rawjson.Text(top["project-status"], "reason"), "the project is "+status)
		}
	}
	return c
}

func readProject(body []byte) *catalog {
	c := &catalog{attested: map[string]string{}}
	for version, list := range rawjson.Members(rawjson.Get(body, "releases")) {
		var files []map[string][]byte
		for raw := range rawjson.Elements(list) {
			files = append(files, members(raw))
		}
		if files != nil {
			c.addFiles(version, files)
		}
	}
	return c
}

// versionOfFile reads NAME-VERSION-TAGS.whl and NAME-VERSION.tar.gz, where an old NAME may hold dashes.
func versionOfFile(name, filename string) string {
	for _, extension := range []string{".whl", ".tar.gz", ".zip", ".tar.bz2"} {
		stem, ok := strings.CutSuffix(filename, extension)
		if !ok {
			continue
		}
		parts := strings.SplitN(stem, "-", strings.Count(name, "-")+2)
		for i := 1; i < len(parts); i++ {
			if artifact.Name("pypi", strings.Join(parts[:i], "-")) != name {
				continue
			}
			version := strings.Join(parts[i:], "-")
			if extension == ".whl" {
				version, _, _ = strings.Cut(version, "-")
			}
			return version
		}
	}
	return ""
}

// addFiles makes a release of its files, in the words of either API. It is as
// young as its newest file, and has provenance only if they all do.
func (c *catalog) addFiles(version string, files []map[string][]byte) {
	r := scan.Release{Provenance: true, InstallScripts: []string{"build: it has no wheel, so its own build code runs"}}
	r.Version = version
	yanked := 0
	for _, file := range files {
		name := rawjson.Text(file["filename"])
		if strings.HasSuffix(name, ".whl") {
			r.InstallScripts = nil
		}
		r.Digests = append(r.Digests, "sha256:"+strings.ToLower(cmp.Or(rawjson.Text(file["hashes"], "sha256"), rawjson.Text(file["digests"], "sha256"))))
		for _, key := range []string{"upload-time", "upload_time_iso_8601"} {
			if uploaded := timeOf(file[key]); uploaded.After(r.Published) {
				r.Published = uploaded
			}
		}
		if why := reason(file["yanked"]); why != "" {
			if yanked++; yanked == len(files) {
				r.Yanked = cmp.Or(rawjson.Text(file["yanked_reason"]), why)
			}
		}
		if r.Provenance = r.Provenance && rawjson.Text(file["provenance"]) != ""; r.Provenance {
			c.attested[version] = name
		}
	}
	r.Digests = soundDigests(r.Digests)
	c.releases = append(c.releases, r)
}

// pypiPublishers reads who built the two releases. PyPI names no uploader, so only provenance tells.
func (s *session) pypiPublishers(ctx context.Context, q *inquiry, listed *catalog) {
	if q.Earlier == nil || q.Earlier.Version == q.Release.Version || !q.Earlier.Provenance || !q.Release.Provenance {
		return
	}
	for _, release := range []*scan.Release{q.Earlier, q.Release} {
		path := "/integrity/" + registryName(q.pkg) + "/" + url.PathEscape(release.Version) + "/" + url.PathEscape(listed.attested[release.Version]) + "/provenance"
		_, err := s.pypi.do(ctx, request{path: path, accept: "application/vnd.pypi.integrity.v1+json", limit: smallReply, read: readJSON(func(body []byte) bool {
			for bundle := range rawjson.Elements(rawjson.Get(body, "attestation_bundles")) {
				if kind := rawjson.Text(bundle, "publisher", "kind"); kind != "" {
					release.Publisher = kind + " of " + strings.ToLower(cmp.Or(rawjson.Text(bundle, "publisher", "repository"), rawjson.Text(bundle, "publisher", "email")))
				}
			}
			return true
		})})
		switch {
		case err != nil && !refused(err) && statusOf(err) != http.StatusNotFound:
			q.gap(err)
			return
		case release.Publisher == "":
			q.Unknown = append(q.Unknown, "its publisher")
			return
		}
	}
	q.Publishers = []string{q.Earlier.Publisher}
}
