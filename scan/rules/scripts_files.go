package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcplatch/scan"
	"mcplatch/scan/internal/script"
	"mcplatch/scan/internal/shell"
	"mcplatch/scan/rules/ruleid"
)

// A scriptCache reads each text once, however many subjects start it and rules ask.
type scriptCache map[scriptText]script.Result

type scriptText struct {
	language script.Language
	text     string
	among    string // its path and the digests of the files that it may import
}

func (c scriptCache) read(language script.Language, text string) script.Result {
	return c.once(scriptText{language: language, text: text}, func() script.Result { return script.Read(language, text) })
}

// readAmong follows a program into the other files that its subject starts or imports.
func (c scriptCache) readAmong(language script.Language, file scan.Launcher, all []scan.Launcher) script.Result {
	if len(all) == 1 || language != script.JavaScript && language != script.Python {
		return c.read(language, file.Content)
	}
	among := []string{file.Path}
	for _, other := range all {
		among = append(among, other.Path, other.Digest)
	}
	return c.once(scriptText{language, file.Content, strings.Join(among, "\x00")}, func() script.Result {
		files := make(script.Folder, len(all))
		for _, other := range all {
			files[other.Path] = other.Content
		}
		return files.Read(file.Path, language, file.Content)
	})
}

func (c scriptCache) once(key scriptText, read func() script.Result) script.Result {
	result, done := c[key]
	if !done {
		if result = read(); c != nil {
			c[key] = result
		}
	}
	return result
}

// ruleFor returns the rule that reports a behaviour, if any does.
func ruleFor(b script.Behaviour) string {
	switch {
	case b.Confidence == script.Medium:
		return ruleid.SuspiciousScript
	case b.Confidence == script.Low && b.Kind == script.RunsDownload && b.Host != "":
		return ruleid.VendorInstaller
	case b.Confidence == script.Low:
		return ""
	}
	switch b.Kind {
	case script.RunsDownload, script.RemoteShell:
		return ruleid.DownloadToShell
	case script.RunsDecoded:
		return ruleid.EncodedCommand
	case script.SendsData:
		return ruleid.DataTheft
	case script.Persists:
		return ruleid.Persistence
	case script.Destroys:
		return ruleid.DestructiveCommand
	}
	return ruleid.DisguisedScript
}

// inContainer reports whether a subject sets up a container, which is thrown away.
func inContainer(kind scan.SubjectKind, ref scan.Ref) bool {
	return kind == scan.AutorunSubject && ref.Kind == scan.KindScript &&
		(strings.Contains(ref.At.File, "devcontainer") || strings.Contains(ref.At.File, "copilot-setup-steps"))
}

// asSetUp allows for a container, where installing tools and editing start-up files is the job.
func asSetUp(b script.Behaviour) script.Behaviour {
	switch {
	case b.Kind == script.RunsDownload && b.Confidence == script.High && !b.Disposable:
		b.Confidence = script.Medium
	case b.Kind == script.Persists && b.Confidence == script.Medium:
		b.Confidence = script.Low
	}
	return b
}

// behaviours makes the check of one rule, over command lines and the files that they start.
func behaviours(id string) func(*input) []scan.Finding {
	return func(in *input) []scan.Finding {
		var findings []scan.Finding
		for i, subject := range in.subjects {
			alone := &input{subjects: in.subjects[i : i+1]}
			findings = append(findings, flawsIn(runnable, func(ref scan.Ref) []flaw { return in.scripts.commandFlaws(subject.Kind, ref, id) })(alone)...)
		}
		return append(findings, in.fileFindings(id)...)
	}
}

