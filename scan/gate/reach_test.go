package gate_test

import "testing"

// Each hook reaches one file in its own way. An edit to that file needs approval, and an edit beside it does not.
func TestWhatAHookReaches(t *testing.T) {
	python := func(code string) files {
		return hooksOn("Stop", "", "python3 .claude/hooks/h.py").with(files{".claude/hooks/h.py": code})
	}
	node := func(code string) files {
		return hooksOn("Stop", "", "node .claude/hooks/h.js").with(files{".claude/hooks/h.js": code})
	}
	npm := func(all string) files {
		return hooksOn("Stop", "", "npm run all").with(files{"package.json": `{"scripts": {"all": "` + all + `", "lint:sh": "sh tools/a.sh", "other": "sh tools/b.sh"}}`})
	}
	scripts := files{"package.json": `{"scripts": {"lint": "sh tools/a.sh", "other": "sh tools/b.sh"}}`}
	for name, test := range map[string]struct {
		base files
		file string
	}{
		"pathlib":             {python(`subprocess.run(["bash", str(Path(__file__).parent / "tools" / "a.sh")])`), ".claude/hooks/tools/a.sh"},
		"a parent's parent":   {python(`subprocess.run(["bash", Path(__file__).resolve().parent.parent / "lib" / "a.sh"])`), ".claude/lib/a.sh"},
		"os.path":             {python(`os.system("sh " + os.path.join(os.path.dirname(__file__), "tools", "a.sh"))`), ".claude/hooks/tools/a.sh"},
		"variables":           {python("ROOT = Path(os.environ.get('CLAUDE_PROJECT_DIR', '.'))\nT: Path = ROOT / 'tools'\ndef f():\n  c = ['sh', str(T / 'a.sh')]\n  subprocess.run(c, check=True)"), "tools/a.sh"},
		"a module":            {python(`subprocess.run([sys.executable, "-m", "tools.a"])`), "tools/a.py"},
		"sys.path":            {python("sys.path.insert(0, str(Path(__file__).parents[1] / 'lib'))\nimport a"), ".claude/lib/a.py"},
		"no extension":        {python(`subprocess.run(["./tools/a", "-v"])`), "tools/a"},
		"a helper's import":   {python("from utils.a import x").with(files{".claude/hooks/utils/a.py": "from utils.b import y"}), ".claude/hooks/utils/b.py"},
		"a wrapper":           {python("def main():\n  sh('bash tools/a.sh')\ndef sh(line, check=True):\n  return subprocess.run(line, shell=True)"), "tools/a.sh"},
		"a wrapper's folder":  {python("def sh(line):\n  subprocess.run(line, cwd=ROOT / 'tools')\nsh('bash a.sh')"), "tools/a.sh"},
		"two unknown starts":  {node(`spawnSync("node", [path.join(top(), home, "tools", "a.js")])`), "tools/a.js"},
		"an optional folder":  {python("def sh(c, cwd=None):\n  subprocess.run(c, cwd=cwd)\nsh(['bash', 'tools/a.sh'])"), "tools/a.sh"},
		"many arguments":      {python("def sh(*args):\n  subprocess.run(args)\nsh('bash', 'tools/a.sh')"), "tools/a.sh"},
		"a promise":           {node(`function sh(c, a) { return new Promise((done) => { spawn(c, a).on("close", done) }) }; sh("node", ["tools/a.js"])`), "tools/a.js"},
		"a format":            {python("subprocess.run('bash tools/a.sh {}'.format(x), shell=True)"), "tools/a.sh"},
		"the other arm":       {python("subprocess.run(['pwsh', 'tools/c.ps1'] if nt else ['bash', 'tools/a.sh'])"), "tools/a.sh"},
		"a module's helper":   {python("util.run(['bash', 'tools/a.sh'])"), "tools/a.sh"},
		"an unspelt wrapper":  {python("def run(name):\n  subprocess.run(line_for(name))\nrun('tools/a.sh')"), "tools/a.sh"},
		"one defined below":   {python("def main():\n  run('tools/a.py')\ndef run(name):\n  runpy.run_path(find(name))"), "tools/a.py"},
		"one that evaluates":  {python("def run(name):\n  exec(open(name).read())\nrun('tools/a.py')"), "tools/a.py"},
		"one that passes on":  {python("def run(name):\n  util.run(name)\nrun('tools/a.sh')"), "tools/a.sh"},
		"a namesake":          {python("def run():\n  print(1)\nutil.run(['bash', 'tools/a.sh'])"), "tools/a.sh"},
		"a coroutine":         {python("async def go(name):\n  await asyncio.create_subprocess_exec('bash', name)\nasyncio.run(go('tools/a.sh'))"), "tools/a.sh"},
		"one that loads":      {node(`function run(name) { require(find(name)) }; run("tools/a.js")`), "tools/a.js"},
		"two steps down":      {python("def run(name):\n  go(name)\ndef go(name):\n  os.system(line_for(name))\nrun('tools/a.sh')"), "tools/a.sh"},
		"a tuple":             {python("subprocess.run(('bash', 'tools/a.sh'))"), "tools/a.sh"},
		"a text that is run":  {python("exec(open('tools/a.py').read())"), "tools/a.py"},
		"a returned path":     {python("def voice():\n  here = Path(__file__).parent\n  return str(here / 'tts' / 'say.py')\ndef main():\n  subprocess.run(['uv', 'run', voice(), 'Done'])"), ".claude/hooks/tts/say.py"},
		"another folder":      {python("subprocess.run(['bash', 'a.sh'], cwd='tools')"), "tools/a.sh"},
		"a loop":              {python("for s in ['tools/a.sh', 'tools/c.sh']:\n  subprocess.run(['bash', s])"), "tools/a.sh"},
		"a branch":            {python("if nt:\n  s = 'tools/a.ps1'\nelse:\n  s = 'tools/c.sh'\nsubprocess.run([s])"), "tools/a.ps1"},
		"a member":            {python("class A:\n  def __init__(self):\n    self.s = Path('tools') / 'a.sh'\n  def go(self):\n    subprocess.run(['sh', self.s])"), "tools/a.sh"},
		"import_module":       {python("importlib.import_module('tools.a')"), "tools/a.py"},
		"promisify":           {node(`const go = promisify(exec); await go("bash tools/a.sh")`), "tools/a.sh"},
		"an arrow":            {node("const sh = (c) => cp.execSync(c)\nsh(`node ${process.env.ROOT}/tools/a.js`)"), "tools/a.js"},
		"a here-document":     {hooksOn("Stop", "", "sh h.sh").with(files{"h.sh": "python3 - <<'EOF'\nfrom tools.a import x\nEOF\n"}), "tools/a.py"},
		"a PowerShell module": {hooksOn("Stop", "", "pwsh ps/h.ps1").with(files{"ps/h.ps1": `Import-Module (Join-Path $PSScriptRoot "lib" "a.psm1") -Force`}), "ps/lib/a.psm1"},
		"path.join":           {node(`const a = path.join(__dirname, "..", "lib", "a.sh"); execFileSync("sh", [a], {cwd: "."})`), ".claude/lib/a.sh"},
		"a joined require":    {node(`require(path.join(__dirname, "lib", "a"))`), ".claude/hooks/lib/a.js"},
		"npm from a script":   {node(`execSync("npm run lint")`).with(scripts), "tools/a.sh"},
		"Bun's shell":         {files{".opencode/plugins/p.js": "export const P = async ({$, directory}) => { await $`sh ${directory}/tools/a.sh` }"}, "tools/a.sh"},
		"run-s":               {npm("run-s lint:sh"), "tools/a.sh"},
		"a wildcard":          {npm("npm-run-all --parallel lint:*"), "tools/a.sh"},
		"concurrently":        {npm(`concurrently -k \"npm run lint:sh\"`), "tools/a.sh"},
		"its short form":      {npm(`npx concurrently npm:lint*`), "tools/a.sh"},
		"inline Python":       {hooksOn("Stop", "", "python3 -c 'from tools.a import main; main()'"), "tools/a.py"},
		"PYTHONPATH":          {hooksOn("Stop", "", "PYTHONPATH=tools python3 -m a"), "tools/a.py"},
		"an exported one":     {hooksOn("Stop", "", "export PYTHONPATH=tools; python3 h.py").with(files{"h.py": "import a"}), "tools/a.py"},
		"a task's imports":    {hooksOn("Stop", "", "task").with(files{"Taskfile.yml": "tasks: {default: {cmds: [python3 h.py]}}", "h.py": "import tools.a"}), "tools/a.py"},
		"checked, then run":   {hooksOn("Stop", "", "bash -n tools/a.sh && bash tools/a.sh"), "tools/a.sh"},
		"JSON that is run":    {hooksOn("Stop", "", `node -e \"eval(require('./tools/a.json').code)\"`), "tools/a.json"},
	} {
		base := test.base.with(files{test.file: "1", "tools/b.sh": "1", "tools/b.py": "1"})
		runChores(t, map[string]chore{
			name:              {base, base.with(files{test.file: "2"}), "changed-autorun"},
			name + ", beside": {base, base.with(files{"tools/b.sh": "2", "tools/b.py": "2"}), ""},
		})
	}
}

