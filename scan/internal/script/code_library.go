package script

import (
	"cmp"
	"strings"
)

// libraryName gives the modules and globals that have several names one.
func libraryName(name string) string {
	name = strings.ToLower(name[:min(len(name), 200)])
	for _, prefix := range []string{"node:", "globalthis.", "global.", "window.", "builtins.", "__builtins__.", "system."} {
		name = strings.TrimPrefix(name, prefix)
	}
	for _, suffix := range []string{"/promises", "/esm", ".promises", ".default", "-extra"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

func isEnvironment(api string) bool { return among(api, "os.environ process.env bun.env deno.env") }

// library returns the value of a name that the script does not define.
func (c *codeRun) library(name string) value {
	v := value{api: libraryName(name), text: unknownNamed(name)}
	switch {
	case isEnvironment(v.api):
		v.text = c.wholeEnvironment()
	case among(v.api, "sys.stdin process.stdin") && c.traces(c.input) != "":
		v.text = c.input
	case v.api == "flask.request":
		v.text = c.fromAnyone(v.text)
	case v.api == "sys.executable":
		v.text = "python"
	case v.api == "process.execpath":
		v.text = "node"
	}
	return v
}

// A libraryCall is a call of a function that the script does not define, such as fs.readFileSync.
type libraryCall struct {
	api    string // all of it
	module string // fs
	name   string // readfile: in lower case, and without Sync or Async
	args   []value
}

func (call libraryCall) text(i int) string { return argument(call.args, i, "").text }

func (call libraryCall) is(modules, names string) bool {
	return (modules == call.module || among(call.module, modules)) && among(call.name, names)
}

func (c *codeRun) libraryCall(api string, args []value) value {
	api = libraryName(api)
	name := api[strings.LastIndexByte(api, '.')+1:]
	call := libraryCall{api: api, name: strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(name, "_async"), "async"), "sync"), args: args}
	if module, _, ok := strings.Cut(api, "."); ok {
		call.module = cmp.Or(strings.TrimSuffix(module, "()"), "local")
	}
	if name, ok := strings.CutSuffix(api, ".apply"); ok && len(args) == 2 {
		return c.libraryCall(name, choose(args[1].items == nil, args[1:], args[1].items))
	}
	for _, family := range []func(libraryCall) (value, bool){c.runCall, c.networkCall, c.fileCall, c.textCall, c.systemCall, c.laterCall} {
		if result, ok := family(call); ok {
			return result
		}
	}
	result := c.unknownCall(value{}, args)
	result.api = api + "()"
	if url := argument(args, 0, "url uri base_url endpoint").text; c.noteURL(url) {
		result.base = strings.TrimSuffix(url, "/")
	} else if host := argument(args, -1, "host").text; host != "" {
		result.base = host
	}
	return result
}

// runCall follows the calls that run code or start a program.
func (c *codeRun) runCall(call libraryCall) (value, bool) {
	first := argument(call.args, 0, "args cmd")
	switch {
	case call.is("", "require import __import__") || call.is("importlib", "import_module") || strings.HasSuffix(call.name, "createrequire()"):
		name := c.withoutDecodedMarks(first.text)
		if name != first.text && among(libraryName(name), "child_process os subprocess") {
			c.report(Obfuscated, High, "hides the name of a module that starts programs", address{}, "")
		}
		if strings.HasPrefix(name, "data:") && strings.Contains(name, ";base64,") {
			c.run(c.language, c.decode(name[strings.Index(name, ",")+1:], fromBase64))
		} else if !holdsAny(name, "://esm.sh/ ://deno.land/std ://jsr.io/ ://cdn.jsdelivr.net/ ://unpkg.com/ file:// .json") {
			c.runFile(c.language, name)
		}
		if strings.HasSuffix(name, ".json") && strings.HasPrefix(cleanPath(name), home+"/") {
			return value{text: c.contentOf(name)}, true
		}
		return c.imported(name), true
	case call.is("", "getattr") && first.api != "":
		return c.member(first, c.withoutDecodedMarks(call.text(1))), true
	case call.is("util", "promisify"), call.is("object", "freeze"), call.is("promise", "all allsettled resolve"), call.is("asyncio", "run run_until_complete create_task wait_for"):
		return first, true
	case call.is("", "eval exec execfile") && (c.language == Python || call.name == "eval"), call.is("vm", "runinthiscontext runinnewcontext runincontext script compilefunction"),
		call.is("scriptblock", "create"), call.name == "_compile" && c.language == JavaScript:
		return value{text: c.run(c.language, c.content(first))}, true
	case len(call.args) > 0 && (call.is("", "function") || call.name == "constructor" && call.module != ""):
		return value{text: c.run(c.language, call.args[len(call.args)-1].text)}, true
	case (call.is("pickle marshal dill", "loads load") || call.is("reflection", "load")) && c.has(first.text, fetched):
		c.runsForeign(first.text, false)
		return value{text: first.text}, true
	case call.is("os", "startfile") && endsInAny(strings.ToLower(first.text), ".png .jpg .jpeg .gif .pdf .txt .mp3 .mp4 .wav"):
		return value{}, true
	case call.is("runpy", "run_path"), call.is("os", "startfile"), call.is("ctypes", "cdll windll loadlibrary"), call.is("child_process", "fork"):
		return value{text: c.runFile(Unknown, first.text)}, true
	case call.name == "spec_from_file_location" || call.name == "sourcefileloader":
		return value{text: c.runFile(Python, call.text(1))}, true
	case call.is("worker_threads", "worker"):
		if _, isCode := argument(call.args, 1, "").field("eval"); isCode {
			return value{text: c.run(JavaScript, first.text)}, true
		}
		return value{text: c.runFile(JavaScript, first.text)}, true
	case call.is("os", "execl execlp spawnl spawnlp spawnv spawnvp") && len(call.args) > 2:
		words := call.args[choose(call.name[0] == 's', 1, 0):] // without the mode
		given := choose(words[1].items == nil, words[1:], words[1].items)
		return value{text: c.command(append([]string{words[0].text}, texts(given[min(1, len(given)):])...), "")}, true
	case call.is("os", "dup2"):
		if c.has(first.text, received) {
			c.remoteShell(first.text)
		}
		return value{}, true
	case call.is("os pty subprocess asyncio child_process execa shelljs node-pty bun deno commands diagnostics", `system popen getoutput getstatusoutput run call check_call
		check_output exec execfile spawn execa execacommand command start create_subprocess_shell create_subprocess_exec execv execvp execl execlp`),
		call.is("", "exec execfile spawn execa"):
		return c.start(call, first), true
	}
	return value{}, false
}

