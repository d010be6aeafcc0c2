// Command mcplatch-release builds the archives of a release from the commit that
// is checked out, and records their checksums. See docs/releasing.md.
package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

const (
	lockName   = "release.lock"
	allTargets = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"
)

type options struct {
	version, url, targets, npmScope string
	verify                          bool
}

func main() {
	var o options
	flag.StringVar(&o.url, "url", "", "`address` under which the archives will be served as VERSION/FILE")
	flag.StringVar(&o.targets, "targets", allTargets, "`list` of systems to build for")
	flag.StringVar(&o.npmScope, "npm-scope", "", "npm `scope` that you own, such as @acme; without one, the npm packages cannot be published")
	flag.BoolVar(&o.verify, "verify", false, "compare the archives with "+lockName+" instead of writing it")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: go run ./cmd/mcplatch-release [flags] VERSION")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() != 1 {
		flag.Usage()
		os.Exit(2)
	}
	o.version = flag.Arg(0)
	if err := release(".", o); err != nil {
		fmt.Fprintln(os.Stderr, "mcplatch-release:", err)
		os.Exit(1)
	}
}

func (o options) check() error {
	switch {
	case !regexp.MustCompile(`^v\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`).MatchString(o.version):
		return fmt.Errorf("%q is not a version; write it as v1.2.3 or v1.2.3-rc.1", o.version)
	case !regexp.MustCompile(`^(https?://\S+)?$`).MatchString(o.url):
		return fmt.Errorf("-url %q must be an https:// or http:// address", o.url)
	case !regexp.MustCompile(`^(@[a-z0-9][a-z0-9._-]*)?$`).MatchString(o.npmScope):
		return fmt.Errorf("-npm-scope %q must be a scope such as @acme", o.npmScope)
	case !regexp.MustCompile(`^\w+/\w+(,\w+/\w+)*$`).MatchString(o.targets):
		return fmt.Errorf("-targets %q must be a list such as linux/amd64,darwin/arm64", o.targets)
	}
	return nil
}

// release fills dist/VERSION in the repository that holds dir.
func release(dir string, o options) error {
	if err := o.check(); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "mcplatch-release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	src, err := export(dir, scratch, o.version)
	if err != nil {
		return err
	}
	lock := lockFile{"format 1", "version " + o.version, "go " + runtime.Version(), "source " + src.digest}
	if o.verify {
		// This much is known before minutes of compiling.
		if err = lock.verify(src.dir); err != nil {
			return err
		}
		o.npmScope = recorded(src.dir, "npm-scope")
	}
	checksums, err := writeArchives(src, strings.Split(o.targets, ","), npmPackages{o.npmScope, o.version})
	if err != nil {
		return err
	}
	if o.verify {
		return checksums.verify(src.dir)
	}
	if o.url != "" {
		lock = append(lock, "url "+o.url)
	}
	if o.npmScope != "" {
		lock = append(lock, "npm-scope "+o.npmScope)
	}
	return append(lock, checksums...).write(src.repository)
}

func writeArchives(src *source, targets []string, npm npmPackages) (lockFile, error) {
	dist := filepath.Join(src.repository, "dist", src.version)
	if err := errors.Join(os.RemoveAll(dist), os.MkdirAll(dist, 0o755)); err != nil {
		return nil, err
	}
	common, err := src.commonFiles()
	if err != nil {
		return nil, err
	}
	var lock lockFile
	var sums bytes.Buffer
	write := func(artifacts ...artifact) error {
		for _, a := range artifacts {
			if err := os.WriteFile(filepath.Join(dist, a.name), a.data, 0o644); err != nil {
				return err
			}
			sum := sha256.Sum256(a.data)
			lock = append(lock, fmt.Sprintf("%s %x", a.name, sum))
			fmt.Fprintf(&sums, "%x  %s\n", sum, a.name)
			fmt.Println(filepath.Join(dist, a.name))
		}
		return nil
	}
	for _, target := range targets {
		artifacts, err := src.artifacts(target, common, npm)
		if err := cmp.Or(err, write(artifacts...)); err != nil {
			return nil, fmt.Errorf("%s: %w", target, err)
		}
	}
	// It names every system, so that a build for fewer gives the same bytes.
	starter, err := npm.main(strings.Split(allTargets, ","))
	if err != nil {
		return nil, err
	}
	if err := write(starter); err != nil {
		return nil, err
	}
	return lock, os.WriteFile(filepath.Join(dist, "SHA256SUMS"), sums.Bytes(), 0o644)
}
