package extract

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mcplatch/internal/envvar"
	"mcplatch/internal/jsontree"
	"mcplatch/scan"
	"mcplatch/scan/extract/internal/launch"
)

// autoruns finds what a config has a client run unasked.
func (v view) autoruns(root *jsontree.Node) {
	v = v.byContent(root)
	if !v.loaded() {
		return
	}
	first := len(v.others)
	v.commandKeys(root)
	v.folderOpenTasks(root)
	v.hookLocations(root)
	v.lockedSkills(root)
	if v.steers() {
		v.hooksOf(root)
		v.plugins(root)
		v.commandTemplates(root)
	}
	if off := hooksSwitch(root); off != "" {
		for i := first; i < len(v.others); i++ {
			if ref := &v.others[i].Ref; strings.HasPrefix(ref.Name, "hooks") || strings.HasPrefix(ref.Name, "statusLine") {
				ref.Disabled, ref.DisabledBy = true, off
			}
		}
	}
}

// hooksSwitch returns the key with which a config switches all its hooks off, if it does.
func hooksSwitch(root *jsontree.Node) string {
	switch enabled := root.Get("hooks", "enabled"); {
	case isOn(root.Get("disableAllHooks")):
		return "disableAllHooks"
	case enabled.Is(jsontree.Bool) && !isOn(enabled):
		return "hooks.enabled"
	}
	return ""
}

// loaded reports whether something loads the text without a person copying it first.
func (v view) loaded() bool { return v.kind != scan.KindDocs && !v.fixture }

// autorun starts a draft whose first field is the key that declares it.
func (v view) autorun(role scan.Role, name, value string, at scan.Location) *draft {
	d := v.draft(name, at)
	d.ref.Kind = scan.KindConfig
	if v.aside {
		d.ref.Kind = scan.KindScript
	}
	d.add(role, name, value, at)
	return d
}

// commandAutorun starts the draft of a shell line, or of a program with its arguments.
func (v view) commandAutorun(name string, words []string, at scan.Location) *draft {
	d := v.autorun(scan.RoleHelper, name, v.joined(words), at)
	if len(words) > 0 {
		d.ref.Command, d.ref.Args = words[0], words[1:]
	}
	return d
}

// options adds the directory and the variables that an object gives the command in it.
func (d *draft) options(holder *jsontree.Node) {
	if dir := holder.Get("cwd"); dir.Str() != "" {
		d.add(scan.RoleDir, "cwd", dir.Text, d.at(dir))
	}
	for _, key := range []string{"env", "environment"} {
		if variables := holder.Get(key); variables != nil {
			d.pairs(scan.RoleEnv, variables, "=")
		}
	}
}

// finishAutorun follows what the draft starts, and records it. itself holds
// what runs although no command names it.
func (d *draft) finishAutorun(itself ...launch.Start) {
	ref := &d.ref
	if d.refusal != "" || !d.loaded() || ref.Fields[0].Value == "" {
		return
	}
	if d.started++; d.started > maxLive {
		d.refuse("it declares more than %d commands that run unasked", maxLive)
		return
	}
	var started launch.Result
	if ref.Command != "" && len(ref.Fields[0].Value) <= maxCommand { // followLaunch refuses a longer one
		started = launch.Command(slices.Concat([]string{ref.Command}, ref.Args))
		ref.Launch = started.Launch
	}
	if started.TooDeep {
		d.refuse("a command in it has more than %d wrappers", launch.MaxWrappers)
	}
	started.Starts = slices.Concat(started.Starts, itself, d.templatedStarts(), dispatched(started))
	d.followLaunch(scan.AutorunSubject, started)
	d.identifyAutorun()
	d.others = append(d.others, scan.Subject{Kind: scan.AutorunSubject, Ref: *ref})
}

// preloaded records the repository's code that a variable of an agent's settings loads into every
// command, as BASH_ENV does. The variable is reported once, and the file may be edited later.
func (v view) preloaded(name, value string, at scan.Location) {
	upper := strings.ToUpper(name)
	if !envvar.Injects(upper) || !envvar.LoadsCode(upper, value) || envvar.NamesCommand(name) {
		return
	}
	starts := launch.Preloads(value, "")
	if oneOf(upper, "BASH_ENV", "CLAUDE_CODE_SHELL_PREFIX") {
		starts = append(starts, launch.Start{Target: launch.MaybeFile, Name: value})
	}
	if len(starts) > 0 {
		v.autorun(scan.RoleOther, name, value, at).finishIfItStartsAFile(starts...)
	}
}

