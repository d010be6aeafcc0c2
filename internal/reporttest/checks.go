package reporttest

import (
	"bytes"
	"flag"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"
)

var update = flag.Bool("update", false, "rewrite the files under testdata")

// Golden compares got with a file under testdata, or with -update rewrites the file.
func Golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%s differs; if that is meant, run the test with -update (%v)\n%s", path, err, diff)
	}
}

// Validator returns a check of JSON documents against the schema in a file.
func Validator(t *testing.T, schemaFile string) func(document string) error {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	return func(document string) error {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
		if err != nil {
			return err
		}
		return schema.Validate(value)
	}
}

// Syntax lists texts that mean something to a terminal, a runner or a forge, and pieces of them.
func Syntax() []string {
	return []string{
		"::error::x", "##[error]", "##vso[task]", "\x1b[31m", "\x1b]8;;http://a.example\a", "\u009b", "\u202e", "\u200b", "\u2028", "\U000e0041", "\xff", "\x00",
		"@octocat", "#12", "GH-12", "a/b#1", ":tada:", "$x$", "https://a.example", "www.a.example", "a@b.example", "mailto:a@b.example",
		"![i](https://a.example/i.png)", "[a](b)", "[a]: b", "[^1]", "<img src=x>", "</details>", "<!-- mcplatch:report -->", "<!--", "mcplatch", "&#64;a", "&commat;a",
		"/mcplatch approve " + Digest, "```", "~~~", "---", "===", "# ", "> ", "- ", "1. ", "[ ] ", "    ", "**", "~~", "_",
		"`", "``", "|", `\|`, `\`, "\n", "\r", "\n\n", "\t", " ", "\u00a0", "#", "[", "]", "(", ")", ":", "!", "<", ">", "@", ".", ",", `"`, "{0}", "www", "a", "1", "世",
	}
}

// Hostile draws texts made of [Syntax].
func Hostile() *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(Syntax()), 0, 8), func(pieces []string) string { return strings.Join(pieces, "") })
}

// LogFault names what a terminal or a CI runner would act on in output, if anything.
func LogFault(output string) string {
	if !utf8.ValidString(output) {
		return "invalid UTF-8"
	}
	if strings.ContainsFunc(output, func(r rune) bool {
		return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
	}) {
		return "a control character"
	}
	for line := range strings.Lines(output) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || strings.Contains(line, "##vso[") {
			return "a runner command in " + line
		}
	}
	return ""
}

// HTML renders GitHub Flavored Markdown, and lets raw HTML through as GitHub does.
func HTML(markdown string) string {
	var out bytes.Buffer
	converter := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	if err := converter.Convert([]byte(markdown), &out); err != nil {
		panic(err) // a buffer takes every write
	}
	return out.String()
}

var patterns = sync.OnceValue(func() (p struct{ tag, code, live, marker *regexp.Regexp }) {
	p.tag = regexp.MustCompile(`<[^>]*>?`)
	p.code = regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)
	// What GitHub links in the rendered text, outside code.
	p.live = regexp.MustCompile(`(?i)@\w|#\d|\bgh-\d|:[a-z_]+:|://|www\.|\$`)
	p.marker = regexp.MustCompile(`(?i)<!-- *mcplatch`)
	return p
})

// Shape lists the elements that markdown renders to, other than code spans.
func Shape(markdown string) string {
	return strings.NewReplacer("<code>", "", "</code>", "").Replace(strings.Join(patterns().tag.FindAllString(HTML(markdown), -1), ""))
}

// Visible returns the text that a reader of markdown sees.
func Visible(markdown string) string {
	return html.UnescapeString(patterns().tag.ReplaceAllString(HTML(markdown), ""))
}

// MarkdownFault names what a forge would act on in markdown, if anything.
func MarkdownFault(markdown string) string {
	rendered := HTML(markdown)
	for _, tag := range []string{"<a ", "<img", "<input", "<!--"} {
		if strings.Contains(rendered, tag) {
			return "the element " + tag
		}
	}
	prose := patterns().tag.ReplaceAllString(patterns().code.ReplaceAllString(rendered, " "), " ")
	if live := patterns().live.FindString(html.UnescapeString(prose)); live != "" {
		return "live text: " + live
	}
	if patterns().marker.MatchString(markdown) {
		return "a marker"
	}
	return LogFault(markdown)
}