// fileFindings reports each behaviour of a file once, unless the base ran it too.
func (in *input) fileFindings(id string) (findings []scan.Finding) {
	reported, base := map[[2]string]bool{}, baseRuns{in: in}
	for _, subject := range in.subjects {
		if !subject.Ref.Live() {
			continue
		}
		for _, file := range subject.Ref.Launch.Files {
			for _, b := range in.scripts.fileBehaviours(subject.Ref, file) {
				key := [2]string{file.Path, b.Key}
				if inContainer(subject.Kind, subject.Ref) {
					b = asSetUp(b)
				}
				// What the project's own program does is its business, unless it is plainly hostile.
				if ruleFor(b) != id || file.Own && b.Confidence < script.High || reported[key] || base.had(subject, file.Path, b) {
					continue
				}
				reported[key] = true
				finding := flaw{what: "starts " + wiringShort(file.Path) + ", which " + wiringShort(b.What), evidence: b.Evidence}.fill(about(subject, wiringSubject(subject)))
				finding.At, finding.Key = scan.Location{File: file.Path, Line: b.Line}, b.Key
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

// fileBehaviours reads a started file in the language that it is run as.
func (c scriptCache) fileBehaviours(ref scan.Ref, file scan.Launcher) []script.Behaviour {
	if file.Content == "" {
		return nil
	}
	base := strings.ToLower(path.Base(file.Path))
	extension := path.Ext(base)
	holdsTasks := strings.HasPrefix(base, "taskfile.") || slices.Contains([]string{"mise.toml", ".mise.toml", "pixi.toml", "pyproject.toml"}, base) || base == "composer.json"
	if holdsTasks || slices.Contains([]string{"package.json", "deno.json", "deno.jsonc"}, base) || strings.HasSuffix(base, "makefile") || strings.HasSuffix(base, "justfile") {
		found := slices.Clone(c.read(script.Shell, strings.ReplaceAll(file.Content, "\n\t@", "\n\t")).Behaviours)
		for i := range found {
			found[i].Line = 0 // the content is one entry of the file
		}
		return found
	}
	named, runAs := script.LanguageOf(base, file.Content), interpreterOf(ref, base)
	language := cmp.Or(runAs, named)
	if language == script.Unknown && extension == "" && !strings.HasPrefix(file.Content, "#!") && !strings.Contains(file.Content[:min(len(file.Content), 1024)], "\x00") {
		language = script.Shell
	}
	if language == script.Unknown {
		return nil
	}
	result := c.readAmong(language, file, ref.Launch.Files)
	found := slices.Clip(result.Behaviours)
	if runAs != script.Unknown && slices.Contains(strings.Fields(dataExtensions), extension) {
		found = append(found, script.Behaviour{
			Kind: script.Obfuscated, Confidence: script.High, Line: 1, Key: "misnamed", What: "is named as data, but run as " + string(runAs),
		})
	}
	if result.Unread != "" {
		found = append(found, script.Behaviour{Confidence: script.Medium, Line: 1, Key: file.Digest, What: "was not checked in full: " + result.Unread})
	}
	return found
}

const dataExtensions = `.woff .woff2 .ttf .otf .eot .png .jpg .jpeg .gif .webp .ico .svg .mp3 .mp4 .wav .pdf .docx .xlsx .zip .css .map .dict .csv .log .lock .md .txt .dat`

// interpreterOf returns the language of the interpreter that a command hands a file to, if one does.
func interpreterOf(ref scan.Ref, base string) script.Language {
	lines := []string{ref.Launch.Program + " " + strings.Join(ref.Launch.Args, " ")}
	for _, helper := range ref.FieldsOf(scan.RoleHelper) {
		lines = append(lines, helper.Value)
	}
	for _, file := range ref.Launch.Files {
		if len(file.Content) < 4<<10 && (strings.HasSuffix(file.Path, ".json") || strings.HasSuffix(file.Path, ".sh")) {
			lines = append(lines, file.Content)
		}
	}
	for _, line := range slices.Concat(lines, ref.Launch.Shell) {
		if !strings.Contains(strings.ToLower(line), base) {
			continue
		}
		for command := range shell.Commands(line, shell.Windows) {
			words := slices.DeleteFunc(shell.Texts(command.Words), func(word string) bool {
				return slices.Contains([]string{"env", "exec", "nohup", "sudo", "run", "then"}, word) || strings.HasPrefix(word, "--") && word != "--check"
			})
			if len(words) > 1 && strings.EqualFold(words[1][strings.LastIndexAny(words[1], `/\`)+1:], base) {
				if language := script.LanguageNamed(words[0]); language != script.Unknown && language != script.Batch {
					return language
				}
			}
		}
	}
	return script.Unknown
}
