package redfish

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Only these headers pass, in their canonical spelling.
var (
	requestHeaders = []string{"If-Match", "If-None-Match"}
	replyHeaders   = []string{"Content-Type", "Etag", "Allow", "Retry-After"}
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// serve answers an authenticated request for a plain path.
func (l *lease) serve(w http.ResponseWriter, r *http.Request, path string) *refusal {
	query, ok := cleanQuery(r.URL.RawQuery)
	switch {
	case !ok:
		return forbidden
	case l.upstream == nil:
		return badGateway
	}
	defer l.inFlight.Add(-1)
	if l.inFlight.Add(1) > maxInFlight {
		return tooBusy
	}
	ctx, cancel := context.WithTimeout(l.ctx, callTimeout)
	defer cancel()
	defer context.AfterFunc(r.Context(), cancel)()

	if reads(r) && (path == root+"/Systems" || path == root+"/Managers" || path == root+"/Chassis") {
		return l.list(ctx, w, path)
	}
	body, refusal := l.admit(ctx, w, r, path)
	if refusal != nil {
		return refusal
	}
	out := request{method: r.Method, path: r.URL.Path, query: query, body: body, header: make(http.Header, 6), into: buffers.Get().(*bytes.Buffer)}
	defer buffers.Put(out.into)
	said := path + query
	for _, name := range requestHeaders {
		if values := r.Header[name]; values != nil {
			out.header[name], said = values, said+strings.Join(values, "")
		}
	}
	// If the tenant's own words came back redacted, it could test guesses.
	if l.upstream.hasPassword(body) || l.upstream.hasPassword([]byte(said)) {
		l.saidPassword.Store(true)
	}
	reply, err := l.upstream.do(ctx, out)
	if err != nil {
		return l.failed(err)
	}
	l.report(nil)
	return l.pass(w, r, reply)
}

// admit applies the allow-list, and returns the body for the BMC.
func (l *lease) admit(ctx context.Context, w http.ResponseWriter, r *http.Request, path string) (body []byte, refusal *refusal) {
	rule := ruleFor(r, path, l.BMC.Address.System)
	switch {
	case rule == nil && reads(r) && l.hasTask(path):
		return nil, nil
	case rule == nil:
		return nil, forbidden
	case !reads(r):
		if body, refusal = readBody(w, r); refusal == nil {
			body, refusal = rule.cleanBody(body)
		}
	}
	if refusal != nil || rule.inScope == nil {
		return body, refusal
	}
	switch scope, err := l.loadScope(ctx); {
	case err != nil:
		return nil, l.failed(err)
	case !rule.inScope(scope):
		return nil, forbidden
	}
	return body, nil
}

// list answers with a collection that is cut down to the lease.
func (l *lease) list(ctx context.Context, w http.ResponseWriter, path string) *refusal {
	if path == root+"/Systems" {
		return answer(w, http.StatusOK, collection(path, "ComputerSystem", l.BMC.Address.System))
	}
	scope, err := l.loadScope(ctx)
	switch {
	case err != nil:
		return l.failed(err)
	case path == root+"/Managers":
		return answer(w, http.StatusOK, collection(path, "Manager", scope.managers...))
	}
	return answer(w, http.StatusOK, collection(path, "Chassis", scope.chassis...))
}

func (l *lease) failed(err error) *refusal {
	switch {
	case l.ctx.Err() != nil:
		return unauthorized
	case errors.Is(err, errRefused):
		l.report(errRefused)
		return badGateway
	case outOfReach(err):
		l.report(describe(err))
	}
	return &refusal{badGateway.status, badGateway.id, "The proxy cannot use the BMC: " + describe(err).Error() + "."}
}

// pass hands the BMC's reply to the tenant.
func (l *lease) pass(w http.ResponseWriter, r *http.Request, reply reply) *refusal {
	redact := l.upstream.redactor(!l.saidPassword.Load())
	var location string
	if raw := reply.header.Get("Location"); raw != "" {
		target, err := url.Parse(raw)
		if err != nil || reply.status/100 == 3 && target.Host != "" && !l.upstream.serves(target) {
			return badGateway
		}
		// One leading slash, because two would name a host.
		location = "/" + strings.TrimLeft(r.URL.ResolveReference(target).RequestURI(), `/\`)
		w.Header().Set("Location", string(redact.apply([]byte(location))))
	}
	for _, name := range replyHeaders {
		if values := reply.header[name]; values != nil {
			w.Header()[name] = []string{string(redact.apply([]byte(strings.Join(values, ", "))))}
		}
	}
	body := redact.apply(reply.body)
	if reply.status == http.StatusAccepted && !reads(r) {
		var task struct {
			Path        string `json:"@odata.id"`
			TaskMonitor string
		}
		if bytes.Contains(body, []byte(`"#Task.`)) {
			_ = json.Unmarshal(body, &task) // without it, the monitor remains
		}
		l.addTasks(location, task.Path, task.TaskMonitor)
	}
	if len(body) > 0 {
		w.Header()["Content-Length"] = []string{strconv.Itoa(len(body))}
	}
	w.WriteHeader(reply.status)
	_, _ = w.Write(body) // the client may have gone
	return nil
}

func (l *lease) addTasks(links ...string) {
	l.tasksMu.Lock()
	defer l.tasksMu.Unlock()
	for _, link := range links {
		if path := pathOf(link); path != "" {
			l.tasks = append(l.tasks, path)
		}
	}
	l.tasks = l.tasks[max(0, len(l.tasks)-maxTasks):]
}

func (l *lease) hasTask(path string) bool {
	l.tasksMu.Lock()
	defer l.tasksMu.Unlock()
	return slices.Contains(l.tasks, path)
}

// pathOf returns a link's path as the rules compare it.
func pathOf(link string) string {
	u, err := url.Parse(link)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(u.Path, "/")
}
