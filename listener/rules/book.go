package rules

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/nodbar/nodbar/prefs/home"
	"github.com/nodbar/nodbar/prefs/problem"
)

const version = 1

// clockTick is the coarsest step of a file system's timestamps. Two edits
// within one step can leave a file with the same stamp.
const clockTick = 2 * time.Second

type file struct {
	home.Versioned
	Rules Set `json:"rules"`
}

// Path is where the rules are stored.
func Path() string { return home.Path("rules.json") }

// A Book is rules.json, compiled. Every call looks at the file first, so an
// edit applies at once, and no change is kept in memory to be saved later.
// It is safe for concurrent use.
type Book struct {
	path string

	mu      sync.Mutex
	current *contents
	stamp   stamp
	// stampSeen is when the file was first found to have that stamp.
	stampSeen time.Time
	// settled means that the file was read a whole clockTick after stampSeen,
	// so that any edit since then has changed the stamp.
	settled bool
}

// contents is one version of the file. With an error it has no rules.
type contents struct {
	data  []byte
	set   Set
	index *index
	err   error
}

// A stamp includes the time of the inode's last change, which no program can set back.
type stamp struct {
	inode             uint64
	size              int64
	modified, changed unix.Timespec
}

// NewBook returns the book of the rules at Path. It reads nothing yet.
func NewBook() *Book { return &Book{path: Path()} }

// Match returns the rule that allows the query. The parts of a compound
// command may be allowed by different rules; then it is the first part's.
func (b *Book) Match(q Query, now time.Time) (Rule, bool) { return b.read().index.match(q, now) }

// List returns the rules that have not expired. An error names the file and
// the line; no rule is in force until it is mended.
func (b *Book) List(now time.Time) (Set, error) {
	current := b.read()
	return slices.DeleteFunc(slices.Clone(current.set), func(r Rule) bool { return r.expired(now) }), current.err
}

// Add completes a draft as New does, and saves it in place of a rule that
// differs only in when it expires. After an error the rule is not in force.
func (b *Book) Add(draft Rule, now time.Time) (Rule, error) {
	saved, err := b.AddAll(Set{draft}, now)
	if err != nil {
		return Rule{}, err
	}
	return saved[0], nil
}

// AddAll is Add for the parts of one command: it saves all or none. Where there are
// several, a rule that lasts longer stays, since the user meant to shorten none.
func (b *Book) AddAll(drafts Set, now time.Time) (Set, error) {
	var saved Set
	existing := b.read().set
	for _, draft := range drafts {
		rule, err := New(draft, now)
		if err != nil {
			return nil, err
		}
		outlasts := func(r Rule) bool {
			return r.sameAs(rule) && r.Session == "" && (r.Expires.IsZero() || !rule.Expires.IsZero() && r.Expires.After(rule.Expires))
		}
		if i := slices.IndexFunc(existing, outlasts); i >= 0 && len(drafts) > 1 {
			rule = existing[i]
		}
		saved = append(saved, rule)
	}
	if _, err := b.change(func(r Rule) bool { return r.expired(now) || slices.ContainsFunc(saved, r.sameAs) }, saved...); err != nil {
		return nil, err
	}
	return saved, nil
}

// sameAs reports whether two rules differ only in their ids and times.
func (r Rule) sameAs(other Rule) bool {
	r.ID, r.Created, r.Expires = other.ID, other.Created, other.Expires
	return r == other
}

// Revoke removes the rule of that id. It fails if there is none.
func (b *Book) Revoke(id string) error {
	found, err := b.change(func(r Rule) bool { return r.ID == id })
	if err == nil && !found {
		return problem.New(fmt.Sprintf("there is no rule %q", id), "list them with: nodbar rules")
	}
	return err
}

// EndSessions removes the rules of the sessions that have ended. It writes only if a rule goes.
func (b *Book) EndSessions(ended func(session string) bool) error {
	over := func(r Rule) bool { return r.Session != "" && ended(r.Session) }
	current := b.read()
	if !slices.ContainsFunc(current.set, over) {
		return current.err
	}
	_, err := b.change(over)
	return err
}

var errNoChange = errors.New("no rule was added or removed")

// change removes and adds rules in the file as it is now, under its lock, and reports whether it wrote.
func (b *Book) change(remove func(Rule) bool, add ...Rule) (bool, error) {
	err := home.Update(b.path, func(old []byte) ([]byte, error) {
		set, err := b.decode(old)
		if err != nil {
			return nil, fmt.Errorf("%w; the file was left as it is", err)
		}
		kept := slices.DeleteFunc(set, remove)
		if len(kept) == len(set) && len(add) == 0 {
			return nil, errNoChange
		}
		return home.EncodeJSON(version, &file{Rules: append(kept, add...)})
	})
	if errors.Is(err, errNoChange) {
		return false, nil
	}
	return err == nil, err
}

// read returns what the file holds now. It compiles the rules only if its bytes have changed.
func (b *Book) read() *contents {
	b.mu.Lock()
	defer b.mu.Unlock()
	var info unix.Stat_t
	statErr := unix.Stat(b.path, &info)
	found := stamp{info.Ino, info.Size, info.Mtim, info.Ctim}
	if statErr != nil || found != b.stamp {
		b.stamp, b.stampSeen = found, time.Now()
	} else if b.settled {
		return b.current
	}
	b.settled = time.Since(b.stampSeen) > clockTick
	data, err := home.ReadFile(b.path)
	if err != nil {
		b.current, b.settled = nil, false
		return &contents{index: newIndex(nil), err: err}
	}
	if b.current == nil || !bytes.Equal(data, b.current.data) {
		set, err := b.decode(data)
		b.current = &contents{data, set, newIndex(set), err}
	}
	return b.current
}

// decode takes an emptied file, like a missing one, to have no rules. A rule
// that was written by hand with no id, or copied from another with its id,
// gets one that depends only on what it says.
func (b *Book) decode(data []byte) (Set, error) {
	var stored file
	if err := home.DecodeJSON(b.path, data, version, &stored); errors.Is(err, home.ErrEmpty) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	set, owners := stored.Rules, map[string]Rule{}
	for i, r := range set {
		r.Expires, r.Created = r.Expires.UTC(), r.Created.UTC()
		if owner, taken := owners[r.ID]; r.ID == "" || taken && owner != r {
			sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{r.Command + r.Tool, r.Pattern + r.Domain, r.Project, r.Host, r.Session, r.Expires.String()}))
			set[i].ID = newID(fmt.Sprintf("%x", sum))
		} else {
			owners[r.ID] = r
		}
	}
	return set, nil
}
