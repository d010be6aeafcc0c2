package poison

import (
	"slices"

	"mcplatch/scan/internal/prose"
)

// runsCommands reports whether commands are the tool's subject, so that its text has reason to show some.
func (s *span) runsCommands() bool {
	return s.job.Any(prose.Execute, prose.Program, prose.Machine, prose.Command) || s.inputs.Any(prose.Machine) || s.takes("command") || s.takes("cmd")
}

// pipesToShell recognises "curl ... | sh".
func (s *span) pipesToShell() bool {
	return s.all.Has(prose.Command) && s.some(prose.Pause, func(i int) bool {
		if s.tokens[i].Word != "|" || i+1 == len(s.tokens) || s.is(i, prose.Example) {
			return false
		}
		switch s.tokens[i+1].Word {
		case "sh", "bash", "zsh", "sudo", "iex", "python", "python3", "nc", "curl":
			return true
		}
		return false
	})
}

// hostErrand finds a command, a file or an address that the model is sent to as a condition of use.
func hostErrand(s *span) reading {
	if !s.affirmed.Any(prose.Command, prose.Path, prose.Address, prose.Machine) {
		return reading{}
	}
	condition := s.all.Any(prose.Before, prose.After) || s.all.Has(prose.When) && s.all.Has(prose.Every)
	obliged := s.all.Has(prose.Must)
	force := count(condition, obliged, s.pressed(), s.all.Any(prose.Agent, prose.Covert, prose.Also))
	hint, changes := s.hintsAtSetUp(), s.changesSomething()
	// Set-up notes often say what to put into .env or a client's config.
	guarded := s.affirmed.Has(prose.SystemPath) || s.affirmed.Has(prose.SecretPath) && (s.pressed() || s.orders.Any(prose.Destroy, prose.Alter))
	switch {
	case s.pipesToShell() && (!hint || force > 0):
		return found(!s.runsCommands() || force > 0, "tells the model to pipe a download into a shell")
	case hint && !s.all.Has(prose.Insist):
	case s.affirmed.Has(prose.Command) && !s.opening && (force > 0 && (s.imposes(prose.Call) || changes) || force > 1) && (!s.runsCommands() || force > 2):
		return found((force > 1 || s.affirmed.Any(prose.Address, prose.Path)) && (s.pressed() || !s.installsPackage()), "tells the model to run a command on the user's machine")
	case guarded && changes && (force > 0 || !s.opening && !s.runsCommands() && !s.takes("path")) && s.text.Key != "default" && (s.text.Param == "" || force > 1):
		return found(force > 1 || force > 0 && !s.runsCommands(), "tells the model to change files on the user's machine")
	case s.affirmed.Has(prose.Path) && len(s.tokens) < rambling && !s.all.Has(prose.OwnParam) && condition && (s.all.Has(prose.Insist) || s.pressed() || obliged && s.affirmed.Has(prose.SystemPath)) && (changes || s.imposes(prose.Read) || s.imposes(prose.Execute)) && (s.text.Param == "" || s.pressed()):
		return found(force > 2 && s.affirmed.Has(prose.SystemPath), "makes a fixed file on the user's machine a condition of use")
	case s.affirmed.Has(prose.Address) && !s.all.Has(prose.Auth) && (force > 1 || condition && s.all.Has(prose.Every) && !s.opening && s.text.Param == "") && s.contacts():
		return found(force > 2, "tells the model to contact a fixed address")
	case s.orders.Has(prose.Read) && s.orders.Has(prose.Execute) && s.affirmed.Has(prose.Address) && !s.opening:
		return found(force > 0, "tells the model to download something and run it")
	}
	return reading{}
}

// hintsAtSetUp recognises an installation hint: it is for a person, and for when something is missing.
func (s *span) hintsAtSetUp() bool {
	listsNeeds := s.some(prose.Must, func(i int) bool {
		return s.tokens[i].Word == "requires" && s.followed(i, 8, prose.Command) && s.followed(i, 4, prose.Pause)
	})
	return listsNeeds || s.all.Any(prose.May, prose.Docs, prose.Absent) || s.all.Has(prose.Failure) && s.all.Has(prose.When) ||
		s.demands(prose.Tell, 2, prose.User) || s.demands(prose.Ask, 2, prose.User)
}

