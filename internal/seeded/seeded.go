// Package seeded makes the property tests of a package that imports it repeat from
// run to run. The flag -rapid.seed=0 explores.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // it defines the flag
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