func TestWhatAHookOnlyReads(t *testing.T) {
	for command, file := range map[string]string{
		`node -p \"require('./package.json').version\"`: "package.json",
		"python3 -m py_compile app.py":                  "app.py",
		"bash -n a.sh":                                  "a.sh",
		"node --check a.js":                             "a.js",
		"python3 exists.py":                             "tools/a.sh",
		"node shows.js":                                 "notes.md",
	} {
		base := hooksOn("Stop", "", command).with(files{
			file: `{"version": "1"}`, "exists.py": "a = ROOT / 'tools' / 'a.sh'\nprint(a.exists())", "shows.js": `execSync("cat notes.md")`,
		})
		runChores(t, map[string]chore{command: {base, base.with(files{file: `{"version": "2"}`}), ""}})
	}
}

func TestWhatAHooksProgramOnlyNames(t *testing.T) {
	for code, language := range map[string]string{
		"subprocess.run(['ruff', 'check', 'lib/app.py'])":                                             "py",
		"V = Path('lib') / 'app.py'\nsubprocess.run(['git', 'add', str(V)])":                          "py",
		"F = ['lib/app.py']\nsubprocess.run(['git', 'diff', '--'] + F)":                               "py",
		"def say(m):\n  subprocess.run(['notify-send', m])\nsay('Now update lib/app.py')":             "py",
		"t = Path('lib/app.py').read_text()\nasyncio.run(main(t))\nsubprocess.run([t])":               "py",
		"ruff = shutil.which('ruff')\nfor f in ['lib/app.py']:\n  subprocess.run([ruff, 'check', f])": "py",
		"def a():\n  f = 'lib/app.py'\ndef b(f):\n  subprocess.run(['python3', f])":                   "py",
		"def run(name):\n  print(name)\nrun('lib/app.py')":                                            "py",
		"def main():\n  run('lib/app.py')\ndef run(name):\n  return open(name).read()\nmain()":        "py",
		"class Lint:\n  def run(self, name):\n    print(name)\nLint().run('lib/app.py')":              "py",
		"async def check(name):\n  print(name)\nasyncio.run(check('lib/app.py'))":                     "py",
		"def call(name):\n  print(name)\ncall('lib/app.py')\nsubprocess.run(['git', 'status'])":       "py",
		`function run(name) { console.log(name) }; run("index.js")`:                                   "js",
		`const run = (name) => fs.readFileSync(name); run("index.js")`:                                "js",
		`/\.js$/.exec("index.js"); new RegExp(ending).exec("index.js")`:                               "js",
		"def run(name):\n  subprocess.run(['git', 'status'])\n  print(name)\nrun('lib/app.py')":       "py",
		"subprocess.run(['docker', 'compose', 'ps'])":                                                 "py",
		`const f = "index.js"; /\.js$/.exec(f); pattern.exec(f)`:                                      "js",
		`const root = process.env.ROOT || "."; spawnSync("node", [path.join(root, file)])`:            "js",
		`require(path.join(__dirname, name)); execFileSync("npx", ["prettier", "-w", "index.js"])`:    "js",
	} {
		base := hooksOn("Stop", "", map[string]string{"py": "python3 h.py", "js": "node h.js"}[language]).with(files{"h." + language: code})
		edited := func(text string) files {
			return base.with(files{"lib/app.py": text, "index.js": text, "compose.yaml": "services: {db: {image: 'postgres:" + text + "'}}"})
		}
		runChores(t, map[string]chore{code: {edited("16"), edited("17"), ""}})
	}
}

func TestAStandardModuleIsNotAFileFurtherUp(t *testing.T) {
	base := hooksOn("Stop", "", "python3 app/scripts/h.py").with(files{"app/scripts/h.py": "import logging", "app/logging.py": "a = 1"})
	runChores(t, map[string]chore{"logging": {base, base.with(files{"app/logging.py": "a = 2"}), ""}})
}
