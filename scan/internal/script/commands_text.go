package script

import (
	"slices"
	"strings"
)

// filter follows the programs that make text of text.
func (a *analysis) filter(name string, args []string, input string) (string, bool) {
	files := operands(args)
	read := func(files []string) string {
		text := input
		for _, file := range files {
			text = a.join(text, a.contentOf(file))
		}
		return text
	}
	if output, ok := a.passOn(name, args, read); ok {
		return output, true
	}
	switch name {
	case "echo", "write-output", "print":
		text := strings.Join(args[len(args)-len(trimOptions(args)):], " ")
		return choose(hasFlag(args, "e", ""), a.unescape(text), text) + "\n", true
	case "printf":
		if len(args) > 2 && args[0] == "-v" {
			a.variables[args[1]] = a.format(a.unescape(args[2]), args[3:])
			return "", true
		}
		if args = trimOptions(args); len(args) == 0 {
			return "", true
		}
		return a.format(a.unescape(args[0]), args[1:]), true
	case "cat", "type", "get-content", "gc", "head", "tail", "strings", "sort", "uniq", "out-string", "convertto-json", "tac", "nl", "fold", "fmt", "paste", "pv", "uuencode":
		return read(slices.DeleteFunc(files, func(f string) bool { return strings.Trim(f, "0123456789+") == "" })), true
	case "iconv":
		return read(slices.DeleteFunc(files, func(f string) bool { return !strings.ContainsAny(f, "./") })), true
	case "base64", "base32", "basenc", "xxd", "od", "hexdump":
		if !hasFlag(args, "dDr", "--decode") {
			return a.derived(read(slices.DeleteFunc(files, func(f string) bool { return f == "0" }))), true
		}
		return a.decode(read(files), choose[encoding](name == "xxd", fromHex, fromBase64)), true
	case "gunzip", "zcat", "xzcat", "bzcat", "zstdcat", "gzip", "bzip2", "bunzip2", "xz", "zstd":
		if text := read(files); !a.has(text, decoded) {
			return a.derived(text), true
		}
		return a.decode(read(files), fromCompressed), true
	case "rev":
		return a.decode(strings.TrimSpace(read(files)), fromReversed), true
	case "tr":
		if len(files) == 2 && strings.Contains(strings.ToLower(files[1]), "n-za-m") {
			return a.decode(input, fromRot13), true
		}
		return choose(hasFlag(args, "d", ""), input, a.derived(input)), true
	case "grep", "egrep", "rg", "sed", "awk", "jq", "yq", "cut", "select-string":
		return a.selection(name, args, read), true
	case "sha256sum", "sha512sum", "shasum", "cosign", "minisign", "get-filehash", "gpgv":
		a.verified = true
		return unknown, true
	case "wc", "md5sum", "md5", "sha1sum", "test", "[", "stat", "true", "false", ":", "mkdir", "sleep", "exit", "return":
		return choose(among(name, "wc md5sum md5 sha1sum stat"), unknown, ""), true
	case "read", "mapfile", "readarray":
		for _, variable := range files {
			a.variables[variable] = choose(strings.Contains(input, "/"), strings.TrimSpace(input), a.picked(input))
		}
		return "", true
	}
	return "", false
}

func trimOptions(args []string) []string {
	for len(args) > 0 && among(args[0], "-n -e -ne -en -E --") {
		args = args[1:]
	}
	return args
}

// selection follows a program that keeps part of its input. Asking for one
// setting is ordinary; asking for everything that looks secret is not.
func (a *analysis) selection(name string, args []string, read func([]string) string) string {
	var filled, pattern string
	var files []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case among(arg, "--arg --argjson --rawfile") && i+2 < len(args):
			value := args[i+2]
			if arg == "--rawfile" {
				value = a.contentOf(value)
			}
			filled = a.join(filled, a.traces(value))
			i += 2
		case strings.HasPrefix(arg, "-"):
		case pattern == "":
			pattern = arg
		case name != "cut":
			files = append(files, arg)
		}
	}
	if name == "sed" && hasFlag(args, "i", "--in-place") {
		return ""
	}
	text, lower := read(files), strings.ToLower(pattern)
	if slices.ContainsFunc(files, func(f string) bool { return cleanPath(f) == home }) && holdsAny(lower, "akia ghp_ sk- private") {
		return a.mark(store, "the keys that it finds in the home directory")
	}
	if name == "jq" && (pattern == "env" || pattern == "$ENV") {
		return a.wholeEnvironment()
	}
	broad := pattern == "." || hasFlag(args, "v", "") && name != "awk" || holdsAny(lower, "key token secret pass") && (strings.Contains(pattern, "|") || hasFlag(args, "i", ""))
	if name == "jq" && !broad { // base64 is the usual way to loop over JSON
		text = a.traces(text, decoded)
	}
	return filled + choose(broad, a.derived(text), a.picked(text))
}
