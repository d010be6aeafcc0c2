package parallel

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestResultsKeepTheOrderOfItems(t *testing.T) {
	for _, size := range []int{0, 1, 100_000} {
		items := rand.New(rand.NewPCG(1, 1)).Perm(size)
		got := Map(items, func(memory *int, item int) int {
			*memory = item
			return *memory
		})
		if !slices.Equal(got, items) {
			t.Errorf("%d items came back changed", size)
		}
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "divide by zero") {
			t.Errorf("recovered %q", cause)
		}
	}()
	Map([]int{1, 0, 2}, func(_ *struct{}, item int) int { return 1 / item })
}
