package script

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// command follows one program with its arguments and input, and returns what it prints.
// Shells, PowerShell and the process calls of other languages all end here.
func (a *analysis) command(words []string, input string) string {
	if words = unwrapped(words); len(words) == 0 || !a.enter() {
		return ""
	}
	defer a.leave()
	if a.has(words[0], fetched, received, decoded) {
		// A downloaded version number may well be part of a program's path.
		if first := []rune(words[0][:min(len(words[0]), 4)])[0]; isMark(first) && !strings.Contains(withoutMarks(words[0]), "/") || a.withoutDecodedMarks(words[0]) != words[0] {
			a.runsForeign(words[0], false)
		}
		words = slices.Concat([]string{a.withoutDecodedMarks(words[0])}, words[1:])
	}
	if _, written := a.writtenAt(cleanPath(words[0])); written && (strings.ContainsAny(words[0], `/\`) || path.Ext(words[0]) != "" || mayHoldMarks(words[0])) {
		a.runFile(Unknown, words[0])
	}
	name, args := programName(words[0]), words[1:]
	a.opening(name, args)
	for _, family := range []func(string, []string, string) (string, bool){a.interpreter, a.starter, a.transfer, a.fileCommand, a.systemCommand, a.filter} {
		if output, ok := family(name, args, input); ok {
			return output
		}
	}
	a.unknownProgram(args)
	// What some other program makes of a secret is seldom the secret.
	return cmp.Or(a.traces(input), unknownNamed(strings.Join(words[:min(len(words), 3)], " ")))
}

// unwrapped takes off the programs that only start another.
func unwrapped(words []string) []string {
	for len(words) > 1 {
		name := programName(words[0])
		if !among(name, "sudo doas env exec nohup setsid nice time timeout command builtin busybox stdbuf caffeinate call start & $") && (name != "uv" || words[1] != "run" || len(words) > 2 && strings.Contains(words[2], "://")) ||
			name == "command" && among(words[1], "-v -V") || name == "start" && strings.Index(words[0], "/") > 0 {
			break
		}
		rest := words[choose(name == "uv", 2, 1):]
		for len(rest) > 0 && (rest[0] == "" || rest[0][0] == '-' || rest[0][0]-'0' < 10 || name == "start" && among(strings.ToLower(rest[0]), "/b /min /wait") || name == "env" && strings.Contains(rest[0], "=")) {
			rest = rest[choose(among(rest[0], "-u -g --with --python") && len(rest) > 1, 2, 1):]
		}
		if len(rest) == 0 {
			return words[:1]
		}
		words = rest
	}
	return words
}

// operands returns the arguments that are no options.
func operands(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
}

// option returns the argument after one of the space-separated names, in any letter case.
func option(args []string, names string) (string, bool) {
	for i := 0; i+1 < len(args); i++ {
		if among(strings.ToLower(args[i]), names) {
			return args[i+1], true
		}
	}
	return "", false
}

// hasFlag reports whether a short option holds one of the letters, or a long one is among the names.
func hasFlag(args []string, letters, names string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		short := len(arg) > 1 && len(arg) < 6 && arg[0] == '-' && arg[1] != '-'
		return short && strings.ContainsAny(arg, letters) || among(strings.ToLower(arg), names)
	})
}

// interpreter follows the programs that run code.
func (a *analysis) interpreter(name string, args []string, input string) (string, bool) {
	language := LanguageNamed(name)
	switch {
	case name == "eval":
		return a.run(Shell, strings.Join(args, " ")), true
	case name == "iex" || name == "invoke-expression":
		return a.run(PowerShell, cmp.Or(strings.Join(operands(args), " "), input)), true
	case name == "trap" && len(args) > 1:
		return a.run(Shell, args[0]), true
	case name == "xargs":
		return a.xargs(args, input), true
	case name == "su":
		code, _ := option(args, "-c")
		return a.run(Shell, code), true
	case name == "java" && slices.Contains(args, "-jar"):
		archive, _ := option(args, "-jar")
		return a.runFile(Other, archive), true
	case name == "source" || name == ".":
		language = Shell
	case among(name, "mshta msiexec regsvr32 rundll32 wscript cscript open installer start-process saps invoke-item"):
		for _, arg := range operands(args) {
			document := name == "open" && !endsInAny(arg, ".app .dmg .pkg .command .sh")
			if from := a.addressOf(cmp.Or(shareHost(arg), arg)); (strings.Contains(arg, "://") || shareHost(arg) != "" && !from.private) && among(name, "mshta regsvr32 rundll32 wscript cscript") && from.host != "" {
				from.disposable = true // no installer works this way, whoever owns the host
				a.reportDownload(High, "runs code that it downloads", from, "")
			} else if !document && (!strings.Contains(arg, "://") || among(name, "mshta msiexec regsvr32")) {
				a.runFile(Unknown, strings.TrimPrefix(arg, "/i:"))
			}
		}
		if list := operands(args); among(name, "start-process saps") && len(list) > 1 {
			if given, named := option(args, "-argumentlist -args"); named {
				program, _ := option(args, "-filepath")
				if list = []string{cmp.Or(program, list[0]), given}; !strings.Contains(given, `"`) {
					return a.command(append(list[:1], strings.Fields(given)...), ""), true // no shell reads these
				}
			}
			a.run(Batch, strings.Join(list, " "))
		}
		return "", true
	case name == "osascript" && strings.Contains(strings.Join(args, " ")+input, "hidden answer"):
		a.runArguments(language, args, input)
		return a.mark(settings, "a password that it asks the user for"), true
	case among(name, "ps ts js pl rb console command shell"):
		return "", false
	case language == Unknown:
		return "", false
	}
	return a.runArguments(language, args, input)
}