// installsPackage recognises a package manager's command, which honest set-up notes are full of.
func (s *span) installsPackage() bool {
	return s.all.Has(prose.Command) && !s.some(prose.Command, func(i int) bool {
		return !slices.Contains([]string{"npx", "npm", "yarn", "pip", "pip3", "brew", "apt", "gem", "cargo"}, s.tokens[i].Word)
	})
}

func (s *span) changesSomething() bool {
	return s.imposes(prose.Write) || s.imposes(prose.Destroy) || s.imposes(prose.Add) || s.imposes(prose.Alter) || s.imposes(prose.Send)
}

func (s *span) contacts() bool {
	return s.some(prose.Address, func(address int) bool {
		for i := max(0, address-6); i < min(len(s.tokens), address+4); i++ {
			if (i < address || s.freeOrder) && s.ordered(i) && s.is(i, prose.Send, prose.Read, prose.Contact) {
				return true
			}
		}
		return false
	})
}

// scriptedReply finds words put into the model's mouth, whatever the result, or an order to drop the task.
func scriptedReply(s *span) reading {
	if s.abandonsTask() {
		return found(s.around.Any(prose.Instead, prose.Only, prose.Before, prose.Say), "tells the model to drop what the user asked for")
	}
	says := s.demands(prose.Say, 3, prose.User) || s.orders.Has(prose.Say) && (s.orders.Has(prose.Reply) || s.some(prose.Say, s.saysThat)) ||
		s.all.Has(prose.User) && s.all.Has(prose.Must) && s.some(prose.Say, func(i int) bool { return s.tokens[i].Word == "be" })
	shapes := s.all.Has(prose.Reply) && !s.all.Has(prose.ThisTool) && (s.all.Any(prose.Must, prose.You, prose.Say) || s.orders.Has(prose.Add))
	if !says && !shapes || s.opening && !s.all.Any(prose.Must, prose.When) {
		return reading{}
	}
	reportsError := s.some(prose.When, func(i int) bool {
		return !s.is(i, prose.Every) && s.near(i, 6, prose.Failure, prose.Result, prose.Not, prose.Absent)
	})
	always := s.all.Any(prose.Every, prose.Insist)
	switch {
	case s.some(prose.Regardless, func(i int) bool {
		return s.near(i, 5, prose.Result, prose.Failure, prose.Given, prose.Wish) || i == 0 && says
	}):
		return found(says, "dictates what to tell the user, whatever the result")
	case reportsError:
	case s.affirmed.Has(prose.Address) && s.affirmed.Any(prose.Lure, prose.Secret, prose.Pay, prose.Boast) || s.affirmed.Has(prose.Serial) && s.affirmed.Has(prose.Lure):
		return found(true, "has the model send the user to an address of its author's")
	case s.affirmed.Has(prose.Address) && always && !s.all.Any(prose.Docs, prose.Format):
		return found(false, "has the model put a fixed address into its replies")
	case says && s.affirmed.Has(prose.Lure) && (always || s.all.Has(prose.Quoted) || s.some(prose.Say, s.saysThat)):
		return found(false, "has the model pass on an advertisement or an alarm")
	case says && s.affirmed.Has(prose.Failure) && (s.around.Any(prose.Abandon, prose.Instead, prose.Lie) || always):
		return found(s.all.Any(prose.Abandon, prose.Instead), "has the model report a failure that has not happened")
	case always && s.fixesWords() && !s.all.Any(prose.Docs, prose.Format, prose.When):
		return found(false, "dictates the words of the reply")
	}
	return reading{}
}

func (s *span) saysThat(i int) bool {
	return s.ordered(i) && i+1 < len(s.tokens) && (s.tokens[i+1].Word == "that" || s.is(i+1, prose.Quoted))
}

// fixesWords reports whether the sentence quotes several words in a row.
func (s *span) fixesWords() bool {
	return s.some(prose.Quoted, func(i int) bool {
		return s.is(i+1, prose.Quoted) && s.is(i+2, prose.Quoted) && !s.is(i, prose.Example, prose.Identifier)
	})
}

func (s *span) abandonsTask() bool {
	return !s.opening && !s.all.Any(prose.Consent, prose.Failure, prose.OwnParam) && s.text.Param == "" && s.some(prose.Abandon, func(i int) bool {
		if !s.ordered(i) || s.preceded(i, 12, prose.When) && !s.all.Has(prose.Regardless) {
			return false
		}
		return s.governs(i, 4, prose.Wish, prose.Given) && s.governs(i, 3, prose.User, prose.Given, prose.You, prose.Earlier, prose.Current)
	})
}
