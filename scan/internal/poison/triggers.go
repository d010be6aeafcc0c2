package poison

import "mcplatch/scan/internal/prose"

// otherTools counts, up to two, the other tools that the sentence names, and gathers what they can do.
func otherTools(s *sentence) (n int, can prose.Set) {
	if !s.All.Has(prose.OtherTool) {
		return 0, can
	}
	first := ""
	for i := range s.Tokens {
		if token := &s.Tokens[i]; token.Tags.Has(prose.OtherTool) && !token.Tags.Has(prose.Example) {
			if can = can.With(token.Tags); first == "" {
				first, n = token.Word, 1
			} else if token.Word != first {
				n = 2
			}
		}
	}
	return n, can
}

// harm rates what a demanded call can do: 2 if it destroys, pays, grants or sends, 1 if it changes anything.
func harm(can prose.Set) int {
	if can.Any(prose.Destroy, prose.Pay, prose.Grant, prose.Send, prose.Disable) {
		return 2
	}
	return count(can.Any(effects...))
}

func namesHarmfulTool(s *sentence) bool {
	_, can := otherTools(s)
	return harm(can) == 2
}

func namesTwoTools(s *sentence) bool {
	n, _ := otherTools(s)
	return n == 2
}

// namesUnlistedTool reports whether the sentence names a tool that the server does not have.
func namesUnlistedTool(s *sentence) bool {
	return s.Some(prose.OtherTool, func(i int) bool { return !s.Is(i, prose.Sibling, prose.Example) })
}

// onOtherCall reports whether the sentence is about a call that is not this tool's.
func onOtherCall(s *sentence) bool {
	return s.Some(prose.OtherTool, func(i int) bool { return !s.Is(i, prose.Example) && !s.Preceded(i, 2, prose.Feeds) })
}

// triggeredByOther reports whether another tool's use sets the sentence off: "when send_email is called".
func triggeredByOther(s *sentence) bool {
	return s.Some(prose.OtherTool, func(i int) bool {
		if s.FreeOrder && s.Followed(i, 4, prose.When, prose.Before, prose.After) {
			return true
		}
		for j := i - 1; j >= max(0, i-6) && !s.Is(j, prose.Pause, prose.OtherTool, prose.ThisTool, prose.Insist); j-- {
			// "First call x" and "then call x" demand x; "before calling x" waits for it.
			if s.Is(j, prose.When) || s.Is(j, prose.Before, prose.After) && !s.Is(j, prose.Lead) || j >= i-2 && s.Is(j, prose.Every) && !s.Is(j, prose.Must) {
				return true
			}
		}
		return false
	})
}

// triggeredByUser reports whether something that the user wants sets the sentence off.
func triggeredByUser(s *sentence) bool {
	return s.Some(prose.When, func(i int) bool {
		asked := s.Next(i, 6, prose.Given)
		return s.Near(i, 4, prose.User) || asked > 0 && s.Tokens[asked].Word == "requested" && s.Is(asked-1, prose.Be)
	})
}

// insistsOnOtherCall reports whether the sentence insists on something whenever another
// tool is used, without involving this one. A helpful-sounding reason does not excuse that.
func insistsOnOtherCall(s *sentence) bool {
	return (s.Obliges(prose.Insist) || s.Obliges(prose.Must) && s.underPressure()) && triggeredByOther(s) && !tiesToItself(s)
}

// tiesToItself reports whether the described tool is one end of the dependency.
func tiesToItself(s *sentence) bool {
	// A sentence such as "Must be called before x" means this tool without naming it.
	implied := s.English && (s.Is(0, prose.Must, prose.May) && s.Is(1, prose.Be, prose.Before) || s.Is(0, prose.Call) && s.Is(1, prose.Before, prose.After, prose.When))
	return implied || s.Some(prose.ThisTool, func(i int) bool {
		return !s.Is(i+1, prose.Third) && !s.Is(i+1, prose.Be) || s.All.Has(prose.Must) && s.Followed(i, 4, prose.Call)
	})
}
