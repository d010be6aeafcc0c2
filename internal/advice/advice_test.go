package advice

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// TestAllAdviceIsForTheReader reads the sentences of the packages that write a report. One that
// names a setting of the operator's has to take those words from this package.
func TestAllAdviceIsForTheReader(t *testing.T) {
	operators := regexp.MustCompile(`--(allow-host|egress-proxy|ca-file|sandbox|probe|registry|advisories|insider|trust-head-pins|fail-on|policy)\b|` +
		`probe\.(allow-hosts|proxy|ca-file|sandbox)`)
	ownCommand, sentence := regexp.MustCompile("`mcplatch [^`]*`"), regexp.MustCompile(`\b(it|its|the|them|with|pass|use|set) `)
	for _, directory := range strings.Fields("probe gate rules supply wire pin internal/sandbox") {
		if err := filepath.WalkDir(filepath.Join("../../scan", directory), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			ast.Inspect(file, func(node ast.Node) bool {
				switch node := node.(type) {
				case *ast.KeyValueExpr:
					key, _ := node.Key.(*ast.Ident)
					return key == nil || key.Name != "Help" // that describes a rule, and advises nobody
				case *ast.BasicLit:
					said, _ := strconv.Unquote(node.Value)
					if sentence.MatchString(said) && operators.MatchString(ownCommand.ReplaceAllString(said, "")) {
						t.Errorf("%s: the App would say %q", path, said)
					}
				}
				return true
			})
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAStepIsRewordedWithinItsSentence(t *testing.T) {
	for step, hosted := range hostedWordings {
		if got := Hosted("not checked; " + strings.ReplaceAll(step, "%s", "wiki.example:8080") + "."); got != "not checked; "+hosted+"." {
			t.Errorf("%q becomes %q", step, got)
		}
	}
}
