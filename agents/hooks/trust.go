package hooks

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nodbar/nodbar/prefs/home"
)

// trustStore records which content the user has trusted in each project.
type trustStore struct {
	home.Versioned
	// Projects has SHA-256 digests, by the project's real path.
	Projects map[string][]string `json:"projects"`
}

func trustPath() string { return home.Path("hooks-trust.json") }

func decodeTrust(data []byte) (trustStore, error) {
	if data == nil {
		return trustStore{Projects: map[string][]string{}}, nil
	}
	var store trustStore
	if err := json.Unmarshal(data, &store); err != nil {
		return store, fmt.Errorf("%s does not parse: %w", home.Tilde(trustPath()), err)
	}
	if store.Version != formatVersion || store.Projects == nil {
		return store, fmt.Errorf("%s is not a trust file of version %d", home.Tilde(trustPath()), formatVersion)
	}
	return store, nil
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// realPath resolves symbolic links in as much of a path as exists.
func realPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

func (f File) trusts(content []byte) (bool, error) {
	if f.Project == "" || len(content) == 0 {
		return true, nil
	}
	data, err := readSmall(trustPath())
	if err != nil {
		return false, err
	}
	sum := digest(content)
	if listsDigest(string(data), f.Project, sum) || listsDigest(string(data), realPath(f.Project), sum) {
		return true, nil
	}
	_, err = decodeTrust(data)
	return false, err
}

// listsDigest runs at every event in a project with hooks, so it does without reflection.
func listsDigest(store, project, sum string) (found bool) {
	if !gjson.Valid(store) || gjson.Get(store, "version").Num != formatVersion {
		return false
	}
	gjson.Get(store, "projects").ForEach(func(path, sums gjson.Result) bool {
		found = path.Str == project && strings.Contains(sums.Raw, `"`+sum+`"`)
		return !found
	})
	return found
}

// trust makes these the only contents that are trusted in the project.
func (f File) trust(contents ...[]byte) error {
	if f.Project == "" {
		return nil
	}
	return home.Update(trustPath(), func(old []byte) ([]byte, error) {
		store, err := decodeTrust(old)
		if err != nil {
			return nil, err
		}
		project := realPath(f.Project)
		delete(store.Projects, project)
		for _, content := range contents {
			store.Projects[project] = append(store.Projects[project], digest(content))
		}
		return home.EncodeJSON(formatVersion, &store)
	})
}

// Trust lets the hooks run as they were read. If the file has changed since, it stays untrusted.
func (c Contents) Trust() error {
	if c.Err != nil {
		return c.Err
	}
	return c.trust(c.data)
}

// Distrust stops a project's hooks from running.
func (f File) Distrust() error { return f.trust() }
