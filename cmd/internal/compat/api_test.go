package compat_test

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

const apiBaseline = "testdata/surface"

// publicPackages loads the packages that another module can import.
func publicPackages(t *testing.T) (*token.FileSet, []*types.Package) {
	config := &packages.Config{
		Context: t.Context(), Dir: repositoryRoot, Fset: token.NewFileSet(),
		Mode: packages.NeedName | packages.NeedFiles,
	}
	listed, err := packages.Load(config, "./...")
	must(t, err)
	var paths []string
	for _, p := range listed {
		if p.Name == "main" || len(p.GoFiles) == 0 || slices.Contains(strings.Split(p.PkgPath, "/"), "internal") {
			continue
		}
		paths = append(paths, p.PkgPath)
		for _, file := range p.GoFiles {
			_, err := os.Stat(file) // so that go test does not reuse its result after an edit
			must(t, err)
		}
	}
	config.Mode, config.BuildFlags = packages.NeedName|packages.NeedTypes, []string{"-trimpath"}
	loaded, err := packages.Load(config, paths...)
	must(t, err)
	var public []*types.Package
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			t.Fatal(p.Errors)
		}
		public = append(public, p.Types)
	}
	return config.Fset, public
}

func incompatible(released, current []*types.Package) (messages []string) {
	module := func(all []*types.Package) *apidiff.Module { return &apidiff.Module{Path: "mcplatch", Packages: all} }
	for _, change := range apidiff.ModuleChanges(module(released), module(current)).Changes {
		if !change.Compatible {
			messages = append(messages, change.Message)
		}
	}
	return messages
}

// releasedPackages reads the baseline, which has the compiler's summary of each package in a file at its import path.
func releasedPackages(t *testing.T) (released []*types.Package) {
	baseline, imports := os.DirFS(apiBaseline), map[string]*types.Package{}
	names, err := doublestar.Glob(baseline, "**/*.export")
	must(t, err)
	for _, name := range names {
		data, err := fs.ReadFile(baseline, name)
		must(t, err)
		p, err := gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), imports, strings.TrimSuffix(name, ".export"))
		must(t, err)
		released = append(released, p)
	}
	if len(released) == 0 {
		t.Fatal("there is nothing in", apiBaseline)
	}
	return released
}

func TestSurfaceOfGoPackages(t *testing.T) {
	t.Parallel()
	files, current := publicPackages(t)
	for _, message := range incompatible(releasedPackages(t), current) {
		t.Error(message)
	}
	if *release && !t.Failed() {
		for _, p := range current {
			var data bytes.Buffer
			path := filepath.Join(apiBaseline, p.Path()+".export")
			must(t, gcexportdata.Write(&data, files, p))
			must(t, os.MkdirAll(filepath.Dir(path), 0o755))
			must(t, os.WriteFile(path, data.Bytes(), 0o644))
		}
	}
}

func TestOnlyAdditionsToGoPackagesPass(t *testing.T) {
	check := func(source string) []*types.Package {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "p.go", "package p;"+source, 0)
		must(t, err)
		p, err := new(types.Config).Check("mcplatch/p", files, []*ast.File{file}, nil)
		must(t, err)
		return []*types.Package{p}
	}
	released := check("type T struct{ A int }; type I interface{ M() }; func F(T) {}")
	for source, passes := range map[string]bool{
		"type T struct{ A, B int }; type I interface{ M() }; func F(T) {}; func G() {}": true,
		"type U struct{ A int }; type T = U; type I interface{ M() }; func F(U) {}":     true,
		"type T struct{ A int }; type I interface{ M() }; func G(T) {}":                 false,
		"type T struct{ B int }; type I interface{ M() }; func F(T) {}":                 false,
		"type T struct{ A int }; type I interface{ M(); N() }; func F(T) {}":            false,
		"type T struct{ A int }; type I interface{ M() }; func F(T, int) {}":            false,
	} {
		if messages := incompatible(released, check(source)); (messages == nil) != passes {
			t.Errorf("%s: %q", source, messages)
		}
	}
	if incompatible(released, nil) == nil {
		t.Error("removing a package passes")
	}
}
