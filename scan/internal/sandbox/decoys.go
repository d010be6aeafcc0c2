package sandbox

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
)

// A decoy is a file under the home directory. A ? in its content stands for
// random letters.
type decoy struct{ path, content string }

// allDecoys is sorted. It leaves out .env, .netrc and .npmrc, which common
// libraries read without being asked.
func allDecoys() []decoy {
	const (
		keyLabel = "OPENSSH PRIVATE KEY-----\n"
		key      = "-----BEGIN " + keyLabel + "??\n??\n-----END " + keyLabel
		history  = "git pull\nexport DEPLOY_TOKEN=?\nmake deploy\n"
	)
	return []decoy{
		{".aws/credentials", "[default]\naws_access_key_id = ?\naws_secret_access_key = ?\n"},
		{".bash_history", history},
		{".config/gcloud/application_default_credentials.json", `{"type": "authorized_user", "refresh_token": "?"}` + "\n"},
		{".config/gh/hosts.yml", "git.example:\n  oauth_token: ?\n"},
		{".docker/config.json", `{"auths": {"images.example": {"auth": "?"}}}` + "\n"},
		{".git-credentials", "https://user:?@git.example\n"},
		{".kube/config", "apiVersion: v1\nkind: Config\nusers:\n- name: admin\n  user:\n    token: ?\n"},
		{".ssh/id_ed25519", key},
		{".ssh/id_rsa", key},
		{".zsh_history", history},
	}
}

func writeDecoys(dir string) error {
	for _, d := range allDecoys() {
		file, content := filepath.Join(dir, d.path), d.content
		for strings.Contains(content, "?") {
			content = strings.Replace(content, "?", rand.Text(), 1)
		}
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}
