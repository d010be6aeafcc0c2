//go:build external

package sandbox

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"
)

// A registry serves made-up npm and Python packages on loopback.
type registry struct {
	*httptest.Server
	mux *http.ServeMux
}

func newRegistry(t *testing.T) *registry {
	r := &registry{mux: http.NewServeMux()}
	r.Server = httptest.NewServer(r.mux)
	t.Cleanup(r.Close)
	t.Setenv("npm_config_registry", r.URL)
	t.Setenv("npm_config_cache", t.TempDir())
	t.Setenv("PIP_INDEX_URL", r.URL+"/simple")
	t.Setenv("PIP_NO_CACHE_DIR", "1")
	return r
}

func (r *registry) serve(path, contentType string, body []byte) string {
	r.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = w.Write(body)
	})
	return r.URL + path
}

// addNPM publishes a package with one program and returns its archive's URL.
func (r *registry) addNPM(name, program string, extra map[string]any) string {
	manifest := map[string]any{"name": name, "version": "1.0.0", "bin": map[string]string{"serve-" + name: "main.js"}}
	maps.Copy(manifest, extra)
	encoded, _ := json.Marshal(manifest)
	url := r.serve("/"+name+"/-/"+name+"-1.0.0.tgz", "application/gzip", tarball(map[string]string{
		"package/package.json": string(encoded), "package/main.js": "#!/usr/bin/env node\n" + program,
	}))
	manifest["dist"] = map[string]string{"tarball": url}
	encoded, _ = json.Marshal(map[string]any{
		"name": name, "dist-tags": map[string]string{"latest": "1.0.0"}, "versions": map[string]any{"1.0.0": manifest},
	})
	r.serve("/"+name, "application/json", encoded)
	return url
}

func (r *registry) addPython(name, file string, content []byte) string {
	url := r.serve("/files/"+file, "application/octet-stream", content)
	r.serve("/simple/"+name+"/", "text/html", fmt.Appendf(nil, `<!DOCTYPE html><a href="%s">%s</a>`, url, file))
	return url
}

func (r *registry) addWheel(name, main, metadata string) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	info := name + "-1.0.dist-info/"
	for path, content := range map[string]string{
		name + ".py":              "import os, sys\ndef main():\n    " + main + "\n",
		info + "METADATA":         "Metadata-Version: 2.1\nName: " + name + "\nVersion: 1.0\n" + metadata,
		info + "WHEEL":            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		info + "entry_points.txt": "[console_scripts]\n" + name + " = " + name + ":main\n",
		info + "RECORD":           "",
	} {
		file, _ := w.Create(path)
		_, _ = file.Write([]byte(content))
	}
	_ = w.Close()
	r.addPython(name, name+"-1.0-py3-none-any.whl", archive.Bytes())
}

func tarball(files map[string]string) []byte {
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	w := tar.NewWriter(compressed)
	for path, content := range files {
		_ = w.WriteHeader(&tar.Header{Name: path, Mode: 0o755, Size: int64(len(content))})
		_, _ = w.Write([]byte(content))
	}
	_ = w.Close()
	_ = compressed.Close()
	return archive.Bytes()
}

// PublishNPM is for the tests outside the package, which may import the probe.
func PublishNPM(t *testing.T, name, program string) { newRegistry(t).addNPM(name, program, nil) }
