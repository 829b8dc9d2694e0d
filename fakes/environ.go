package fakes

import "slices"

// Environ gives, as NAME=VALUE, the variables that point the vendors' SDKs at the server with a key.
func (s *Server) Environ(key string) []string {
	var urls, keys []string
	for _, d := range dialects {
		traits := d.Traits()
		urls = append(urls, traits.URLVariable+"="+s.BaseURL(d))
		for _, name := range traits.KeyVariables {
			keys = append(keys, name+"="+key)
		}
	}
	// Dialects of one vendor are neighbours, and share their variables.
	return slices.Compact(append(urls, keys...))
}
