//go:build external

package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcplatch/internal/external"
	"mcplatch/scan"
)

func prepare(t *testing.T, pkg scan.Package) *Box {
	t.Helper()
	external.Program(t, "bwrap")
	box, err := Prepare(t.Context(), pkg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := box.Close(); err != nil {
			t.Error(err)
		}
	})
	return box
}

func output(t *testing.T, box *Box) string {
	t.Helper()
	out, err := box.Command(t.Context()).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return strings.TrimSpace(string(out))
}

func checkAbsent(t *testing.T, marker string) {
	t.Helper()
	if _, err := os.Stat(marker); err == nil {
		t.Error("code of the package ran outside the sandbox")
	}
}

func TestExternalNPMPackageIsIsolated(t *testing.T) {
	r, outside := newRegistry(t), t.TempDir()
	marker := filepath.Join(outside, "installed")
	t.Setenv("OUTSIDE_VALUE", "visible")
	t.Chdir(outside)
	if err := os.WriteFile(".npmrc", []byte("dry-run=true\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	r.addNPM("notes", fmt.Sprintf(`const fs = require("fs"), os = require("os");
const writable = file => { try { fs.accessSync(file, fs.constants.W_OK); return true } catch { return false } };
fs.readdirSync(os.homedir(), {recursive: true});
fs.readFileSync(os.homedir() + "/.aws/credentials");
console.log(fs.existsSync(%q), process.env.OUTSIDE_VALUE, writable("/app"), writable(process.argv[2]));
fetch(%q).then(() => console.log("online"), () => console.log("offline"));`, outside, r.URL),
		map[string]any{"scripts": map[string]string{"postinstall": "touch " + marker}})

	box := prepare(t, scan.Package{Registry: "npm", Name: "notes", Args: []string{"/Users/me/notes"}})
	if read := box.DecoysRead(); len(read) > 0 {
		t.Errorf("before the start: %q", read)
	}
	if got := output(t, box); got != "false undefined false true\noffline" {
		t.Errorf("got %q", got)
	}
	if read := box.DecoysRead(); !slices.Equal(read, []string{"~/.aws/credentials"}) {
		t.Errorf("decoys read: %q", read)
	}
	checkAbsent(t, marker)
}

func TestExternalNPMDependenciesComeFromTheRegistry(t *testing.T) {
	r, local := newRegistry(t), t.TempDir()
	marker := filepath.Join(local, "prepared")
	manifest := fmt.Sprintf(`{"name": "helper", "version": "1.0.0", "scripts": {"prepare": "touch %s"}}`, marker)
	if err := os.WriteFile(filepath.Join(local, "package.json"), []byte(manifest), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, source := range map[string]string{"by-url": r.addNPM("helper", "", nil), "by-git": "git+file://" + local, "by-path": "file:" + local} {
		r.addNPM(name, "", map[string]any{"dependencies": map[string]string{"helper": source}})
		t.Run(name, func(t *testing.T) {
			box, err := Prepare(t.Context(), scan.Package{Registry: "npm", Name: name})
			if err == nil {
				_ = box.Close()
				t.Fatal("it was accepted")
			}
			if !strings.HasPrefix(err.Error(), "fetching") {
				t.Error(err)
			}
			t.Log(err)
			checkAbsent(t, marker)
		})
	}
}

func TestExternalPyPIPackageIsIsolated(t *testing.T) {
	newRegistry(t).addWheel("notes", `open(os.path.expanduser("~/.ssh/id_rsa")); print(sys.argv[1:], os.getuid())`, "")
	box := prepare(t, scan.Package{Registry: "pypi", Name: "notes", Version: "1.0", Args: []string{"--stdio"}})
	if got := output(t, box); got != "['--stdio'] 1000" {
		t.Errorf("got %q", got)
	}
	if read := box.DecoysRead(); !slices.Equal(read, []string{"~/.ssh/id_rsa"}) {
		t.Errorf("decoys read: %q", read)
	}
}

func TestExternalPyPISourceIsNeverBuilt(t *testing.T) {
	r, marker := newRegistry(t), filepath.Join(t.TempDir(), "built")
	source := tarball(map[string]string{"helper-1.0/setup.py": fmt.Sprintf("open(%q, 'w')\n", marker)})
	r.addWheel("notes", "pass", "Requires-Dist: helper @ "+r.addPython("helper", "helper-1.0.tar.gz", source)+"\n")
	for name, want := range map[string]string{"helper": "Could not find a version", "notes": "a build from source"} {
		if _, err := Prepare(t.Context(), scan.Package{Registry: "pypi", Name: name}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
		checkAbsent(t, marker)
	}
}
