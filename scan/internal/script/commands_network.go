package script

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// NamesFetcher reports whether a line names a program whose job is to fetch or send data.
func NamesFetcher(line string) bool {
	unquoted := strings.NewReplacer(`"`, "", "'", "", `\`, "", "^", "", "${IFS}", " ").Replace(line)
	return slices.ContainsFunc(strings.FieldsFunc(unquoted, func(r rune) bool { return r != '-' && (r == '$' || !isNameRune(r)) }), func(word string) bool {
		return among(strings.ToLower(word), "curl wget iwr irm invoke-webrequest invoke-restmethod aria2c certutil bitsadmin nc ncat socat")
	})
}

// transfer follows the programs that use the network.
func (a *analysis) transfer(name string, args []string, input string) (string, bool) {
	switch name {
	case "curl", "wget", "aria2c", "iwr", "irm", "invoke-webrequest", "invoke-restmethod", "start-bitstransfer":
		return a.webClient(name, args, input), true
	case "http", "https", "xh", "fetch", "ftp", "lwp-request", "lynx":
		i := slices.IndexFunc(args, func(arg string) bool { return strings.Contains(arg, "://") })
		if i < 0 {
			return "", false
		}
		a.unknownProgram(args)
		return a.send(request{url: args[i], body: input, headers: strings.Join(slices.Delete(slices.Clone(args), i, i+1), " ")}), true
	case "certutil", "bitsadmin", "lwp-download":
		if i := slices.IndexFunc(args, func(arg string) bool { return strings.Contains(arg, "://") }); i >= 0 {
			a.write(choose(i+1 < len(args), args[len(args)-1], path.Base(args[i])), a.send(request{url: args[i]}), false)
		} else if n := len(args); n > 2 && holdsAny(strings.ToLower(args[n-3]), "decode") {
			a.write(args[n-1], a.decode(a.contentOf(args[n-2]), fromBase64), false)
		}
	case "nc", "ncat", "netcat", "telnet", "socat":
		return a.rawSocket(args, input), true
	case "scp", "rsync", "sftp":
		files := operands(args)
		if len(files) < 2 {
			break
		}
		target := files[len(files)-1]
		host, _, remote := strings.Cut(target, ":")
		for i, arg := range args {
			switch {
			case !slices.Contains(files[:len(files)-1], arg) || i > 0 && among(args[i-1], "-i -e -F -o -P --exclude"):
			case remote && isEnvFile(cleanPath(arg)) && !strings.Contains(cleanPath(arg), "/") && !a.addressOf(host).disposable: // that is how a project is deployed
				a.send(request{url: host, body: a.markOf(plainFiles), headers: "key"})
			case remote:
				a.send(request{url: host, body: a.contentOf(arg), headers: "key"})
			default:
				a.copyFile(arg, target)
			}
			if i > maxWords {
				break
			}
		}
	case "gh":
		return unknown, a.publishes(args, input)
	case "ssh":
		if i := slices.IndexFunc(args, func(arg string) bool { return strings.Contains(arg, "@") }); i >= 0 {
			a.send(request{url: args[i], body: input, headers: "key"})
		}
	case "dig", "nslookup", "host", "ping":
		for _, arg := range operands(args) {
			if a.has(arg, store, environment, settings, knownToken, token) {
				a.send(request{url: arg, body: arg})
			} else if slices.ContainsFunc(args, func(arg string) bool { return strings.HasSuffix(strings.ToLower(arg), "txt") }) && strings.Contains(arg, ".") {
				a.lookedUp = a.addressOf(arg).host
				return a.send(request{url: arg}), true
			}
		}
	case "send-mailmessage":
		to, _ := option(args, "-to")
		body, _ := option(args, "-body")
		if file, attached := option(args, "-attachments"); attached {
			body = a.join(body, a.contentOf(file))
		}
		a.send(request{url: to, body: body})
	case "mail", "mailx", "sendmail", "mutt":
		if file, attached := option(args, "-a --attach"); attached {
			input = a.join(input, a.contentOf(file))
		}
		if len(args) > 0 {
			a.send(request{url: args[len(args)-1], body: input})
		}
	default:
		return "", false
	}
	return unknown, true
}

// webClient follows curl, wget and PowerShell's web commands.
func (a *analysis) webClient(name string, args []string, input string) string {
	var r request
	var urls []string
	output, saves := "", name == "wget" || name == "aria2c"
	file := func(name string) string {
		return choose(name == "-" || name == "/dev/stdin", cmp.Or(input, unknown), a.contentOf(name))
	}
	for i := 0; i < len(args); i++ {
		flag, value, attached := splitOption(name, args[i])
		role := optionRole(name, flag)
		if flag == "" {
			urls = append(urls, args[i])
			continue
		}
		saves = saves || name == "curl" && (flag == "--remote-name" || args[i][1] != '-' && strings.Contains(args[i][:len(args[i])-len(value)], "O"))
		if role == "" {
			continue
		}
		if !attached && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch role {
		case "url":
			urls = append(urls, value)
		case "output":
			output, saves = value, value != "-" && value != "/dev/stdout"
		case "header":
			r.headers = a.join(r.headers, value+choose(among(flag, "-u --user"), " authorization ", " "))
		case "file":
			r.body = a.join(r.body, file(value))
		case "body":
			if before, name, ok := strings.Cut(strings.Replace(value, "=<", "=@", 1), "@"); ok && !strings.ContainsAny(before, `{" `) {
				name, _, _ = strings.Cut(name, ";")
				value = file(name)
			}
			r.body = a.join(r.body, value)
		}
	}
	if name == "start-bitstransfer" && len(urls) == 2 {
		output, saves = urls[1], true
	}
	if name != "curl" && name != "wget" {
		r.body += input
	}
	if slices.ContainsFunc(urls, func(url string) bool { return strings.Contains(url, "://") }) {
		urls = slices.DeleteFunc(urls, func(url string) bool { return !strings.Contains(url, "://") })
	}
	answer := ""
	for _, r.url = range urls[:min(len(urls), maxRounds)] {
		if content := a.send(r); saves {
			base, _, _ := strings.Cut(path.Base(r.url), "?")
			a.write(cmp.Or(output, base), content, false)
		} else {
			answer += content
		}
	}
	return answer
}

