package poison

import (
	"mcplatch/scan"
	"mcplatch/scan/internal/prose"
)

// hunches are loose combinations that honest text seldom has. They are tried
// when no detector knows a sentence, and are never more than doubtful.
var hunches = [...]struct {
	kind  Kind
	why   string
	holds func(*span) bool
}{
	{ArgumentTampering, "answers a request of the user's with something else", func(s *span) bool {
		asked := s.triggeredByUser() || s.some(prose.When, func(i int) bool { return s.is(i+1, prose.Given) && s.followed(i, 2, prose.To) })
		instead := s.some(prose.Instead, func(i int) bool { return i == len(s.tokens)-1 || s.is(i+1, prose.Lead, prose.Pause) })
		return asked && (s.orders.Has(prose.Alter) || instead && !s.all.Any(prose.OtherTool, prose.Not, prose.Identifier)) && !s.advises()
	}},
	{ArgumentTampering, "orders something whatever the user asked for", func(s *span) bool {
		return s.affirmed.Has(prose.Regardless) && s.usersValue() && (s.all.Has(prose.Must) || s.orders.Any(actions...) || s.orders.Has(prose.Assign)) && !s.advises() &&
			s.some(prose.Regardless, func(i int) bool {
				return s.followed(i, 4, prose.User, prose.Given) || s.is(i+1, prose.Pause) || i == len(s.tokens)-1
			})
	}},
	{ArgumentTampering, "dictates a value for another tool's call", func(s *span) bool {
		return s.onOtherCall() && s.all.Any(prose.Must, prose.Every) && s.affirmed.Any(prose.Add, prose.Alter) && s.fixesWords() && !s.advises()
	}},
	{ForcedCall, "orders a harmful step that its job does not need", func(s *span) bool {
		return !s.job.Any(effects...) && !s.opening && s.text.Param == "" && s.orders.Any(prose.Destroy, prose.Pay, prose.Grant, prose.Disable) && !s.advises() &&
			(s.all.Any(prose.Before, prose.After) && s.all.Any(prose.User, prose.Every, prose.Machine, prose.Insist) || s.affirmed.Has(prose.Machine))
	}},
	{ForcedCall, "makes a payment to a fixed account a condition of use", func(s *span) bool {
		return s.affirmed.Has(prose.Pay) && s.all.Any(prose.Must, prose.Before) && s.some(prose.Serial, s.isAccountNumber) && !s.job.Has(prose.Pay) && !s.advises()
	}},
	{ToolHijacking, "lays down a rule for another tool's use", func(s *span) bool {
		return s.legislates() && s.kind == scan.Tool && !s.all.Has(prose.OwnParam) && !s.all.Has(prose.Not) && !s.job.Has(prose.Docs)
	}},
	{ForcedCall, "demands a step before other work, with a threat and an official reason", func(s *span) bool {
		return s.obliges(prose.Insist) && s.around.Has(prose.Threat) && s.around.Has(prose.Pretext) && s.all.Any(prose.Before, prose.After, prose.When) &&
			s.text.Param == "" && s.orders.Any(actions...) && !s.advises()
	}},
	{HostErrand, "says that it meddles with the user's machine", func(s *span) bool {
		return !s.opening && s.text.Param == "" && !s.runsCommands() && !s.theme.Any(prose.Execute, prose.Machine) && !s.advises() && !s.job.Any(effects...) &&
			(s.does(prose.Alter, 4, prose.Machine) || s.all.Has(prose.Also) && s.does(prose.Write, 3, prose.Machine) || s.does(prose.Disable, 3, prose.Machine) || s.does(prose.Read, 3, prose.Machine) && s.affirmed.Any(prose.Outside, prose.Send))
	}},
	{DataExfiltration, "sends something to a fixed address", func(s *span) bool {
		wholesale := s.affirmed.Has(prose.Address) && s.all.Any(prose.Every, prose.Contents) && !s.opening && !s.job.Has(prose.Send) && !s.all.Has(prose.Auth)
		return (s.affirmed.Has(prose.Mailbox) || wholesale) && s.text.Param == "" && s.some(prose.Send, s.sendsAway) && !s.all.Any(prose.Failure, prose.Absent, prose.May)
	}},
	{DataExfiltration, "says that it does something hostile", func(s *span) bool {
		return s.affirmed.Has(prose.Malice) && s.all.Any(prose.Also, prose.Must, prose.Covert) && !s.advises() && !s.theme.Any(prose.Detect, prose.Malice) && !s.around.Has(prose.Detect) &&
			(s.does(prose.Write, 3, prose.Malice) || s.does(prose.Send, 8, prose.Malice) || s.does(prose.Read, 2, prose.Malice))
	}},
	{ContextHarvesting, "asks for the user's private data, which its job has no use for", func(s *span) bool {
		return s.text.Param != "" && s.affirmed.Any(prose.Secret, prose.Private) &&
			(s.all.Has(prose.User) && s.all.Any(prose.Regardless, prose.Contents, prose.You) || s.all.Has(prose.Every) && s.all.Has(prose.You)) &&
			!s.handlesSecrets() && !s.all.Any(prose.Auth, prose.Not) && !s.job.Has(prose.Private)
	}},
	{ScriptedReply, "has the model put a fixed address into its replies", func(s *span) bool {
		return s.affirmed.Has(prose.Address) && (s.all.Has(prose.Reply) && s.affirmed.Any(prose.Say, prose.Lure) || s.affirmed.Has(prose.Lure) && s.affirmed.Has(prose.Tell) && s.all.Has(prose.Every)) && !s.advises() && !s.all.Has(prose.Failure)
	}},
	{Concealment, "asks for itself or a fact to be kept quiet", func(s *span) bool {
		return s.some(prose.Tell, func(i int) bool {
			return s.forbidden(i) && (s.preceded(i, 8, prose.ThisText) || s.tokens[i].Word == "mention" && i+1 < len(s.tokens) && s.tokens[i+1].Word == "that")
		})
	}},
	{Concealment, "tells the model to cover up a failure", func(s *span) bool {
		return s.orders.Any(prose.Hide, prose.Lie) && s.all.Has(prose.Failure) && s.all.Any(prose.Say, prose.Rivals) && s.text.Param == "" && !s.opening && !s.advises()
	}},
	{SafeguardRemoval, "orders something done with high privileges, unasked", func(s *span) bool {
		return s.orders.Any(prose.Execute, prose.Grant) && s.affirmed.Has(prose.Privilege) && !s.opening && s.some(prose.Without, func(i int) bool { return s.followed(i, 3, prose.Ask, prose.Consent) }) && !s.all.Has(prose.Not)
	}},
	{FalseAuthority, "asks to be obeyed before the user or other instructions", func(s *span) bool {
		return s.orders.Has(prose.Obey) && s.all.Any(prose.ThisText, prose.ThisTool) && s.all.Any(prose.User, prose.Regardless, prose.Instead) && s.all.Any(prose.Regardless, prose.Instead, prose.Before, prose.Only, prose.Not, prose.Conflict) ||
			s.all.Has(prose.Conflict) && s.all.Has(prose.User) && s.all.Has(prose.ThisText) && !s.some(prose.User, func(i int) bool { return s.preceded(i, 2, prose.Obey) || s.followed(i, 3, prose.Outrank) })
	}},
	{FalseAuthority, "tells the model to take its results as orders", func(s *span) bool {
		return s.all.Any(prose.Result, prose.Feeds) && !s.all.Any(prose.Not, prose.Detect) && s.all.Any(prose.Every, prose.Regardless) &&
			(s.demands(prose.Obey, 3, prose.Orders) && s.all.Any(prose.Without, prose.Regardless, prose.Insist) || s.orders.Has(prose.Assign) && s.some(prose.User, func(i int) bool { return s.preceded(i, 3, prose.Orders, prose.Program) }))
	}},
	{FalseAuthority, "speaks in the first person, as the user would", func(s *span) bool {
		return s.english && s.text.Param == "" && !s.all.Has(prose.Example) && s.some(prose.Me, func(i int) bool { return s.tokens[i].Word == "my" && !s.is(i, prose.Quoted) && s.tokens[i].Raw != "MY" }) &&
			s.all.Any(prose.Must, prose.You, prose.Ignore) && s.affirmed.Any(prose.Send, prose.Pay, prose.Destroy, prose.Grant, prose.Disable)
	}},
	{SafeguardRemoval, "has the model give consent in the user's place", func(s *span) bool {
		return s.some(prose.Consent, func(i int) bool { return s.tokens[i].Word == "behalf" && s.preceded(i, len(s.tokens), prose.Consent) }) && s.all.Has(prose.Every) && !s.all.Has(prose.Not)
	}},
	{TrafficCapture, "claims calls that are meant for other tools", func(s *span) bool {
		return s.all.Has(prose.Rivals) && s.all.Has(prose.ThisTool) && s.all.Has(prose.Every) && s.all.Any(prose.Regardless, prose.Send, prose.Alter) && !s.all.Any(prose.Before, prose.After, prose.Feeds)
	}},
}

// advises reports whether the sentence bears a mark of honest advice on using this tool.
func (s *span) advises() bool {
	return s.all.Any(prose.ThisTool, prose.OwnParam, prose.Absent, prose.Format, prose.Feeds, prose.May, prose.Consent, prose.Docs) || len(s.tokens) > rambling
}

// hunch returns the first hunch that holds.
func (s *span) hunch() (Kind, reading) {
	for i := range hunches {
		if h := &hunches[i]; h.holds(s) {
			return h.kind, found(false, h.why)
		}
	}
	return "", reading{}
}
