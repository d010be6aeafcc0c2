package cache

import "testing"

func TestAFullCacheStartsAfresh(t *testing.T) {
	var c Of[byte]
	held := func() (all string) {
		for _, id := range []string{"a", "b", "c", "d"} {
			object, _ := c.Get(id)
			all += string(object)
		}
		return all
	}
	for _, step := range [][2]string{{"a", "aa"}, {"b", "aabb"}, {"c", "cc"}, {"d", "ccdd"}} {
		if c.Keep(step[0], []byte(step[0]+step[0]), 4); held() != step[1] {
			t.Errorf("after %s it holds %q, want %q", step[0], held(), step[1])
		}
	}
}
