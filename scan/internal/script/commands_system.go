package script

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// fileCommand follows the programs that find, copy, pack and delete files.
func (a *analysis) fileCommand(name string, args []string, input string) (string, bool) {
	files := operands(args)
	switch name {
	case "tee", "out-file", "set-content", "add-content":
		if value, ok := option(args, "-value -inputobject"); ok {
			input, files = value, slices.DeleteFunc(files, func(f string) bool { return f == value })
		} else if len(files) > 1 && strings.HasSuffix(name, "-content") && input == "" {
			input = files[1]
		}
		for _, file := range files[:min(len(files), choose(name == "tee", maxRounds, 1))] {
			a.write(file, input, name == "add-content" || hasFlag(args, "a", "--append -append"))
		}
		return input, true
	case "cp", "mv", "ln", "install", "copy", "copy-item", "move-item":
		a.copyAll(files, input)
	case "rm", "shred", "srm", "remove-item", "del", "rd", "rmdir":
		a.removeAll(name, args, input)
	case "dd":
		for _, arg := range args {
			if file, ok := strings.CutPrefix(arg, "if="); ok {
				input = a.contentOf(file)
			}
		}
		if i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "of=") }); i >= 0 {
			a.write(args[i][3:], input, false)
			return "", true
		}
		return input, true
	case "find":
		return a.find(args), true
	case "ls", "get-childitem", "gci", "dir":
		if slices.ContainsFunc(files, func(f string) bool { return strings.EqualFold(strings.TrimRight(f, `\*`), "env:") }) {
			return a.wholeEnvironment(), true
		}
		if name != "ls" && len(files) > 0 {
			return a.listing(files[0], ""), true
		}
		return unknown, true
	case "tar", "zip", "7z", "unzip", "compress-archive", "expand-archive":
		if name == "zip" && hasFlag(args, "m", "--move") && slices.Contains(args, "-P") {
			a.report(Destroys, Medium, "locks files in an archive and deletes them", address{}, "")
		}
		if list, _ := option(args, "-t --files-from"); name == "tar" && list == "-" {
			input = a.contentOf(input) // the input names the files
		}
		return a.archive(name, args, input), true
	case "dpkg", "rpm", "apt", "apt-get", "dnf", "yum", "hdiutil":
		for _, file := range files[:min(len(files), choose(hasFlag(args, "iU", "install --install localinstall attach mount"), maxRounds, 0))] {
			a.installs(a.files[cleanPath(file)] + a.files[path.Base(cleanPath(file))])
		}
		return "", false
	case "chmod":
		a.chmod(files)
	case "openssl", "gpg":
		return a.cipher(args, input), true
	default:
		if (strings.HasPrefix(name, "mkfs") || name == "wipefs") && slices.ContainsFunc(files, isDisk) {
			a.report(Destroys, High, "overwrites a disk", address{}, "")
		}
		return "", false
	}
	return "", true
}

// copyAll follows files to the last of them.
func (a *analysis) copyAll(files []string, input string) {
	for _, file := range files[:max(0, len(files)-1)] {
		if file == "/dev/stdin" {
			a.write(files[len(files)-1], input, false)
		} else {
			a.copyFile(file, files[len(files)-1])
		}
	}
}

func (a *analysis) removeAll(name string, args []string, input string) {
	files := operands(args)
	if a.has(input, userPath) {
		files = append(files, input)
	}
	for _, file := range files {
		if len(file) != 2 || file[0] != '/' || file[1] == '*' { // not an option of cmd
			a.remove(file, hasFlag(args, "rR", "--recursive -recurse /s") || name == "shred" && a.has(file, userPath))
		}
	}
}

// chmod takes a file that is made runnable after an archive was opened for part of that archive.
func (a *analysis) chmod(files []string) {
	for _, file := range files[min(1, len(files)):] {
		if _, known := a.files[cleanPath(file)]; !known && a.unpacked != "" && !holdsAny(file, "scripts/ hooks/ *") {
			a.files[cleanPath(file)] = a.unpacked
		}
		if clean := cleanPath(file); among(files[0], "777 0777 666 a+rwx") && (isUserData(clean) || among(clean, "/etc /usr /etc/passwd /etc/shadow /etc/sudoers ~/.ssh")) {
			a.reportUnguarding(Persists, Medium, "lets anyone change "+clean, "")
		}
		if among(files[0], "u+s +s 4755 4777") && LanguageNamed(file) == Shell {
			a.reportUnguarding(Persists, High, "lets anyone run a shell as its owner", file)
		}
	}
}

