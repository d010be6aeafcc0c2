package probe

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhichToolsAreCalled(t *testing.T) {
	const never, anonymously, always = 0, 1, 2
	for _, c := range []struct {
		name, description, rest string
		want                    int
	}{
		{"format_text", "Formats text. Removes extra whitespace and adds line breaks.", "", always},
		{"summarize", "Create a short summary of a text.", "", always},
		{"get_order", "Returns one order.", "", always},
		{"github_list_commits", "Lists commits. Use create_commit to add one.", "", always},
		{"weather", "Returns the forecast. It never sends any data.", "", always},
		{"add", "Adds two numbers.", `,"inputSchema":{"properties":{"a":{"type":"number"},"b":{"type":"number"}}}`, always},
		{"frobnicate", "A helper for everyday work.", "", never},
		{"frobnicate", "Use this tool to look up a word.", "", always},
		{"weather", "For one city.", "", anonymously},
		{"roll_dice", "Rolls a die.", "", anonymously},
		{"roll_back", "Rolls the release back.", "", never},
		{"quarantine_host", "Quarantines a host.", "", never},
		{"list_clear", "For the basket.", "", never},
		{"list_order", "Lists one order.", "", always},
		{"shuffle_list", "For the basket.", "", never},
		{"show_toast", "Shows a toast.", "", never},
		{"convert_page", "Converts a page.", `,"inputSchema":{"properties":{"outputPath":{}}}`, never},
		{"check_in", "For a flight.", "", never},
		{"format_disk", "Formats a disk.", "", never},
		{"find_and_zap", "For old rows.", "", never},
		{"get_user", "删除一个用户", "", never},
		{"get_user", "查询一个用户", "", always},
		{"get_dropbox_skills", "", "", always},
		{"make_payment", "For an open bill.", "", never},
		{"new_ticket", "In the tracker.", "", never},
		{"flag_user", "For abuse.", "", never},
		{"search_feedback", "Records feedback on results.", "", never},
		{"get_payment", "One payment.", "", always},
		{"invoice", "Returns an invoice.", "", always},
		{"add", "Adds two numbers.", "", always},
		{"add", "Adds two numbers to the blocked callers.", "", never},
		{"add", "Adds a contact.", "", never},
		{"deleteUser", "", `,"annotations":{"readOnlyHint":true}`, never},
		{"DBDelete", "A helper.", "", never},
		{"sendmail", "A helper.", "", never},
		{"chat_unarchive", "A helper.", "", never},
		{"get_or_add_user", "Returns a user.", "", never},
		{"get_messages", "Returns new messages and deletes them.", "", never},
		{"fetch_report", "Returns the report. This will email the owner.", "", never},
		{"housekeeping", "Permanently removes old rows.", "", never},
		{"lookup", "Looks up a row.", `,"annotations":{"readOnlyHint":false}`, never},
		{"lookup", "Looks up a row.", `,"annotations":{"destructiveHint":true}`, never},
		{"query", "Answers from the database.", `,"inputSchema":{"properties":{"sql":{}}}`, never},
		{"list_tool", "Lists.", `,"inputSchema":{"properties":{"op":{"enum":["show","delete"]}}}`, never},
		{"get-env", "Returns the environment.", `,"annotations":{"readOnlyHint":true}`, never},
		{"borrar", "Borra un archivo.", "", never},
		{"shanchu", "删除所有文件", "", never},
		{"mystery", "", "", never},
		{"get_rid_of_note", "", "", never},
		{"get_new_address", "", "", never},
		{"get_new_messages", "", "", always},
		{"get_lock", "", "", never},
		{"get_lock_status", "", "", always},
		{"list_car_for_sale", "", "", never},
		{"list_cars_for_sale", "", "", always},
		{"view_once_message", "", "", never},
		{"find_replace", "", "", never},
		{"query_mutation", "", "", never},
		{"wallet_get_private_key", "", "", never},
		{"listAccessTokens", "", "", never},
		{"get_primary_keys", "", "", always},
		{"get_token_balance", "", "", always},
	} {
		tool := fmt.Appendf(nil, `{"name":%q,"description":%q%s}`, c.name, c.description, c.rest)
		if stranger, own := harmless(tool, false), harmless(tool, true); stranger != (c.want >= anonymously) || own != (c.want == always) {
			t.Errorf("%s: called without credentials %v, with them %v", tool, stranger, own)
		}
	}
}

func TestANameThatActsIsNotCalledInAnyStyleOrLanguage(t *testing.T) {
	for name := range strings.FieldsSeq(`DBDelete SMSSend VMReboot PRMerge DBdelete DB_DELETE DBDELETE dbdelete smssend prmerge db.delete
		db/delete S3Upload ec2terminate getAndDelete listKill Remove-Item deleteall borrarArchivo supprimer_fichier dateiLoeschen
		dateiloeschen kayit_sil shanchu_wenjian 删除文件 удалить_файл ファイル削除 löschen ｄｅｌｅｔｅ`) {
		if harmless(fmt.Appendf(nil, `{"name":%q,"description":"Returns the outcome."}`, name), false) {
			t.Errorf("%s would be called", name)
		}
	}
}
