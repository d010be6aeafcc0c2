//go:build !external

package githubtest

import "testing"

// GitHub's API description and the SARIF schema are not in the repository, so
// only builds with the tag "external" check against them.

func useContract(testing.TB)                           {}
func checkExchange(endpoint, *call, int, []byte) error { return nil }
func checkSARIFSchema([]byte) error                    { return nil }