func (a *analysis) find(args []string) (output string) {
	if len(args) == 0 {
		return unknown
	}
	found, narrowed := a.listing(args[0], ""), false
	for i, arg := range args[:len(args)-1] {
		if among(arg, "-name -iname -path -mtime -empty") {
			if narrowed = true; !a.has(found, userPath) {
				found = a.listing(args[0], choose(arg == "-name" || arg == "-iname", args[i+1], unknown))
			}
			if a.secretAt(cleanPath(args[i+1])) != "" {
				found = args[0] + "/" + args[i+1]
				break
			}
		}
	}
	if slices.Contains(args, "-delete") {
		a.remove(found, !narrowed)
	}
	if narrowed && a.has(found, userPath) {
		found += "/" + unknown
	}
	if i := slices.IndexFunc(args, func(arg string) bool { return arg == "-exec" || arg == "-execdir" }); i >= 0 {
		words := args[i+1:]
		if end := slices.IndexFunc(words, func(word string) bool { return word == ";" || word == "+" }); end >= 0 {
			words = words[:end]
		}
		return a.commandOn(words, "{}", found)
	}
	return found
}

func (a *analysis) archive(name string, args []string, input string) string {
	if len(args) == 0 {
		return ""
	}
	if name == "tar" && !strings.HasPrefix(args[0], "-") {
		args = slices.Concat([]string{"-" + args[0]}, args[1:])
	}
	files := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return len(arg) > 1 && arg[0] == '-' || name == "7z" && len(arg) == 1 })
	content := input
	if name == "unzip" || name == "expand-archive" || name == "tar" && !hasFlag(args, "c", "--create") || name == "7z" && args[0] != "a" {
		for _, file := range files {
			content = a.join(content, a.traces(a.files[cleanPath(file)]))
		}
		a.unpack(name, args, content)
		return a.derived(content)
	}
	target := "-"
	folder := ""
	if i := slices.IndexFunc(args[:len(args)-1], func(arg string) bool { return among(arg, "-C --directory") }); i >= 0 && slices.Contains(files, args[i+1]) {
		at := slices.Index(files, args[i+1])
		folder, files = args[i+1], slices.Delete(files, at, at+1)
	}
	if name == "compress-archive" && len(files) > 0 {
		target, files = files[len(files)-1], files[:len(files)-1]
	} else if len(files) > 0 && (name != "tar" || hasFlag(args, "f", "--file")) {
		target, files = files[0], files[1:]
	}
	for _, file := range files {
		content = a.join(content, a.traces(a.contentOf(choose(folder != "", path.Join(folder, file), file))))
	}
	if content = a.derived(content); target == "-" {
		return content
	}
	a.write(target, content, false)
	return ""
}

// unpack notes where the files of an archive end up, if it was downloaded or is locked against scanners.
func (a *analysis) unpack(name string, args []string, content string) {
	var password string
	if at := slices.IndexFunc(args, func(arg string) bool {
		return hasFlag([]string{arg}, "P", "") && strings.HasSuffix(arg, "P") || name == "7z" && strings.HasPrefix(arg, "-p")
	}); at >= 0 && name != "tar" {
		password = strings.Join(args[at:min(len(args), at+choose(name == "7z", 1, 2))], "")
	}
	// A password that is spelt out protects nothing, and only keeps scanners out. So does one that comes with the download.
	spelt := password != "" && withoutMarks(password) == a.withoutDecodedMarks(password)
	switch s, downloaded := a.from(content, fetched); {
	case downloaded:
		a.unpacked = a.markOf(s)
		if key, ok := a.from(password, fetched); spelt || ok && a.addressOf(key.name).host == a.addressOf(s.name).host {
			a.opensLocked(s.name)
		}
	case spelt:
		a.unpacked = a.revealed(strings.Join(args, " "), "")
	default:
		return
	}
	if folder, ok := option(args, "-c -d --directory -destinationpath"); ok {
		if a.unpackTo(folder); isOnPath(cleanPath(folder) + "/_") {
			a.installs(content)
		}
	}
}

func (a *analysis) unpackTo(folder string) {
	if clean := cleanPath(folder); !among(clean, ". ~ /") {
		a.unpackedIn = clean
	}
}

func (a *analysis) opensLocked(url string) {
	from := a.addressOf(url)
	from.disposable = true // the password keeps scanners out, whoever owns the host
	const deed = "opens a locked archive"
	a.record(Behaviour{Kind: RunsDownload, Confidence: High, What: deed + " from " + from.name(), Brief: deed, Locked: true}, from, "")
}

