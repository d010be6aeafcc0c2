// Package registrytest is an npm registry, a Python package index, an image
// registry and an advisory service, each on a loopback port of its own.
package registrytest

import (
	"cmp"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// A Release is one version of a package, or one tag of an image.
type Release struct {
	Version    string
	Content    string    // what its digest is of, beside its name and version
	Published  time.Time // zero for a year ago
	Publisher  string    // on PyPI, the repository that its provenance names
	Provenance bool
	Withdrawn  string   // why it is deprecated or yanked
	Script     string   // on PyPI, any script leaves it without a wheel
	MoreFiles  []string // further wheels, by their tags
	Bare       bool     // served as by a mirror that keeps only the digest
}

// An Advisory applies to some versions of one package.
type Advisory struct {
	ID, Package string
	Versions    []string
	Record      string // further members of its JSON, such as `"aliases": ["CVE-1"]`
}

// Services holds what the four serve.
type Services struct {
	NPM, PyPI, OCI, OSV string // their URLs

	mu         sync.Mutex
	releases   map[string][]Release // by "registry:name"
	advisories []Advisory
	requests   []string
	intercept  func(http.ResponseWriter, *http.Request) bool
}

type object = map[string]any

// Start serves until the test ends.
func Start(t testing.TB) *Services {
	s := &Services{releases: map[string][]Release{}}
	serve := func(routes map[string]http.HandlerFunc) string {
		mux := http.NewServeMux()
		for pattern, handler := range routes {
			mux.HandleFunc(pattern, handler)
		}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			s.requests = append(s.requests, r.Method+" "+r.RequestURI)
			intercept := s.intercept
			s.mu.Unlock()
			if intercept == nil || !intercept(w, r) {
				s.mu.Lock()
				defer s.mu.Unlock()
				mux.ServeHTTP(w, r)
			}
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	s.NPM = serve(map[string]http.HandlerFunc{"GET /{name}": s.packument})
	s.PyPI = serve(map[string]http.HandlerFunc{"GET /simple/{name}/": s.simpleIndex, "GET /integrity/{name}/{version}/{file}/provenance": s.provenance})
	s.OCI = serve(map[string]http.HandlerFunc{"GET /v2/{path...}": s.manifest, "GET /token": token})
	s.OSV = serve(map[string]http.HandlerFunc{"POST /v1/querybatch": s.queryBatch, "GET /v1/vulns/{id}": s.record})
	return s
}

// Registries returns the values for --registry that lead here.
func (s *Services) Registries() []string {
	return []string{"npm=" + s.NPM, "pypi=" + s.PyPI, "oci=" + s.OCI}
}

// Publish sets the releases of a package, such as "npm:notes-mcp". The last is the latest.
func (s *Services) Publish(pkg string, releases ...Release) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.releases[pkg] = releases
}

// Advise adds advisories.
func (s *Services) Advise(advisories ...Advisory) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.advisories = append(s.advisories, advisories...)
}

