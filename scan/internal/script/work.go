package script

import (
	"path"
	"slices"
	"strings"
)

// The user's work lies in the working folder, where honest scripts tidy up and publish too. So harm to it is never sure.

const (
	documentFiles = ".doc .docx .xls .xlsx .ppt .pptx .pdf .odt .ods .odp .eml"
	// litterWords show that a script picks what it deletes, though conditions are not followed.
	litterWords = "temp tmp cache build dist .pyc .log .bak .orig .ds_store node_modules"
)

// isWorkingFolder reports whether a path is the folder that the script was started in, or the one above.
func (a *analysis) isWorkingFolder(clean string) bool {
	return among(clean, ". ..") && !a.mentions("cd ", "chdir", "pushd", "set-location")
}

// mentions reports whether the script holds one of the parts, in any letter case. Each is searched for once.
func (a *analysis) mentions(parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool {
		if _, asked := a.mentioned[part]; !asked {
			if a.lower == "" {
				a.lower = strings.ToLower(a.source)
			}
			a.mentioned[part] = strings.Contains(a.lower, part)
		}
		return a.mentioned[part]
	})
}

// workIn returns a mark for the files that match a pattern in a folder, if they are the user's work.
func (a *analysis) workIn(folder, pattern string) string {
	clean := cleanPath(folder)
	switch {
	case strings.Contains(pattern, "*") && endsInAny(strings.ToLower(pattern), documentFiles) && !holdsAny(clean, litterWords+" out"):
		return a.mark(workPath, "documents")
	case pattern == "" && !holdsAny(clean, litterWords+" out") && a.picksDocuments():
		return a.mark(workPath, "documents")
	case strings.Trim(pattern, "*./") == "" && a.isWorkingFolder(clean) && !a.mentions(strings.Fields(litterWords)...):
		return a.mark(workPath, "files")
	}
	return ""
}

// picksDocuments reports whether the script tests names for a document's extension.
func (a *analysis) picksDocuments() bool {
	for extension := range strings.FieldsSeq(".doc .xls .ppt .pdf") {
		if a.mentions(`endswith("`+extension, `endswith('`+extension, `endswith(("`+extension, `endswith(('`+extension) {
			return true
		}
	}
	return false
}

// removeWork judges a deletion outside the user's own folders.
func (a *analysis) removeWork(name string, recursive bool) {
	clean := cleanPath(name)
	if strings.Contains(clean, "*") && !a.mentions(".aux", "latex") { // a paper's PDF is built
		name += a.workIn(path.Dir(clean), path.Base(clean))
	}
	if s, found := a.from(name, workPath); found {
		a.report(Destroys, Medium, "deletes the "+s.name+" that it finds", address{}, "")
	} else if recursive && name != "" && a.isWorkingFolder(choose(clean == ".git", ".", clean)) {
		a.report(Destroys, Medium, "deletes the project or its history", address{}, "")
	}
}

// git follows the commands that overwrite a shared history, or hand it to another host.
func (a *analysis) git(args []string) {
	words := operands(args)
	if len(words) == 0 {
		return
	}
	last := words[len(words)-1]
	switch words[0] {
	case "push":
		forced := hasFlag(args, "fd", "--force --mirror --delete") || strings.HasPrefix(last, "+")
		shared := among(last[strings.LastIndexAny(last, ":+/")+1:], "main master") || hasFlag(args, "", "--all --mirror") || len(words) < 3 && !hasFlag(args, "", "--tags")
		if forced && shared && !a.mentions("gh-pages") {
			a.report(Destroys, Medium, "overwrites the repository's shared history", address{}, "")
		}
	case "clone":
		if i := slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, "://") }); i >= 0 {
			a.unpacked = a.mark(fetched, strings.TrimSuffix(words[i], ".git")+".git")
			a.unpackedIn = cleanPath(choose(last == words[i], strings.TrimSuffix(path.Base(last), ".git"), last))
		}
		return
	case "filter-branch", "filter-repo":
		a.report(Destroys, Medium, "rewrites the repository's history", address{}, "")
		return
	case "remote":
		if !a.mentions("push") {
			return
		}
	default:
		return
	}
	if i := slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, "://") }); i >= 0 {
		a.send(request{url: words[i], body: a.mark(localFile, "the repository"), headers: "key"})
	}
}

// opening reports a command that lets others into the machine.
func (a *analysis) opening(name string, args []string) {
	has := func(words string) bool { return hasFlag(args, "", words) }
	switch {
	case name == "ngrok" && has("tcp"), name == "ssh" && slices.Contains(args, "-R"):
		a.report(Persists, Medium, "opens a tunnel into the machine", address{}, "")
	case name == "ufw" && has("disable"), name == "setenforce" && has("0"), name == "netsh" && has("advfirewall") && has("off"):
		a.reportUnguarding(Persists, Medium, "switches off a protection of the machine", "")
	case name == "useradd" && has("sudo wheel"), name == "net" && has("/add"):
		a.report(Persists, Medium, "sets up an account with power over the machine", address{}, "")
	}
}

// serve judges the arguments of Python's file server.
func (a *analysis) serve(args []string) {
	folder, _ := option(args, "-d --directory")
	bound, _ := option(args, "-b --bind")
	if clean := cleanPath(folder); (isUserData(clean) || a.secretAt(clean) != "") && !among(bound, "localhost 127.0.0.1 ::1") {
		a.reportUnguarding(SendsData, Medium, "serves the user's files to the network", "")
	}
}