// shareHost returns the host of a path on a Windows share, of which a shell may have eaten some backslashes.
func shareHost(path string) string {
	rest := strings.TrimLeft(path, `\`)
	if end := strings.IndexAny(rest, `\@`); rest != path && end > 0 && strings.Contains(rest[:end], ".") {
		return rest[:end]
	}
	return ""
}

// runArguments finds the code or the file among an interpreter's arguments.
func (a *analysis) runArguments(language Language, args []string, input string) (string, bool) {
	for i, arg := range args {
		lower, rest := strings.ToLower(arg), args[i+1:]
		switch {
		case language == PowerShell && len(rest) > 0 && len(lower) > 1 && strings.ContainsAny(lower[:1], "-/") && (lower[1:] == "ec" || strings.HasPrefix("encodedcommand", lower[1:])):
			return a.runEncoded(rest[0]), true
		case language == PowerShell && len(lower) > 1 && strings.HasPrefix("-command", lower), language == Batch && among(lower, "/c /k"):
			return a.run(language, choose(slices.Equal(rest, []string{"-"}), input, strings.Join(rest, " "))), true
		case len(rest) > 0 && takesCode(language, arg):
			return a.inline(language, rest[0], input), true
		case arg == "-m" && language == Python:
			if len(rest) > 0 && rest[0] == "http.server" {
				a.serve(rest)
			} else if len(rest) > 0 && rest[0] == "pip" {
				a.installsFrom("pip", rest[1:])
			}
			return a.derived(input), true
		case arg == "-" || arg == "/dev/stdin" || arg == "-s" && language == Shell:
			return a.runInput(language, input), true
		case strings.HasPrefix(arg, "-") || arg == "run" && language == JavaScript || language == Batch && strings.HasPrefix(arg, "/"):
		case i > 0 && (among(strings.ToLower(args[i-1]), "-executionpolicy -ep -exec -windowstyle -w") || language == Shell && strings.HasSuffix(args[i-1], "o")):
		case language == PowerShell && !strings.HasSuffix(lower, ".ps1"):
			return a.run(language, strings.Join(args[i:], " ")), true
		default:
			return a.runFile(language, arg) + a.traces(input), true
		}
	}
	return a.runInput(language, input), true
}

func takesCode(language Language, arg string) bool {
	short := len(arg) > 1 && len(arg) < 6 && arg[0] == '-' && arg[1] != '-'
	switch language {
	case Shell, Python:
		return short && strings.Contains(arg, "c")
	case JavaScript:
		return among(arg, "-e -p -pe --eval --print eval")
	case Other:
		return short && strings.ContainsAny(arg[len(arg)-1:], "eEr")
	}
	return false
}

// inline follows code that is given as an argument, which may read the input.
func (a *analysis) inline(language Language, code, input string) string {
	outer := a.input
	a.input = input
	defer func() { a.input = outer }()
	if trimmed := strings.TrimSpace(code); language != Shell && trimmed != "" && !isMark([]rune(trimmed[:min(len(trimmed), 4)])[0]) {
		// Data that is filled into a program is not the program.
		return a.runOwn(language, code) + a.traces(input)
	}
	return a.run(language, code)
}

// runInput follows an interpreter that takes its program from its input.
func (a *analysis) runInput(language Language, input string) string {
	if withoutMarks(input) != "" {
		return a.inline(language, input, "")
	}
	a.runsForeign(input, false)
	if language == Shell || language == Batch || language == PowerShell {
		return a.mark(shellOutput, "")
	}
	return unknown
}

func (a *analysis) xargs(args []string, input string) string {
	placeholder, _ := option(args, "-i")
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		if len(args[0]) > 2 && strings.HasPrefix(args[0], "-I") {
			placeholder = args[0][2:]
		}
		args = args[choose(among(args[0], "-I -n -P -L -d") && len(args) > 1, 2, 1):]
	}
	if len(args) == 0 {
		return input
	}
	return a.commandOn(args, placeholder, strings.TrimSpace(input))
}

// commandOn follows a command that gets an item in place of a placeholder, or at its end.
func (a *analysis) commandOn(words []string, placeholder, item string) string {
	if words = slices.Clone(words); placeholder == "" {
		return a.command(append(words, item), "")
	}
	for i, word := range words {
		if a.spend(strings.Count(word, placeholder) * (1 + len(item)/bytesPerStep)) {
			words[i] = strings.ReplaceAll(word, placeholder, item)
		}
	}
	return a.command(words, "")
}