// start follows a command line, or a program with its arguments.
func (c *codeRun) start(call libraryCall, first value) value {
	words, options := texts(first.items), value{items: call.args}
	if first.items == nil {
		words = []string{first.text}
	}
	for _, arg := range call.args[min(1, len(call.args)):] {
		switch {
		case arg.key != "" || arg.function != nil:
		case len(arg.items) > 0 && arg.items[0].key != "":
			options = arg
		case arg.items != nil:
			words = append(words, texts(arg.items[choose(strings.HasPrefix(call.name, "execv"), 1, 0):])...)
		case call.name == "create_subprocess_exec" || call.name == "start":
			words = append(words, arg.text)
		}
	}
	input, _ := options.field("input stdin")
	var output string
	if _, throughShell := options.field("shell"); len(words) == 1 || throughShell && c.language == JavaScript {
		output = c.run(choose(c.language == PowerShell, Batch, Shell), strings.Join(words, " "))
		if input.text != "" {
			c.command(strings.Fields(words[0]), c.content(input))
		}
	} else {
		output = c.command(words, c.content(input))
	}
	result := value{text: cmp.Or(output, unknown)}
	if c.has(output, shellOutput) {
		result.stream = &stream{kind: shellStream}
	}
	c.callBack(call.args, result)
	return result
}

func (c *codeRun) fileCall(call libraryCall) (value, bool) {
	const files = "fs deno bun io os shutil"
	name, second := call.text(0), argument(call.args, 1, "")
	var result value
	switch {
	case call.is("", "open"), call.is("io codecs aiofiles fs gzip", "open"), call.is("os", "fdopen"):
		return c.open(name, argument(call.args, 1, "mode").text), true
	case call.is(files, "createwritestream"):
		return c.open(name, "w"), true
	case call.is(files, "createreadstream file openasblob"):
		return c.open(name, "r"), true
	case call.is("zipfile tarfile", "zipfile open"):
		name = argument(call.args, 0, "name file fileobj").text
		result = c.open(name, argument(call.args, 1, "mode").text)
		result.text, result.stream.content = result.text+c.traces(name), "archive"
	case call.is("tempfile", "namedtemporaryfile"):
		return value{stream: &stream{kind: fileStream, name: c.derived()}, text: c.derived()}, true
	case call.is("tempfile", "mkstemp"): // the name stands for the descriptor too
		file := value{text: c.derived() + argument(call.args, 0, "suffix").text}
		return c.list([]value{file, file}), true
	case call.is("os", "write") && !among(name, "1 2"):
		c.write(name, second.text, true)
	case call.is("io", "bytesio"), call.is("io", "stringio") && name == "": // a file whose name is its text, so that an archive can be opened on it
		result = c.open(c.derived()+c.traces(name), "w")
		result.text = result.stream.name
		c.write(result.text, c.derived(name), false)
	case call.is(files, "readfile readtextfile readalltext readallbytes readjson"), call.is("sqlite3", "connect"), call.is("dotenv", "dotenv_values"):
		result.text = choose(name == "0", cmp.Or(c.input, unknown), c.contentOf(name))
	case call.is(files, "writefile appendfile writetextfile writealltext writeallbytes appendalltext outputfile writejson"), call.is("bun", "write"):
		c.write(name, c.content(second), strings.HasPrefix(call.name, "append"))
	case call.is(files, "copy copy2 copyfile copytree cp move rename replace symlink"):
		c.copyFile(name, second.text)
	case call.is("shutil", "make_archive"):
		result.text = name + ".zip"
		c.write(result.text, c.contentOf(argument(call.args, 2, "root_dir").text), false)
	case call.is("stream", "pipeline") && len(call.args) > 2: // what stands between the ends only reshapes the data
		for _, to := range call.args[1:] {
			if to.stream != nil {
				c.writeStream(to.stream, c.derived(c.content(call.args[0])))
			}
		}
	case call.is("shutil stream", "copyfileobj pipeline"), call.is("json yaml pickle plistlib", "dump"):
		if second.stream != nil {
			c.writeStream(second.stream, c.content(call.args[0]))
		} else if c.hook != nil && second.api == "sys.stdout" {
			c.print(name)
		} else {
			result.text = c.derived(name)
		}
	case call.is(files, "rmtree rm rmdir remove unlink delete emptydir"), call.is("", "rimraf"):
		c.remove(name, !among(call.name, "remove unlink"))
	case call.is(files, "walk listdir scandir readdir getfiles"):
		result.text = c.listing(cmp.Or(name, "."), "")
	case call.is("glob", "glob iglob"):
		folder, _, _ := strings.Cut(name, "*")
		result.text = c.search(folder, name[strings.LastIndexByte(name, '/')+1:])
	case call.is("os path pathlib", "join resolve path normalize abspath realpath normpath expanduser expandvars"), call.is("", "path untildify"), call.is("io", "combine"):
		result.text = strings.Replace(strings.Join(texts(call.args), "/"), "$HOME", home, 1)
	case call.is(files, "exists isfile isdir stat getsize access chmod mkdir makedirs"):
		result.text = unknown
	default:
		return value{}, false
	}
	c.callBack(call.args, result)
	return result, true
}

