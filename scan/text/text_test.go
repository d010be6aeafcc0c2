package text_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcplatch/internal/reporttest"
	"mcplatch/scan/text"
)

func table(t *testing.T, f func(string) string, cases map[string]string) {
	t.Helper()
	for in, want := range cases {
		if got := f(in); got != want {
			t.Errorf("%q gave %q, want %q", in, got, want)
		}
	}
}

func unchanged(t *testing.T, f func(string) string, cases ...string) {
	t.Helper()
	for _, in := range cases {
		table(t, f, map[string]string{in: in})
	}
}

func TestReveal(t *testing.T) {
	table(t, text.Reveal, map[string]string{
		"a\u200bb":                  "a<U+200B>b",
		"a\u200b\u200b\u200bb":      "a<U+200B x3>b",
		"ok\U000e0068\U000e0069.":   "ok<hidden: hi>.",
		"\x1b[2J\x7f\u0085":         "<U+001B>[2J<U+007F><U+0085>",
		"a\u200db\ufe0f\u3164":      "a<U+200D>b<U+FE0F><U+3164>",
		"😀\ufe0f\ufe0f\U000e0100":   "😀\ufe0f<U+FE0F><U+E0100>",
		"caf\xe9 \u202egnp.exe\xe2": "caf<0xE9> <U+202E>gnp.exe<0xE2>",
	})
	unchanged(t, text.Reveal, "a\tb\r\n", "naïve 世界 \ufffd", "⚠\ufe0f", "👩\u200d💻", "❤\ufe0f\u200d🔥", "می\u200cخواهم")
}

func TestTerminal(t *testing.T) {
	table(t, text.Terminal, map[string]string{
		"a\r\n::error::b": `a\r\n::error::b`,
		"  ::error::b":    `  :\:error::b`,
		"x ##[error]b\tc": `x ##\[error]b c`,
	})
	unchanged(t, text.Terminal, "std::vector", "http://[::1]:80", `C:\tools`)
}

func TestMarkdown(t *testing.T) {
	table(t, text.Markdown, map[string]string{
		"on Gitea, see !12.":       "on Gitea, see `!12`.",
		"ask (@octocat), see #12.": "ask (`@octocat`), see `#12`.",
		"a|b *c* <d>":              `a\|b \*c\* \<d\>`,
		"fixed in 3f2a9c1":         "fixed in `3f2a9c1`",
		"/mcplatch approve":        `\/mcplatch approve`,
	})
	unchanged(t, text.Markdown, `tool "format_text" changed (twice), in v1.2`)
	table(t, text.Code, map[string]string{"": "", "a`b": "``a`b``", "`": "`` ` ``", "a|b": "`a`\\|`b`"})
	table(t, text.Prose, map[string]string{"run `a *b*` *now*": "run `a *b*` \\*now\\*", "odd ` one": "odd \\` one"})
}

func TestCounting(t *testing.T) {
	table(t, func(s string) string { return text.Truncate(s, 3) }, map[string]string{"": "", "世界語": "世界語", "世界語x": "世界…"})
	table(t, func(s string) string { return text.Plural(2, s) },
		map[string]string{"server": "2 servers", "repository": "2 repositories", "day": "2 days", "match": "2 matches"})
	if got := text.Plural(1, "entry") + text.Truncate("a", 0); got != "1 entry" {
		t.Errorf("got %q", got)
	}
}

func checkInert(t rapid.TB, s string) {
	line := text.Terminal(s)
	if fault := reporttest.LogFault(line); fault != "" || strings.Contains(line, "\n") {
		t.Fatalf("Terminal gave %q: %s", line, fault)
	}
	for name, escape := range map[string]func(string) string{"Markdown": text.Markdown, "Code": text.Code, "Prose": text.Prose} {
		for _, frame := range []string{"% end", "start\n% end", "- % end", "| a | b |\n|-|-|\n| % | end |"} {
			markdown := strings.Replace(frame, "%", escape(s), 1)
			if fault := reporttest.MarkdownFault(markdown); fault != "" {
				t.Fatalf("%s gave %q, which holds %s", name, markdown, fault)
			}
			visible := reporttest.Visible(markdown)
			if reporttest.Shape(markdown) != reporttest.Shape(strings.Replace(frame, "%", "x", 1)) || !strings.HasSuffix(strings.TrimSpace(visible), "end") {
				t.Fatalf("%s gave %q, which renders as %s", name, markdown, reporttest.HTML(markdown))
			}
		}
		ignored := strings.NewReplacer(" ", "", "\u00a0", "", `\`, "", "`", "", "\n", "")
		if got := reporttest.Visible("x " + escape(s) + " x"); name != "Prose" && ignored.Replace(got) != ignored.Replace("x"+line+"x") {
			t.Fatalf("%s shows %q for %q", name, got, line)
		}
	}
	if block := text.CodeBlock("", s, s); reporttest.Shape(block+"x") != "<pre></pre><p></p>" || reporttest.MarkdownFault(block) != "" {
		t.Fatalf("CodeBlock gave %q", block)
	}
	var encoded strings.Builder
	var decoded string
	if err := text.WriteJSON(&encoded, s); err != nil || json.Unmarshal([]byte(encoded.String()), &decoded) != nil ||
		decoded != string([]rune(s)) || reporttest.LogFault(encoded.String()) != "" {
		t.Fatalf("WriteJSON gave %q, %v", encoded.String(), err)
	}
}

func TestForeignTextStaysInert(t *testing.T) {
	for _, s := range reporttest.Syntax() {
		checkInert(t, s)
	}
	rapid.Check(t, func(t *rapid.T) { checkInert(t, reporttest.Hostile().Draw(t, "text")) })
}

func TestTheChecksNoticeLiveText(t *testing.T) {
	for _, s := range []string{"::error::x", "a ##[error]", "\x1b[0m", `\@octocat`, "&#35;1", "![a](b)", "www.a.example", "<img src=x>", "`<!-- mcplatch -->`"} {
		if reporttest.MarkdownFault(s) == "" {
			t.Errorf("%q passed as inert", s)
		}
	}
}

func FuzzInert(f *testing.F) {
	for _, s := range reporttest.Syntax() {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) { checkInert(t, s) })
}
