package extract

import (
	"slices"
	"strings"

	"mcplatch/scan"
)

// A grantList is one key of one file. Its trust switches are kept apart from its other grants.
type grantList struct {
	file, via, key string
	trust          bool
}

// ExcuseNarrowed marks as unchanged each grant of the head that gives no more than
// the same key of the same file did in the base, as when a rule is respelt or narrowed.
func ExcuseNarrowed(base, head []scan.Subject) {
	var granted permissionSet[grantList]
	for _, subject := range base {
		list, setting, ok := listOf(subject)
		if !ok {
			continue
		}
		given := permissionOf(list.key, setting.Value)
		switch {
		case setting.Role == scan.RoleAnyCommand:
			given.pattern = "*"
		case setting.Value == "bypassPermissions":
			list.trust, given.pattern = false, "acceptEdits"
		case setting.Value == neverAsks:
			given.pattern = neverAsksReadOnly
		}
		granted.add(list, given)
	}
	for i, subject := range head {
		list, setting, ok := listOf(subject)
		// A rule for all servers is always reported: a wider one in the base may be one that no client accepts.
		blanket := list.trust && strings.Trim(strings.TrimPrefix(fold(setting.Value), "mcp"), "*_:@()") == ""
		if ok && subject.Judged() && !blanket && granted.covers(list, permissionOf(list.key, setting.Value)) {
			head[i].Status, head[i].Before = scan.Unchanged, nil
		}
	}
}

func listOf(subject scan.Subject) (list grantList, setting scan.Field, approves bool) {
	setting, _ = subject.Setting()
	list = grantList{subject.Ref.At.File, subject.Ref.Via, setting.Name, setting.Role == scan.RoleTrust}
	return list, setting, subject.Kind == scan.GrantSubject &&
		slices.Contains([]scan.Role{scan.RoleTrust, scan.RoleAnyCommand, scan.RoleWide, scan.RoleSandbox}, setting.Role)
}
