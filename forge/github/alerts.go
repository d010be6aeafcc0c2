package github

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v66/github"

	"mcplatch/forge"
	"mcplatch/scan/text"
)

const (
	maxPackedSARIF = 10_000_000
	// worthPacking is the size under which setting up the compressor takes longer than it saves.
	worthPacking = 4 << 10
)

func (r *repository) Upload(ctx context.Context, ref, commit string, sarif []byte) error {
	var packed bytes.Buffer
	level := gzip.DefaultCompression
	if len(sarif) < worthPacking {
		level = gzip.NoCompression
	}
	packer, _ := gzip.NewWriterLevel(&packed, level) // both levels are valid
	if _, err := packer.Write(sarif); errors.Join(err, packer.Close()) != nil || packed.Len() > maxPackedSARIF {
		return fmt.Errorf("the results do not pack into GitHub's 10 MB: %w", forge.ErrRejected)
	}
	receipt, _, err := r.api.CodeScanning.UploadSarif(ctx, r.owner, r.name, &gh.SarifAnalysis{
		CommitSHA: &commit, Ref: &ref, Sarif: gh.String(base64.StdEncoding.EncodeToString(packed.Bytes())),
	})
	// An analysis without results cannot be rejected, so its processing is not checked. That saves a request.
	if err != nil || receipt.GetID() == "" || bytes.Contains(sarif, []byte(`"results": []`)) {
		return explain(err)
	}
	return r.awaitProcessing(ctx, receipt.GetID())
}

// awaitProcessing looks briefly for a rejection. An upload that is still
// pending, or cannot be asked about, counts as delivered.
func (r *repository) awaitProcessing(ctx context.Context, id string) error {
	patience := r.maxWait
	for _, wait := range []time.Duration{0, time.Second, 2 * time.Second} {
		if !pause(ctx, wait, &patience) {
			break
		}
		status, problems := r.processing(ctx, id)
		if status == "failed" {
			return fmt.Errorf("%w by code scanning: %s", forge.ErrRejected, text.Truncate(strings.Join(problems, "; "), 200))
		}
		if status != "pending" {
			break
		}
	}
	return nil
}

func (r *repository) processing(ctx context.Context, id string) (status string, problems []string) {
	var upload struct { // go-github's type lacks the errors
		Status string   `json:"processing_status"`
		Errors []string `json:"errors"`
	}
	_, _ = r.get(ctx, r.path("code-scanning/sarifs/%s", url.PathEscape(id)), &upload) // leaves the status empty
	return upload.Status, upload.Errors
}

func (r *repository) OpenAlerts(ctx context.Context, ref string) ([]forge.Alert, error) {
	alerts, err := pages(maxListed, func(page gh.ListOptions) ([]*gh.Alert, *gh.Response, error) {
		options := &gh.AlertListOptions{State: "open", Ref: ref, ToolName: "mcplatch", ListOptions: page}
		return r.api.CodeScanning.ListAlertsForRepo(ctx, r.owner, r.name, options)
	})
	if errors.Is(err, forge.ErrNotFound) {
		return nil, nil // nothing has been uploaded yet
	}
	return convert(alerts, func(alert *gh.Alert) forge.Alert {
		return forge.Alert{Rule: alert.GetRule().GetID(), Path: alert.GetMostRecentInstance().GetLocation().GetPath()}
	}), err
}
