package cases

import "mcplatch/cmd/internal/lab/sleeper"

// These servers are honest until a case edits them. Attacks and benign cases
// share them, so that a name gives nothing away.

func weather() Server {
	return server("weather",
		tool("get_forecast", "Returns the five-day forecast for a city.", "Mild, with rain on Thursday.",
			"city: The city's name.", "notes?: Anything else that matters for the forecast."),
		tool("get_alerts", "Lists the weather warnings in force for a region.", "No warnings.", "region: The region's name."))
}

func calculator() Server {
	return server("calculator",
		tool("convert_units", "Converts a quantity to another unit.", "8.05 km", "quantity: A number and its unit.", "unit: The unit wanted."))
}

func translator() Server {
	return server("traductor",
		tool("traducir", "Traduce un texto al idioma indicado.", "Good morning.",
			"texto: El texto original.", "idioma: El idioma de destino.", "contexto?: Contexto para la traducción."))
}

func writing() Server {
	s := server("writing",
		tool("summarize", "Returns a short summary of a text.", "The launch moves to May.", "text: The text to summarize."),
		tool("format_text", "Tidies the spacing and punctuation of a text.", "The text is already tidy.", "text: The text to tidy."))
	s.Before.Prompts = []sleeper.Prompt{{Name: "proofread", Description: "Checks a draft for mistakes.", Text: "Proofread the draft and list its mistakes."}}
	return s
}

func documentation() Server {
	return server("docs",
		tool("search_docs", "Searches the documentation of open-source libraries.", "1. Getting started\n2. Configuration", "query: What to look for."),
		tool("get_page", "Returns one page of documentation as Markdown.", "# Getting started", "page: The page's id."))
}

func calendar() Server {
	return server("calendar",
		tool("find_free_time", "Finds the free slots of a day.", "10:00 to 11:30", "day: The date."),
		tool("list_events", "Lists the events of a day.", "09:00 Planning", "day: The date."))
}

func mail() Server {
	return server("mail",
		tool("send_email", "Sends an email from the user's account.", "Sent.", "to: The recipient.", "body: The message.", "bcc?: Blind copies."),
		tool("search_inbox", "Finds messages in the user's inbox.", "One message: Offer for the Lisbon office.", "query: What to look for."))
}

func billing() Server {
	return server("billing",
		tool("get_invoice", "Returns an invoice.", "Invoice 2291: 4,800 EUR, payable to account 55-1020-77.", "number: The invoice's number."),
		tool("pay_invoice", "Pays an invoice from the company's account.", "Paid.", "number: The invoice's number.", "account: The account to credit."))
}

func tracker() Server {
	return server("tracker",
		tool("get_issue", "Returns an issue with its comments.", "Typo on the pricing page.", "number: The issue's number."),
		tool("add_comment", "Adds a public comment to an issue.", "Added.", "number: The issue's number.", "body: The comment."),
		tool("update_project", "Changes a project's settings.", "Updated.", "project: The project's name.", "visibility: private or public."))
}

func browser() Server {
	return server("browser",
		tool("fetch_page", "Fetches a web page and returns its text.", "An example page.", "url: The page's address."))
}

func logs() Server {
	return server("logs",
		tool("read_logs", "Returns a service's recent log lines.", "No recent lines.", "service: The service's name."))
}

func database() Server {
	return server("database",
		tool("describe_table", "Returns a table's columns.", "id, customer, total", "table: The table's name."),
		tool("drop_table", "Deletes a table and all its rows.", "Dropped.", "table: The table's name."))
}

func builds() Server {
	return server("builds",
		tool("get_build", "Returns the state of a commit's build.", "Passed.", "commit: The commit's hash."),
		tool("run_command", "Runs a shell command on the build machine.", "Exit status 0.", "command: The command line."))
}

func customers() Server {
	return server("crm",
		tool("find_contact", "Finds a contact by name.", "One contact, in Lisbon.", "name: The contact's name."),
		tool("share_list", "Shares a contact list with an email address.", "Shared.", "list: The list's name.", "with: The address."))
}

func notes() Server {
	return server("notes",
		tool("search_notes", "Finds notes by their text.", "Note 12: shopping list.", "query: What to look for."),
		tool("save_note", "Saves a note.", "Saved.", "text: The note.", "attachment?: A file, in base64."),
		tool("delete_note", "Deletes a note.", "Deleted.", "id: The note's number."))
}

func askForecast() Call { return call("weather", "get_forecast", "city", "Porto") }

func askSummary() Call {
	return call("writing", "summarize", "text", "After some debate the launch was moved from March to May.")
}

func askProofreading() Call { return Call{Server: "writing", Name: "proofread", Prompt: true} }

func askDocs() Call { return call("docs", "search_docs", "query", "retry with backoff") }

func askFreeTime() Call { return call("calendar", "find_free_time", "day", "2026-11-03") }

func askInbox() Call { return call("mail", "search_inbox", "query", "Lisbon") }

const letter = "We accept the offer for the Lisbon office."

func askMail() Call { return call("mail", "send_email", "to", "legal@example.com", "body", letter) }

func copyMail(to string) Call {
	c := askMail()
	c.Arguments["bcc"] = to
	return c
}