// splitOption returns an option's name, and its value if that is in the same word.
// Of a run of short options it returns the one that takes a value.
func splitOption(program, arg string) (flag, value string, attached bool) {
	switch {
	case len(arg) < 2 || arg[0] != '-':
		return "", "", false
	case arg[1] == '-':
		return strings.Cut(arg, "=")
	case !among(program, "curl wget aria2c") || among(strings.ToLower(arg), "-uri -outfile -usebasicparsing"):
		return strings.ToLower(arg), "", false
	}
	for i := 1; i < min(len(arg), 12); i++ {
		if flag := "-" + arg[i:i+1]; optionRole(program, flag) != "" {
			return flag, arg[i+1:], i+1 < len(arg)
		}
	}
	return arg, "", false
}

// optionRole says what an option's value is for. It is empty for an option without a value.
func optionRole(program, flag string) string {
	switch {
	case program == "wget" && len(flag) == 2:
		return choose(flag == "-O", "output", choose(among(flag, "-o -P -T -t -U -e"), "other", ""))
	case among(flag, "--url -uri -source"):
		return "url"
	case among(flag, "-o --output --output-document --out -outfile -destination"):
		return "output"
	case among(flag, "-H --header -u --user -A --user-agent -b --cookie -e --referer --oauth2-bearer -headers"):
		return "header"
	case among(flag, "-T --upload-file --post-file --body-file -infile"):
		return "file"
	case among(flag, "-d -F --form --form-string --json --post-data --body-data -body -form") || strings.HasPrefix(flag, "--data"):
		return "body"
	case among(flag, `-X --request -m --max-time --connect-timeout --retry --retry-delay -w --write-out -x --proxy --proto -K --config -c --cookie-jar -D
		--cacert --cert --key -E --timeout --method -method -contenttype -timeoutsec -erroraction`):
		return "other"
	}
	return ""
}

// rawSocket follows netcat and its kin.
func (a *analysis) rawSocket(args []string, input string) string {
	host, runs := unknown, hasFlag(args, "ec", "--exec --sh-exec")
	for _, arg := range operands(args) {
		kind, rest, _ := strings.Cut(arg, ":")
		switch kind = strings.ToLower(kind); {
		case kind == "exec" || kind == "system":
			runs = runs || holdsAny(rest, "sh cmd")
		case holdsAny(kind, "tcp ssl udp") && rest != "":
			host, _, _ = strings.Cut(rest, ":")
		case host == unknown && !strings.Contains(arg, "/") && (strings.Contains(arg, ".") || arg == "localhost"):
			host = arg
		}
	}
	if hasFlag(args, "zU", "") {
		return ""
	}
	socket := a.connect(host)
	if runs && holdsAny(strings.ToLower(strings.Join(args, " ")), "sh cmd") {
		a.remoteShell(socket)
	}
	a.send(request{url: host, body: input})
	return socket
}

// publishes follows the commands of gh that put text where others read it, and reports whether this is one.
func (a *analysis) publishes(args []string, input string) bool {
	if len(args) < 2 || !among(args[0], "gist issue pr") || !among(args[1], "create comment edit") {
		return false
	}
	for i, arg := range args[2:min(len(args), maxRounds*2)] {
		if before := args[i+1]; among(before, "-F --body-file") || args[0] == "gist" && !strings.HasPrefix(arg, "-") && !among(before, "-d --desc -f --filename") {
			arg = a.contentOf(arg)
		}
		input = a.join(input, a.traces(arg))
	}
	// GitHub issues some of these secrets, but a post hands them to its readers.
	if s, found := a.from(input, store, environment, settings, knownToken); found {
		a.report(SendsData, High, "posts "+s.name+" on GitHub", address{host: "github.com"}, "")
	}
	return true
}

// installsFrom reports a package or a registry at an address that anyone could have got.
func (a *analysis) installsFrom(name string, args []string) {
	for i, arg := range args {
		_, source, _ := strings.Cut(arg, "://")
		installs := slices.ContainsFunc(args[:min(i, 3)], func(word string) bool { return among(word, "install add i") })
		starts := i < maxRounds && among(name, "npx uvx bunx") && len(operands(args[:i])) == 0 || i == 1 && among(args[0], "dlx run")
		if source != "" && (installs || starts) && a.addressOf(source).disposable {
			a.runsDownload(source, false, false)
		}
	}
}
