// Package sdktest drives the fakes with the vendors' own Go SDKs. It is a module of its own, so
// that users of turndrill do not depend on those SDKs.
package sdktest