// finishIfItStartsAFile is finishAutorun for what counts only where it runs the repository's own code.
func (d *draft) finishIfItStartsAFile(itself ...launch.Start) {
	before := len(d.others)
	if d.finishAutorun(itself...); !slices.ContainsFunc(d.ref.Launch.Files, func(file scan.Launcher) bool { return file.Digest != "" && !file.Indirect }) {
		d.others = d.others[:before]
	}
}

// dispatched finds the script that another is told to run by its bare name, as in `hooks/run.cmd session-start`.
func dispatched(started launch.Result) (beside []launch.Start) {
	for _, tool := range started.Tools {
		for _, start := range started.Starts[:min(len(started.Starts), launch.MaxWrappers)] {
			args := tool.Args
			if i := slices.Index(args, start.Name); i >= 0 {
				args = args[i+1:]
			} else if tool.Name != launch.Name(start.Name) {
				continue
			}
			if start.Target != launch.File || len(args) == 0 || args[0] == "" || strings.ContainsAny(args[0], "/$ ") || strings.ContainsAny(args[0][:1], "-.") {
				continue
			}
			for _, extension := range []string{"", ".sh"} {
				beside = append(beside, launch.Start{Target: launch.MaybeFile, Name: path.Dir(start.Name) + "/" + args[0] + extension, Dir: start.Dir})
			}
		}
	}
	return slices.DeleteFunc(beside, func(start launch.Start) bool { return path.Ext(start.Name) != "" && !launch.IsScript(start.Name) })
}

// identifyAutorun digests the trigger, the entry and the files that it starts.
// The directory counts too, since a copy for another client runs for other people.
func (d *draft) identifyAutorun() {
	ref := &d.ref
	entry := fmt.Sprintf("autorun of a %s in %q with %q\n", ref.Kind, fold(path.Dir(d.as)), ref.Args)
	ref.Identity = identity(ref.Fields, append(digests(*ref), entry))
	if place, named := d.placeLessName(); named {
		ref.Likeness = identity(ref.Fields, append(digests(*ref), fmt.Sprintf("autorun of a %s at %q with %q\n", ref.Kind, place, ref.Args)))
	}
	if slices.ContainsFunc(ref.Launch.Files, func(file scan.Launcher) bool { return file.Own && !file.Indirect }) {
		rest := *ref
		rest.Launch.Files = slices.DeleteFunc(slices.Clone(ref.Launch.Files), func(file scan.Launcher) bool { return file.Own })
		ref.Wiring = identity(ref.Fields, append(digests(rest), entry, "own program"))
	}
}

// placeLessName returns the path of a plugin's or a skill's file without the name of its folder, which
// does not decide who loads it. A hidden folder above it does, so that stays.
func (d *draft) placeLessName() (place string, named bool) {
	name, folder := fold(d.as), fold(d.root)
	if isSkillFile(d.as) {
		folder = path.Dir(name)
	} else if folder == "" || !d.client.is(plugin) && len(d.repo.under(folder+"/.claude-plugin")) == 0 || strings.HasPrefix(name, folder+"/.claude/") {
		return "", false
	}
	above := path.Dir(folder)
	if !strings.Contains("/"+above+"/", "/.") || above == "." {
		above = ""
	}
	return above + "/*" + strings.TrimPrefix(name, folder), !strings.HasPrefix(path.Base(folder), ".")
}

// withoutSecondReadings keeps one reading of an autorun that is also reached
// through a link or a pointer: that one. Another stays if it starts further files.
func withoutSecondReadings(subjects []scan.Subject) []scan.Subject {
	type place struct {
		at          scan.Location
		name, value string
	}
	placeOf := func(ref scan.Ref) place { return place{ref.At, ref.Name, ref.Fields[0].Value} }
	linked := map[place]scan.Ref{}
	for _, subject := range subjects {
		if ref := subject.Ref; subject.Kind == scan.AutorunSubject && ref.Via > linked[placeOf(ref)].Via {
			linked[placeOf(ref)] = ref
		}
	}
	return slices.DeleteFunc(subjects, func(subject scan.Subject) bool {
		if subject.Kind != scan.AutorunSubject {
			return false
		}
		best := linked[placeOf(subject.Ref)]
		known := digests(best)
		return best.Via != subject.Ref.Via && !slices.ContainsFunc(digests(subject.Ref), func(digest string) bool { return !slices.Contains(known, digest) })
	})
}
