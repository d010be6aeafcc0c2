package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	product = "./cmd/mcplatch"
	host    = runtime.GOOS + "/" + runtime.GOARCH
)

// A source is a copy of a commit's files, so that no ignored file gets into a release.
type source struct {
	repository, dir, binaries string
	version, digest           string
}

func export(dir, scratch, version string) (*source, error) {
	top, err := output(dir, nil, "git", "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	s := &source{repository: strings.TrimSpace(top), dir: filepath.Join(scratch, "source"), binaries: scratch, version: version}
	changes, err := output(s.repository, nil, "git", "status", "--porcelain", "--", ":!"+lockName)
	if err != nil {
		return nil, err
	}
	if changes != "" {
		return nil, fmt.Errorf("a release is built from a commit; commit or stash these first:\n%s", strings.TrimRight(changes, "\n"))
	}
	packed, err := output(s.repository, nil, "git", "-c", "core.autocrlf=false", "archive", "--format=zip", "-0", "HEAD")
	if err != nil {
		return nil, err
	}
	tree, err := zip.NewReader(strings.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil, err
	}
	if err = os.CopyFS(s.dir, tree); err != nil {
		return nil, err
	}
	digest, err := output(s.dir, nil, "bash", "scripts/source-digest.sh")
	s.digest = strings.TrimSpace(digest)
	return s, err
}

// goFor runs Go for a target, with every setting that reaches the binary fixed.
func (s *source) goFor(target string, args ...string) (string, error) {
	system, machine, _ := strings.Cut(target, "/")
	return output(s.dir, []string{
		"GOOS=" + system, "GOARCH=" + machine, "GOAMD64=v1", "GOARM64=v8.0", "CGO_ENABLED=0", "GOEXPERIMENT=", "GOFIPS140=off",
		"GOWORK=off", "GOTOOLCHAIN=" + runtime.Version(), "GOFLAGS=-mod=readonly -trimpath -buildvcs=false",
	}, "go", args...)
}

// build returns the path of the target's binary. It holds no commit hash, so the
// commit that records its checksum builds the same bytes.
func (s *source) build(target string) (string, error) {
	binary := filepath.Join(s.binaries, target, "mcplatch")
	if strings.HasPrefix(target, "windows/") {
		binary += ".exe"
	}
	_, err := s.goFor(target, "build", "-ldflags=-s -w -X mcplatch/internal/version.release="+s.version, "-o", binary, product)
	return binary, err
}

// commonFiles are what every archive holds.
func (s *source) commonFiles() (files, error) {
	binary, err := s.build(host)
	if err != nil {
		return nil, err
	}
	common := files{}
	for shell, name := range map[string]string{"bash": "mcplatch.bash", "zsh": "_mcplatch", "fish": "mcplatch.fish", "powershell": "mcplatch.ps1"} {
		script, err := output(s.dir, nil, binary, "completion", shell)
		if err != nil {
			return nil, err
		}
		common["completions/"+name] = []byte(script)
	}
	schemas, err := filepath.Glob(filepath.Join(s.dir, "docs/schemas/*.json"))
	if err != nil {
		return nil, err
	}
	for _, schema := range schemas {
		if common["schemas/"+filepath.Base(schema)], err = os.ReadFile(schema); err != nil {
			return nil, err
		}
	}
	return common, nil
}

// artifacts returns a target's archive and its npm package.
func (s *source) artifacts(target string, common files, npm npmPackages) ([]artifact, error) {
	binary, err := s.build(target)
	if err != nil {
		return nil, err
	}
	contents, err := s.licences(target)
	if err != nil {
		return nil, err
	}
	if contents[filepath.Base(binary)], err = os.ReadFile(binary); err != nil {
		return nil, err
	}
	npmPackage, err := npm.manifestFor(target).pack(contents)
	if err != nil {
		return nil, err
	}
	maps.Copy(contents, common)
	pack, extension := contents.tarGz, ".tar.gz"
	if strings.HasPrefix(target, "windows/") {
		pack, extension = contents.zip, ".zip"
	}
	data, err := pack()
	return []artifact{{"mcplatch_" + s.version + "_" + strings.Replace(target, "/", "_", 1) + extension, data}, npmPackage}, err
}

func output(dir string, env []string, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), err
}