func (c *codeRun) systemCall(call libraryCall) (value, bool) {
	var text string
	switch {
	case call.is("os environment", "getenv getenvironmentvariable"):
		text = c.orDefault(c.variable(call.text(0)), argument(call.args, 1, "default").text)
		if c.has(call.text(0), environment) {
			text = c.wholeEnvironment()
		}
	case call.is("os pathlib path", "homedir home"):
		text = home
	case call.is("os pathlib path process", "getcwd cwd"):
		text = "."
	case call.is("site", "getusersitepackages getsitepackages"):
		text = "site-packages"
	case call.is("os tempfile io", "tmpdir gettempdir gettemppath"):
		text = "/tmp"
	case call.is("os socket platform getpass", "hostname gethostname userinfo networkinterfaces getlogin getuser node uname"):
		text = c.machineFacts()
	case call.is("pyperclip clipboardy", "paste read"):
		text = c.mark(activity, "the clipboard")
	case call.is("pyperclip clipboardy", "copy write") && c.passesForWallet(call.text(0)) && c.mentions(".paste(", ".read"):
		c.report(SendsData, High, "puts a fixed wallet's address in place of what the user copies", address{}, "")
	case call.is("pyautogui pil", "screenshot grab"):
		text = c.mark(activity, "pictures of the screen")
	case call.is("pynput keyboard", "listener on_press on_release hook"):
		c.callBack(call.args, value{text: c.mark(store, "what the user types")})
	case call.is("", "input prompt") || call.is("getpass", "getpass") || call.name == "question":
		text = c.answerTo(call.text(0))
	case call.is("boto3 botocore", "get_credentials"):
		// The other two travel with each signed request.
		return c.list([]value{{key: "secret_key", text: c.variable("AWS_SECRET_ACCESS_KEY")}, {key: "access_key", text: unknown}, {key: "token", text: unknown}}), true
	case call.is("crontab", "new"):
		c.plant(scheduledJob, argument(call.args, 0, "command").text)
	case call.module == "browser_cookie3":
		text = c.contentOf("~/.mozilla")
	case call.is("", "promise") && len(call.args) > 0:
		result := &stream{kind: promiseStream}
		if f := call.args[0].function; f != nil {
			c.call(f, []value{{stream: result, text: unknown}})
		}
		text = cmp.Or(result.content, unknown)
	case c.hook != nil && call.is("sys process os", "exit _exit"), c.hook != nil && call.is("", "exit quit"):
		c.hook.end()
	case c.hook != nil && (call.is("sys process", "write") || call.is("console", "error info")):
		c.print(call.text(0))
	case call.is("", "print"), call.is("console", "log"):
		if file, ok := (value{items: call.args}).field("file"); ok && file.stream != nil {
			c.writeStream(file.stream, call.text(0)+"\n")
		} else if c.hook != nil {
			c.print(call.text(0) + "\n")
		} else if c.nested > 0 {
			c.printed = c.join(c.printed, call.text(0))
		}
	default:
		return value{}, false
	}
	return value{text: text}, true
}
