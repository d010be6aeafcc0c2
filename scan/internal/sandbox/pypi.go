package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcplatch/scan"
)

var plainPyPI = sync.OnceValue(func() *regexp.Regexp {
	const clause = `(==|~=|!=|<=?|>=?)\d[\w.*+!-]*`
	return regexp.MustCompile(`^[A-Za-z0-9][\w.-]*(\[[\w.,-]+\])?(` + clause + `(,` + clause + `)*)?$`)
})

// guardedPip runs pip. Even with only-binary, pip builds a dependency that is
// given by URL.
const guardedPip = `import runpy, sys
def guard(event, args):
    if event in ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.spawn", "os.system", "os.fork"):
        raise PermissionError("` + refusal + `")
sys.addaudithook(guard)
runpy.run_module("pip", run_name="__main__", alter_sys=True)
`

func pypiFetcher(pkg scan.Package) (func(context.Context, string) (installation, error), error) {
	requirement := pkg.Name + specifier(pkg.Version)
	name, _, _ := strings.Cut(pkg.Name, "[")
	if !plainPyPI().MatchString(requirement) || isArchive(name) || isArchive(requirement) {
		return nil, ErrUnsupported
	}
	return func(ctx context.Context, app string) (installation, error) {
		python, err := run(ctx, app, nil, "python3", "-I", "-c", "import os, sys; print(os.path.realpath(sys.executable))")
		if err != nil {
			return installation{}, fmt.Errorf("%w; PyPI packages need Python 3 with pip", err)
		}
		_, err = run(ctx, app, nil, "python3", "-I", "-c", guardedPip, "install", "--only-binary=:all:", "--target", app,
			"--no-compile", "--no-input", "--quiet", "--disable-pip-version-check", "--", requirement)
		if err != nil {
			return installation{}, err
		}
		program := cmp.Or(pkg.Program, pypiProgram(app, name))
		return installation{
			interpreter: python,
			command:     []string{python, path.Join(appDir, "bin", program)},
			env:         []string{"PYTHONPATH=" + appDir, "PYTHONUNBUFFERED=1"},
		}, checkProgram(filepath.Join(app, "bin"), program)
	}, nil
}

// specifier turns a version as launchers take it into one that pip takes.
func specifier(version string) string {
	version = strings.ReplaceAll(version, " ", "")
	switch {
	case version == "" || version == "latest":
		return ""
	case strings.Contains("=~!<>", version[:1]):
		return version
	}
	return "==" + version
}

// isArchive reports whether pip would take a requirement for a file.
func isArchive(requirement string) bool {
	extensions := []string{".whl", ".zip", ".tar", ".gz", ".tgz", ".bz2", ".tbz", ".xz", ".txz", ".tlz", ".lz", ".lzma"}
	return slices.Contains(extensions, strings.ToLower(path.Ext(requirement)))
}

// pypiProgram returns the program that is named like the package, as uvx does.
func pypiProgram(app, name string) string {
	even := strings.NewReplacer("_", "-", ".", "-")
	programs, _ := os.ReadDir(filepath.Join(app, "bin")) // absent if there are none
	for _, program := range programs {
		if strings.EqualFold(even.Replace(program.Name()), even.Replace(name)) {
			return program.Name()
		}
	}
	return name
}
