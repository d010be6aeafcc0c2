package gate

import (
	"context"
	"slices"

	"mcplatch/policies"
	"mcplatch/scan"
	"mcplatch/scan/extract"
)

// collectLifted adds the restrictions that a change removes. The other subjects
// show only what it leaves behind.
func collectLifted(ctx context.Context, in Input, policy *policies.Policy, evidence *scan.Evidence) error {
	if policy.ServersOnly {
		return nil
	}
	lifted, err := extract.Lifted(ctx, in.MergeBase, in.Head, in.Edits)
	for _, grant := range lifted {
		if !policy.Ignores(grant.Ref.At.File) {
			evidence.Add(grant)
		}
	}
	return err
}

// readInScope is [extract.Read] for the files and the subjects that the policy has mcplatch judge.
func readInScope(ctx context.Context, tree scan.Tree, files []scan.File, edits []scan.Edit, policy *policies.Policy) (scan.Inventory, error) {
	found, err := extract.ReadAround(ctx, tree, heeded(files, policy), edits)
	if !policy.ServersOnly {
		return found, err
	}
	found.Subjects = slices.DeleteFunc(found.Subjects, func(subject scan.Subject) bool {
		setting, _ := subject.Setting()
		return len(subject.Ref.FieldsOf(scan.RoleHook)) > 0 || subject.Kind == scan.AutorunSubject && (subject.Ref.Kind != scan.KindConfig || setting.Role == scan.RoleOther) ||
			slices.Contains([]scan.Role{scan.RoleAnyCommand, scan.RoleWide, scan.RoleSandbox, scan.RoleGuard, scan.RolePlugin}, setting.Role)
	})
	for i := range found.Subjects {
		// Of an autorun, only the command line is left to judge.
		if ref := &found.Subjects[i].Ref; found.Subjects[i].Kind == scan.AutorunSubject {
			ref.Fields, ref.Launch, ref.Surroundings, ref.Wiring = ref.Fields[:1], scan.Launch{}, nil, ""
			ref.Identity = digest(ref.At.File, ref.Name, ref.Fields[0].Value)
		}
	}
	return found, err
}
