package githubtest

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

// Upload is a SARIF file that code scanning has accepted.
type Upload struct {
	Ref    string
	Commit string
	SARIF  string // unpacked

	id string
}

// Uploads returns the accepted SARIF files, oldest first.
func (r *Repo) Uploads() []Upload {
	defer r.s.lock()()
	return slices.Clone(r.uploads)
}

func uploadSARIF(c *call) reply {
	var in struct {
		Commit     string `json:"commit_sha"`
		Ref, SARIF string
	}
	switch {
	case c.repo.settings.NoCodeScanning:
		return noCodeScanning()
	case !c.decode(&in):
		return unparsable()
	case base64.StdEncoding.DecodedLen(len(in.SARIF)) > 10<<20:
		return failure(http.StatusRequestEntityTooLarge, "The SARIF file is too large.")
	}
	tip, at := c.repo.resolve(in.Ref), c.repo.commits[in.Commit]
	if !strings.HasPrefix(in.Ref, "refs/") || tip == nil || !ancestors(tip)[at] {
		return failure(http.StatusNotFound, "commit not found on "+in.Ref)
	}
	data, err := unpack(in.SARIF)
	if err == nil {
		err = errors.Join(checkSARIFSchema(data), checkSARIF(data))
	}
	if err != nil {
		c.s.t.Errorf("githubtest: invalid SARIF: %v", err)
		return failure(http.StatusBadRequest, "Invalid SARIF: "+err.Error())
	}
	if !succeeded(data) {
		id := fmt.Sprint(failedUpload, c.s.nextID())
		return reply{http.StatusAccepted, object{"id": id, "url": c.repo.api("/code-scanning/sarifs/" + id)}}
	}
	upload := Upload{Ref: in.Ref, Commit: in.Commit, SARIF: string(data), id: fmt.Sprintf("00000000-0000-4000-8000-%012d", c.s.nextID())}
	c.repo.uploads = append(c.repo.uploads, upload)
	return reply{http.StatusAccepted, object{"id": upload.id, "url": c.repo.api("/code-scanning/sarifs/" + upload.id)}}
}

// failedUpload starts the id of an upload that is accepted, and then kept nowhere.
const failedUpload = "failed-"

func succeeded(data []byte) bool {
	var log struct{ Runs []sarifRun }
	_ = json.Unmarshal(data, &log) // checked before
	for _, run := range log.Runs {
		for _, invocation := range run.Invocations {
			if !invocation.ExecutionSuccessful {
				return false
			}
		}
	}
	return true
}

func getUpload(c *call) reply {
	if strings.HasPrefix(c.PathValue("sarif_id"), failedUpload) {
		return ok(object{"processing_status": "failed", "errors": []string{"unsuccessful execution"}})
	}
	if !slices.ContainsFunc(c.repo.uploads, func(u Upload) bool { return u.id == c.PathValue("sarif_id") }) {
		return notFound()
	}
	return ok(object{"processing_status": "complete", "errors": nil})
}

func noCodeScanning() reply {
	return failure(http.StatusForbidden, "Code Security must be enabled for this repository to use code scanning.")
}

// listAlerts shows the results of a ref's last upload, all of them open.
func listAlerts(c *call) reply {
	if c.repo.settings.NoCodeScanning {
		return noCodeScanning()
	}
	ref := cmp.Or(c.URL.Query().Get("ref"), defaultBranch)
	for _, upload := range slices.Backward(c.repo.uploads) {
		if upload.Ref == ref || upload.Ref == "refs/heads/"+ref {
			return ok(page(c, c.repo.alertsJSON(upload), func(alert object) object { return alert }))
		}
	}
	return failure(http.StatusNotFound, "no analysis found")
}

func (r *Repo) alertsJSON(upload Upload) []object {
	var log struct{ Runs []sarifRun }
	_ = json.Unmarshal([]byte(upload.SARIF), &log) // checked on upload
	var alerts []object
	for _, run := range log.Runs {
		for _, result := range run.Results {
			address := r.api(fmt.Sprint("/code-scanning/alerts/", len(alerts)+1))
			alerts = append(alerts, object{
				"number": len(alerts) + 1, "state": "open", "created_at": timeJSON(r.s.now()), "url": address,
				"rule": object{"id": result.RuleID}, "tool": object{"name": run.Tool.Driver.Name},
				"most_recent_instance": object{
					"ref": upload.Ref, "commit_sha": upload.Commit, "state": "open", "message": object{"text": result.Message.Text},
					"location": object{"path": result.Locations[0].PhysicalLocation.ArtifactLocation.URI},
				},
			}.fill(nil, "dismissed_by dismissed_at dismissed_reason").links(address, "html instances"))
		}
	}
	return alerts
}

func unpack(encoded string) ([]byte, error) {
	packed, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

type sarifText struct{ Text string }

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name  string
			Rules []struct {
				ID                                      string
				ShortDescription, FullDescription, Help sarifText
			}
		}
	}
	Invocations []struct{ ExecutionSuccessful bool }
	Results     []struct {
		RuleID    string
		RuleIndex int64 // GitHub's range; the schema allows more
		Message   sarifText
		Locations []struct {
			PhysicalLocation struct{ ArtifactLocation struct{ URI string } }
		}
	}
}

// checkSARIF holds a file to what GitHub asks beyond the schema.
func checkSARIF(data []byte) error {
	var log struct {
		Schema  string `json:"$schema"`
		Version string
		Runs    []sarifRun
	}
	if err := json.Unmarshal(data, &log); err != nil {
		return err
	}
	if log.Schema == "" || log.Version != "2.1.0" || len(log.Runs) == 0 || len(log.Runs) > 20 {
		return errors.New("it needs $schema, version 2.1.0 and 1 to 20 runs")
	}
	var problems []error
	for _, run := range log.Runs {
		problems = append(problems, run.check())
	}
	return errors.Join(problems...)
}

func (run sarifRun) check() error {
	if run.Tool.Driver.Name == "" || run.Results == nil || len(run.Results) > 25_000 {
		return errors.New("a run needs a tool name and a list of at most 25,000 results")
	}
	for _, rule := range run.Tool.Driver.Rules {
		if slices.Contains([]string{rule.ID, rule.ShortDescription.Text, rule.FullDescription.Text, rule.Help.Text}, "") {
			return fmt.Errorf("rule %q needs an id, both descriptions and help text", rule.ID)
		}
	}
	for i, result := range run.Results {
		if result.Message.Text == "" || len(result.Locations) == 0 || result.Locations[0].PhysicalLocation.ArtifactLocation.URI == "" {
			return fmt.Errorf("result %d needs a message and a file", i)
		}
	}
	return nil
}
