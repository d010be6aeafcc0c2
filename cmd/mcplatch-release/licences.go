package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// licences collects the terms of Go and of each module that is linked for a target.
func (s *source) licences(target string) (files, error) {
	listing, err := s.goFor(target, "list", "-deps", "-f", "{{with .Module}}{{.Path}}\t{{.Dir}}\t{{$.Dir}}{{end}}", product)
	if err != nil {
		return nil, err
	}
	goroot, err := s.goFor(target, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	goroot = strings.TrimSpace(goroot)
	listing += "go\t" + goroot + "\t" + goroot

	found := files{}
	for line := range strings.Lines(listing) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) != 3 {
			continue
		}
		module := fields[0]
		count, err := found.addLicences(module, fields[1], fields[2])
		if err != nil {
			return nil, err
		}
		if count == 0 && module != "mcplatch" {
			return nil, fmt.Errorf("%s has no licence file in %s, so it cannot be shipped", module, fields[1])
		}
	}
	return found, nil
}

// addLicences looks from a package's directory up to its module's, since a
// package may have terms of its own.
func (f files) addLicences(module, root, dir string) (count int, err error) {
	isLicence := regexp.MustCompile(`(?i)^([\w-]+-)?((un)?licen[cs]e|copying|copyright|notice|patents)([.-].*)?$`)
	for ; len(dir) >= len(root); dir = filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return 0, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !isLicence.MatchString(entry.Name()) || path.Ext(entry.Name()) == ".go" {
				continue
			}
			name := path.Join("licenses", module, filepath.ToSlash(dir[len(root):]), entry.Name())
			if f[name], err = os.ReadFile(filepath.Join(dir, entry.Name())); err != nil {
				return 0, err
			}
			count++
		}
	}
	return count, nil
}
