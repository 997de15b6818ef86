package rules

import (
	"slices"
	"strings"

	"github.com/nodbar/nodbar/agents/shell"
)

// wideable lists the commands whose purpose stays the same whatever their
// arguments. It names what is safe rather than what is not, so an unknown
// program gets no suggestion. A "+" takes one more word: a script or target.
var wideable = []string{
	"git status", "git diff", "git log", "git show", "git blame", "git add", "git commit", "git ls-files", "git rev-parse",
	"gh pr view", "gh pr list", "gh pr diff", "gh pr checks", "gh issue view", "gh issue list", "gh run view", "gh run list",
	"go test", "go build", "go vet", "go doc", "go list", "go fmt", "gofmt", "golangci-lint run",
	"cargo test", "cargo build", "cargo check", "cargo clippy", "cargo fmt", "cargo nextest run",
	"npm test", "npm run +", "pnpm test", "pnpm run +", "yarn test", "yarn run +", "bun test",
	"npx jest", "npx vitest", "npx tsc", "npx eslint", "npx prettier", "jest", "vitest", "tsc", "eslint", "prettier",
	"pytest", "python -m pytest", "python3 -m pytest", "uv run pytest", "poetry run pytest", "ruff check", "ruff format", "mypy",
	"swift test", "swift build", "dotnet test", "dotnet build", "mix test", "bundle exec rspec", "rspec",
	"make +", "just +", "./gradlew +", "mvn +",
	"docker ps", "docker logs", "kubectl describe", "kubectl logs",
	"ls", "wc", "head", "tail", "grep", "mkdir",
}

// Widen suggests a pattern that also allows the command with other arguments:
// "go test *" for "go test ./app". Show it before saving it. There is none for
// a compound command, or a program whose arguments decide how much harm it does.
func Widen(command string) (pattern string, ok bool) {
	commands, err := shell.Plain(command)
	if err != nil || len(commands) != 1 {
		return "", false
	}
	var words []string
	for _, word := range commands[0].Words {
		words = append(words, shell.Quote(word.Text))
	}
	for _, known := range wideable {
		prefix := strings.Fields(known)
		if len(words) >= len(prefix) && slices.EqualFunc(prefix, words[:len(prefix)], fits) {
			return strings.Join(words[:len(prefix)], " ") + " *", true
		}
	}
	return "", false
}

func fits(known, word string) bool {
	if known == "+" {
		return !strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "'")
	}
	return known == word
}
