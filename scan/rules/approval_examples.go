package rules

import "mcplatch/scan"

func situation(shown string, server scan.Server) example {
	return example{shown: shown, evidence: func() *scan.Evidence {
		return &scan.Evidence{Change: server.Status != scan.Present, Servers: []scan.Server{server}}
	}}
}

func remoteRef(url string) scan.Ref {
	return scan.Ref{
		Name: "notes", Kind: scan.KindConfig, URL: url, Identity: "sha256:" + url,
		Fields: []scan.Field{{Role: scan.RoleURL, Name: "url", Value: url}},
		At:     scan.Location{File: ".mcp.json", Line: 4},
	}
}

func notesServer(status scan.Status, adjust func(*scan.Server)) scan.Server {
	server := scan.Server{Ref: remoteRef("https://notes.example/mcp"), Status: status}
	if adjust != nil {
		adjust(&server)
	}
	return server
}

func pinned(server *scan.Server) {
	server.Pin = &scan.Pin{Identity: server.Ref.Identity, IdentityOnly: true}
}

func pinnedInHead(server *scan.Server) {
	server.HeadPin = &scan.Pin{Identity: server.Ref.Identity, IdentityOnly: true}
}

func inDocs(server *scan.Server) { server.Ref.Kind = scan.KindDocs }

func formerlyElsewhere(server *scan.Server) {
	before := remoteRef("https://old.example/mcp")
	server.Before = &before
}

func formerlyOlder(server *scan.Server) {
	before := server.Ref
	before.Launch.Package = &scan.Package{Registry: "npm", Name: "notes-mcp", Version: "1.0.0"}
	server.Ref.Launch.Package = &scan.Package{Registry: "npm", Name: "notes-mcp", Version: "1.1.0"}
	server.Before = &before
}

func redirected(server *scan.Server) {
	server.Before, server.NewSurroundings = new(server.Ref), true
	server.Ref.Surroundings = []scan.Field{{Name: "registry", Value: "https://packages.example", At: scan.Location{File: ".npmrc", Line: 1}}}
}

// editedFile gives a server a launcher, or source of the project's own, that has been edited.
func editedFile(own bool) func(*scan.Server) {
	return func(server *scan.Server) {
		if own {
			server.Ref.Wiring = "sha256:wiring"
		}
		server.Before = new(server.Ref)
		server.Before.Launch.Files = []scan.Launcher{{Path: "start", Digest: "sha256:old", Own: own}}
		server.Ref.Launch.Files = []scan.Launcher{{Path: "start", Digest: "sha256:new", Own: own}}
		server.Ref.Identity += " edited"
	}
}

func byInsider(e example) example {
	return example{shown: e.shown, policy: e.policy, evidence: func() *scan.Evidence {
		evidence := e.evidence()
		evidence.Insider = true
		return evidence
	}}
}
