package home

import (
	"os"
	"path/filepath"
	"testing"
)

func TestUntilde(t *testing.T) {
	t.Setenv("HOME", "/Users/me")
	for path, want := range map[string]string{"~": "/Users/me", "~/a": "/Users/me/a", "~you/a": "~you/a", "a/~": "a/~"} {
		if got := Untilde(path); got != want {
			t.Errorf("Untilde(%q) = %q, want %q", path, got, want)
		}
	}
}

func TestWithin(t *testing.T) {
	for _, c := range []struct {
		path, dir string
		want      bool
	}{
		{"/src/shop", "/src/shop", true},
		{"/src/shop/cart", "/src/shop/", true},
		{"/src/shop", "/", true},
		{"/src/shopping", "/src/shop", false},
		{"/src", "/src/shop", false},
		{"shop", "/", false},
	} {
		if got := Within(c.path, c.dir); got != c.want {
			t.Errorf("Within(%q, %q) = %v", c.path, c.dir, got)
		}
	}
}

func TestSame(t *testing.T) {
	dir := t.TempDir()
	link, missing := filepath.Join(dir, "link"), filepath.Join(dir, "missing")
	if err := os.Symlink(dir, link); err != nil {
		t.Fatal(err)
	}
	if !Same(dir, link) || Same(dir, t.TempDir()) || Same(missing, missing) {
		t.Errorf("a link: %v; another folder: %v; a missing one: %v", Same(dir, link), Same(dir, t.TempDir()), Same(missing, missing))
	}
}