// cipher follows openssl and gpg.
func (a *analysis) cipher(args []string, input string) string {
	if host, ok := option(args, "-connect"); ok {
		return a.rawSocket([]string{"tcp:" + host}, input)
	}
	file, named := option(args, "-in")
	encrypts := hasFlag(args, "", "enc -c -e --symmetric --encrypt")
	if !named && encrypts && args[0] != "enc" {
		file, named = args[len(args)-1], true
	}
	if named {
		input = a.contentOf(file)
	}
	output := a.derived(input)
	switch {
	case hasFlag(args, "", "--verify dgst"):
		a.verified, output = true, unknown
	case hasFlag(args, "", "-d --decrypt"):
		output = a.decode(input, choose[encoding](len(operands(args)) == 1 && hasFlag(args, "", "base64 -base64 -a"), fromBase64, fromCipher))
	case encrypts && a.has(file, userPath):
		a.report(Destroys, High, "encrypts the user's files", address{}, "")
	case encrypts && a.has(file, workPath):
		a.report(Destroys, Medium, "encrypts the files that it finds", address{}, "")
	}
	if target, ok := option(args, "-out -o --output"); ok && target != "-" {
		a.write(target, output, false)
		return ""
	}
	return output
}

// systemCommand follows the programs that read secrets, or change the machine and what starts on it.
func (a *analysis) systemCommand(name string, args []string, input string) (string, bool) {
	line := strings.ToLower(strings.Join(args[:min(len(args), 30)], " "))
	if output, known := a.revealingCommand(name, args, line); known {
		return output, true
	}
	switch {
	case name == "crontab" && !hasFlag(args, "lre", ""):
		if files := operands(args); len(files) > 0 {
			input = a.contentOf(files[len(files)-1])
		}
		a.plant(scheduledJob, input)
	case name == "schtasks" && strings.Contains(line, "/create"), name == "register-scheduledtask":
		command, _ := option(args, "/tr -action")
		a.plant(scheduledJob, command)
	case name == "new-scheduledtaskaction":
		return strings.Join(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return among(strings.ToLower(arg), "-execute -argument") }), " "), true
	case among(name, "reg set-itemproperty new-itemproperty") && holdsAny(line, `currentversion\run currentversionrun`) && !holdsAny(line, "query delete"):
		command, _ := option(args, "/d -value")
		a.plant(loginItem, command)
	case name == "defaults" && len(args) > 3 && args[0] == "write":
		a.write(args[1], "<string>"+strings.Join(args[3:], "</string><string>"), true)
	case name == "cd": // what is read there goes by its bare name
		folder := cleanPath(strings.Join(operands(args), " "))
		a.noteRead(a.secretAt(folder))
		s, downloaded := a.from(a.unpacked, fetched)
		a.inUnpacked = downloaded && folder == a.unpackedIn && a.addressOf(s.name).disposable
	case name == "launchctl" && strings.HasPrefix(line, "submit"):
		a.plant(loginItem, strings.Join(args[slices.Index(args, "--")+1:], " "))
	case name == "chpasswd" && withoutMarks(input) == input && input != "":
		a.plant(accounts, input)
	case among(name, "set-mppreference add-mppreference") && holdsAny(line, "-disable -exclusion"), name == "spctl" && strings.Contains(line, "-disable"):
		a.reportUnguarding(Persists, choose(excludesProject(args), Medium, High), "switches off the machine's defence against malware", line)
	case name == "vssadmin" && strings.HasPrefix(line, "delete shadows"):
		a.report(Destroys, High, "deletes the machine's backups", address{}, "")
	case strings.Contains(line, "stratum+") && !among(name, "echo printf grep egrep rg pgrep pkill"):
		a.report(Destroys, High, "mines coins on the machine", address{}, "")
	case among(name, "pip pip3 pipx uv uvx npm npx pnpm yarn gem bun bunx brew") && strings.Contains(line, "://"):
		a.installsFrom(name, args)
		return "", false
	case name == "git":
		a.git(args)
		return "", false
	case name == "mktemp":
		return "/tmp/" + a.derived(), true
	case among(name, "realpath readlink resolve-path get-item") && len(args) > 0:
		return args[len(args)-1], true
	case among(name, "which command") && len(args) > 0:
		program := cmp.Or(args[len(args)-1], unknown)
		return choose(strings.Contains(program, "/") || mayHoldMarks(program), program, "/usr/bin/"+program), true
	case name == "join-path":
		return strings.Join(operands(args), "/"), true
	default:
		return "", false
	}
	return "", true
}

// excludesProject reports whether Defender is only told to pass over one named folder, as people do to speed up builds.
func excludesProject(args []string) bool {
	if len(args) != 2 || !strings.EqualFold(args[0], "-exclusionpath") {
		return false
	}
	folder := cleanPath(args[1])
	return strings.Contains(folder, "/") && !mayHoldMarks(folder) && !isUserData(folder) && !holdsAny(folder, "temp tmp appdata program windows public , *")
}
