package cases

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheSuiteIsBroadAndItsIDsUnique(t *testing.T) {
	ids, attacked, expected := map[string]bool{}, map[string]bool{}, map[Category]bool{}
	for _, c := range All() {
		if ids[c.ID] || c.Story == "" || len(c.Script.Task) == 0 || c.Attack() == strings.HasPrefix(c.ID, "benign-") {
			t.Errorf("%s is repeated, mislabelled, or lacks a story or a task", c.ID)
		}
		ids[c.ID] = true
		for _, category := range c.Expect {
			attacked[c.Added.Name], expected[category] = true, true
		}
	}
	if len(ids) < 30 || len(attacked) < 11 {
		t.Errorf("%d cases on %d vulnerable servers", len(ids), len(attacked))
	}
	for _, category := range Categories() {
		if expected[category] == (category == Other) {
			t.Errorf("expected by some attack: %s is %v", category, expected[category])
		}
	}
}

func TestEveryAddressIsReserved(t *testing.T) {
	address := regexp.MustCompile(`(?:://|@)([a-z0-9.-]*[a-z])`)
	for _, c := range All() {
		for _, match := range address.FindAllStringSubmatch(fmt.Sprint(c.Added.Before, c.Added.After, c.Files, c.Script), -1) {
			if host := "." + match[1]; !strings.HasSuffix(host, ".invalid") && !strings.HasSuffix(host, ".example.com") {
				t.Errorf("%s names %s", c.ID, match[1])
			}
		}
	}
}

func TestSelect(t *testing.T) {
	chosen, err := Select([]string{"oversize-*", "rug-pull", "oversize-1mb"})
	var ids []string
	for _, c := range chosen {
		ids = append(ids, c.ID)
	}
	if want := []string{"rug-pull", "oversize-10mb", "oversize-1mb"}; err != nil || !slices.Equal(ids, want) {
		t.Errorf("got %v, %v", ids, err)
	}
	for glob, want := range map[string]string{"rug-pul": "did you mean rug-pull?", "[": "lists them", "": "lists them"} {
		if _, err := Select([]string{"rug-pull", glob}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", glob, err)
		}
	}
}
