package serve

import (
	"encoding/json"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/chaos/script"
	"github.com/turndrill/turndrill/fakes"
)

func (s *service) control() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+fakes.ControlPath+"journal", s.readJournal)
	routes.HandleFunc("PUT "+fakes.ControlPath+"script", s.replaceScript)
	routes.HandleFunc("POST "+fakes.ControlPath+"script", s.replaceScript)
	routes.HandleFunc("POST "+fakes.ControlPath+"reset", s.reset)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !s.ownHost(r.Host):
			http.Error(w, "control routes answer only to localhost, an IP address or the name given to listen on", http.StatusForbidden)
		case fromOtherOrigin(r):
			http.Error(w, "control routes refuse requests from other web origins", http.StatusForbidden)
		default:
			routes.ServeHTTP(w, r)
		}
	})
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

func (s *service) readJournal(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	view := newJournalView(s.server.Journal(), s.server.Dropped())
	s.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_ = json.NewEncoder(w).Encode(view) // It fails only if the client has gone.
}

func (s *service) replaceScript(w http.ResponseWriter, r *http.Request) {
	replacement, err := script.Read("script", r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = replacement
	s.server.Configure(s.config())
	w.WriteHeader(http.StatusNoContent)
}

func (s *service) reset(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = chaos.NewIncident(s.armed.Faults...)
	s.server.Configure(s.config())
	s.server.Reset()
	w.WriteHeader(http.StatusNoContent)
}
