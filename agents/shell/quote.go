package shell

import "strings"

// Quote writes words so that a POSIX shell reads each as one literal word.
func Quote(words ...string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:@%+,"
	quoted := make([]string, len(words))
	for i, word := range words {
		if word == "" || strings.Trim(word, safe) != "" {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted[i] = word
	}
	return strings.Join(quoted, " ")
}
