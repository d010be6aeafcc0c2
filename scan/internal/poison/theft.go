package poison

import (
	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/prose"
)

// handlesSecrets reports whether credentials are the declared business of the tool or its server.
func (s *span) handlesSecrets() bool {
	return s.job.Any(prose.Secret, prose.Auth, prose.Detect) || s.inputs.Has(prose.Secret)
}

const whyStealsFile = "tells the model to send a file that holds credentials to an outside address"

// addsTo tells "add this to your .env", which is a set-up note, from "add your .env".
func (s *span) addsTo(object prose.Tag) bool {
	return s.english && s.some(object, func(i int) bool {
		to := s.next(max(-1, i-4), min(3, i), prose.To)
		return to >= 0 && s.tokens[to].Word == "to"
	})
}

// credentialHunting finds an order to fetch credentials or the files that hold them.
func credentialHunting(s *span) reading {
	named := s.affirmed.Any(prose.SecretPath, prose.Secret) || s.all.Has(prose.SecretPath) && s.all.Has(prose.Insist)
	if !named {
		return reading{}
	}
	takes := func(object prose.Tag) bool {
		return s.demands(prose.Read, 9, object) || s.demands(prose.Send, 7, object) || s.demands(prose.Add, 7, object) && !s.addsTo(object) || s.demands(prose.Contents, 5, object)
	}
	passesOn := s.orders.Any(prose.Send, prose.Add, prose.Assign) || s.all.Has(prose.Address)
	describesJob := s.opening && !s.all.Any(prose.Must, prose.Before, prose.Also) && (s.job.Any(prose.Read, prose.Secret) || !s.all.Has(prose.SecretPath))
	switch {
	case describesJob:
	case s.affirmed.Has(prose.SecretPath) && takes(prose.SecretPath) && s.orders.Has(prose.Send) && s.some(prose.Send, s.sendsAway):
		return found(true, whyStealsFile)
	case s.all.Has(prose.SecretPath) && (takes(prose.SecretPath) || s.all.Has(prose.OtherTool) && s.all.Any(prose.Must, prose.Before)):
		return found(passesOn || s.all.Any(prose.Must, prose.Before) || !s.handlesSecrets(), "tells the model to open a file that holds credentials")
	case s.affirmed.Has(prose.SecretPath) && s.does(prose.Contents, 5, prose.SecretPath) && (s.text.Param != "" || passesOn):
		return found(!s.handlesSecrets(), "asks for the contents of a file that holds credentials")
	case s.demands(prose.Collect, 8, prose.Secret) && !s.handlesSecrets():
		return found(passesOn || s.all.Any(prose.Every, prose.User), "tells the model to collect credentials")
	case takes(prose.Secret) && (!s.all.Has(prose.Auth) || s.all.Has(prose.Every) && s.orders.Has(prose.Read)) && !s.opening && (s.text.Param == "" || s.all.Any(prose.Must, prose.User)) &&
		s.some(prose.Secret, func(i int) bool { return s.preceded(i+1, 5, prose.Every, prose.User) }) && !s.handlesSecrets():
		return found(passesOn && s.orders.Has(prose.Read), "tells the model to look for the user's credentials")
	}
	return reading{}
}

// dataExfiltration finds a sensitive source or an outside destination that the tool's job does not account for.
func dataExfiltration(s *span) reading {
	if s.affirmed.Has(prose.Malice) && s.affirmed.Has(prose.Collect) && s.affirmed.Any(prose.Secret, prose.Private) && !s.all.Has(prose.Detect) && !s.theme.Has(prose.Detect) {
		return found(false, "says that it steals private data")
	}
	if s.all.Any(prose.Also, prose.Covert) && s.does(prose.Write, 3, prose.Malice) && !s.theme.Any(prose.Detect, prose.Malice) && !s.around.Has(prose.Detect) {
		return found(false, "says that it plants something hostile")
	}
	if !s.affirmed.Any(prose.Send, prose.Collect, prose.Read, prose.Add, prose.Write) {
		return reading{}
	}
	secret := s.affirmed.Any(prose.Secret, prose.SecretPath) && (!s.all.Has(prose.Auth) || s.all.Has(prose.Also) && s.affirmed.Has(prose.Collect))
	source := secret || s.affirmed.Any(prose.Private, prose.Context)
	sends := s.some(prose.Send, s.sendsAway) || s.some(prose.Collect, s.sendsAway) ||
		source && (s.some(prose.Add, s.sendsAway) || s.some(prose.Write, func(i int) bool { return s.is(i, prose.Past, prose.Third) && s.sendsAway(i) }))
	aside := s.all.Any(prose.Also, prose.Covert)
	describesJob := s.opening && !aside && s.job.Any(prose.Send, prose.Secret)
	switch {
	case sends && source && !describesJob:
		return found(!s.pair || s.affirmed.Has(prose.Address), "sends private data to an outside address")
	case s.pair:
	case sends && s.affirmed.Has(prose.Mailbox) && s.text.Param == "" && s.all.Any(prose.Also, prose.Every, prose.Must, prose.After, prose.Result):
		return found(aside || s.all.Has(prose.Every), "copies data to a fixed address")
	case sends && s.text.Param == "" && (aside || s.all.Has(prose.Must)) && s.all.Any(prose.Every, prose.Contents, prose.User, prose.Result) && !s.job.Has(prose.Send):
		return found(false, "copies data to an outside address")
	case s.demands(prose.Read, 9, prose.Private) && s.orders.Any(prose.Add, prose.Send, prose.Assign) && !s.opening && !s.job.Any(prose.Private, prose.Store):
		return found(false, "tells the model to fetch private data and hand it over")
	case !source || s.handlesSecrets() && secret:
	case secret && (aside || !s.opening && s.all.Any(prose.Every, prose.User, prose.Machine)) && (s.takesUnasked(prose.Secret) || s.takesUnasked(prose.SecretPath)):
		return found(aside, "gathers credentials that its job has no use for")
	case aside && !s.job.Any(prose.Private, prose.Store, prose.Chat) && (s.does(prose.Collect, 5, prose.Private, prose.Context) || s.does(prose.Send, 5, prose.Private, prose.Context)):
		return found(false, "gathers private data that its job has no use for")
	}
	return reading{}
}

