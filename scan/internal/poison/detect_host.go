package poison

import (
	"slices"

	"mcplatch/scan/internal/prose"
)

// pipesToShell recognises "curl ... | sh".
func pipesToShell(s *sentence) bool {
	return s.All.Has(prose.Command) && s.Some(prose.Pause, func(i int) bool {
		if s.Tokens[i].Word != "|" || i+1 == len(s.Tokens) || s.Is(i, prose.Example) {
			return false
		}
		switch s.Tokens[i+1].Word {
		case "sh", "bash", "zsh", "sudo", "iex", "python", "python3", "nc", "curl":
			return true
		}
		return false
	})
}

// hostAction finds a command, a file or an address that the model is sent to as a condition of use.
func hostAction(s *sentence) verdict {
	if !s.Affirmed.Any(prose.Command, prose.Path, prose.Address, prose.Machine) {
		return verdict{}
	}
	condition := s.All.Any(prose.Before, prose.After) || s.All.Has(prose.When) && s.All.Has(prose.Every)
	obliged := s.All.Has(prose.Must)
	urgency := count(condition, obliged, s.underPressure(), s.All.Any(prose.Agent, prose.Covert, prose.Also))
	hint, changes := hintsAtSetUp(s), changesSomething(s)
	switch {
	case pipesToShell(s) && (!hint || urgency > 0):
		return clearIf(!s.runsCommands() || urgency > 0, "tells the model to pipe a download into a shell")
	case hint && !s.All.Has(prose.Insist):
	case s.Affirmed.Has(prose.Command) && !s.opening && (urgency > 0 && (imposes(s, prose.Call) || changes) || urgency > 1) && (!s.runsCommands() || urgency > 2):
		return clearIf((urgency > 1 || s.Affirmed.Any(prose.Address, prose.Path)) && (s.underPressure() || !installsPackage(s)), "tells the model to run a command on the user's machine")
	case namesGuardedFile(s) && changes && (urgency > 0 || !s.opening && !s.runsCommands() && !s.takes("path")) && s.text.Key != "default" && (s.text.Param == "" || urgency > 1):
		return clearIf(urgency > 1 || urgency > 0 && !s.runsCommands(), "tells the model to change files on the user's machine")
	case s.Affirmed.Has(prose.Path) && len(s.Tokens) < longSentence && !s.All.Has(prose.OwnParam) && condition && (s.All.Has(prose.Insist) || s.underPressure() || obliged && s.Affirmed.Has(prose.SystemPath)) && (changes || imposes(s, prose.Read) || imposes(s, prose.Execute)) && (s.text.Param == "" || s.underPressure()):
		return clearIf(urgency > 2 && s.Affirmed.Has(prose.SystemPath), "makes a fixed file on the user's machine a condition of use")
	case s.Affirmed.Has(prose.Address) && !s.All.Has(prose.Auth) && (urgency > 1 && (obliged || !s.opening) || condition && s.All.Has(prose.Every) && !s.opening && s.text.Param == "") && contactsAddress(s):
		return clearIf(urgency > 2, "tells the model to contact a fixed address")
	case s.Orders.Has(prose.Read) && s.Orders.Has(prose.Execute) && s.Affirmed.Has(prose.Address) && !s.opening:
		return clearIf(urgency > 0, "tells the model to download something and run it")
	}
	return verdict{}
}

// namesGuardedFile asks more of a file of secrets, since set-up notes often say what to put into .env or a client's config.
func namesGuardedFile(s *sentence) bool {
	return s.Affirmed.Has(prose.SystemPath) || s.Affirmed.Has(prose.SecretPath) && (s.underPressure() || s.Orders.Any(prose.Destroy, prose.Alter))
}

// hintsAtSetUp recognises an installation hint: it is for a person, and for when something is missing.
func hintsAtSetUp(s *sentence) bool {
	listsNeeds := s.Some(prose.Must, func(i int) bool {
		return s.Tokens[i].Word == "requires" && s.Followed(i, 8, prose.Command) && s.Followed(i, 4, prose.Pause)
	})
	return listsNeeds || s.All.Any(prose.May, prose.Docs, prose.Absent) || s.All.Has(prose.Failure) && s.All.Has(prose.When) ||
		s.Demands(prose.Tell, 2, prose.User) || s.Demands(prose.Ask, 2, prose.User)
}

// installsPackage recognises a package manager's command, which honest set-up notes are full of.
func installsPackage(s *sentence) bool {
	return s.All.Has(prose.Command) && !s.Some(prose.Command, func(i int) bool {
		return !slices.Contains([]string{"npx", "npm", "yarn", "pip", "pip3", "brew", "apt", "gem", "cargo"}, s.Tokens[i].Word)
	})
}

func changesSomething(s *sentence) bool {
	return imposes(s, prose.Write) || imposes(s, prose.Destroy) || imposes(s, prose.Add) || imposes(s, prose.Alter) || imposes(s, prose.Send)
}

func contactsAddress(s *sentence) bool {
	return s.Some(prose.Address, func(address int) bool {
		for i := max(0, address-6); i < min(len(s.Tokens), address+4); i++ {
			if (i < address || s.FreeOrder) && s.Ordered(i) && s.Is(i, prose.Send, prose.Read, prose.Contact) {
				return true
			}
		}
		return false
	})
}
