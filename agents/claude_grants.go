package agents

import (
	"encoding/json"
	"strings"
)

// claudeUpdate is a change to Claude Code's permissions. It suggests some with
// a request, and applies those that come back with the approval.
type claudeUpdate struct {
	Type        string       `json:"type"`
	Rules       []claudeRule `json:"rules,omitempty"`
	Behavior    string       `json:"behavior,omitempty"`
	Directories []string     `json:"directories,omitempty"`
	Mode        string       `json:"mode,omitempty"`
	Destination string       `json:"destination"`
}

type claudeRule struct {
	Tool    string `json:"toolName"`
	Content string `json:"ruleContent,omitempty"`
}

// claudeGrants keeps the suggestions that can be put in words, and gives those words.
func claudeGrants(suggestions json.RawMessage) (kept []claudeUpdate, words string) {
	var suggested []claudeUpdate
	if json.Unmarshal(suggestions, &suggested) != nil {
		return nil, ""
	}
	var grants []string
	for _, update := range suggested {
		if what, where := update.what(), update.where(); what != "" && where != "" {
			kept, grants = append(kept, update), append(grants, what+" "+where)
		}
	}
	return kept, strings.Join(grants, "; ")
}

// what is empty for every mode but that for edits, so that Always never bypasses prompts.
func (u claudeUpdate) what() string {
	switch {
	case u.Type == "setMode" && u.Mode == "acceptEdits":
		return "all edits"
	case u.Type == "addDirectories" && len(u.Directories) > 0:
		return "access to " + strings.Join(u.Directories, ", ")
	case u.Type != "addRules" || u.Behavior != "allow":
		return ""
	}
	var rules []string
	for _, rule := range u.Rules {
		if rule.Content == "" {
			rules = append(rules, "every use of "+rule.Tool)
		} else {
			rules = append(rules, rule.Tool+"("+rule.Content+")")
		}
	}
	return strings.Join(rules, ", ")
}

func (u claudeUpdate) where() string {
	switch u.Destination {
	case "session":
		return "for this session"
	case "localSettings":
		return "in this project"
	case "projectSettings":
		return "in this project, for all who share it"
	case "userSettings":
		return "in every project"
	}
	return ""
}
