//go:build external

package githubtest

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"mcplatch/internal/external"
)

// contract is GitHub's API description and the SARIF schema, read once.
var contract struct {
	once  sync.Once
	api   *openapi3.T
	sarif *jsonschema.Schema
	err   error
}

// useContract leaves the traffic unchecked where there is no description to check it against.
func useContract(t testing.TB) {
	t.Helper()
	if !external.WithoutData() {
		loadContract(t)
	}
}

func loadContract(t testing.TB) {
	t.Helper()
	api := external.Data(t, "github/github-rest-subset.openapi.json")
	sarif := external.Data(t, "github/schemas/sarif-schema-2.1.0.json")
	contract.once.Do(func() {
		if contract.api, contract.err = openapi3.NewLoader().LoadFromFile(api); contract.err == nil {
			allowObservedNulls(contract.api.Components.Schemas)
			contract.sarif, contract.err = jsonschema.NewCompiler().Compile(sarif)
		}
	})
	if contract.err != nil {
		t.Fatal(contract.err)
	}
}

// allowObservedNulls mends the description where it forbids the null that a
// deleted fork leaves as a pull request's head repository.
func allowObservedNulls(schemas openapi3.Schemas) {
	nullable := *schemas["repository"].Value
	nullable.Nullable = true
	for _, name := range []string{"pull-request", "pull-request-simple"} {
		schemas[name].Value.Properties["head"].Value.Properties["repo"] = nullable.NewRef()
	}
}

// route finds an endpoint in the description; nil if the subset lacks it.
func (e endpoint) route() *routers.Route {
	method, path, _ := strings.Cut(strings.ReplaceAll(e.pattern, "...}", "}"), " ")
	item := contract.api.Paths.Value(path)
	if item == nil || item.GetOperation(method) == nil {
		return nil
	}
	return &routers.Route{Spec: contract.api, Path: path, PathItem: item, Method: method, Operation: item.GetOperation(method)}
}

func checkExchange(e endpoint, c *call, status int, response []byte) error {
	if external.WithoutData() {
		return nil
	}
	route := e.route()
	if route == nil {
		return nil
	}
	body := c.body
	if strings.HasSuffix(route.Path, "/labels") && bytes.HasPrefix(body, []byte("[")) {
		// The description's prose allows a bare array, which its schema forgets.
		body = []byte(`{"labels":` + string(body) + `}`)
	}
	request := &openapi3filter.RequestValidationInput{
		Request: c.Clone(c.Context()), Route: route, PathParams: map[string]string{},
		Options: &openapi3filter.Options{SkipSettingDefaults: true},
	}
	request.Request.Body, request.Request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	for segment := range strings.SplitSeq(route.Path, "/") {
		if name, isParameter := strings.CutPrefix(strings.TrimSuffix(segment, "}"), "{"); isParameter {
			request.PathParams[name] = c.PathValue(name)
		}
	}
	err := openapi3filter.ValidateRequest(c.Context(), request)
	if status == http.StatusNotModified || !strings.HasPrefix(c.header.Get("Content-Type"), "application/json") {
		return err
	}
	return errors.Join(err, openapi3filter.ValidateResponse(c.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: request, Status: status, Header: c.header, Body: io.NopCloser(bytes.NewReader(response)),
	}))
}

func checkSARIFSchema(data []byte) error {
	if external.WithoutData() {
		return nil
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return err
	}
	return contract.sarif.Validate(document)
}
