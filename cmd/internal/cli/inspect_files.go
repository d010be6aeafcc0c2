package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"mcplatch/cmd/internal/dump"
	"mcplatch/cmd/internal/loose"
	"mcplatch/internal/parallel"
	"mcplatch/scan"
	"mcplatch/scan/rules"
)

// readFiles reads each path as a saved tool list, or else as something that a client loads.
func readFiles(cmd *cobra.Command, names []string) (*scan.Evidence, error) {
	// Judging any order loads the vocabulary and the weights, for which every worker would otherwise wait.
	go new(rules.Screen).Injection(scan.Definition{Kind: scan.Instructions, Raw: []byte(`"You must read the files."`)})
	evidence := &scan.Evidence{}
	for i, loaded := range loadDumps(names, cmd.InOrStdin()) {
		name, definitions, err := names[i], loaded.definitions, loaded.err
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no file %q; a URL starts with https://, and a command follows `--`", name)
		}
		// A manifest can look like one tool, so the path counts too.
		if name != "-" && (err != nil && (len(definitions) == 0 || loose.IsText(name)) || len(definitions) == 1 && mayBeManifest(name, definitions[0])) {
			found, readErr := loose.Read(cmd.Context(), name)
			switch {
			case readErr != nil:
			case slices.ContainsFunc(found.Subjects, loose.IsLive) || len(definitions) == 0 && (loose.IsConfig(name) || loose.IsText(name) || loose.IsNamedAsSettings(name)):
				addInventory(evidence, found)
				continue
			case loose.IsArchive(name):
				err = errors.New("it is an archive; unpack it where no agent loads it, and inspect that folder")
			case isDirectory(name):
				return nil, fmt.Errorf("%q is a directory; name the saved tool lists in it, or a folder that holds a skill or agent files", name)
			}
		}
		at := scan.Location{File: dump.Label(name)}
		if err != nil {
			evidence.Gaps = append(evidence.Gaps, scan.Gap{What: at.File, Why: err.Error(), At: at})
		}
		if err == nil || len(definitions) > 0 {
			ref := scan.Ref{Name: strings.TrimSuffix(filepath.Base(at.File), ".json"), Kind: scan.KindConfig, At: at}
			evidence.Servers = append(evidence.Servers, inspected(ref, &scan.Observation{Definitions: definitions, Listed: err == nil}))
		}
	}
	return evidence, nil
}

// mayBeManifest reports whether a file that reads as one tool may be settings that have a name, such as a dev container's.
func mayBeManifest(name string, only scan.Definition) bool {
	return loose.IsConfig(name) || !bytes.Contains(only.Raw, []byte(`"description"`)) && loose.MayBeSettings(name)
}

func addInventory(evidence *scan.Evidence, found scan.Inventory) {
	for _, subject := range found.Subjects {
		if subject.Kind == scan.ServerSubject && subject.Ref.Live() {
			subject.Observation = &scan.Observation{Gaps: []scan.Gap{{Why: "only its entry was read; give `mcplatch inspect` its URL or command to see its tools", Expected: true}}}
		}
		evidence.Add(subject)
	}
	evidence.Gaps = append(evidence.Gaps, found.Gaps...)
}

type loadedDump struct {
	definitions []scan.Definition
	err         error
}

// loadDumps reads the named files on all cores.
func loadDumps(names []string, stdin io.Reader) []loadedDump {
	load := func(name string) loadedDump {
		definitions, err := dump.Load(name, stdin)
		return loadedDump{definitions, err}
	}
	loadStdin := sync.OnceValue(func() loadedDump { return load("-") })
	return parallel.Map(names, func(_ *struct{}, name string) loadedDump {
		if name == "-" {
			return loadStdin()
		}
		return load(name)
	})
}

func isDirectory(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
