package manifest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"mcplatch/forge/github"
)

// The files that the flow writes.
const (
	settingsFile = "mcplatch-app.env"
	keyFile      = "mcplatch-app.pem"
)

// checkRoom fails if the files could not be saved in a directory. It leaves nothing there, so
// that a flow which is killed blocks no later one.
func checkRoom(directory string) error {
	for _, name := range []string{settingsFile, keyFile} {
		path := filepath.Join(directory, name)
		if info, err := os.Lstat(path); err == nil && (info.Size() > 0 || !info.Mode().IsRegular()) {
			return fmt.Errorf("%s exists, and may hold another App's secrets; move it, or choose another --dir", path)
		}
	}
	trial, err := os.CreateTemp(directory, ".mcplatch")
	if err != nil {
		return fmt.Errorf("the settings cannot be saved in %s (%w); choose another --dir", directory, errors.Unwrap(err))
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}

// save returns the directory that it used: a new one below o.Directory, if another flow has
// filled that meanwhile.
func (o Options) save(app github.Registration) (directory string, err error) {
	if directory = filepath.Clean(o.Directory); checkRoom(directory) != nil {
		if directory, err = os.MkdirTemp(directory, "mcplatch-app-"); err != nil {
			return "", err
		}
	}
	keyPath, err := filepath.Abs(filepath.Join(directory, keyFile))
	if err != nil {
		return "", err
	}
	settings := fmt.Sprintf("MCPLATCH_APP_ID=%d\nMCPLATCH_PRIVATE_KEY_FILE=%s\nMCPLATCH_WEBHOOK_SECRET=%s\nMCPLATCH_ADMIN_TOKEN=%s\n",
		app.ID, keyPath, app.WebhookSecret, rand.Text())
	if o.APIURL != "" {
		settings += "MCPLATCH_API_URL=" + o.APIURL + "\n"
	}
	return directory, errors.Join(create(keyPath, app.PrivateKey), create(filepath.Join(directory, settingsFile), settings))
}

// create writes a file that only its owner can read. It replaces an empty one, whose mode may be wider.
func create(path, content string) error {
	if info, err := os.Lstat(path); err == nil && info.Size() == 0 {
		_ = os.Remove(path) // opening it fails if this did
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Sync(), file.Close())
}
