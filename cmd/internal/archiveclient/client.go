// Package archiveclient talks to the archive of a "perfloom serve --archive". docs/hosting.md describes the routes.
package archiveclient

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// A Client reaches one served archive. It is safe for concurrent use.
type Client struct {
	base, token string
	http        *http.Client
	patience    time.Duration // how long a transfer may stand still
}

// IsURL reports whether the user named a server and not a folder.
func IsURL(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://")
}

// Label returns an archive's URL without the parts that may hold a secret, for messages and reports.
// Any other name comes back as it is.
func Label(name string) string {
	if !IsURL(name) {
		return name
	}
	if end := strings.IndexAny(name, "?#"); end >= 0 {
		name = name[:end]
	}
	scheme, rest, _ := strings.Cut(name, "://")
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + strings.TrimRight(rest[strings.LastIndex(host, "@")+1:], "/")
}

// New returns a client of the server at address. If token is empty it is taken from the address, where that
// is the one that serve printed, or else from the environment.
func New(address, token string) (*Client, error) {
	base := Label(address)
	if parsed, err := url.Parse(base); err != nil || !IsURL(base) || parsed.Hostname() == "" {
		return nil, fmt.Errorf("%s is not a server's address, such as http://host:8080", base)
	}
	token, err := tokenFor(address, token)
	if err != nil {
		return nil, err
	}
	if token == "" {
		return nil, fmt.Errorf("%s needs the server's token: set %s or %s", base, TokenVariable, TokenFileVariable)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 16 // trials are read several at a time
	transport.ExpectContinueTimeout = 10 * time.Second
	// Following a redirect could hand the token to another server.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{base: base, token: token, http: &http.Client{Transport: transport, CheckRedirect: stay}, patience: 5 * time.Minute}, nil
}

// Tag sets tags of the trial whose id starts with id. An empty value removes one.
func (c *Client) Tag(ctx context.Context, id string, tags map[string]string) error {
	change := TagChange{Set: map[string]string{}}
	for name, value := range tags {
		if value == "" {
			change.Unset = append(change.Unset, name)
		} else {
			change.Set[name] = value
		}
	}
	body, err := json.Marshal(change)
	if err != nil {
		return err
	}
	content := io.NewSectionReader(bytes.NewReader(body), 0, int64(len(body)))
	return c.call(ctx, request{method: http.MethodPost, route: "trials/" + url.PathEscape(id) + "/tags", body: content}, nil)
}

// Remove deletes the trial whose id starts with id.
func (c *Client) Remove(ctx context.Context, id string) error {
	return c.call(ctx, request{method: http.MethodDelete, route: "trials/" + url.PathEscape(id)}, nil)
}

// call sends a request, and decodes the answer into result unless that is nil.
func (c *Client) call(ctx context.Context, r request, result any) error {
	answer, err := c.send(ctx, r, 1<<20)
	if err == nil && result != nil && json.Unmarshal(answer, result) != nil {
		return c.noArchive("with something other than JSON")
	}
	return err
}

func (c *Client) noArchive(how string) error {
	return fmt.Errorf("there is no archive at %s: it answered %s. Was it started with --archive?", c.base, how)
}
