package agents

import (
	"path/filepath"
	"time"
)

var claudeConfig = Config{Files: nestedHooks("settings.json", time.Second), Check: checkClaude}

func checkClaude(w Wiring) []Finding {
	var settings struct {
		DisableAllHooks bool `json:"disableAllHooks"`
	}
	w.Read("settings.json", JSON, &settings)
	if !settings.DisableAllHooks {
		return nil
	}
	return []Finding{{
		Check:  "enabled",
		Detail: "Claude Code's hooks are turned off",
		Remedy: `delete "disableAllHooks" from ` + filepath.Join(w.Home, "settings.json"),
	}}
}
