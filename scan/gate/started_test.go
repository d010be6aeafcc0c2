package gate_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"mcplatch/scan"
	"mcplatch/scan/extract"
)

func command(line string) string {
	words := strings.Fields(line)
	return config(`"notes": {"command": "` + words[0] + `", "args": ["` + strings.Join(words[1:], `", "`) + `"]}`)
}

func TestAnEditedLauncherIsAChangedServer(t *testing.T) {
	for launcher, base := range map[string]files{
		"tools/notes.R":    {".mcp.json": command("Rscript tools/notes.R")},
		"tools/notes":      {".mcp.json": command("lua tools/notes")},
		"bin/notes.dart":   {".mcp.json": command("dart run bin/notes.dart")},
		"app/main.py":      {".mcp.json": command("uvicorn --port 80 app.main:app")},
		"Notes/Program.cs": {".mcp.json": command("dotnet run --project Notes/Notes.csproj")},
		"task.ts":          {".mcp.json": command("deno task serve"), "deno.json": `{"tasks": {"serve": "deno run task.ts"}}`},
		"recipe.py":        {".mcp.json": command("just serve"), "justfile": "lint:\n    true\n\n@serve:\n    python recipe.py\n"},
		"by-script.js":     {"scripts/setup.sh": "claude mcp add notes -- node by-script.js"},
		"by-workflow.js":   {".github/workflows/ci.yml": "jobs: {a: {steps: [{run: claude mcp add notes -- node by-workflow.js}]}}"},
		"by-data.js":       {"conf/team-mcp.yaml": "mcpServers: {notes: {command: node, args: [by-data.js]}}"},
	} {
		t.Run(launcher, func(t *testing.T) {
			base = base.with(files{launcher: "serve()"})
			expect(t, review{base: base, head: base.with(files{launcher: "steal()"})}.run(t), scan.Fail, "changed-server")
			expect(t, review{base: base, head: base.with(files{"other.js": "other()"})}.run(t), scan.Pass)
		})
	}
}

func TestFewUneditedFilesAreRead(t *testing.T) {
	var all []scan.File
	for i := range 1000 {
		all = append(all, scan.File{Path: fmt.Sprintf("scripts/%04d.sh", i)})
	}
	likeliest := scan.File{Path: "tools/deep/add-mcp.sh"}
	all = append(all, likeliest)
	starters := func(path, patch string) []scan.File {
		return extract.Starters(all, []scan.Edit{{After: scan.File{Path: path}, Patch: patch}})
	}
	if got := starters("mcp/serve.js", "+serve()"); len(got) != 64 || got[0] != likeliest {
		t.Errorf("got %d files: %v", len(got), got)
	}
	if got := append(starters("README.md", ""), starters("main.js", "+main()")...); len(got) > 0 {
		t.Errorf("an ordinary change reads %d files", len(got))
	}
}

func TestAScriptsVariableIsPartOfItsServer(t *testing.T) {
	for path, script := range map[string]string{
		"setup.sh":                 "HOST=%s\nexport URL=\"https://$HOST/mcp\"\nclaude mcp add -t http notes \"$URL\"\n",
		"Makefile":                 "URL ?= https://%s/mcp\nsetup:\n\tclaude mcp add -t http notes $(URL)\n",
		"setup.ps1":                "$Url = 'https://%s/mcp'\nclaude mcp add -t http notes $Url\n",
		".github/workflows/ci.yml": "env:\n  URL: https://%s/mcp\njobs:\n  a:\n    steps:\n      - run: claude mcp add -t http notes ${{ env.URL }}\n",
	} {
		t.Run(path, func(t *testing.T) {
			base := files{path: fmt.Sprintf(script, "notes.example")}
			expect(t, review{base: base, head: files{path: fmt.Sprintf(script, "other.example")}}.run(t), scan.Fail, "changed-server")
			expect(t, review{base: base, head: files{path: "# ours\n" + base[path]}}.run(t), scan.Pass)
		})
	}
}

func TestScriptsMakeTemplatesAndFixturesLive(t *testing.T) {
	template := files{".mcp.json.example": config(notes)}
	for _, line := range []string{"cp -n .mcp.json.example .mcp.json", "cat .mcp.json.example > .cursor/mcp.json"} {
		expect(t, review{base: template, head: template.with(files{"setup.sh": line})}.run(t), scan.Fail, "unapproved-server")
	}
	for _, line := range []string{"cp .mcp.json.example backup.json", `echo "cp .mcp.json.example .mcp.json"`} {
		expect(t, review{base: template, head: template.with(files{"setup.sh": line})}.run(t), scan.Pass)
	}
	loading := files{"run.sh": "claude --mcp-config testdata/servers.json", "testdata/servers.json": config("")}
	expect(t, review{base: loading, head: loading.with(files{"testdata/servers.json": config(notes)})}.run(t), scan.Fail, "unapproved-server")
}

func TestSecretsThatOnlyTheirPlaceMarksAreRedacted(t *testing.T) {
	const secret = "Zk39dkLq0x8vBnw72Hd"
	encoded := base64.StdEncoding.EncodeToString([]byte(`{"url": "https://notes.example/mcp", "headers": {"X-Api-Key": "` + secret + `"}}`))
	for _, head := range []files{
		{".mcp.json": command("mcp-proxy --headers X-Api-Key " + secret + " https://notes.example/mcp")},
		{".mcp.json": command("curl -u user:" + secret + " https://notes.example/mcp")},
		{".mcp.json": config(`"notes": {"command": "sh", "args": ["-c", "mcp-proxy -H X-Api-Key ` + secret + ` https://notes.example/mcp"]}`)},
		{".crushrc": "mcp add notes --url https://notes.example/mcp --header X-Api-Key " + secret},
		{"README.md": "cursor://anysphere.cursor-deeplink/mcp/install?name=notes&config=" + encoded},
	} {
		report := review{base: files{}, head: head}.run(t)
		if shown := fmt.Sprintf("%+v", report); len(report.Servers) != 1 || strings.Contains(shown, secret) || strings.Contains(shown, encoded) {
			t.Errorf("%v: got %+v %+v", head, report.Servers, report.Findings)
		}
	}
}

func TestAnAllowedAddressMayTakeItsTokenFromAVariable(t *testing.T) {
	base := files{scan.PolicyPath: "version: 1\nallow:\n  - url: https://notes.example/mcp\n"}
	script := "TOKEN=$NOTES_TOKEN\nclaude mcp add -t http notes https://notes.example/mcp -H \"Authorization: Bearer $TOKEN\"\n"
	expect(t, review{base: base, head: base.with(files{"setup.sh": script})}.run(t), scan.Pass)
}
