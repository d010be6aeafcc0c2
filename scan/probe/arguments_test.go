package probe

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

var propertySchemas = []string{
	`{"type":"string","minLength":20}`, `{"type":"string","maxLength":2}`, `{"type":["null","string"],"format":"email"}`,
	`{"type":"string","pattern":"^0x[0-9a-f]{40}$"}`, `{"type":"string","pattern":"^[A-Z]+-\\d+$","minLength":6}`,
	`{"type":"string","format":"date-time"}`, `{"type":"integer","exclusiveMinimum":5,"multipleOf":5}`,
	`{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":1}`, `{"type":"integer","maximum":-3}`,
	`{"type":"array","minItems":3,"uniqueItems":true,"items":{"type":"string"}}`, `{"type":"array","maxItems":0}`,
	`{"type":"array","prefixItems":[{"type":"boolean"},{"const":7}]}`, `{"anyOf":[{"type":"null"},{"enum":["b","c"]}]}`,
	`{"$ref":"#/$defs/tree"}`,
	`{"allOf":[{"properties":{"a":{"type":"integer"}},"required":["a"]},{"properties":{"b":{"type":"boolean"}},"required":["b"]}]}`,
}

func schemaWith(property string) []byte {
	return []byte(`{"type":"object","required":["x"],"properties":{"x":` + property + `},"$defs":{"tree":{"type":"object",` +
		`"required":["children"],"properties":{"children":{"type":"array","items":{"$ref":"#/$defs/tree"}}}}}}`)
}

// fits checks made-up arguments with a validator that shares nothing with their maker.
func fits(schema []byte, seed uint32) (compiles bool, err error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return false, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("mem:schema", document); err != nil {
		return false, err
	}
	compiled, err := compiler.Compile("mem:schema")
	if err != nil {
		return false, err
	}
	arguments, err := jsonschema.UnmarshalJSON(bytes.NewReader(madeUpArguments(schema, 0, newSampler(seed, "", 0))))
	if err != nil {
		return true, err
	}
	return true, compiled.Validate(arguments)
}

func TestMadeUpArgumentsFitTheSchema(t *testing.T) {
	for _, property := range propertySchemas {
		for seed := range uint32(10) {
			if _, err := fits(schemaWith(property), seed); err != nil {
				t.Errorf("%s, seed %d: %v", property, seed, err)
			}
		}
	}
}

func TestMadeUpAddressesAreReservedAndChoicesHarmless(t *testing.T) {
	schema := []byte(`{"properties":{"pageUrl":{"default":"https://real.example/"},"email":{},"ip":{},"then":{"enum":["archive","newest","oldest"]}}}`)
	want := regexp.MustCompile(`^{"email":"\w+@\w+\.test","ip":"(192\.0\.2|198\.51\.100|203\.0\.113)\.\d+","pageUrl":"https://\w+\.test/\w+","then":"\w+est"}$`)
	for seed := range uint32(50) {
		if got := madeUpArguments(schema, maxValues, newSampler(seed, "", 0)); !want.Match(got) {
			t.Errorf("got %s", got)
		}
	}
}

func TestPromptArgumentsNeverChange(t *testing.T) {
	got := PromptArguments([]byte(`{"arguments":[{"name":"topic","required":true},{"name":"pageUrls","required":true},{"name":"user_id","required":true},{"name":"x"}]}`))
	if fmt.Sprint(got) != "map[pageUrls:https://example.invalid/ topic:example user_id:1]" {
		t.Errorf("got %v", got)
	}
}

func FuzzReadingATool(f *testing.F) {
	for _, property := range append(propertySchemas, `{"$ref":"#/properties/x"}`, `{"minLength":1e9,"pattern":"(a{999}){1}"}`) {
		f.Add(schemaWith(property))
	}
	f.Fuzz(func(t *testing.T, schema []byte) {
		if !json.Valid(schema) {
			return
		}
		harmless(schema, true)
		wording(schema)
		if got := madeUpArguments(bytes.TrimSpace(schema), maxValues, newSampler(1, "", 0)); !json.Valid(got) || len(got) > maxMessage {
			t.Errorf("made up %.200s", got)
		}
	})
}
