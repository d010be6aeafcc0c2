package launch

import (
	"slices"
	"strings"
)

// isReader reports whether a program shows, checks or formats the files that it is given, and runs none of them.
func isReader(name string) bool {
	return among("cat head tail grep egrep rg wc sort uniq cut tr diff cmp ls stat touch chmod jq yq read mapfile sha256sum shasum md5sum "+
		"prettier eslint biome @biomejs/biome oxlint oxfmt dprint stylelint tsc shellcheck shfmt ruff black isort flake8 pylint mypy pyright "+
		"gofmt gofumpt goimports rubocop stylua luacheck clang-format py-compile swiftlint codespell typos", name)
}

// readsOnly reports whether a command takes its operands and its input as data.
func readsOnly(name string, args []string) bool {
	return isReader(name) || name == "git" && len(args) > 0 && among("add diff log show status blame ls-files grep", args[0])
}

// markData marks the operands among the scripts that a reader is given. Its own settings and plugins are code.
func markData(starts []Start, args []string) {
	operands := map[string]bool{}
	for i, arg := range args {
		operands[arg] = i == 0 || !among("-c --config --plugin -r --require -f --format --formatter --custom-formatter --custom-syntax --parser --pre", args[i-1])
	}
	for i, start := range starts {
		starts[i].Data = operands[start.Name]
	}
}

// onlyChecks marks the script of an interpreter that checks its syntax, and runs nothing.
func onlyChecks(r *Result, from int) {
	for i := from; i < len(r.Starts); i++ {
		r.Starts[i].Data = true
	}
}

// runsText reports whether inline code may run a text that it reads.
func runsText(code []string) bool {
	line := strings.Join(code, " ")
	return slices.ContainsFunc([]string{"eval", "exec", "spawn", "Function", "system", "subprocess", "child_process", "vm"}, func(word string) bool { return strings.Contains(line, word) })
}

// keepsText reports whether a command of a shell line does no more than read or show the text that it gets.
func keepsText(words []string) bool {
	return len(words) == 0 || readsOnly(Name(words[0]), words[1:]) || among("[ [[ test echo printf", words[0])
}

// mayRun takes back the mark of data, from files whose text goes on to something that may run it.
func mayRun(starts []Start) {
	for i := range starts {
		starts[i].Data = false
	}
}

func (p place) data(name string) Start {
	return Start{Target: MaybeFile, Name: name, Dir: p.dir, Data: true}
}
