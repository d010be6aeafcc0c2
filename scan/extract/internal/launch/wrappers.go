package launch

import (
	"slices"
	"strings"

	"mcplatch/internal/decode"
	"mcplatch/scan/internal/shell"
)

// A wrapper runs the command that follows its own arguments.
type wrapper struct {
	verbs    string // one of which comes first
	valued   string // its flags that take a value
	operands int    // how many stand before the command
}

func wrapperFor(name string) (wrapper, bool) {
	switch name {
	case "exec", "command", "nohup", "time", "setsid", "stdbuf", "busybox", "call", "cross-env", "xvfb-run", "corepack":
		return wrapper{}, true
	case "env":
		return wrapper{valued: "-u --unset -C --chdir -S --split-string"}, true
	case "sudo", "doas", "nice":
		return wrapper{valued: "-u --user -g -n"}, true
	case "timeout":
		return wrapper{valued: "-s --signal -k --kill-after", operands: 1}, true
	case "wsl":
		return wrapper{valued: "-d --distribution -u --user --cd --shell-type"}, true
	case "dotenv", "dotenv-cli", "dotenvx", "env-cmd":
		return wrapper{verbs: "run", valued: "-e -f -v -c --file --env-file"}, true
	case "op", "doppler", "infisical", "volta", "conda", "mamba", "micromamba", "pixi", "devbox":
		return wrapper{verbs: "run", valued: "-n --name -p --prefix --project -c --config --env --env-file --node"}, true
	case "bundle", "asdf", "fnm", "mise", "pyenv", "rbenv":
		return wrapper{verbs: "exec x", valued: "--using"}, true
	case "direnv", "aws-vault":
		return wrapper{verbs: "exec", operands: 1}, true
	}
	return wrapper{}, false
}

func (w wrapper) unwrap(p place, r *Result) {
	args := r.Args
	if len(args) > 0 && among(w.verbs, args[0]) {
		args = args[1:]
		if end := slices.Index(args, "--"); end >= 0 {
			r.become(p.run(args[end+1:]))
			return
		}
	}
	flags, args := parseOptions(args, w.valued)
	args = append(shell.Split(flags.last("-S", "--split-string"), shell.POSIX), args[min(w.operands, len(args)):]...)
	args = p.skipAssignments(r, args)
	r.become(p.in(flags.last("-C", "--chdir", "--cd")).run(args))
}

// skipAssignments passes A=b words, noting any script that one preloads.
func (p place) skipAssignments(r *Result, args []string) []string {
	for len(args) > 0 {
		name, value, assigns := strings.Cut(args[0], "=")
		if args[0] != "--" && (!assigns || strings.ContainsAny(name, "/ ")) {
			break
		}
		r.Starts = append(r.Starts, Preloads(value, p.dir)...)
		if name == "PYTHONPATH" { // it says where the modules are
			r.Tools = append(r.Tools, Tool{Name: "env", Args: args[:1], Dir: p.dir})
		}
		args = args[1:]
	}
	return args
}

// Preloads returns the scripts named in a variable such as NODE_OPTIONS.
func Preloads(value, dir string) (starts []Start) {
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ' ' || r == '=' }) {
		if IsScript(word) || strings.HasSuffix(word, ".so") {
			starts = append(starts, Start{Target: MaybeFile, Name: word, Dir: dir})
		}
	}
	return starts
}

func posixShell(p place, r *Result) {
	inline := false
	if len(r.Args) == 2 && r.Args[0] == "-n" {
		defer onlyChecks(r, len(r.Starts))
	}
	for i := 0; i < len(r.Args); i++ {
		switch arg := r.Args[i]; {
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+"):
			inline = inline || strings.Contains(arg, "c")
			if strings.HasSuffix(arg, "o") {
				i++
			}
		case inline:
			r.become(p.line(arg, shell.POSIX, r.Args[i+1:]))
			return
		default:
			r.Starts = append(r.Starts, p.start(File, arg))
			p.passOn(r, r.Args[i+1:])
			return
		}
	}
}

func windowsShell(p place, r *Result) {
	if i := slices.IndexFunc(r.Args, func(arg string) bool { return among("/c /k //c", strings.ToLower(arg)) }); i >= 0 {
		p.windowsLine(r, r.Args[i+1:])
	}
}

func (p place) windowsLine(r *Result, words []string) {
	switch {
	case len(words) == 1:
		r.become(p.line(words[0], shell.Windows, nil))
	case slices.ContainsFunc(words, func(word string) bool { return among("& && | || ;", word) }):
		r.become(p.line(join(words), shell.Windows, nil))
	case len(words) > 1:
		r.Shell = append(r.Shell, join(words))
		if isLine(words[0]) {
			words = append(shell.Split(words[0], shell.Windows), words[1:]...)
		}
		r.become(p.run(words))
	}
}

