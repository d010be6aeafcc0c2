package gittree

import "testing"

// The ids are those that `git write-tree` and `git hash-object` print.
func TestIDsAreGits(t *testing.T) {
	blob := ObjectID("blob", []byte("a\n"))
	entries := []Entry{
		EntryOf("a/b/run", blob, "100755", "blob", 2), EntryOf("a0", blob, "120000", "blob", 2), EntryOf("a.txt", blob, "100644", "blob", 2),
		EntryOf("a/c", blob, "160000", "commit", 0), EntryOf("a/b.txt", blob, "100644", "blob", 2),
	}
	if got := TreeID(entries); got != "e359da8172ab96a1baf7ceafc3e179e682989e99" {
		t.Errorf("the tree's id is %s", got)
	}
	for _, id := range []string{"78981922613b2afb6025042ff6bd878ac1994e85", "f8625e43f9e04f24291f77cdbe4c71b3c2a3b0003f60419b3ed06a058d766c8b"} {
		if !IsBlob(id, []byte("a\n")) || IsBlob(id, []byte("b\n")) {
			t.Errorf("%s is not the id of its content alone", id)
		}
	}
}
