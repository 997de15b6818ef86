package tree

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```")
	link        = regexp.MustCompile(`\]\(([^):]+)\)`) // with a colon, it leads to another site
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	anchors, links := map[string][]string{}, map[string][]string{}
	for _, page := range files(t, ".md") {
		text, err := fs.ReadFile(root, page)
		if err != nil {
			t.Fatal(err)
		}
		prose := codeBlock.ReplaceAllString(string(text), "")
		for _, match := range heading.FindAllStringSubmatch(prose, -1) {
			anchors[page] = append(anchors[page], strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
		}
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			links[page] = append(links[page], match[1])
		}
	}
	for page, targets := range links {
		for _, target := range targets {
			name, anchor, _ := strings.Cut(target, "#")
			file := page
			if name != "" {
				file = path.Join(path.Dir(page), name)
			}
			if _, err := fs.Stat(root, file); err != nil || anchor != "" && !slices.Contains(anchors[file], anchor) {
				t.Errorf("%s: the link to %s leads nowhere", page, target)
			}
		}
	}
	for page := range anchors {
		if path.Dir(page) == "docs" && !slices.Contains(links["README.md"], page) {
			t.Errorf("the README has no link to %s", page)
		}
	}
}
