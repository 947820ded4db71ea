package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A Remote is a server that a team shares, in the layout of ccache's HTTP storage. Its methods do nothing for nil.
type Remote struct {
	base     *url.URL
	token    string
	readOnly bool
	notices  io.Writer // for the one message about a server that fails

	pause string // a file whose time is that of the last failure
	// damaged is reported once the command has stored what is right.
	damaged bool
}

// OpenRemote reads a URL and its attributes, as in ccache's remote_storage, and returns nil if there are none.
// Its errors do not repeat the text, which may have a password.
func OpenRemote(text, root string, notices io.Writer) (*Remote, error) {
	words := strings.FieldsFunc(text, func(c rune) bool { return c == '|' || c == ' ' })
	if len(words) == 0 {
		return nil, nil
	}
	base, err := url.Parse(words[0])
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return nil, errors.New("expected http://HOST/PATH or https://HOST/PATH")
	}
	pause := fmt.Sprintf("paused-%.8x", Hash(base.Host, base.Path))
	r := &Remote{base: base, notices: notices, pause: filepath.Join(root, pause)}
	for _, word := range words[1:] {
		switch name, value, _ := strings.Cut(word, "="); {
		case name == "read-only" && (value == "" || value == "true" || value == "false"):
			r.readOnly = value != "false"
		case name == "bearer-token":
			r.token = value
		default:
			return nil, errors.New("after the URL may come only read-only and bearer-token=TOKEN")
		}
	}
	return r, nil
}

const (
	patience   = time.Second // for a request, and as long again for each megabyte
	pauseAfter = time.Minute
	largest    = 1 << 30
)

var errAbsent = errors.New("absent")

// ask puts a body, or gets one if that is nil.
func (r *Remote) ask(ctx context.Context, name Digest, body []byte) ([]byte, error) {
	if info, err := os.Stat(r.pause); err == nil && time.Since(info.ModTime()).Abs() < pauseAfter {
		return nil, errAbsent
	}
	const megabyte = 1 << 20
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(patience+patience*time.Duration(len(body))/megabyte, func() { cancel(errors.New("it is too slow")) })
	defer timer.Stop()
	method := http.MethodGet
	if body != nil {
		method = http.MethodPut
	}
	request, err := http.NewRequestWithContext(ctx, method, r.base.JoinPath(name.path()).String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if r.token != "" {
		request.Header.Set("Authorization", "Bearer "+r.token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), errors.Unwrap(err), err) // the outer one has the URL
	}
	defer response.Body.Close() //nolint:errcheck // it is only read
	switch {
	case response.StatusCode == http.StatusNotFound && body == nil:
		return nil, errAbsent
	case response.StatusCode/100 != 2:
		return nil, fmt.Errorf("it answers a %s with %d %s", method, response.StatusCode, http.StatusText(response.StatusCode))
	}
	var answer bytes.Buffer
	for answer.Len() < largest {
		timer.Reset(patience)
		if _, err := io.CopyN(&answer, response.Body, megabyte); errors.Is(err, io.EOF) {
			return answer.Bytes(), nil
		} else if err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
	}
	return nil, errors.New("it sends more than 1 GiB")
}

// failed has all commands on this machine leave the server alone for a while. The first to notice says so.
func (r *Remote) failed(ctx context.Context, err error) bool {
	if err == nil || errors.Is(err, errAbsent) || ctx.Err() != nil {
		return err != nil
	}
	if info, errStat := os.Stat(r.pause); errStat == nil && time.Since(info.ModTime()).Abs() >= pauseAfter {
		_ = os.Remove(r.pause) // another command may have
	}
	_ = os.MkdirAll(filepath.Dir(r.pause), 0o777) // the file's error says as much
	file, errCreate := os.OpenFile(r.pause, os.O_CREATE|os.O_EXCL, 0o666)
	if errCreate == nil {
		_ = file.Close() // it is empty
	}
	if !errors.Is(errCreate, os.ErrExist) {
		_, _ = fmt.Fprintf(r.notices, "goffload: warning: building without the cache at %s for a minute: %v\n", r.base.Host, err)
	}
	return true
}

var errDamaged = errors.New("it has sent damaged data")

// Load reports whether the server has a value.
func (r *Remote) Load(ctx context.Context, key Digest, value any) bool {
	if r == nil {
		return false
	}
	data, err := r.ask(ctx, key, nil)
	if r.failed(ctx, err) {
		return false
	}
	r.damaged = decode(key, data, value) != nil
	return !r.damaged
}

// Fetch copies blobs to the store.
func (r *Remote) Fetch(ctx context.Context, blobs []Blob, to *Store) bool {
	for _, b := range blobs {
		data, err := r.ask(ctx, b.Name, nil)
		if err == nil && sha256.Sum256(data) != b.Name {
			r.damaged = true
			return false
		}
		if r.failed(ctx, err) {
			return false
		}
		if _, err := to.Put(data); err != nil {
			return false
		}
	}
	return true
}

// Share sends a value, after the blobs that it refers to.
func (r *Remote) Share(ctx context.Context, key Digest, value any, blobs []Blob, from *Store) {
	if r == nil {
		return
	}
	err := r.put(ctx, key, value, blobs, from)
	if err == nil && r.damaged {
		err = errDamaged
	}
	r.failed(ctx, err)
}

func (r *Remote) put(ctx context.Context, key Digest, value any, blobs []Blob, from *Store) error {
	if r.readOnly {
		return nil
	}
	for _, b := range blobs {
		data, err := from.Read(b)
		if err != nil {
			return errAbsent
		}
		if _, err := r.ask(ctx, b.Name, data); err != nil {
			return err
		}
	}
	data, err := encode(key, value)
	if err == nil {
		_, err = r.ask(ctx, key, data)
	}
	return err
}
