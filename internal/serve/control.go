package serve

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/turndrill/turndrill/chaos/script"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/journal"
	"github.com/turndrill/turndrill/internal/userfile"
	"github.com/turndrill/turndrill/verdict"
)

const sessionsPath = fakes.ControlPath + "sessions"

// control serves all that is under fakes.ControlPath. A session's address is there too, and has the
// providers' paths and the control routes under it, as the server's own address does.
func (s *service) control() http.Handler {
	routes := http.NewServeMux()
	for route, handle := range map[string]func(*session, http.ResponseWriter, *http.Request){
		"GET journal": getJournal, "GET verdict": getVerdict, "POST outcome": postOutcome,
		"PUT script": putScript, "POST script": putScript, "POST reset": postReset,
	} {
		method, name, _ := strings.Cut(route, " ")
		routes.Handle(method+" "+fakes.ControlPath+name, s.guard(s.inSession(handle)))
		routes.Handle(method+" "+sessionsPath+"/{id}"+fakes.ControlPath+name, s.guard(s.inSession(handle)))
	}
	routes.HandleFunc("GET "+fakes.ControlPath+"journal.schema.json", func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, json.RawMessage(journal.Schema))
	})
	routes.Handle("POST "+sessionsPath, s.guard(s.openSession))
	routes.Handle("DELETE "+sessionsPath+"/{id}", s.guard(s.inSession(s.closeSession)))
	routes.Handle(sessionsPath+"/{id}/", s.inSession(func(own *session, w http.ResponseWriter, r *http.Request) {
		own.server.ServeHTTP(w, r)
	}))
	return routes
}

func (s *service) guard(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !s.ownHost(r.Host):
			http.Error(w, "control routes answer only to localhost, an IP address or the name given to listen on",
				http.StatusForbidden)
		case fromOtherOrigin(r):
			http.Error(w, "control routes refuse requests from other web origins", http.StatusForbidden)
		default:
			next(w, r)
		}
	}
}

// ownHost refuses other names, which a web page could point at this machine to pass as same-origin.
func (s *service) ownHost(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	_, err := netip.ParseAddr(host)
	return err == nil || strings.EqualFold(host, "localhost") || strings.EqualFold(host, s.host)
}

// fromOtherOrigin covers reads too, which http.CrossOriginProtection lets through.
func fromOtherOrigin(r *http.Request) bool {
	origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	return origin != "" && origin != "http://"+r.Host || site != "" && site != "none" && site != "same-origin"
}

// inSession finds the session that the path names. With no id it is the server's own.
func (s *service) inSession(handle func(*session, http.ResponseWriter, *http.Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		found := s.sessions[r.PathValue("id")]
		s.mu.Unlock()
		if found == nil {
			http.Error(w, "no such session; has its test ended?", http.StatusNotFound)
			return
		}
		handle(found, w, r)
	}
}

// opened is the answer to a request for a session.
type opened struct {
	ID       string                  `json:"id"`
	URL      string                  `json:"url"`
	Key      string                  `json:"key"`
	Env      map[string]string       `json:"env"`
	BaseURLs map[wire.Dialect]string `json:"base_urls"`
}

func (s *service) openSession(w http.ResponseWriter, r *http.Request) {
	text, err := userfile.Decode("script", r.Body)
	chosen := s.script
	if err == nil && strings.TrimSpace(text) != "" {
		chosen, err = script.Read("script", strings.NewReader(text))
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.sessions) > mostSessions {
		http.Error(w, fmt.Sprintf("%d sessions are open; DELETE each when its test ends", mostSessions),
			http.StatusTooManyRequests)
		return
	}
	id := strings.ToLower(rand.Text()[:12])
	own := newSession(chosen, s.armed, fakes.Config{Prefix: sessionsPath + "/" + id})
	own.server = s.sessions[""].server.Branch(own.begin())
	s.sessions[id] = own
	// The client may know the server by another address than its own, as from outside a container.
	asSeen := strings.NewReplacer(own.server.Addr(), r.Host).Replace
	answer := opened{
		ID: id, URL: "http://" + r.Host + own.base.Prefix, Key: own.key(),
		Env: map[string]string{}, BaseURLs: map[wire.Dialect]string{},
	}
	for _, variable := range own.environ() {
		name, value, _ := strings.Cut(variable, "=")
		answer.Env[name] = asSeen(value)
	}
	for _, d := range wire.Dialects() {
		answer.BaseURLs[d] = asSeen(own.server.BaseURL(d))
	}
	writeJSON(w, http.StatusCreated, answer)
}

func (s *service) closeSession(_ *session, w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sessions, r.PathValue("id"))
	w.WriteHeader(http.StatusNoContent)
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // It fails only if the client has gone.
}

func getJournal(s *session, w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, journal.New(s.server.Journal(), s.server.Dropped()))
}

func getVerdict(s *session, w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, s.verdict())
}

func postOutcome(s *session, w http.ResponseWriter, r *http.Request) {
	outcome, err := readOutcome(r.Body)
	if err == nil && !s.addOutcome(outcome) {
		err = fmt.Errorf("a session takes %d outcomes; reset it between tests", mostOutcomes)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

// readOutcome refuses unknown fields, since a misspelt one would go unjudged.
func readOutcome(body io.Reader) (outcome verdict.Outcome, err error) {
	raw, err := io.ReadAll(io.LimitReader(body, userfile.MaxBytes+1))
	if err == nil && len(raw) > userfile.MaxBytes {
		err = errors.New("it is larger than the limit of 4 MB")
	}
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&outcome)
	}
	if err != nil {
		return outcome, fmt.Errorf("an outcome is JSON with status, text, error and tool_runs: %w", err)
	}
	return outcome, outcome.Validate()
}

func putScript(s *session, w http.ResponseWriter, r *http.Request) {
	replacement, err := script.Read("script", r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.replaceScript(replacement)
	w.WriteHeader(http.StatusNoContent)
}

func postReset(s *session, w http.ResponseWriter, _ *http.Request) {
	s.reset()
	w.WriteHeader(http.StatusNoContent)
}
