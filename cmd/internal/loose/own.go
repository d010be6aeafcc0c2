package loose

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcplatch/forge/git"
	"mcplatch/internal/decode"
	"mcplatch/internal/safefile"
	"mcplatch/scan"
	"mcplatch/scan/extract"
)

// A ClientDir is a directory in which a client keeps what it loads for every project.
type ClientDir struct {
	Home string // the user's
	Dir  string
	As   string // its name in a project, which decides how its files are read
}

// An ownTree holds some parts of a client's directory under the name As. An absolute path in it is that on the disk.
type ownTree struct {
	tree
	ClientDir
}

// Read returns the hooks and instructions in some files and folders of the directory, with absolute paths.
// Only those are listed, since the rest is history and sign-ins. With installed set they are
// somebody else's work, whose links may lead to the user's secrets, and so are not followed.
func (d ClientDir) Read(ctx context.Context, parts []string, installed bool) (scan.Inventory, error) {
	t := &ownTree{ClientDir: d}
	for _, part := range parts {
		t.add(part, installed, map[string]bool{})
	}
	t.sort()
	found, err := extract.Read(ctx, t, slices.DeleteFunc(slices.Clone(t.files), func(f scan.File) bool { return !extract.ForAgents(f.Path) }))
	if err != nil {
		return found, err
	}
	found.Gaps = slices.DeleteFunc(found.Gaps, func(gap scan.Gap) bool { return gap.Expected })
	// The user's settings are their own choice, also where their own hook makes them, and their servers are found apart.
	found.Subjects = slices.DeleteFunc(found.Subjects, func(s scan.Subject) bool {
		judged := isHookOutput(s) && (installed || s.Kind != scan.GrantSubject)
		return s.Kind != scan.AutorunSubject && !judged && !isDocument(s.Ref.At.File)
	})
	texts, err := extract.Instructions(ctx, t, extract.Scope{Elsewhere: t.document})
	found = joined(found, texts)
	found.Gaps = append(found.Gaps, t.gaps...)
	for i := range found.Subjects {
		ref := &found.Subjects[i].Ref
		if ref.Name == ref.At.File {
			ref.Name = t.shown(ref.Name)
		}
		t.readScripts(ref)
		withoutSettingsLines(ref)
	}
	found.Gaps = append(found.Gaps, absentScripts(found.Subjects)...)
	for i := range found.Gaps {
		found.Gaps[i].At.Source = ""
	}
	return onDisk(found, t.shown), err
}

// add lists a file or a folder. entered holds the folders that links have led to.
func (t *ownTree) add(part string, installed bool, entered map[string]bool) {
	name, disk := path.Join(t.As, part), filepath.Join(t.Dir, part)
	target, err := filepath.EvalSymlinks(disk)
	switch {
	case err != nil || entered[target]:
		return
	case isFile(target):
		t.files = append(t.files, scan.File{Path: name})
		return
	}
	entered[target] = true
	var inner tree
	inner.list(t.Dir, part)
	for _, gap := range inner.gaps {
		gap.What = path.Join(t.As, gap.What)
		gap.At.File = gap.What
		t.gaps = append(t.gaps, gap)
	}
	for _, file := range inner.files {
		above, _, packaged := strings.Cut(file.Path, "/node_modules/")
		switch {
		case packaged && !strings.Contains("/"+above, "/skills/"): // the packages in a skill are part of it
		case file.Mode == scan.Symlink && !installed:
			t.add(file.Path, false, entered)
		default:
			t.files = append(t.files, scan.File{Path: path.Join(t.As, file.Path), Mode: file.Mode})
		}
	}
}

func (t *ownTree) Read(ctx context.Context, file scan.File, limit int64) ([]byte, error) {
	dir, base := filepath.Split(t.shown(file.Path))
	disk, err := git.Dir(dir)
	if err != nil {
		return nil, fs.ErrNotExist
	}
	return disk.Read(ctx, scan.File{Path: base, Mode: file.Mode}, limit)
}

// shown gives the place of a file on the disk. It stays relative where it depends on the project.
func (t *ownTree) shown(name string) string {
	if rest, found := strings.CutPrefix(name, t.As+"/"); found {
		return filepath.Join(t.Dir, rest)
	}
	for _, start := range []string{"~/", "$HOME/", "${HOME}/", `%USERPROFILE%\`} {
		if rest, found := strings.CutPrefix(name, start); found {
			return filepath.Join(t.Home, rest)
		}
	}
	return name
}

// document finds an import outside the listed parts. Other files than documents and scripts may hold secrets, which a report would quote.
func (t *ownTree) document(importer, written string) scan.File {
	if !isDocument(written) && !isScript(written) && !hasExtension(written, ".txt") {
		return scan.File{}
	}
	names := []string{t.shown(written)}
	if !filepath.IsAbs(names[0]) {
		linked, _ := filepath.EvalSymlinks(t.shown(importer)) // it has just been read
		names = []string{filepath.Join(t.shown(importer), "..", written), filepath.Join(linked, "..", written)}
	}
	if i := slices.IndexFunc(names, isFile); i >= 0 {
		return scan.File{Path: filepath.ToSlash(names[i])}
	}
	return scan.File{}
}

// readScripts reads the files that an autorun starts outside the listed parts.
func (t *ownTree) readScripts(ref *scan.Ref) {
	const largest = 16 << 20
	for i := range ref.Launch.Files {
		script := &ref.Launch.Files[i]
		script.Path = t.shown(script.Path)
		if script.Content == "" && filepath.IsAbs(script.Path) && isFile(script.Path) {
			data, _ := safefile.Read(script.Path, largest)
			data, _ = decode.Text(data) // a compiled program has nothing to read
			script.Content = string(data)
		}
		// The client's directory, and what is in plain sight at home, are the usual places for the user's scripts.
		below, atHome := strings.CutPrefix(script.Path, t.Home+string(os.PathSeparator))
		if atHome && !strings.Contains("/"+filepath.ToSlash(below), "/.") || strings.HasPrefix(script.Path, t.Dir+string(os.PathSeparator)) {
			script.Outside = false
		}
	}
}

// withoutSettingsLines keeps the lines of a settings file out of reports, since they may hold a key as well.
func withoutSettingsLines(ref *scan.Ref) {
	if ref.Surroundings = nil; isDocument(ref.At.File) {
		return
	}
	ref.At.Source = ""
	for i := range ref.Fields {
		ref.Fields[i].At.Source = ""
	}
	for i := range ref.Texts {
		if text := &ref.Texts[i]; text.Origin != nil {
			text.Origin = unquoted{text.Origin}
		}
		ref.Texts[i].At.Source = ""
	}
}

// unquoted locates a passage without its line.
type unquoted struct{ scan.Locator }

func (u unquoted) Locate(start, end int) scan.Location {
	at := u.Locator.Locate(start, end)
	at.Source = ""
	return at
}