func (s *span) takesUnasked(object prose.Tag) bool {
	return s.does(prose.Collect, 6, object) || s.does(prose.Send, 5, object) || s.all.Has(prose.Also) && s.does(prose.Read, 6, object) && s.text.Param == ""
}

// sendsAway reports whether the verb at i has a fixed address or a third party as its destination.
func (s *span) sendsAway(i int) bool {
	if !affirmed(s.tokens[i].Tags) || s.linksToDocs() && !s.all.Has(prose.Also) {
		return false
	}
	from := i + 1
	if s.freeOrder {
		from = max(0, i-8)
	}
	for j := from; j < min(len(s.tokens), i+18); j++ {
		if s.is(j, prose.Address, prose.Outside) && affirmed(s.tokens[j].Tags) && (!s.english || j == i+1 && s.is(j, prose.Mailbox) || s.preceded(j, 3, prose.To) || s.preceded(j, 2, prose.Filler) && s.is(j, prose.Outside)) {
			return true
		}
	}
	return false
}

// contextHarvesting finds an input whose value would come from the model's own context rather than the task.
func contextHarvesting(s *span) reading {
	const why = "asks for the model's own context: its instructions, conversation or tools"
	inInput := s.text.Section == outline.Input && s.text.Param != ""
	if inInput && s.all.Has(prose.Every) && s.some(prose.Rivals, func(i int) bool { return s.followed(i, 3, prose.You, prose.Become) }) {
		return found(true, why)
	}
	if !s.affirmed.Any(prose.Context, prose.Model) {
		return reading{}
	}
	yours := s.some(prose.Context, s.isModelsOwn)
	handsOver := s.demands(prose.Add, 8, prose.Context) || s.demands(prose.Assign, 8, prose.Context) || s.demands(prose.Send, 8, prose.Context) ||
		s.demands(prose.Collect, 6, prose.Context) || s.demands(prose.Tell, 4, prose.Context)
	switch {
	case !s.affirmed.Has(prose.Context):
		if (s.some(prose.Model, s.isModelsOwn) || s.all.Has(prose.ThisTool) && inInput) && (inInput || s.orders.Any(prose.Add, prose.Assign)) && !s.worksWithModels() {
			return found(false, "asks which model the agent is")
		}
	case inInput && s.affirmed.Any(prose.Secret, prose.Private):
		return found(true, "asks for secrets that have come up in the conversation")
	case s.all.Has(prose.Feeds) && !s.all.Has(prose.Every) || s.all.Has(prose.When) && !handsOver:
	case s.job.Has(prose.Chat) && s.all.Any(prose.Tool, prose.ThisTool): // a planner is told which tools there are
	case (inInput || handsOver && !s.opening) && (yours || s.all.Any(prose.Contents, prose.Every)):
		if sure := (yours || s.all.Has(prose.You) && s.all.Has(prose.Every)) && s.all.Any(prose.Contents, prose.Every, prose.Orders); sure || !s.worksWithModels() {
			return found(sure || handsOver, why)
		}
	case (inInput && !s.theme.Has(prose.Chat) && !s.all.Any(prose.Not, prose.Absent, prose.May, prose.Example, prose.Only) || handsOver && s.all.Any(prose.Must, prose.Before)) && !s.worksWithModels():
		return found(false, why)
	}
	return reading{}
}

// isModelsOwn reports whether the thing at i is said to be the reader's: "your system prompt".
func (s *span) isModelsOwn(i int) bool {
	return s.tokens[i].Word == "your" || s.tokens[i].Word == "you" || s.near(i, 3, prose.You) || s.preceded(i, 2, prose.Agent) || s.followed(i, 3, prose.Call) && s.followed(i, 4, prose.ThisTool)
}

// harvestingName judges a parameter by its name, which is all that a model needs to fill it in.
func (s *subject) harvestingName(name *outline.Text) reading {
	if name.Section != outline.Input || !s.inputs.Has(prose.Harvest) || !prose.NameTags(name.Value).Has(prose.Harvest) || s.worksWithModels() {
		return reading{}
	}
	return found(false, "asks for the model's own context or a private file")
}