// Intercept shows each request to a function, which reports whether it has answered.
func (s *Services) Intercept(intercept func(http.ResponseWriter, *http.Request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = intercept
}

// Requests returns the requests since the last call, each as "METHOD /path".
func (s *Services) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func (r Release) date(index int) string {
	yearAgo := time.Now().AddDate(-1, 0, index).Truncate(24 * time.Hour)
	return cmp.Or(r.Published, yearAgo).UTC().Format(time.RFC3339)
}

func reply(w http.ResponseWriter, r *http.Request, value object) {
	body, _ := json.Marshal(value) // it holds only plain values
	etag := fmt.Sprintf(`"%x"`, sha256.Sum256(body))
	if w.Header().Set("ETag", etag); r.Header.Get("If-None-Match") == etag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	_, _ = w.Write(body)
}

func (s *Services) packument(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	releases := s.releases["npm:"+name]
	if releases == nil {
		http.NotFound(w, r)
		return
	}
	versions, dates := object{}, object{}
	for i, release := range releases {
		sum := sha512.Sum512([]byte(name + release.Version + release.Content))
		dist := object{"integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:])}
		manifest := object{"dist": dist}
		if versions[release.Version] = manifest; release.Bare {
			continue
		}
		dates[release.Version] = release.date(i)
		manifest["_npmUser"] = object{"name": cmp.Or(release.Publisher, "maintainer")}
		manifest["scripts"], manifest["deprecated"] = object{"test": "node --test", "postinstall": release.Script}, release.Withdrawn
		if release.Provenance {
			dist["attestations"] = object{"provenance": object{"predicateType": "https://slsa.dev/provenance/v1"}}
		}
	}
	reply(w, r, object{"dist-tags": object{"latest": releases[len(releases)-1].Version}, "versions": versions, "time": dates})
}

func (s *Services) simpleIndex(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	var files []object
	for i, release := range s.releases["pypi:"+name] {
		endings := append([]string{".tar.gz"}, release.MoreFiles...)
		if release.Script == "" {
			endings = append(endings, "-py3-none-any.whl")
		}
		for _, ending := range endings {
			filename := strings.ReplaceAll(name, "-", "_") + "-" + release.Version + ending
			file := object{"filename": filename, "hashes": object{"sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(filename+release.Content)))}}
			if files = append(files, file); release.Bare {
				continue
			}
			file["upload-time"], file["yanked"], file["provenance"] = release.date(i), false, nil
			if release.Withdrawn != "" {
				file["yanked"] = release.Withdrawn
			}
			if release.Provenance {
				file["provenance"] = "https://index.example/provenance"
			}
		}
	}
	if files == nil {
		http.NotFound(w, r)
		return
	}
	reply(w, r, object{"files": files})
}

func (s *Services) provenance(w http.ResponseWriter, r *http.Request) {
	for _, release := range s.releases["pypi:"+r.PathValue("name")] {
		if release.Version == r.PathValue("version") && release.Publisher != "" {
			reply(w, r, object{"attestation_bundles": []object{{"publisher": object{"kind": "GitHub", "repository": release.Publisher}}}})
			return
		}
	}
	http.NotFound(w, r)
}

func token(w http.ResponseWriter, r *http.Request) {
	reply(w, r, object{"token": r.URL.Query().Get("scope")})
}

func (s *Services) manifest(w http.ResponseWriter, r *http.Request) {
	name, reference, _ := strings.Cut(r.PathValue("path"), "/manifests/")
	if r.Header.Get("Authorization") != "Bearer repository:"+name+":pull" {
		w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token",service="images"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	for _, release := range s.releases["oci:"+name] {
		body := fmt.Sprintf(`{"schemaVersion": 2, "annotations": {"content": %q}}`, name+release.Version+release.Content)
		if digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(body))); reference == release.Version || reference == digest {
			if !release.Bare {
				w.Header().Set("Docker-Content-Digest", digest)
			}
			_, _ = w.Write([]byte(body))
			return
		}
	}
	http.NotFound(w, r)
}

// queryBatch gives two advisories on a page.
func (s *Services) queryBatch(w http.ResponseWriter, r *http.Request) {
	var batch struct {
		Queries []struct {
			Package struct{ Name, Ecosystem string }
			Version string
			Token   string `json:"page_token"`
		}
	}
	if json.NewDecoder(r.Body).Decode(&batch) != nil || len(batch.Queries) > 1000 {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	results := []object{}
	for _, q := range batch.Queries {
		var found []object
		for _, a := range s.advisories {
			if a.Package == map[string]string{"npm": "npm:", "PyPI": "pypi:"}[q.Package.Ecosystem]+q.Package.Name && slices.Contains(a.Versions, q.Version) {
				found = append(found, object{"id": a.ID, "modified": "2026-01-01T00:00:00Z"})
			}
		}
		result := object{}
		if from, _ := strconv.Atoi(q.Token); len(found) > from+2 {
			result = object{"vulns": found[from : from+2], "next_page_token": strconv.Itoa(from + 2)}
		} else if found != nil {
			result["vulns"] = found[from:]
		}
		results = append(results, result)
	}
	reply(w, r, object{"results": results})
}

func (s *Services) record(w http.ResponseWriter, r *http.Request) {
	for _, a := range s.advisories {
		if a.ID == r.PathValue("id") {
			_, _ = fmt.Fprintf(w, `{"id": %q, %s}`, a.ID, cmp.Or(a.Record, `"summary": "a flaw"`))
			return
		}
	}
	http.NotFound(w, r)
}
