package policies

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

const schemaPath = "../docs/schemas/policy.schema.json"

type schemaNode struct {
	Properties       map[string]schemaNode
	Defs             map[string]schemaNode `json:"$defs"`
	Enum             []any
	Default          any
	Minimum, Maximum *int
}

func schemaFile(t *testing.T) (root schemaNode) {
	t.Helper()
	data, err := os.ReadFile(schemaPath)
	if err == nil {
		err = json.Unmarshal(data, &root)
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// within puts one line into a section, or at the top for an empty section.
func within(section, line string) string {
	if section == "" {
		return line
	}
	return section + ": {" + line + "}"
}

// offered returns the choices that the loader lists when it is given none of them.
func offered(t *testing.T, text string) []string {
	t.Helper()
	_, err := Parse("policy.yml", []byte(text), nil)
	_, choices, ok := strings.Cut(fmt.Sprint(err), "use one of ")
	if !ok {
		t.Fatalf("%q gives %v", text, err)
	}
	return strings.Split(choices, ", ")
}

func loaderKeys(t *testing.T, section string) []string {
	t.Helper()
	return offered(t, within(section, "zzzzzz: 1"))
}

func TestSchemaAndLoaderHaveTheSameKeysAndValues(t *testing.T) {
	root := schemaFile(t)
	sections := map[string]schemaNode{
		"": root, "paths": root.Defs["pathRules"], "allow": root.Defs["allowEntry"], "deny": root.Defs["denyEntry"],
		"indicators": root.Defs["incident"], "suppressions": root.Defs["suppression"],
	}
	for key, node := range root.Properties {
		if node.Properties != nil {
			sections[key] = node
		}
	}
	for section, node := range sections {
		if got, want := loaderKeys(t, section), slices.Sorted(maps.Keys(node.Properties)); !slices.Equal(got, want) {
			t.Errorf("%q: the loader has %v, the schema %v", section, got, want)
		}
		for key, property := range node.Properties {
			checkProperty(t, property, func(value any) string { return within(section, fmt.Sprintf("%s: %v", key, value)) })
		}
	}
}

func checkProperty(t *testing.T, property schemaNode, setTo func(any) string) {
	t.Helper()
	if len(property.Enum) > 1 {
		if got := offered(t, setTo("zzzzzz")); fmt.Sprint(got) != fmt.Sprint(property.Enum) {
			t.Errorf("%s: the loader has %v", setTo(property.Enum), got)
		}
	}
	if least, most := property.Minimum, property.Maximum; least != nil {
		for number, valid := range map[int]bool{*least - 1: false, *least: true, *most: true, *most + 1: false} {
			if _, err := Parse("policy.yml", []byte(setTo(number)), nil); (err == nil) != valid {
				t.Errorf("%s gives %v", setTo(number), err)
			}
		}
	}
	if text := setTo(property.Default); property.Default != nil && !strings.HasPrefix(text, "indicators") {
		if exported(mustParse(t, text)) != exported(defaults()) {
			t.Errorf("%s is not the default", text)
		}
	}
}

func TestSchemaAndLoaderAgreeOnWholeFiles(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	for valid, texts := range map[bool][]string{
		true: append(documented(t), laxest, string(knownIncidentsFile), ""),
		false: {
			"version: 2", "failon: low", "rules: {version-bump: none}", "paths: [{match: a}]", "allow: [{name: a}]", "allow: [{reason: a}]",
			"allow: [{host: a.example, args: [b]}]", "deny: [{host: a.example, name: b}]", "deny: [{package: notes}]", "deny: [{identity: abc}]",
			"suppressions: [{id: a}]", "indicators: [{name: a}]", "trusted-bots: [bot]", "probe: {timeout: 30}", "delegate: [rules]", "probe: []",
		},
	} {
		for _, text := range texts {
			var foreign any
			if err := yaml.Unmarshal([]byte(text), &foreign); err != nil {
				t.Fatal(err)
			}
			_, loaderErr := Parse("policy.yml", []byte(text), testRules)
			if schemaErr := schema.Validate(datesAsText(foreign)); (loaderErr == nil) != valid || (schemaErr == nil) != valid {
				t.Errorf("%q\nloader: %v\nschema: %v", text, loaderErr, schemaErr)
			}
		}
	}
}

// datesAsText reads dates as editors do, by YAML 1.2.
func datesAsText(value any) any {
	switch v := value.(type) {
	case time.Time:
		return v.Format(time.DateOnly)
	case map[string]any:
		for key := range v {
			v[key] = datesAsText(v[key])
		}
	case []any:
		for i := range v {
			v[i] = datesAsText(v[i])
		}
	}
	return value
}
