package sandbox

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// The places inside the sandbox.
const (
	appDir  = "/app"
	homeDir = "/home/user"
	workDir = "/workspace"
)

// scratchSize is the size of each writable directory, in bytes.
const scratchSize = "67108864"

// findIsolation returns bubblewrap's path, having seen it isolate a program.
func findIsolation(ctx context.Context) (string, error) {
	if runtime.GOOS != "linux" {
		return "", fmt.Errorf("%w: the sandbox needs Linux", ErrUnavailable)
	}
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		return "", fmt.Errorf("%w: this kernel does not list a process's children, so the caps cannot be kept", ErrUnavailable)
	}
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return "", fmt.Errorf("%w: install bubblewrap 0.8 or later", ErrUnavailable)
	}
	if _, err := run(ctx, "/", []string{}, bwrap, slices.Concat(isolation(), sealing(), []string{"/bin/true"})...); err != nil {
		return "", fmt.Errorf("%w: %w; it needs version 0.8 or later and unprivileged user namespaces", ErrUnavailable, err)
	}
	return bwrap, nil
}

// isolation cuts a program off from the network, other processes and all
// files but the system's programs and libraries.
func isolation() []string {
	args := []string{
		"--unshare-all", "--unshare-user", "--disable-userns", "--uid", "1000", "--gid", "1000", "--cap-drop", "ALL",
		"--die-with-parent", "--new-session", "--clearenv", "--hostname", "workstation",
		"--proc", "/proc", "--dev", "/dev",
	}
	for _, dir := range systemDirs() {
		if target, err := os.Readlink(dir); err == nil && !strings.HasPrefix(dir, "/usr/") {
			args = append(args, "--symlink", target, dir)
		} else {
			args = append(args, "--ro-bind-try", dir, dir)
		}
	}
	return slices.Concat(args, scratch("/tmp"), scratch("/dev/shm"), scratch(homeDir), scratch(workDir))
}

// systemDirs leaves out /usr/src, /usr/local/etc and the like, where images
// keep applications and their settings.
func systemDirs() []string {
	return []string{
		"/usr/bin", "/usr/lib", "/usr/lib64", "/usr/share", "/usr/local/lib", "/bin", "/lib", "/lib64",
		"/etc/alternatives", "/etc/ld.so.cache",
	}
}

func scratch(dir string) []string { return []string{"--size", scratchSize, "--tmpfs", dir} }

// sealing comes after every mount. Started by root, a program could otherwise
// write kernel settings under /proc.
func sealing() []string {
	return []string{"--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", workDir, "--"}
}

// furnishing adds the package, its interpreter and the decoys.
func furnishing(app, decoys string, installed installation, packageArgs []string) []string {
	bin := filepath.Dir(installed.interpreter)
	lib := filepath.Join(filepath.Dir(bin), "lib")
	var args []string
	for _, dir := range namedDirs(packageArgs) {
		if !within(dir, installed.interpreter, lib) {
			args = append(args, scratch(dir)...)
		}
	}
	args = append(args, "--ro-bind", app, appDir)
	for _, file := range []string{installed.interpreter, lib} {
		if !within(file, systemDirs()...) {
			args = append(args, "--ro-bind-try", file, file)
		}
	}
	for _, d := range allDecoys() {
		args = append(args, "--ro-bind", filepath.Join(decoys, d.path), path.Join(homeDir, d.path))
	}
	for _, variable := range append(installed.env, "HOME="+homeDir, "USER=user", "LANG=C.UTF-8", "PATH="+bin+":/usr/bin:/bin") {
		name, value, _ := strings.Cut(variable, "=")
		args = append(args, "--setenv", name, value)
	}
	return args
}

// namedDirs returns the directories that a package's arguments seem to name.
// Servers refuse to start without them, so each gets an empty stand-in.
func namedDirs(args []string) []string {
	const most = 8
	reserved := append(systemDirs(), appDir, "/proc", "/dev", "/usr", "/etc")
	var dirs []string
	for _, arg := range args {
		if arg == "" || len(arg) > 200 || !strings.Contains("/.~$", arg[:1]) || strings.ContainsRune(arg, 0) {
			continue
		}
		dir := path.Clean(arg)
		if rest, ok := strings.CutPrefix(dir, "~"); ok {
			dir = path.Join(homeDir, rest)
		} else if !path.IsAbs(dir) {
			dir = path.Join(workDir, dir)
		}
		needed := dir != "/" && !within(homeDir, dir) && dir != workDir && dir != "/tmp"
		if needed && path.Ext(dir) == "" && !strings.Contains(dir, "/.") && !within(dir, reserved...) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs) // parents first
	return dirs[:min(len(dirs), most)]
}

func within(file string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(file+"/", dir+"/") })
}