// powerShell knows that any start of a parameter's name stands for it.
func powerShell(p place, r *Result) {
	for i := 0; i < len(r.Args); i++ {
		arg, rest := strings.ToLower(r.Args[i]), r.Args[i+1:]
		is := func(name string) bool { return len(arg) > 1 && len(rest) > 0 && strings.HasPrefix(name, arg) }
		switch {
		case is("-command"):
			p.windowsLine(r, rest)
			return
		case is("-encodedcommand") || is("-ec"):
			wide, _ := decode.Base64(rest[0])
			if line, err := decode.Text(wide); err == nil {
				r.absorb(p.line(string(line), shell.Windows, nil))
			}
			return
		case is("-executionpolicy") || is("-ep") || is("-windowstyle") || is("-workingdirectory"):
			i++
		case IsScript(arg) && !isLine(arg):
			r.Starts = append(r.Starts, p.start(File, r.Args[i]))
			p.passOn(r, rest)
			return
		case !strings.HasPrefix(arg, "-"):
			p.windowsLine(r, r.Args[i:])
			return
		}
	}
}

// line describes a shell line by its weightiest command, and gathers what all
// of them start. parameters are $0, $1 and so on.
func (p place) line(text string, dialect shell.Dialect, parameters []string) Result {
	r := Result{}
	r.Shell = []string{text}
	if p.depth++; p.depth > MaxWrappers {
		r.TooDeep = true
		return r
	}
	var main Result
	looped := loops{}
	heaviest := 0
	pipeline, evaluates := 0, false // where in r.Starts the pipeline begins, and whether a command is eval
	for command := range shell.Commands(text, dialect) {
		r.TooDeep = r.TooDeep || len(command.Words) == shell.MaxWords
		for _, inner := range command.Inner {
			nested := p.line(inner.Text, dialect, nil)
			r.absorb(Result{Starts: nested.Starts, Tools: nested.Tools, TooDeep: nested.TooDeep})
		}
		for _, input := range command.Inputs {
			r.Starts = append(r.Starts, p.data(input.Text))
		}
		words := shell.Texts(command.Words)
		for len(words) > 0 && among("if then else elif do while until { } !", words[0]) {
			words = words[1:]
		}
		words, parameters = withParameters(p.skipAssignments(&r, words), parameters)
		if !keepsText(words) {
			mayRun(r.Starts[pipeline:])
			pipeline, evaluates = len(r.Starts), evaluates || words[0] == "eval"
		}
		looped.note(words)
		own := len(r.Starts)
		switch {
		case len(words) == 0: // an assignment, whose value a later command may run
			for i := pipeline; i < len(r.Starts); i++ {
				r.Starts[i].Data = r.Starts[i].Data && !IsScript(r.Starts[i].Name)
			}
		case among("cd pushd set-location", Name(words[0])):
			p = p.in(words[len(words)-1])
		case len(words) > 1 && among(". source", words[0]):
			r.Starts = append(r.Starts, p.start(MaybeFile, words[1]))
		case len(words) > 1 && words[0] == "export" && strings.HasPrefix(words[1], "PYTHONPATH="):
			r.Tools = append(r.Tools, Tool{Name: "env", Args: words[1:2], Dir: p.dir})
		case len(words) > 1 && words[0] == "cat" && command.Piped:
			r.Starts = append(r.Starts, p.data(words[1]))
		case !among("[ [[ test echo printf exit true false export set unset fi done esac for case sleep mkdir trap", words[0]):
			one := p.run(words)
			r.absorb(Result{Starts: one.Starts, Tools: one.Tools, TooDeep: one.TooDeep})
			r.Shell = append(r.Shell, one.Shell...)
			if w := weight(words[0], one); w >= heaviest {
				main, heaviest = one, w
			}
		}
		r.Starts = append(r.Starts, looped.patterns(p, words, r.Starts[own:])...)
		if command.Output != "" && command.Output != "/dev/null" && keepsText(words) {
			mayRun(r.Starts[pipeline:]) // a later command may run the copy
		}
		if !command.Piped {
			pipeline = len(r.Starts)
		}
	}
	if evaluates {
		mayRun(r.Starts)
	}
	main.Starts, main.Tools, main.Shell = nil, nil, nil
	r.become(main)
	return r
}

func weight(first string, r Result) int {
	switch {
	case r.URL != "":
		return 4
	case first == "exec":
		return 3
	case r.Package != nil:
		return 2
	}
	return 1
}

// withParameters puts a shell's own arguments in place of "$@", once, and
// returns those that are still to be placed.
func withParameters(words, parameters []string) (placed, left []string) {
	all := slices.Index(words, "$@")
	switch {
	case len(parameters) == 0 || len(words) == 0:
		return words, parameters
	case words[0] == "$0" || len(words) > 1 && words[0] == "exec" && words[1] == "$0":
		return parameters, nil
	case all >= 0:
		return slices.Concat(words[:all], parameters[1:], words[all+1:]), nil
	}
	return words, parameters
}
