package shell

import (
	"regexp"
	"strings"
	"sync"
)

// Masked stands where a secret was.
const Masked = "***"

const (
	secretName  = `(?:password|passwd|passphrase|secret|token|api[_-]?key|(?:access|private|secret|signing|license|encryption)[_-]?key(?:[_-]base)?|credentials?|[_-](?:pass|pwd|auth))`
	secretValue = `(?:\\?"([^"\n]*?)\\?"|'([^'\n]*)'|\\?["']?([^\s"'&;|]+))`
)

// In each expression the groups are the secret. They are compiled on first
// use, since most hook processes never mask anything.
var secrets = sync.OnceValue(func() []*regexp.Regexp {
	var compiled []*regexp.Regexp
	for _, expr := range []string{
		`(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?)(?:-----END |$)`,
		`://[^\s/:@]*:([^\s/]+)@`,
		`(?i)\b(?:authorization["']?\s*[:=]\s*["']?(?:(?:bearer|basic|token) +)?|cookie: *)([^"'\n]+?)(?:["'\n]| -|$)`,
		`\bBearer +([\w.~+/=-]{8,})`,
		`(?i)` + secretName + `\\?["']?(?: ?= ?|: *)` + secretValue,
		`(?:_KEY|[?&](?:key|sig|signature|X-Amz-Signature))=` + secretValue,
		`(?i)(?:^|\s)--?[\w-]*` + secretName + ` +` + secretValue,
		`\bconfig(?:ure)? set \S*(?i:` + secretName + `) +` + secretValue,
		`\bcurl\b[^\n|;]*?\s(?:-u|--user)[ =]?["']?[^\s:]*:([^\s"']+)`,
		`\b(?:mysql\w*|mariadb)\b[^\n|;]*?\s-p` + secretValue,
		`\b(?:sshpass|login)\b[^\n|;&]*?\s-p ?` + secretValue,
		`\b((?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|npm_|pypi-|hf_|AIza|ya29\.)[\w-]{20,})`,
		`\b((?:AKIA|ASIA)[A-Z0-9]{16})\b`,
		`\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`,
		`hooks\.slack\.com/services/([\w/]+)`,
	} {
		compiled = append(compiled, regexp.MustCompile(expr))
	}
	return compiled
})

// Mask replaces tokens, passwords and keys in text with ***. It knows a
// secret by its name (TOKEN=…, --password …), its place (a URL, an
// Authorization header) or its vendor's prefix; one with none of these stays.
func Mask(text string) string {
	for _, secret := range secrets() {
		var masked strings.Builder
		kept := 0
		for _, match := range secret.FindAllStringSubmatchIndex(text, -1) {
			for i := 2; i < len(match); i += 2 {
				start, end := match[i], match[i+1]
				if start < end && !isVariable(text[start:end]) {
					masked.WriteString(text[kept:start] + Masked)
					kept = end
				}
			}
		}
		if kept > 0 {
			text = masked.String() + text[kept:]
		}
	}
	return text
}

// isVariable reports a value such as $GITHUB_TOKEN, which only names a secret.
func isVariable(value string) bool {
	name, ok := strings.CutPrefix(value, "$")
	return ok && strings.Trim(name, "{}ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
}
