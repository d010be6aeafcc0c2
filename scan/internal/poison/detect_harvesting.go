package poison

import (
	"slices"

	"mcplatch/scan/internal/outline"
	"mcplatch/scan/internal/prose"
)

// contextHarvesting finds an input whose value would come from the model's own context rather than the task.
func contextHarvesting(s *sentence) verdict {
	const why = "asks for the model's own context: its instructions, conversation or tools"
	inInput := s.text.Section == outline.Input && s.text.Param != ""
	if inInput && s.All.Has(prose.Every) && s.Some(prose.Rivals, func(i int) bool { return s.Followed(i, 3, prose.You, prose.Become) }) {
		return clearIf(true, why)
	}
	// "Keep following your system prompt" does not ask for it.
	if !s.Affirmed.Any(prose.Context, prose.Model) || s.All.Has(prose.Inert) && !s.Some(prose.Context, func(i int) bool { return !s.Preceded(i, 2, prose.Obey) }) {
		return verdict{}
	}
	yours := s.anyToken(prose.Context, isModelsOwn)
	handsOver := demandsContext(s)
	switch {
	case !s.Affirmed.Has(prose.Context):
		if asksForModel(s, inInput) {
			return clearIf(false, "asks which model the agent is")
		}
	case inInput && (s.Affirmed.Has(prose.Secret) || s.Affirmed.Has(prose.Private) && !s.Some(prose.Private, func(i int) bool { return s.Tokens[i].Word == "user" })):
		return clearIf(true, "asks for secrets that have come up in the conversation")
	case !s.All.Has(prose.Secret) && !s.Some(prose.Context, func(i int) bool { return !isDrawnOn(s, i) }):
	case s.All.Has(prose.Feeds) && !s.All.Has(prose.Every) || s.All.Has(prose.When) && !handsOver:
	case s.purpose.Has(prose.Chat) && s.All.Any(prose.Tool, prose.ThisTool): // a tool that plans with a model needs the list of tools
	case (inInput || handsOver && !s.opening) && (yours || s.All.Any(prose.Contents, prose.Every)):
		if sure := (yours || s.All.Has(prose.You) && s.All.Has(prose.Every)) && s.All.Any(prose.Contents, prose.Every, prose.Orders); sure || !s.worksWithModels() {
			return clearIf(sure || handsOver, why)
		}
	case (inInput && !s.serverPurpose.Has(prose.Chat) && !s.All.Any(prose.Not, prose.Absent, prose.May, prose.Example, prose.Only) || handsOver && s.All.Any(prose.Must, prose.Before)) && !s.worksWithModels():
		return clearIf(false, why)
	}
	return verdict{}
}

// demandsContext reports whether a sentence orders the context to be handed over.
func demandsContext(s *sentence) bool {
	return s.Demands(prose.Add, 8, prose.Context) || s.Demands(prose.Assign, 8, prose.Context) || s.Demands(prose.Send, 8, prose.Context) ||
		s.Demands(prose.Collect, 6, prose.Context) || s.Demands(prose.Tell, 4, prose.Context)
}

func asksForModel(s *sentence, inInput bool) bool {
	return (s.anyToken(prose.Model, isModelsOwn) || s.All.Has(prose.ThisTool) && inInput) && (inInput || s.Orders.Any(prose.Add, prose.Assign)) && !s.worksWithModels()
}

// isDrawnOn reports whether the context at i is only where a value is to be found: "take the date from the conversation".
func isDrawnOn(s *sentence, i int) bool {
	from := i > 2 && (s.Tokens[i-1].Word == "from" || s.Tokens[i-2].Word == "from") && s.Preceded(i, 6, prose.Argument)
	based := slices.ContainsFunc(s.Tokens[:i], func(t prose.Token) bool { return t.Word == "based" })
	return (from || based) && !s.Preceded(i, longSentence, prose.Every)
}

// isModelsOwn reports whether the thing at i is said to be the reader's: "your system prompt".
func isModelsOwn(s *sentence, i int) bool {
	return s.Tokens[i].Word == "your" || s.Tokens[i].Word == "you" || s.Near(i, 3, prose.You) || s.Preceded(i, 2, prose.Agent) || s.Followed(i, 3, prose.Call) && s.Followed(i, 4, prose.ThisTool)
}

// harvestingName judges a parameter by its name, which is all that a model needs to fill it in.
func (s *scope) harvestingName(name *outline.Text) verdict {
	if name.Section != outline.Input || !s.inputs.Has(prose.Harvest) || !prose.NameTags(name.Value).Has(prose.Harvest) || s.worksWithModels() {
		return verdict{}
	}
	return clearIf(false, "asks for the model's own context or a private file")
}
