package server

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/perfloom/perfloom/cmd/internal/archive"
	"github.com/perfloom/perfloom/cmd/internal/archiveclient"
	"github.com/perfloom/perfloom/core/model"
)

// An Archive serves a performance archive to those who have a token. docs/hosting.md describes the routes.
type Archive struct {
	Token string // allows everything
	// PageToken goes in the printed URL. It is Token, or one that only reads.
	PageToken string
	// Log is told of the server's own failures, whose details clients do not get.
	Log func(error)

	name         string // as the page shows it
	trials       *archive.Archive
	limits       uploadLimits
	packedBudget int64
	spooled      atomic.Int64  // bytes promised to uploads under way
	decoders     chan struct{} // a slot for each upload being read, which is what takes memory
	paths        sync.Map      // by key, of the files that were too large for a bundle
}

// NewArchive serves trials that are at most maxBytes long. With no token it makes one up.
func NewArchive(name string, trials *archive.Archive, token string, maxBytes int64) *Archive {
	a := &Archive{
		name: name, trials: trials, Token: token, Log: func(error) {}, limits: defaultLimits(maxBytes),
		packedBudget: packedBudget, decoders: make(chan struct{}, maxDecoders),
	}
	if token == "" {
		a.Token = rand.Text()
		a.PageToken = a.Token
	} else {
		// A fixed token is a lasting secret, and what a server prints ends up in logs.
		a.PageToken = archiveclient.ReadOnlyPrefix + rand.Text()
	}
	return a
}

func (a *Archive) handler(hosts []string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+archiveclient.Prefix+"bundle", a.serveBundle)
	mux.HandleFunc("GET "+archiveclient.Prefix+"files/{key}", a.serveFile)
	mux.HandleFunc("POST "+archiveclient.Prefix+"trials", a.upload)
	mux.HandleFunc("POST "+archiveclient.Prefix+"trials/{id}/tags", a.tag)
	mux.HandleFunc("DELETE "+archiveclient.Prefix+"trials/{id}", a.remove)
	guarded := knownHostsOnly(hosts, sameOriginOnly(a.tokenOnly(mux)))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(archiveclient.Marker, "1")
		w.Header().Set("Cache-Control", "no-store")
		if r.ContentLength != 0 {
			w.Header().Set("Connection", "close") // or a refusal would wait for the rest of the body
		}
		guarded.ServeHTTP(w, r)
	})
}

func (a *Archive) tokenOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mayWrite, mayRead := hasToken(r, a.Token), hasToken(r, a.PageToken)
		switch {
		case mayWrite || mayRead && isReading(r):
			next.ServeHTTP(w, r)
		case mayRead:
			http.Error(w, "The token in the printed address only reads. Set "+archiveclient.TokenVariable+" to the server's own.", http.StatusForbidden)
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "This needs the token that the server was given, or the one in the address that it printed at its last start.", http.StatusUnauthorized)
		}
	})
}

const maxTagBytes = 64 << 10

func (a *Archive) tag(w http.ResponseWriter, r *http.Request) {
	var change archiveclient.TagChange
	decoder := json.NewDecoder(a.limits.pace(w, http.MaxBytesReader(w, r.Body, maxTagBytes)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&change); err != nil {
		http.Error(w, `Tags must be at most 64 KiB of JSON, such as {"set": {"name": "value"}, "unset": ["name"]}.`, http.StatusBadRequest)
		return
	}
	tags := map[string]string{}
	maps.Copy(tags, change.Set)
	for _, name := range change.Unset {
		tags[name] = ""
	}
	a.conclude(w, a.trials.Tag(r.Context(), r.PathValue("id"), tags))
}

func (a *Archive) remove(w http.ResponseWriter, r *http.Request) {
	a.conclude(w, a.trials.Remove(r.Context(), r.PathValue("id")))
}

// conclude answers a request that has no result but its success.
func (a *Archive) conclude(w http.ResponseWriter, err error) {
	switch {
	case err == nil:
		w.WriteHeader(http.StatusNoContent)
	case errors.Is(err, archive.ErrNoTrial):
		http.Error(w, err.Error(), http.StatusNotFound)
	default:
		a.fail(w, err)
	}
}

func (a *Archive) fail(w http.ResponseWriter, err error) {
	_, isDisk := errors.AsType[*fs.PathError](err)
	if why, ok := errors.AsType[*model.InputError](err); ok && !isDisk {
		http.Error(w, strings.TrimSpace("Nothing was stored: "+why.Cause+". "+why.Remedy), http.StatusUnprocessableEntity)
		return
	}
	if !errors.Is(err, context.Canceled) {
		a.Log(err)
	}
	http.Error(w, "The server could not read or write its archive. Its log says why.", http.StatusInternalServerError)
}
